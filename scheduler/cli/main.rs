//! The `rota` command: the daemon, and a client of its API.

mod address;
mod admin;
mod client;
mod exec;
mod input;
mod manual;
mod output;
mod project;
mod query;
mod runs;
mod server;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use rota_service::ActionKind;

use crate::input::WrongUsage;
use crate::output::{Format, note};

const HELP_FOOTER: &str = "\
Commands that need the daemon find it at ROTA_URL with ROTA_TOKEN, or as saved by `rota login`.
The exit status is 0 for success, 1 for failure and 2 for wrong usage.";

#[derive(Parser)]
#[command(name = "rota", version, about, after_help = HELP_FOOTER)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Print data as JSON
    #[arg(long, global = true, display_order = 900)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Run the daemon with a sample warehouse
    Demo(server::DemoArgs),
    /// Run the daemon
    Serve(server::ServeArgs),
    /// Write a small working project
    Init(project::init::Args),
    /// Validate projects, with no server
    Check(project::check::Args),
    /// List the tables that each task reads and writes, with no server
    Lineage(project::check::Args),
    /// Run projects on a virtual clock, with no server
    Simulate(project::simulate::Args),
    /// Show what `apply` would change
    Plan(project::publish::Args),
    /// Publish a project, all or nothing
    Apply(project::publish::ApplyArgs),
    /// Write a published project to a folder
    Export(project::export::Args),
    /// List a definition's versions
    Versions(project::history::Definition),
    /// Compare two versions of a definition
    Diff(project::history::DiffArgs),
    /// Publish an old version of a definition again
    Rollback(project::history::RollbackArgs),
    /// List instances, and what each one waits for
    Instances(runs::instances::Args),
    /// Follow instances that have not run to their root causes, with the command that clears each
    Why(runs::why::Args),
    /// Predict when instances start and end, and whether they meet their deadlines
    Forecast(runs::forecast::Args),
    /// Print the logs of instances' attempts
    Logs(runs::logs::Args),
    /// Run tasks for past business dates
    Backfill(runs::act::BackfillArgs),
    /// List, pause, resume and cancel backfills
    #[command(subcommand)]
    Backfills(runs::backfills::Command),
    /// Run instances again
    Rerun(runs::act::RerunArgs),
    /// Cancel instances that have not ended
    Kill(runs::act::Args),
    /// Count instances as successes without running them
    MarkSuccess(runs::act::Args),
    /// Hold instances or, with no dates, whole tasks
    Freeze(runs::act::Args),
    /// Release what `freeze` holds
    Unfreeze(runs::act::Args),
    /// Report the result of an external task's slot
    Report(runs::slot::ReportArgs),
    /// Print the script that a slot would send
    Preview(runs::slot::OneSlot),
    /// Print the results of an indicator or a summary
    Query(query::Args),
    /// Run a script on a source, and print its last statement's rows
    Exec(exec::Args),
    /// Add and list tenants
    #[command(subcommand)]
    Tenant(admin::tenant::Command),
    /// Manage a tenant's connections to engines
    #[command(subcommand)]
    Source(admin::source::Command),
    /// Manage where a tenant's alerts go
    #[command(subcommand)]
    Channel(admin::channel::Command),
    /// Manage users
    #[command(subcommand)]
    User(admin::user::Command),
    /// Give a user a role on a tenant or a project
    Grant(admin::grant::GrantArgs),
    /// Take a user's role away
    Revoke(admin::grant::RevokeArgs),
    /// List the roles given in a tenant
    Grants(admin::grant::ListArgs),
    /// Manage API tokens
    #[command(subcommand)]
    Token(admin::token::Command),
    /// Show who changed or ran what, latest first
    Audit(admin::audit::Args),
    /// Sign in to a daemon, and save the login
    Login(admin::login::Args),
    /// Forget the saved login
    Logout,
    /// Show the daemon in use, and your user and roles there
    Whoami,
    /// Replace the administrator's tokens and password with one new token, on the daemon's machine
    RecoverAdmin(server::InstallationArgs),
    /// Copy the state to a new folder, on the daemon's machine and while it runs
    Backup(server::state::BackupArgs),
    /// Put a backup into an empty folder or database
    Restore(server::state::BackupArgs),
    /// Move a stopped daemon's state from SQLite to an empty PostgreSQL database
    MoveToPostgres(server::InstallationArgs),
    /// Let dispatch go on after a restore or a leap of the clock
    Resume(input::Confirm),
    /// Print the script that completes these commands in a shell
    Completions { shell: clap_complete::Shell },
    /// Write a man page for each command
    Man {
        /// Where they go, such as ~/.cargo/share/man/man1
        dir: PathBuf,
    },
}

/// The system's allocator takes a fifth of the daemon's time, and keeps what other threads free.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let Cli { command, json } = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(help) if !help.use_stderr() => help.exit(),
        Err(error) => {
            note(output::without_passwords(error.to_string().trim_end()));
            return ExitCode::from(2);
        }
    };
    let format = if json { Format::Json } else { Format::Text };
    let result = tokio::runtime::Runtime::new().map_err(Into::into).and_then(|runtime| {
        let result = runtime.block_on(run(command, format));
        // An embedded query that is still running must not hold up the exit.
        runtime.shutdown_background();
        result
    });
    let Err(error) = result else { return ExitCode::SUCCESS };
    note(format_args!("error: {error:#}"));
    ExitCode::from(if error.is::<WrongUsage>() { 2 } else { 1 })
}

async fn run(command: Command, format: Format) -> anyhow::Result<()> {
    match command {
        Command::Demo(args) => server::demo(args).await,
        Command::Serve(args) => server::serve(args).await,
        Command::Init(args) => project::init::run(args),
        Command::Check(args) => project::check::run(args, format),
        Command::Lineage(args) => project::lineage::run(args, format),
        Command::Simulate(args) => project::simulate::run(args, format),
        Command::Plan(args) => project::publish::plan(args, format).await,
        Command::Apply(args) => project::publish::apply(args, format).await,
        Command::Export(args) => project::export::run(args).await,
        Command::Versions(args) => project::history::versions(args, format).await,
        Command::Diff(args) => project::history::diff(args, format).await,
        Command::Rollback(args) => project::history::roll_back(args, format).await,
        Command::Instances(args) => runs::instances::run(args, format).await,
        Command::Why(args) => runs::why::run(args, format).await,
        Command::Forecast(args) => runs::forecast::run(args, format).await,
        Command::Logs(args) => runs::logs::run(args, format).await,
        Command::Backfill(args) => runs::act::backfill(args, format).await,
        Command::Backfills(command) => runs::backfills::run(command, format).await,
        Command::Rerun(args) => runs::act::rerun(args, format).await,
        Command::Kill(args) => runs::act::run(ActionKind::Kill, args, format).await,
        Command::MarkSuccess(args) => runs::act::run(ActionKind::MarkSuccess, args, format).await,
        Command::Freeze(args) => runs::act::run(ActionKind::Freeze, args, format).await,
        Command::Unfreeze(args) => runs::act::run(ActionKind::Unfreeze, args, format).await,
        Command::Report(args) => runs::slot::report(args, format).await,
        Command::Preview(args) => runs::slot::preview(args, format).await,
        Command::Query(args) => query::run(args, format).await,
        Command::Exec(args) => exec::run(args, format).await,
        Command::Tenant(command) => admin::tenant::run(command, format).await,
        Command::Source(command) => admin::source::run(command, format).await,
        Command::Channel(command) => admin::channel::run(command, format).await,
        Command::User(command) => admin::user::run(command, format).await,
        Command::Grant(args) => admin::grant::grant(args, format).await,
        Command::Revoke(args) => admin::grant::revoke(args).await,
        Command::Grants(args) => admin::grant::list(args, format).await,
        Command::Token(command) => admin::token::run(command, format).await,
        Command::Audit(args) => admin::audit::run(args, format).await,
        Command::Login(args) => admin::login::login(args).await,
        Command::Logout => admin::login::logout().await,
        Command::Whoami => admin::login::whoami(format).await,
        Command::RecoverAdmin(args) => server::state::recover_admin(args).await,
        Command::Backup(args) => server::state::back_up(args).await,
        Command::Restore(args) => server::state::restore(args).await,
        Command::MoveToPostgres(args) => server::state::move_to_postgres(args).await,
        Command::Resume(confirm) => admin::resume::run(confirm, format).await,
        Command::Completions { shell } => manual::completions(Cli::command(), shell),
        Command::Man { dir } => manual::write_pages(Cli::command(), &dir),
    }
}
