//! Compiling a whole project: its definitions, and then its standards.

use crate::compile::{Settings, compile_tasks, messages};
use crate::problem::{Finding, Problem, Problems};
use crate::read::Field;
use crate::{Bundle, Project, standards};

/// Enforces every check and limit, since the bundle may come from anyone. Whether upstreams exist,
/// and cycles, depend on other projects and are not checked here.
pub fn compile(bundle: &Bundle) -> Result<Project, Vec<Problem>> {
    let (project, problems) = compile_partly(bundle);
    if problems.is_empty() { Ok(project) } else { Err(problems) }
}

/// With any problem, the project lacks what is [broken](Project::broken), and may hold stand-ins.
pub fn compile_partly(bundle: &Bundle) -> (Project, Vec<Problem>) {
    let problems = Problems::default();
    let settings = Settings::read(&Field::new(&["settings"], &bundle.settings, &problems));
    let mut project = compile_tasks(bundle, &settings, &problems);
    let word = |Finding { mut problem, in_script }| {
        if let Some(spot) = in_script {
            problem.message =
                messages::project::definition_script_line(spot.line, &problem.message);
        }
        problem
    };
    project.remarks = standards::judge(bundle, &project, &problems, word);
    (project, problems.finish(word))
}
