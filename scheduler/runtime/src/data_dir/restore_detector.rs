//! The daemon keeps a note outside the database, to notice when the database has been restored.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use rota_protocol::json;
use serde::{Deserialize, Serialize};

use super::private_files::private_file;
use super::start_error::{StartError, file_error};

/// Each note has this size and overwrites the last, so it needs no new room on a full disk.
const NOTE_BYTES: usize = 160;

pub(crate) struct RestoreDetector {
    file: File,
    note: Mutex<LastSeen>,
}

#[derive(Default, Clone, Serialize, Deserialize)]
pub(crate) struct LastSeen {
    pub installation: String,
    /// This names the process that last ran on this folder.
    pub holder: String,
    pub writes: i64,
}

impl RestoreDetector {
    pub fn open(path: &Path) -> Result<Self, StartError> {
        let file = private_file().read(true).open(path).map_err(file_error(path))?;
        let note = serde_json::from_reader(&file).unwrap_or_default();
        Ok(Self { file, note: Mutex::new(note) })
    }

    pub fn note(&self) -> LastSeen {
        self.note.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Returns the process that ran on this folder before.
    pub fn begin(&self, installation: &str, holder: &str) -> String {
        let old = self.note();
        let writes = if old.installation == installation { old.writes } else { 0 };
        let new = LastSeen { installation: installation.into(), holder: holder.into(), writes };
        self.change(|note| *note = new);
        old.holder
    }

    pub fn saw(&self, writes: i64) {
        self.change(|note| note.writes = note.writes.max(writes));
    }

    /// Rewrites the note without syncing it. A note that lags can miss a restore, but never reports
    /// a false one.
    fn change(&self, change: impl FnOnce(&mut LastSeen)) {
        let mut note = self.note.lock().unwrap_or_else(PoisonError::into_inner);
        change(&mut note);
        let line = format!("{:NOTE_BYTES$}\n", json(&*note));
        if let Err(error) = self.file.write_all_at(line.as_bytes(), 0) {
            tracing::debug!("cannot write witness.json: {error}");
        }
    }
}
