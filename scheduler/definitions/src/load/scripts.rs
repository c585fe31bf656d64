//! Gives each task its SQL as text.

use std::collections::HashSet;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use rota_core::sql::MAX_SCRIPT_BYTES;
use serde_json::{Map, Value};

use super::files::Files;
use super::node::Node;
use crate::problem::{Problem, Problems};

/// The task's body with `file` inlined as `sql`, and the file's path if it had one.
pub(super) fn inline(
    name: &str,
    task: &Node,
    files: &mut Files,
    problems: &Problems,
) -> (Value, Option<PathBuf>) {
    let mut body = match task.to_json() {
        Value::Object(body) => body,
        Value::Null => Map::new(),
        wrong => return (wrong, None),
    };
    let report = |key, problem: Problem| {
        problems.add(Problem {
            place: problem.place,
            ..Problem::new(["tasks", name, key], problem.message)
        });
    };
    body.remove("file");
    let mut path = None;
    match (task.get("sql"), task.get("file")) {
        (Some(_), Some(_)) => report("file", refusal("a task has `sql` or `file`: remove one")),
        (Some(sql), None) if folds_a_comment(sql) => {
            let message = "YAML joins these lines, so a `--` comment would swallow the next: \
                           write `sql: |` to keep them apart";
            report("sql", refusal(message));
        }
        (None, Some(file)) => match read(file, files) {
            Ok((found, text)) => {
                body.insert("sql".to_owned(), text.into());
                path = Some(found);
            }
            Err(problem) => report("file", problem),
        },
        _ => {}
    }
    body.sort_keys();
    (body.into(), path)
}

fn refusal(message: impl Into<rota_message::Message>) -> Problem {
    Problem::at(None, message)
}

/// `delete from t -- old rows`, joined with its next line, would lose its WHERE clause.
fn folds_a_comment(sql: &Node) -> bool {
    fn comments(text: &str) -> impl Iterator<Item = &str> {
        text.lines().filter_map(|line| Some(line.split_once("--")?.1.trim_end()))
    }
    sql.scalar().filter(|scalar| scalar.is_folded).is_some_and(|scalar| {
        let typed: HashSet<&str> = comments(&sql.mark.file.text[scalar.bytes.clone()]).collect();
        comments(&scalar.text).any(|comment| !typed.contains(comment))
    })
}

/// Looks beside the YAML file that names it, and in the project's folder.
fn read(file: &Node, files: &mut Files) -> Result<(PathBuf, String), Problem> {
    let named = file.scalar().filter(|name| !file.is_null() && !name.text.is_empty());
    let named =
        named.ok_or_else(|| refusal("expected the path of one SQL file, as in `load.sql`"))?;
    let named = named.text.replace('\\', "/");
    if Path::new(&named).has_root() {
        return Err(refusal("this path is absolute: give it from the YAML file's folder"));
    }
    let beside = file.mark.file.path.with_file_name(&named);
    let at_root = files.dir.join(&named);
    let outside = || refusal(format!("{named} is outside the project's folder: move it inside"));

    let (path, rival) = match files.resolve(&beside) {
        Ok(real) => {
            let real = real.ok_or_else(outside)?;
            let other = files.resolve(&at_root).ok().flatten();
            (beside, other.is_some_and(|other| other != real).then_some(at_root))
        }
        Err(error) if error.kind() == ErrorKind::NotFound => match files.resolve(&at_root) {
            Ok(real) => (real.map(|_| at_root).ok_or_else(outside)?, None),
            Err(_) => {
                let looked = beside.display();
                return Err(refusal(format!(
                    "there is no file {looked}: create it, or correct the path"
                )));
            }
        },
        Err(error) => return Err(refusal(format!("cannot read {}: {error}", beside.display()))),
    };
    let text = files.read(&path, MAX_SCRIPT_BYTES)?;
    if let Some(rival) = rival
        && files.read(&rival, MAX_SCRIPT_BYTES)? != text
    {
        let (path, rival) = (path.display(), rival.display());
        return Err(refusal(format!(
            "this is ambiguous, since {path} and {rival} differ: rename one"
        )));
    }
    Ok((path, text))
}
