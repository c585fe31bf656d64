//! `rota schema`, and the copy of the schema that a new project gets.

use anyhow::Result;
use rota_definitions::keys::json_schema;

use super::Files;
use crate::output::print_json;

/// The schema's file is not YAML, so the loader skips it.
const FILE_NAME: &str = "rota.schema.json";

pub fn run() -> Result<()> {
    print_json(&json_schema())
}

/// Adds the schema to a project, and begins each YAML file with a line that points editors at it.
pub fn add_to(files: &mut Files) {
    for (path, text) in files.iter_mut().filter(|(path, _)| path.ends_with(".yaml")) {
        let to_top = "../".repeat(path.matches('/').count());
        text.insert_str(0, &format!("# yaml-language-server: $schema={to_top}{FILE_NAME}\n"));
    }
    files.push((FILE_NAME.to_owned(), format!("{:#}\n", json_schema())));
}

#[cfg(test)]
mod tests {
    use super::super::{example, write_folder};
    use super::*;

    #[test]
    fn a_project_means_the_same_with_the_schema_which_each_file_points_at() {
        let [plain, pointing] = [(); 2].map(|()| tempfile::tempdir().unwrap());
        let mut files = example("shop");
        write_folder(plain.path(), &files).unwrap();
        add_to(&mut files);
        write_folder(pointing.path(), &files).unwrap();

        let bundle = |dir| rota_definitions::load(dir, None).unwrap().bundle;
        assert_eq!(bundle(pointing.path()), bundle(plain.path()));
        for (path, text) in files.iter().filter(|(path, _)| path.ends_with(".yaml")) {
            let line = text.lines().next().unwrap();
            let named = line.strip_prefix("# yaml-language-server: $schema=").unwrap();
            let found = std::fs::read(pointing.path().join(path).with_file_name(named)).unwrap();
            assert_eq!(serde_json::from_slice::<serde_json::Value>(&found).unwrap(), json_schema());
        }
    }
}
