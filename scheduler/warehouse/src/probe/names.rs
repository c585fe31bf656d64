//! Checks that the engine takes the names of a build's tables and columns. This sends no statement.

use super::Probe;
use crate::run::stage_name;
use crate::run::storage::{Layout, TypedColumn};
use crate::{Column, Content, Target};

impl Probe<'_> {
    pub(super) fn names(&mut self) {
        let (build, target) = (self.job.build, &self.job.build.target);
        let typed = |column: &Column| TypedColumn {
            name: column.name.clone(),
            type_name: "bigint".into(),
            comment: String::new(),
        };
        let is_zipper = matches!(build.content, Content::History(_));
        let whole = self.storage.needs_partition().then(Target::usual_partition);
        let table = Layout {
            name: target.name.clone(),
            comment: String::new(),
            mark: String::new(),
            columns: target.columns.iter().map(typed).collect(),
            partition: build.partition().or(whole).map(|partition| partition.column),
            key: Vec::new(),
            properties: target.properties.clone(),
        };
        let stage = is_zipper.then(|| Layout {
            name: stage_name(&target.name, 0),
            partition: None,
            ..table.clone()
        });
        let mut tables = [table].into_iter().chain(stage).filter(|_| !target.columns.is_empty());
        if let Some(fault) = tables.find_map(|table| self.storage.create(&table).err()) {
            self.add(None, fault);
        }
    }
}
