//! The part of the live state that readers see: the scheduler, and what its tasks run and where.

use std::sync::{Arc, OnceLock};

use chrono::TimeDelta;
use imbl::{OrdMap, Vector};
use rota_core::analysis::Analysis;
use rota_core::sql::Syntax;
use rota_core::{Scheduler, SourceName, TaskId, TaskName};
use rota_engines::{Engine, Settings};
use rota_store::rows;

use super::Daemon;
use crate::caller::not_found;
use crate::lineage::{Index, Planned};
use crate::{Caller, Result, time};

/// An idle loop has not looked at the clock for longer, and is woken first.
const FRESH_FOR: TimeDelta = TimeDelta::seconds(1);

/// The loop shares a copy after each commit, so no reader holds it up or waits for it.
#[derive(Clone)]
pub(crate) struct View {
    pub scheduler: Scheduler,
    /// By id.
    pub tasks: Vector<Arc<Published>>,
    pub sources: OrdMap<SourceName, Source>,
    pub tables: Index,
    pub planned: Arc<Planned>,
}

pub(crate) struct Published {
    pub task: rota_definitions::Task,
    pub version: i32,
    /// Made when it is first needed, which for most scripts is never.
    analysis: OnceLock<Arc<Analysis>>,
}

impl Published {
    pub fn new(task: rota_definitions::Task, version: i32) -> Arc<Self> {
        Arc::new(Self { task, version, analysis: OnceLock::new() })
    }

    pub async fn analysis(self: &Arc<Self>, syntax: Syntax) -> Arc<Analysis> {
        let published = self.clone();
        let analyse = move || {
            let task = &published.task;
            published.analysis.get_or_init(|| task.analyse(&task.context(syntax)).into()).clone()
        };
        match tokio::task::spawn_blocking(analyse).await {
            Ok(analysis) => analysis,
            Err(error) => std::panic::resume_unwind(Box::new(error)),
        }
    }
}

#[derive(Clone)]
pub(crate) struct Source {
    pub row: rows::Source,
    pub settings: Settings,
    /// A source whose credential cannot be read is down, and does not stop the daemon.
    pub engine: std::result::Result<Arc<dyn Engine>, String>,
}

impl View {
    pub fn published(&self, id: TaskId) -> &Arc<Published> {
        &self.tasks[id.0 as usize]
    }

    /// Not one that has been removed.
    pub fn current(&self, name: &TaskName) -> Option<&Arc<Published>> {
        let id = self.scheduler.find(name).filter(|&id| !self.scheduler.task(id).is_retired())?;
        self.tasks.get(id.0 as usize)
    }

    /// A task that the caller may see. It may have been removed.
    pub fn visible_task(&self, caller: &Caller, name: &TaskName) -> Result<TaskId> {
        self.scheduler
            .find(name)
            .filter(|_| caller.sees(name))
            .ok_or_else(|| not_found("task", name))
    }

    pub fn engine(&self, source: &SourceName) -> std::result::Result<Arc<dyn Engine>, String> {
        self.sources
            .get(source)
            .map_or_else(|| Err(format!("{source} has been removed")), |own| own.engine.clone())
    }
}

impl Daemon {
    /// All of it is durable, and it holds every change that has been acknowledged.
    pub async fn view(&self) -> Result<Arc<View>> {
        let latest = || self.view.borrow().clone();
        let is_fresh = |view: &Arc<View>| (time::now() - view.scheduler.now()).abs() < FRESH_FOR;
        if let Some(view) = latest().filter(is_fresh) {
            return Ok(view);
        }
        loop {
            self.ask(|_| Ok(())).await?;
            if let Some(view) = latest() {
                return Ok(view);
            }
        }
    }

    /// Runs `reader` on a thread of its own, since it may look at every task.
    pub async fn read<T: Send + 'static>(
        &self,
        reader: impl FnOnce(&View) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let view = self.view().await?;
        tokio::task::spawn_blocking(move || reader(&view)).await?
    }
}
