//! The changes to tasks that one publication makes.

use crate::{TaskName, TaskSpec};

#[derive(Debug, Clone, Default)]
pub struct Publication {
    /// These tasks may be new, changed or unchanged.
    pub tasks: Vec<TaskSpec>,
    /// The publication changes the derived edges or turns of these other tasks, in any project.
    /// They are not adopted.
    pub relinked: Vec<TaskSpec>,
    pub remove: Vec<TaskName>,
    /// Another system ran these tasks' slots from before their first publication.
    pub adopt: bool,
}

impl Publication {
    pub fn specs(&self) -> impl Iterator<Item = &TaskSpec> {
        self.tasks.iter().chain(&self.relinked)
    }
}
