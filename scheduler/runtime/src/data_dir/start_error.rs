//! This error says why a daemon cannot start on a folder or a database.

use std::io;
use std::path::{Path, PathBuf};

use rota_store::Location;

#[derive(Debug, thiserror::Error)]
pub enum StartError {
    #[error("cannot use {}: {cause}", .path.display())]
    File { path: PathBuf, cause: io::Error },
    #[error("another Rota is running on {}; stop it, or choose another folder with --data", .0.display())]
    InUse(PathBuf),
    #[error("{} is not a key of 64 hexadecimal digits; restore it from a backup", .0.display())]
    Key(PathBuf),
    #[error(
        "{} is missing, or is not the key of this installation; give every daemon a copy of the \
         first one's secret.key, there or with --key-file. If that is lost, start once with \
         --replace-key, and give the sources' credentials again",
        .0.display()
    )]
    WrongKey(PathBuf),
    #[error("cannot use {0}: {1}")]
    Open(String, rota_store::Error),
    #[error("the database failed: {0}")]
    Store(#[from] rota_store::Error),
    /// The text gives the cause and how to fix it.
    #[error("{0}")]
    Refused(String),
    #[error("the stored state cannot be read: {0}")]
    Corrupt(String),
}

pub(crate) fn file_error(path: &Path) -> impl FnOnce(io::Error) -> StartError {
    move |cause| StartError::File { path: path.to_owned(), cause }
}

pub(crate) fn open_error(location: &Location) -> impl FnOnce(rota_store::Error) -> StartError {
    move |cause| StartError::Open(location.to_string(), cause)
}
