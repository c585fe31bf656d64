//! A source with its connection.

use std::sync::Arc;

use rota_core::SourceName;
use rota_engines::{Engine, Settings};
use rota_message::Message;
use rota_store::rows;

use super::credential::unseal;
use crate::data_dir::DataDir;
use crate::vault::Vault;

#[derive(Clone)]
pub struct Source {
    pub row: rows::Source,
    pub settings: Settings,
    /// A source whose credential cannot be read is down, and does not stop the daemon.
    pub engine: Result<Arc<dyn Engine>, Message>,
}

impl Source {
    pub(crate) fn stored(
        name: &SourceName,
        row: rows::Source,
        settings: Settings,
        vault: &Vault,
        data: &DataDir,
    ) -> Self {
        let connect = || {
            data.admit(settings.engine)?;
            let credential =
                row.credential.as_ref().map(|sealed| unseal(name, sealed, vault)).transpose()?;
            rota_engines::connect(&settings, credential, &data.source_folder(name))
                .map_err(Message::from)
        };
        Self { engine: connect(), row, settings }
    }
}
