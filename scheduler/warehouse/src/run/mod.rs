//! One attempt of a generated task, step by step.

mod checks;
mod days;
mod driver;
mod expiry;
mod finding;
mod plan;
mod restate;
mod snapshots;
mod sources;
mod swap;
mod target;
mod watermark;
mod zipper;

use chrono::NaiveDate;
use rota_core::TaskName;
use rota_core::sql::StatementKind;

pub(crate) use self::checks::judge;
pub use self::driver::{Answer, Driver, Halt, Purpose, Record, Statement, Turn};
pub(crate) use self::swap::{SWAPPING, stage_name};
pub(crate) use self::target::{types_of, unstorable};
use crate::{Build, Content, Engine, Standing};

#[derive(Debug, Clone, Copy)]
pub struct Job<'a> {
    pub task: &'a TaskName,
    pub build: &'a Build,
    pub engine: Engine,
    pub bizdate: NaiveDate,
    /// That of the task's previous slot.
    pub previous_bizdate: NaiveDate,
    /// The name of the project's time zone, which the session has too.
    pub zone: &'a str,
}

/// Whatever it has done when it halts, running it again from the top is safe.
pub async fn run(job: Job<'_>, driver: &mut dyn Driver) -> Result<(), Halt> {
    if let Some(why) = &job.build.broken {
        return Err(Halt::Refused(format!(
            "Nothing was sent, since its definition is broken: {why}. Correct it, and publish it again"
        )));
    }
    let mut run = Run::new(job, driver);
    let mut storage = job.engine.dialect().storage(&mut run, &job.build.target.name).await?;
    match &job.build.content {
        Content::History(history) => zipper::run(&mut run, &mut *storage, history).await,
        _ => days::run(&mut run, &mut *storage).await,
    }
}

pub(crate) struct Run<'a> {
    job: Job<'a>,
    driver: &'a mut dyn Driver,
    /// Comments for the script's next statement.
    title: Vec<String>,
    /// The latest title, for the statements that have none of their own.
    step: String,
}

impl<'a> Run<'a> {
    pub fn new(job: Job<'a>, driver: &'a mut dyn Driver) -> Self {
        Self { job, driver, title: Vec::new(), step: "Prepare the session".into() }
    }

    pub fn title(&mut self, title: impl AsRef<str>) {
        self.step = one_line(title.as_ref());
        self.title.push(format!("-- {}\n", self.step));
    }

    async fn submit(
        &mut self,
        kind: StatementKind,
        purpose: Purpose,
        sql: String,
    ) -> Result<Option<Answer>, Halt> {
        let sql = match purpose {
            Purpose::Run | Purpose::Template => std::mem::take(&mut self.title).concat() + &sql,
            Purpose::Describe | Purpose::Inspect => sql,
        };
        let step = match purpose {
            Purpose::Describe => "Check the declared tables and columns".into(),
            Purpose::Inspect => format!("Look at {}", self.job.build.target.name),
            Purpose::Run | Purpose::Template => self.step.clone(),
        };
        self.driver.send(Statement { sql, kind, purpose, step }).await
    }

    pub async fn send(&mut self, kind: StatementKind, sql: String) -> Result<(), Halt> {
        self.submit(kind, Purpose::Run, sql).await.map(drop)
    }

    pub async fn write(&mut self, sql: String) -> Result<(), Halt> {
        self.send(StatementKind::RepeatableWrite, sql).await
    }

    pub async fn transaction(&mut self, begin: &str, writes: [String; 2]) -> Result<(), Halt> {
        self.send(StatementKind::Begin, begin.into()).await?;
        for sql in writes {
            self.write(sql).await?;
        }
        self.send(StatementKind::Commit, "COMMIT".into()).await
    }

    pub async fn template(&mut self, sql: String) -> Result<(), Halt> {
        self.submit(StatementKind::RepeatableWrite, Purpose::Template, sql).await.map(drop)
    }

    pub async fn read(&mut self, sql: String) -> Result<Option<Answer>, Halt> {
        self.submit(StatementKind::Read, Purpose::Run, sql).await
    }

    pub async fn describe(&mut self, sql: String) -> Result<Option<Answer>, Halt> {
        self.submit(StatementKind::Read, Purpose::Describe, sql).await
    }

    /// With no answer it finds nothing, so a preview shows the script of a first run.
    pub async fn inspect(&mut self, sql: String) -> Result<Answer, Halt> {
        Ok(self.submit(StatementKind::Read, Purpose::Inspect, sql).await?.unwrap_or_default())
    }

    /// The first row of an inspection.
    pub async fn look_up(&mut self, sql: String) -> Result<Option<String>, Halt> {
        Ok(self.inspect(sql).await?.texts().next().map(|row| row.concat()))
    }

    async fn own_standing(&mut self) -> Result<Standing, Halt> {
        self.driver.standing(self.job.task).await
    }
}

/// Text that is safe in a `--` comment.
fn one_line(text: &str) -> String {
    text.split(|c: char| c.is_control() || c.is_whitespace())
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join(" ")
}
