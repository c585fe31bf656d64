//! Files and folders that only their owner can read.

use std::fs::{DirBuilder, File, OpenOptions};
use std::io::Write;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
use std::path::Path;
use std::time::UNIX_EPOCH;

use super::start_error::{StartError, file_error};

/// Creates the database file for its owner alone, since others may be able to enter the folder.
/// SQLite gives its other files the same mode. Returns an identity that tells the file from its
/// copies.
pub(crate) fn create_database(file: &Path) -> Result<String, StartError> {
    let about =
        private_file().open(file).and_then(|file| file.metadata()).map_err(file_error(file))?;
    // Not every file system keeps the time of creation, and some reuse inodes at once.
    let created = about.created().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
    Ok(created.map_or(about.ino().into(), |since| since.as_nanos()).to_string())
}

pub(crate) fn private_file() -> OpenOptions {
    OpenOptions::new().create(true).write(true).truncate(false).mode(0o600).clone()
}

pub(crate) fn make_private_folder(path: &Path) -> Result<(), StartError> {
    DirBuilder::new().recursive(true).mode(0o700).create(path).map_err(file_error(path))
}

/// Writes a file atomically, so that only its owner can read it.
pub(crate) fn write_private(path: &Path, line: &str) -> Result<(), StartError> {
    let write = || {
        let folder = path.parent().unwrap_or(Path::new("."));
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        writeln!(file, "{line}")?;
        file.persist(path)?.sync_all()?;
        File::open(folder)?.sync_all()
    };
    write().map_err(file_error(path))
}
