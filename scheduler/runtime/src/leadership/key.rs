//! The encryption key, which all the daemons of an installation share.

use rota_store::Store;

use super::options::NodeOptions;
use crate::data_dir::{DataDir, StartError, file_error, write_private};
use crate::vault::{KEY_BYTES, Vault, random_hex};

pub(super) fn check_of(vault: &Vault) -> String {
    vault.fingerprint(b"key check")
}

/// Opens the vault with the key, and returns it with the installation's name.
pub(super) async fn unlock(
    store: &Store,
    options: &NodeOptions,
    data: &DataDir,
) -> Result<(Vault, String), StartError> {
    let (path, installed) = (options.key_path(), store.installation().await?);
    // On SQLite no other daemon can have the right key, and a wrong one only takes sources down.
    let may_replace = options.replace_key || options.installation.database.is_none();
    if options.key_file.is_none() && !path.try_exists().map_err(file_error(&path))? {
        if installed.is_some() && !may_replace {
            return Err(StartError::WrongKey(path));
        }
        write_private(&path, &random_hex(KEY_BYTES))?;
    }
    let key = hex::decode(std::fs::read_to_string(&path).map_err(file_error(&path))?.trim());
    let vault = key.ok().and_then(|key| Vault::new(&key)).ok_or(StartError::Key(path.clone()))?;
    let installation = match installed {
        Some(installation) => installation,
        None => store.install(random_hex(16), check_of(&vault)).await?,
    };
    if installation.key_check != check_of(&vault) {
        if !may_replace {
            return Err(StartError::WrongKey(path));
        }
        let is_shared = options.installation.database.is_some()
            && installation.writer != data.restore_detector.note().holder;
        if is_shared && store.leadership().await?.leader_url.is_some() {
            return Err(StartError::Refused(
                "a daemon is running with the present key; copy its secret.key here, or stop every daemon before --replace-key".into(),
            ));
        }
        tracing::warn!(
            "the key has changed, so credentials saved under another must be given again"
        );
        store.replace_key(&check_of(&vault)).await?;
    }
    Ok((vault, installation.name))
}
