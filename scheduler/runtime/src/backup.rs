//! Backing an installation up, restoring it, and moving it to PostgreSQL.
//!
//! A backup is a folder with the state as one SQLite file, and the tables of embedded sources.

use std::fs::{self, File};
use std::path::Path;
use std::time::Duration;

use rota_core::EngineKind;
use rota_store::{Candidate, DatabaseUrl, Error, Location, Store, copy_sqlite};

use crate::data_dir::{
    DATABASE, DataDir, Installation, ON_POSTGRES, SOURCES, StartError, create_database, file_error,
    make_private_folder, open_error,
};

type Result<T> = std::result::Result<T, StartError>;

async fn existing(location: &Location) -> Result<Store> {
    Store::open_existing(location).await.map_err(open_error(location))
}

/// Writes a backup to `to`, completely or not at all. The daemon may be running.
pub async fn back_up(installation: &Installation, to: &Path) -> Result<()> {
    if to.exists() {
        return Err(StartError::Refused(format!("{} exists; name a new folder", to.display())));
    }
    let store = existing(&installation.location()?).await?;
    let has_embedded = store.snapshot().await?.sources.iter().any(|source| {
        source.settings.read().is_ok_and(|settings| settings.engine == EngineKind::Embedded)
    });
    if has_embedded && !installation.folder.join(SOURCES).exists() {
        return Err(StartError::Refused(format!(
            "the tables of embedded sources are not in {}; name the daemon's folder with --data",
            installation.folder.display()
        )));
    }
    let to = std::path::absolute(to).map_err(file_error(to))?;
    let parent = to.parent().unwrap_or(&to);
    // The parent folder is not created here, since it may be a disk that is not mounted.
    if !parent.is_dir() {
        let cause = format!("there is no folder {}; make it first", parent.display());
        return Err(StartError::Refused(cause));
    }
    let staging =
        tempfile::Builder::new().prefix(".rota-").tempdir_in(parent).map_err(file_error(parent))?;
    let whole = staging.path().join("backup");
    make_private_folder(&whole)?;
    copy_to_file(&store, &whole.join(DATABASE)).await?;
    // The tables are copied after the state, so that they hold all that the state counts as done.
    copy_sources(&installation.folder, &whole).await?;
    fs::rename(whole, &to).and_then(|()| File::open(parent)?.sync_all()).map_err(file_error(&to))
}

/// Restores a backup without overwriting anything. The installation must hold no state, and its
/// existing embedded tables stay.
pub async fn restore(from: &Path, installation: &Installation) -> Result<()> {
    let backup = existing(&Location::Sqlite(from.join(DATABASE))).await?;
    let data = DataDir::lock(&installation.folder, false)?;
    let location = installation.location()?;
    // SQLite would replay a leftover write-ahead log into the new file.
    let mut files =
        [DATABASE, "rota.db-wal"].into_iter().map(|name| installation.folder.join(name));
    if let Some(file) = files.find(|file| file.exists()) {
        return Err(StartError::Refused(format!(
            "{} exists; move rota.db, rota.db-wal and rota.db-shm away, or choose a new folder with --data",
            file.display()
        )));
    }
    copy_sources(from, &installation.folder).await?;
    match &location {
        Location::Sqlite(file) => {
            let staging = tempfile::tempdir_in(&installation.folder)
                .map_err(file_error(&installation.folder))?;
            copy_to_file(&backup, &staging.path().join(DATABASE)).await?;
            fs::rename(staging.path().join(DATABASE), file).map_err(file_error(file))?;
        }
        Location::Postgres(_) => {
            require_empty(&location).await?;
            backup.copy_to(&Store::at(&location), true).await.map_err(open_error(&location))?;
            data.note_postgres()?;
        }
    }
    Ok(backup.close().await?)
}

/// The daemon must be stopped. The folder keeps its key, its token and its embedded sources.
pub async fn move_to_postgres(folder: &Path, url: DatabaseUrl) -> Result<()> {
    let (file, target) = (folder.join(DATABASE), Location::Postgres(url));
    fs::metadata(&file).map_err(file_error(&file))?;
    let data = DataDir::lock(folder, false)?;
    let file_identity = create_database(&file)?;
    let store = existing(&Location::Sqlite(file.clone())).await?;
    require_empty(&target).await?;
    store.migrate().await?;
    // This takes the lead as a normal start would, so that a move cannot hide a restore.
    let (holder, predecessor, url) = <_>::default();
    let seen_writes = data.restore_detector.note().writes;
    let lease = Duration::ZERO;
    store.lead(&Candidate { holder, predecessor, url, lease, seen_writes, file_identity }).await?;
    // The move is noted first, so that an interrupted move cannot leave two working installations.
    data.note_postgres()?;
    store.copy_to(&Store::at(&target), false).await.map_err(|error| {
        StartError::Refused(format!(
            "the copy failed ({error}); run this command again, or stay on SQLite by removing {}",
            folder.join(ON_POSTGRES).display()
        ))
    })?;
    store.close().await?;
    fs::rename(&file, folder.join("rota.db.moved")).map_err(file_error(&file))
}

async fn require_empty(location: &Location) -> Result<()> {
    match Store::open_existing(location).await {
        Err(Error::NotInstalled) => Ok(()),
        other => Err(open_error(location)(other.err().unwrap_or(Error::NotEmpty))),
    }
}

async fn copy_to_file(store: &Store, file: &Path) -> Result<()> {
    create_database(file)?;
    let location = Location::Sqlite(file.to_owned());
    let copy = Store::at(&location);
    store.copy_to(&copy, true).await.map_err(open_error(&location))?;
    // Closing folds the write-ahead log into the file.
    Ok(copy.close().await?)
}

async fn copy_sources(from: &Path, to: &Path) -> Result<()> {
    let (from, to) = (from.join(SOURCES), to.join(SOURCES));
    if !from.exists() {
        return Ok(());
    }
    for entry in walkdir::WalkDir::new(&from) {
        let entry = entry.map_err(|error| file_error(&from)(error.into()))?;
        let copy = to.join(entry.path().strip_prefix(&from).expect("the walk stays in its folder"));
        if entry.file_type().is_dir() {
            make_private_folder(&copy)?;
        } else if entry.path().extension().is_some_and(|extension| extension == "db")
            && !copy.exists()
        {
            let source = Location::Sqlite(entry.path().to_owned());
            // The copy goes through a temporary file, so that half a file never passes for a whole
            // one.
            let draft = tempfile::NamedTempFile::new_in(&to).map_err(file_error(&to))?;
            copy_sqlite(entry.path(), draft.path()).await.map_err(open_error(&source))?;
            let keep = || draft.as_file().sync_all().and_then(|()| Ok(draft.persist(&copy)?));
            keep().map_err(file_error(&copy))?;
        }
    }
    Ok(())
}
