//! Tables, models, indicators and summaries, and the tasks that they become.

mod aggregate;
mod composite;
mod describe;
mod fields;
mod generated;
mod indicators;
mod joins;
mod keeping;
mod models;
mod tables;
pub(super) mod text;
mod zippers;

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use rota_core::TaskName;
use rota_warehouse::{Content, Model, TableName, Value as Formula};

pub(super) use self::keeping::{KEEPING_KEYS, Keeping};
use super::{Loaders, Settings};
use crate::problem::Problems;
use crate::read::{Field, closest};
use crate::{Bundle, Catalog, Declaration, PartId, Problem, Project, Section, Task};

/// What has been read so far. An entry that is `None` was refused, which needs no second word.
struct Compiler<'a> {
    bundle: &'a Bundle,
    settings: &'a Settings<'a>,
    problems: &'a Problems,
    loaders: Loaders<'a>,
    tables: BTreeMap<&'a str, Option<tables::Declared>>,
    models: BTreeMap<&'a str, Option<models::Declared>>,
    indicators: BTreeMap<&'a str, Option<indicators::Declared>>,
    /// The indicators being read, each for the sake of the one before.
    reading: Vec<&'a str>,
    generated: BTreeMap<TaskName, Task>,
    targets: BTreeMap<TableName, String>,
    producers: BTreeMap<TaskName, Vec<String>>,
    /// What each definition refers to.
    uses: RefCell<BTreeMap<PartId, BTreeSet<PartId>>>,
    cautions: RefCell<Vec<Problem>>,
}

pub(super) fn compile<'a>(
    bundle: &'a Bundle,
    settings: &'a Settings<'a>,
    problems: &'a Problems,
    project: &mut Project,
) {
    // The edges to a table's writers are derived later, with those of scripts.
    let compiler = read(bundle, settings, problems, &|_, _| Vec::new());
    project.tables = compiler.declarations();
    project.broken = compiler.broken();
    project.cautions = compiler.cautions.take();
    for (name, model) in compiler.models {
        let sourced =
            |own: models::Declared| (own.model, own.source.or(settings.defaults.source.get()));
        project.models.extend(model.map(|own| (name.to_owned(), sourced(own))));
    }
    project.producers = compiler.producers;
    project.tasks.extend(compiler.generated.into_values());
    project.tasks.sort_by(|a, b| a.spec.name.short().cmp(b.spec.name.short()));
}

pub(super) fn catalog<'a>(
    bundle: &'a Bundle,
    settings: &'a Settings<'a>,
    problems: &'a Problems,
    loaders: Loaders<'a>,
) -> Catalog {
    read(bundle, settings, problems, loaders).catalog()
}

fn read<'a>(
    bundle: &'a Bundle,
    settings: &'a Settings<'a>,
    problems: &'a Problems,
    loaders: Loaders<'a>,
) -> Compiler<'a> {
    let mut compiler = Compiler {
        bundle,
        settings,
        problems,
        loaders,
        tables: BTreeMap::new(),
        models: BTreeMap::new(),
        indicators: BTreeMap::new(),
        reading: Vec::new(),
        generated: BTreeMap::new(),
        targets: BTreeMap::new(),
        producers: BTreeMap::new(),
        uses: RefCell::default(),
        cautions: RefCell::default(),
    };
    compiler.read_tables();
    for (name, field) in compiler.section(Section::Models) {
        let model = compiler.model(name, &field);
        compiler.models.insert(name, model);
    }
    for (name, _) in compiler.section(Section::Indicators) {
        compiler.indicator(name);
    }
    for (name, field) in compiler.section(Section::Summaries) {
        compiler.summary(name, &field);
    }
    compiler
}

impl<'a> Compiler<'a> {
    fn section(&self, section: Section) -> impl Iterator<Item = (&'a str, Field<'a>)> + use<'a> {
        let (definitions, problems) = (self.bundle.section(section), self.problems);
        let each = definitions.iter().take_while(move |_| !problems.is_full());
        each.map(move |(name, body)| {
            (name.as_str(), Field::new(&[section.into(), name], body, problems))
        })
    }

    /// The name, as it is declared, of the definition that a field refers to.
    fn refer(&self, field: &Field, name: &str, section: Section) -> Option<&'a str> {
        let definitions = self.bundle.section(section);
        let names = || definitions.keys().map(String::as_str);
        let exact = definitions.get_key_value(name).map(|(name, _)| name.as_str());
        let found =
            exact.or_else(|| names().find(|own| own.eq_ignore_ascii_case(name))).or_else(|| {
                let way_out = match closest(name, names()) {
                    Some(meant) => format!("did you mean `{meant}`?"),
                    None => "declare it there, or correct the name".into(),
                };
                field.refuse(format_args!("there is no `{name}` under `{section}`: {way_out}"))
            })?;
        if let [own, user, ..] = field.path().as_slice()
            && let Ok(own) = own.parse()
        {
            let mut uses = self.uses.borrow_mut();
            uses.entry((own, user.clone())).or_default().insert((section, found.to_owned()));
        }
        Some(found)
    }

    /// Each definition that was refused, or that rests on one that was, with the first cause.
    fn broken(&self) -> BTreeMap<PartId, String> {
        let sections = [Section::Tables, Section::Models, Section::Indicators, Section::Summaries];
        let all = sections.into_iter().flat_map(|section| {
            self.bundle.section(section).keys().map(move |name| (section, name.clone()))
        });
        let is_made = |(section, name): &PartId| match section {
            Section::Tables => self.tables.get(&**name).is_some_and(Option::is_some),
            Section::Models => self.models.get(&**name).is_some_and(Option::is_some),
            Section::Indicators => self.indicators.get(&**name).is_some_and(Option::is_some),
            _ => self.task(*section, name).is_some(),
        };
        let (uses, mut broken) = (self.uses.borrow(), BTreeMap::new());
        for id in all.filter(|id| !is_made(id)) {
            let (mut pending, mut seen, mut cause) = (vec![&id], BTreeSet::new(), None);
            while let Some(next) = pending.pop().filter(|_| cause.is_none()) {
                cause = self.problems.within(next.0.into(), &next.1);
                pending.extend(
                    uses.get(next)
                        .into_iter()
                        .flatten()
                        .filter(|&own| !is_made(own) && seen.insert(own)),
                );
            }
            let why = cause.map_or("the project has too many problems to tell why".into(), |own| {
                own.to_string()
            });
            broken.insert(id.clone(), why);
        }
        broken
    }

    fn declarations(&self) -> Vec<Declaration> {
        let mut readers: BTreeMap<&TableName, Vec<_>> = BTreeMap::new();
        for task in self.generated.values() {
            let of_model = |model: &'_ Model| -> Vec<TableName> {
                model.tables().map(|own| own.1.name.clone()).collect()
            };
            let read = match task.build.as_ref().map(|build| &build.content) {
                Some(Content::Model(model)) => of_model(model),
                Some(Content::History(history)) => vec![history.source.name.clone()],
                Some(Content::Values { values, .. }) => {
                    (values.iter().flat_map(|value| value.leaves(None)))
                        .flat_map(|(leaf, _)| {
                            if let Formula::Aggregate(own) = &leaf.value {
                                of_model(&own.model)
                            } else {
                                Vec::new()
                            }
                        })
                        .collect()
                }
                None => Vec::new(),
            };
            for declared in
                self.tables.values().flatten().filter(|own| read.contains(&own.table.name))
            {
                readers.entry(&declared.table.name).or_default().extend(task.spec.source.clone());
            }
        }
        let declaration = |(key, declared): (&&str, &Option<tables::Declared>)| {
            let table = declared.as_ref()?.table.clone();
            let mut sources = readers.get(&table.name).cloned().unwrap_or_default();
            sources.extend(self.settings.defaults.source.get());
            sources.sort();
            sources.dedup();
            Some(Declaration { key: (*key).to_owned(), table, sources })
        };
        self.tables.iter().filter_map(declaration).collect()
    }
}
