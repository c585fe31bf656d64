//! Finds the YAML files that make up a project.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use rota_message::Message;
use walkdir::{DirEntry, WalkDir};

use super::files::{Files, place_in};
use super::messages;
use crate::limits::{MAX_FOLDER_ENTRIES, MAX_YAML_FILES};
use crate::problem::{Problem, Problems};

pub(super) struct YamlFiles {
    pub settings: PathBuf,
    /// These are sorted by name.
    pub others: Vec<PathBuf>,
}

pub(super) fn yaml_files(files: &Files, problems: &Problems) -> Result<YamlFiles, Problem> {
    let folder = &files.dir.display().to_string();
    let refuse = |message: Message| Problem::at(None, message);
    let settings = match settings_files(&files.dir).as_slice() {
        [only] => only.clone(),
        [] => {
            return Err(refuse(messages::project_settings_missing(folder)));
        }
        [first, second, ..] => {
            let (first, second) = (first.display(), second.display());
            return Err(refuse(messages::project_settings_twice(folder, first, second)));
        }
    };

    let mut others = Vec::new();
    // A link inside the project would otherwise define everything behind it twice.
    let mut seen = HashSet::new();
    let mut is_wanted = |entry: &DirEntry| {
        let (path, is_dir) = (entry.path(), entry.file_type().is_dir());
        if is_dir && !settings_files(path).is_empty() || !is_dir && !is_yaml(path) {
            return Ok(false);
        }
        match files.resolve(path) {
            Ok(Some(real)) => Ok(seen.insert(real)),
            Ok(None) => Err(messages::project_link_leads_out()),
            Err(error) => Err(messages::project_entry_unreadable(error)),
        }
    };
    let report =
        |path: &Path, message| problems.add(Problem::at(Some(place_in(path, "")), message));

    let mut walk =
        WalkDir::new(&files.dir).min_depth(1).follow_links(true).sort_by_file_name().into_iter();
    let mut entries = 0;
    while let Some(entry) = walk.next() {
        entries += 1;
        if entries > MAX_FOLDER_ENTRIES || others.len() >= MAX_YAML_FILES {
            return Err(refuse(messages::project_folder_too_full(
                folder,
                MAX_YAML_FILES,
                MAX_FOLDER_ENTRIES,
            )));
        }
        match entry {
            Ok(entry) => {
                let path = entry.path();
                let wanted = if is_hidden(path) { Ok(false) } else { is_wanted(&entry) };
                let wanted = wanted.map_err(|message| report(path, message)).unwrap_or(false);
                match (wanted, entry.file_type().is_dir()) {
                    (false, true) => walk.skip_current_dir(),
                    (true, false) if path != settings => others.push(entry.into_path()),
                    _ => {}
                }
            }
            // What a link back to a parent folder leads to is being read already.
            Err(error) => {
                if let (Some(path), Some(error)) = (error.path(), error.io_error())
                    && !is_hidden(path)
                    && (is_yaml(path) || path.is_dir())
                {
                    report(path, messages::project_entry_unreadable(error));
                }
            }
        }
    }
    Ok(YamlFiles { settings, others })
}

/// A folder that has such a file is a project.
fn settings_files(dir: &Path) -> Vec<PathBuf> {
    let paths = dir.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let is_named = |path: &Path| path.file_stem().is_some_and(|s| s.eq_ignore_ascii_case("rota"));
    let mut found: Vec<PathBuf> = paths.filter(|path| is_named(path) && is_yaml(path)).collect();
    found.sort();
    found
}

fn is_yaml(path: &Path) -> bool {
    path.extension()
        .is_some_and(|e| e.eq_ignore_ascii_case("yaml") || e.eq_ignore_ascii_case("yml"))
}

fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}
