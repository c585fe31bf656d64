//! The commands that work on an installation's own files and database, on the daemon's machine.

use std::path::PathBuf;

use anyhow::{Result, bail};
use rota_service::backup;

use super::InstallationArgs;
use crate::input::WrongUsage;
use crate::output::note;

#[derive(clap::Args)]
pub struct BackupArgs {
    /// The backup's folder
    backup: PathBuf,
    #[command(flatten)]
    installation: InstallationArgs,
}

pub async fn back_up(args: BackupArgs) -> Result<()> {
    backup::back_up(&args.installation.resolve()?, &args.backup).await?;
    note(format_args!(
        "The backup is in {}. It has no secret.key: keep a copy of that somewhere else.",
        args.backup.display()
    ));
    Ok(())
}

pub async fn restore(args: BackupArgs) -> Result<()> {
    backup::restore(&args.backup, &args.installation.resolve()?).await?;
    note(
        "Restored. Put the installation's secret.key in place, and start the daemon. \
         It runs nothing until you have dealt with what ran after the backup, and given `rota resume`.",
    );
    Ok(())
}

pub async fn move_to_postgres(args: InstallationArgs) -> Result<()> {
    let installation = args.resolve()?;
    let Some(url) = installation.database else {
        bail!(WrongUsage("name a new, empty database with --database".into()));
    };
    backup::move_to_postgres(&installation.folder, url.clone()).await?;
    note(format_args!(
        "The state is now in {url}, and the old file is rota.db.moved. \
         Start the daemon with the same --database, and with --alone if it has embedded sources."
    ));
    Ok(())
}

pub async fn recover_admin(args: InstallationArgs) -> Result<()> {
    let file = rota_service::recover_admin(&args.resolve()?).await?;
    note(format_args!(
        "The user `admin` has a new token, in {}. Its old tokens, password and sessions no longer work.",
        file.display()
    ));
    Ok(())
}
