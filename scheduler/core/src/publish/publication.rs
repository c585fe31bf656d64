//! The changes to tasks that one publication makes.

use crate::{TaskName, TaskSpec};

#[derive(Debug, Clone, Default)]
pub struct Publication {
    /// New, changed and unchanged tasks.
    pub tasks: Vec<TaskSpec>,
    /// Other tasks, of any project, whose derived edges or turns it changes. They are not adopted.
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
