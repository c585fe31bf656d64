//! Finding an indicator, and all that is known about one.

use std::collections::BTreeMap;

use rota_core::{ProjectName, TaskName};
use rota_definitions::{Catalog, Meaning, Part, PartId, Section};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::freshness::Behind;
use super::{Freshness, Lineage, define};
use crate::{Caller, Error, Page, PageRequest, Result, Service};

#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    ToSchema,
    strum::Display,
    strum::EnumString,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum IndicatorKind {
    Atomic,
    Derived,
    Composite,
    External,
    Summary,
    /// Its definition no longer compiles.
    Broken,
}

#[derive(Debug, Clone, Default)]
pub struct IndicatorSearch {
    /// Each must be somewhere in the name, title, description, owner or definition.
    pub words: String,
    pub project: Option<String>,
    pub kind: Option<IndicatorKind>,
    /// Words a definition in the reader's language, which is searched beside the English.
    pub define: Option<Define>,
}

pub type Define = fn(&Meaning, by: &[String]) -> String;

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct IndicatorEntry {
    /// `tenant/project`.
    pub project: String,
    pub name: String,
    pub kind: IndicatorKind,
    pub title: Option<String>,
    pub description: Option<String>,
    pub owner: Option<String>,
    /// What it means, as an English sentence.
    pub definition: String,
    #[serde(skip)]
    pub meaning: Meaning,
    /// Its result table, and that table's dimensions. An atomic indicator has none.
    pub table: Option<String>,
    pub by: Vec<String>,
    pub freshness: Freshness,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct IndicatorDetail {
    #[serde(flatten)]
    pub entry: IndicatorEntry,
    /// What it can be explored by.
    pub dimensions: Vec<String>,
    /// The fields of its models, as `model.field`, each with its title or its expression.
    pub fields: BTreeMap<String, String>,
    pub lineage: Lineage,
}

impl IndicatorKind {
    pub const ALL: [Self; 5] =
        [Self::Atomic, Self::Derived, Self::Composite, Self::External, Self::Summary];

    pub(super) fn of(meaning: &Meaning) -> Self {
        match meaning {
            Meaning::Atomic(_) => Self::Atomic,
            Meaning::Derived { .. } => Self::Derived,
            Meaning::Formula(_) | Meaning::Comparison { .. } => Self::Composite,
            Meaning::External => Self::External,
            Meaning::Summary(_) => Self::Summary,
            Meaning::Broken(_) => Self::Broken,
        }
    }
}

/// An entry whose freshness is still to be found, from these tasks.
pub(super) type Unchecked = (IndicatorEntry, Behind);

pub(super) fn entry(
    project: &ProjectName,
    catalog: &Catalog,
    name: &str,
    part: &Part,
) -> Option<Unchecked> {
    let meaning = part.meaning.clone()?;
    let entry = IndicatorEntry {
        project: project.to_string(),
        name: name.to_owned(),
        kind: IndicatorKind::of(&meaning),
        title: part.title.clone(),
        description: part.description.clone(),
        owner: part.owner.clone(),
        definition: define(&meaning, &part.by),
        meaning,
        table: part.table.as_ref().map(ToString::to_string),
        by: part.by.clone(),
        freshness: Freshness::default(),
    };
    Some((entry, Behind::of(catalog, part)))
}

impl IndicatorSearch {
    /// `titles` are those of what it is made of, since a derived indicator often has none itself.
    fn finds<'a>(&self, own: &'a IndicatorEntry, titles: impl Iterator<Item = &'a String>) -> bool {
        let texts = [&own.project, &own.name, &own.definition].into_iter();
        let texts = texts.chain(&own.title).chain(&own.description).chain(&own.owner).chain(titles);
        let mut text = texts.map(|text| text.to_lowercase() + "\n").collect::<String>();
        text.extend(self.define.map(|define| define(&own.meaning, &own.by).to_lowercase()));
        self.kind.is_none_or(|kind| kind == own.kind)
            && self.words.to_lowercase().split_whitespace().all(|word| text.contains(word))
    }
}

impl Service {
    /// Indicators and summaries, by project and name.
    pub async fn indicators(
        &self,
        caller: &Caller,
        search: IndicatorSearch,
        page: PageRequest,
    ) -> Result<Page<IndicatorEntry>> {
        let mut catalogs = self.indicator_catalogs(caller).await?;
        catalogs.retain(|own| search.project.as_deref().is_none_or(|name| name == own.0.as_str()));
        let find = move || {
            let found = catalogs.iter().flat_map(|(project, catalog)| {
                catalog.parts.iter().filter_map(|((_, name), part)| {
                    let used = part.uses.iter().filter(|id| id.0 == Section::Indicators);
                    let titles = used.filter_map(|id| catalog.parts[id].title.as_ref());
                    let found = entry(project, catalog, name, part)?;
                    search.finds(&found.0, titles).then_some(found)
                })
            });
            page.pick(found, |(own, _)| {
                (own.project.clone(), own.name.clone(), own.kind.to_string())
            })
        };
        let Page { items, next } = tokio::task::spawn_blocking(find).await??;
        Ok(Page { items: self.with_freshness(items).await?, next })
    }

    pub async fn indicator(&self, caller: &Caller, name: &TaskName) -> Result<IndicatorDetail> {
        let (project, short) = (name.project(), name.short());
        let catalog = self.indicator_catalog(caller, &project).await?;
        let ids =
            [Section::Indicators, Section::Summaries].map(|section| (section, short.to_owned()));
        let find =
            |id: PartId| Some((entry(&project, &catalog, short, catalog.parts.get(&id)?)?, id));
        let (found, id) = ids.into_iter().find_map(find).ok_or_else(|| {
            Error::NotFound(format!("{project} has no indicator or summary {short}"))
        })?;
        let lineage = Lineage::of(&catalog, &id, caller);
        let models = lineage.nodes.iter().filter(|node| node.section == crate::Kind::Models);
        let fields = models.flat_map(|model| {
            let fields = catalog.parts[&(Section::Models, model.name.clone())].fields.values();
            fields.map(|own| (format!("{}.{}", model.name, own.label), own.comment.clone()))
        });
        let fields = fields.collect();
        Ok(IndicatorDetail {
            entry: self.with_freshness(vec![found]).await?.remove(0),
            dimensions: catalog.library.dimensions(short).iter().map(ToString::to_string).collect(),
            fields,
            lineage,
        })
    }

    pub(super) async fn with_freshness(&self, all: Vec<Unchecked>) -> Result<Vec<IndicatorEntry>> {
        let find = move |live: &crate::daemon::View| {
            let check = |(entry, tasks): Unchecked| IndicatorEntry {
                freshness: Freshness::of(&live.scheduler, &tasks),
                ..entry
            };
            Ok(all.into_iter().map(check).collect())
        };
        self.daemon.read(find).await
    }
}
