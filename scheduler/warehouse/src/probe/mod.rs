//! Asks an engine what is wrong with a build's declarations, and names the table or the field.
//!
//! A plan asks before anything is published, and a run asks after one of its statements has failed.
//! The driver answers a statement that the engine rejects with [`Halt::Refused`].

mod names;
mod values;

use std::collections::BTreeMap;

use rota_core::TaskName;

use crate::dialect::Storage;
use crate::run::{Run, types_of, unstorable};
use crate::select::{Cut, ModelRows, Select, table_rows};
use crate::{Build, Content, Driver, Field, Halt, Job, Model, Name, Role, Table};

#[derive(Debug, Clone, PartialEq)]
pub struct Fault {
    /// The model that it is in, and the keys that lead to it there. Otherwise it is the build's own.
    pub place: Option<(Name, Vec<String>)>,
    pub message: String,
    /// A column that a table lacks.
    pub column: Option<Name>,
}

/// The builds of a project, for the types of a formula's operands.
pub type Builds<'a> = BTreeMap<&'a TaskName, &'a Build>;

struct Probe<'a> {
    run: Run<'a>,
    job: Job<'a>,
    storage: Box<dyn Storage>,
    builds: &'a Builds<'a>,
    /// It also works each expression out on the rows of the business date.
    reads_rows: bool,
    faults: Vec<Fault>,
}

/// It reads no rows, and passes over the tables that are not there yet.
pub async fn check<'a>(
    job: Job<'a>,
    builds: &'a Builds<'a>,
    driver: &'a mut dyn Driver,
) -> Vec<Fault> {
    find(job, builds, false, driver).await
}

/// What has made a run's statement fail, if that is in the declarations or in one field's values.
pub async fn blame(job: Job<'_>, driver: &mut dyn Driver) -> Option<String> {
    let fault = find(job, &Builds::new(), true, driver).await.into_iter().next()?;
    Some(fault.message)
}

async fn find<'a>(
    job: Job<'a>,
    builds: &'a Builds<'a>,
    reads_rows: bool,
    driver: &'a mut dyn Driver,
) -> Vec<Fault> {
    let mut run = Run::new(job, driver);
    let Ok(storage) = job.engine.dialect().storage(&mut run, &job.build.target.name).await else {
        return Vec::new();
    };
    let mut probe = Probe { run, job, storage, builds, reads_rows, faults: Vec::new() };
    probe.names();
    // What was found before the engine stopped answering still holds.
    drop(probe.build().await);
    probe.faults
}

impl Probe<'_> {
    fn add(&mut self, place: Option<(&Model, Vec<String>)>, message: String) {
        let place = place.map(|(model, keys)| (model.name.clone(), keys));
        let fault = Fault { place, message, column: None };
        self.faults.extend((!self.faults.contains(&fault)).then_some(fault));
    }

    /// The types of a query's columns, or the engine's error.
    async fn types(&mut self, select: Select) -> Result<Result<Vec<String>, String>, Halt> {
        match types_of(&mut self.run, &mut *self.storage, select).await {
            Ok(types) => types.map(Ok).ok_or(Halt::Stopped),
            Err(Halt::Refused(error)) => Ok(Err(error)),
            Err(Halt::Stopped) => Err(Halt::Stopped),
        }
    }

    /// The engine's error in working a query out, if this probe reads rows.
    async fn failure(&mut self, select: Select) -> Result<Option<String>, Halt> {
        if !self.reads_rows {
            return Ok(None);
        }
        match self.run.describe(select.sql(self.storage.sql())).await {
            Err(Halt::Refused(error)) => Ok(Some(error)),
            answer => answer.map(|_| None),
        }
    }

    async fn build(&mut self) -> Result<(), Halt> {
        match &self.job.build.content {
            Content::History(history) => {
                self.table(
                    None,
                    &history.source,
                    history.key.iter().chain(&history.tracked).collect(),
                )
                .await?;
            }
            Content::Model(model) => {
                let types =
                    self.model(model, &Cut::day(self.job.bizdate)).await?.unwrap_or_default();
                for field in
                    model.fields.iter().filter(|_| !self.job.build.target.columns.is_empty())
                {
                    self.keeps(model, field, types.get(&field.name), model.has_row_updates());
                }
            }
            Content::Values { by, values } => {
                for value in values {
                    self.value(value, by, true).await?;
                }
            }
        }
        Ok(())
    }

    /// Whether the table is there, and has these columns and those of its declaration.
    async fn table(
        &mut self,
        model: Option<&Model>,
        table: &Table,
        used: Vec<&Name>,
    ) -> Result<bool, Halt> {
        let (sql, name) = (self.storage.sql(), &table.name);
        let found =
            match self.run.describe(format!("SELECT * FROM {} LIMIT 0", sql.table(name))).await {
                Err(Halt::Refused(_)) => return Ok(false),
                found => found?.ok_or(Halt::Stopped)?,
            };
        // Hive puts the table's name before each column's.
        let known: Vec<&str> = found
            .columns
            .iter()
            .map(|column| column.strip_prefix(&format!("{}.", name.table)).unwrap_or(column))
            .collect();
        let declared = table
            .key
            .iter()
            .chain(&table.changed_at)
            .chain(table.deleted.iter().map(|deleted| &deleted.column));
        let dated =
            table.snapshot_columns().into_iter().chain(table.partition().map(|partition| &partition.column));
        let mut is_whole = true;
        for column in used
            .into_iter()
            .chain(declared)
            .chain(dated)
            .filter(|column| !known.contains(&column.as_str()))
        {
            // The engine decides whether case matters, and which hidden columns there are.
            if self.types(Select::of([column], sql.table(name), sql)).await?.is_err() {
                let message =
                    format!("{name} has no column `{column}`: it has {}", known.join(", "));
                let place = model.map(|model| (model.name.clone(), Vec::new()));
                let users = model.into_iter().flat_map(|model| &model.fields);
                let user = users
                    .into_iter()
                    .find(|field| field.sql.references().any(|reference| reference.0[1] == *column));
                let fault = match user.zip(model).filter(|(field, _)| field.role != Role::Key) {
                    Some((field, model)) => Fault {
                        place: Some((model.name.clone(), keys_of(field))),
                        message: format!("{} cannot be read, since {message}", about(model, field)),
                        column: Some(column.clone()),
                    },
                    None => Fault { place, message, column: Some(column.clone()) },
                };
                self.faults.extend((!self.faults.contains(&fault)).then_some(fault));
                is_whole = false;
            }
        }
        if is_whole && let Err(error) = self.types(table_rows(table, self.job.bizdate, sql)).await?
        {
            let message = format!(
                "the columns of {name} are not of the types that its `partition`, `valid` or `deleted` declare: {error}"
            );
            self.add(model.map(|model| (model, Vec::new())), message);
            is_whole = false;
        }
        Ok(is_whole)
    }

    /// The type of each field, if nothing is wrong with any.
    async fn model(
        &mut self,
        model: &Model,
        cut: &Cut,
    ) -> Result<Option<BTreeMap<Name, String>>, Halt> {
        let (sql, mut is_whole) = (self.storage.sql(), true);
        for (alias, table) in model.tables() {
            is_whole &= self
                .table(Some(model), table, model.columns_of(alias).map(|reference| &reference.0[1]).collect())
                .await?;
        }
        if !is_whole {
            return Ok(None);
        }
        // An engine takes no function that makes rows, or that adds them up, in a condition.
        let tests = |fields: &[&Field]| {
            fields.iter().map(|field| format!("{} IS NULL", field.sql.operand(sql))).collect()
        };
        let select = |fields: &[&Field]| {
            let cut = Cut { also: tests(fields), window: None, ..cut.clone() };
            ModelRows { model, cut: &cut, sql }.facts(fields)
        };
        let fields: Vec<&Field> = model.fields.iter().collect();
        let all =
            if fields.is_empty() { Ok(Vec::new()) } else { self.types(select(&fields)).await? };
        let (rows, one) = (ModelRows { model, cut, sql }, || vec![("1".into(), Name::own("row"))]);
        for (count, join) in (1..).zip(&model.joins).filter(|_| all.is_err() || fields.is_empty()) {
            if let Err(error) = self.types(rows.joined(one(), &model.joins[..count])).await? {
                let message = format!(
                    "the join `{}` of `{}` fails: {error}. Cast its `via` to the types of the key",
                    join.alias, model.name
                );
                self.add(Some((model, vec!["joins".into(), join.alias.to_string()])), message);
                return Ok(None);
            }
        }
        for &field in &fields {
            let mut error =
                if all.is_err() { self.types(select(&[field])).await?.err() } else { None };
            if all.is_ok() && !field.sql.is_reference() {
                let count = vec![(format!("count({})", field.sql.sql(sql)), Name::own("count"))];
                error = self.failure(rows.joined(count, &model.joins)).await?;
            }
            if let Some(error) = error {
                self.add(
                    Some((model, keys_of(field))),
                    format!("{} fails: {error}", about(model, field)),
                );
                return Ok(None);
            }
        }
        Ok(all.ok().map(|types| fields.iter().map(|field| field.name.clone()).zip(types).collect()))
    }

    /// Checks that a field can be stored, and if it must be, compared.
    fn keeps(&mut self, model: &Model, field: &Field, found: Option<&String>, is_compared: bool) {
        let (Some(found), sql) = (found, self.storage.sql()) else { return };
        let value = field.sql.sql(sql);
        let comparable = sql.comparable(&value, found).filter(|_| is_compared);
        let comparable = comparable.map(|cast| {
            format!("is of the type {found}, which cannot be compared: write it as {cast}")
        });
        if let Some(fault) = comparable.or_else(|| unstorable(&*self.storage, &value, found)) {
            self.add(Some((model, keys_of(field))), format!("{} {fault}", about(model, field)));
        }
    }
}

fn keys_of(field: &Field) -> Vec<String> {
    let section = match field.role {
        Role::Time { .. } => "time",
        Role::Dimension => "dimensions",
        Role::Measure => "measures",
        Role::Key => return Vec::new(),
    };
    vec![section.into(), field.name.to_string()]
}

fn about(model: &Model, field: &Field) -> String {
    let written = field.sql.sql(crate::Engine::Trino.dialect());
    match field.role {
        Role::Key => {
            format!("the column {written:.200}, which `{}` keeps for its joins,", model.name)
        }
        _ => format!("the field `{}` of `{}` ({written:.200})", field.name, model.name),
    }
}
