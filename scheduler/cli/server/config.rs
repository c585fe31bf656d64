//! The daemon's settings, from its flags and its configuration file.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use rota_core::Lookalike;
use rota_service::{Installation, Retention, Secret};
use serde::Deserialize;

use crate::address::{DEFAULT_LISTEN, server_url};

const DEFAULT_DATA: &str = "rota-data";
const DEFAULT_LEASE: &str = "10s";
const DEFAULT_KEEP_LOGS: &str = "90days";
const LEASES: std::ops::RangeInclusive<Duration> =
    Duration::from_secs(1)..=Duration::from_secs(600);

/// Names an installation, for the commands that work on the daemon's machine.
#[derive(clap::Args, Default)]
pub struct InstallationArgs {
    /// The daemon's folder [default: rota-data]
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// The state's PostgreSQL, as postgres://USER:PASSWORD@HOST/NAME [default: SQLite in the folder]
    #[arg(long, value_name = "URL", env = "ROTA_DATABASE", hide_env_values = true)]
    database: Option<Secret>,
    /// A TOML file with the daemon's settings; flags override it
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

#[derive(clap::Args, Default)]
pub struct ServeArgs {
    #[command(flatten)]
    installation: InstallationArgs,
    #[command(flatten)]
    settings: Settings,
    /// Accept this daemon's key in place of one that is lost
    #[arg(long)]
    replace_key: bool,
}

/// The file has the same keys as the flags, with `_` for `-`.
#[derive(clap::Args, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
struct Settings {
    #[arg(skip)]
    data: Option<PathBuf>,
    #[arg(skip)]
    database: Option<Secret>,
    /// The address to listen on [default: 127.0.0.1:8720]
    #[arg(long, value_name = "ADDRESS")]
    listen: Option<String>,
    /// Serve HTTPS with this certificate chain, in PEM
    #[arg(long, value_name = "FILE")]
    tls_cert: Option<PathBuf>,
    /// The certificate's private key, in PEM
    #[arg(long, value_name = "FILE")]
    tls_key: Option<PathBuf>,
    /// Listen beyond loopback without TLS, as behind a proxy that adds it
    #[arg(long)]
    allow_plain_http: bool,
    /// Where users reach the console, for links in alerts, as in https://rota.example.com
    #[arg(long, value_name = "URL")]
    public_url: Option<String>,
    /// The key that encrypts credentials [default: secret.key in the folder]
    #[arg(long, value_name = "FILE")]
    key_file: Option<PathBuf>,
    /// Where other daemons reach this one [default: the address that it listens on]
    #[arg(long, value_name = "URL")]
    advertise: Option<String>,
    /// The certificates to trust for other daemons, in PEM [default: the system's]
    #[arg(long, value_name = "FILE")]
    peer_ca: Option<PathBuf>,
    /// How long a leader may be silent before a standby takes over [default: 10s]
    #[arg(long, value_name = "DURATION")]
    lease: Option<String>,
    /// This is the only daemon on its PostgreSQL, so it may have embedded sources
    #[arg(long)]
    alone: bool,
    /// How long to keep the logs of instances that have succeeded [default: 90days]
    #[arg(long, value_name = "DURATION|forever")]
    keep_logs: Option<String>,
    /// How long to keep their attempts [default: forever]
    #[arg(long, value_name = "DURATION|forever")]
    keep_history: Option<String>,
    /// The form of the daemon's own log [default: text]
    #[arg(long, value_name = "FORMAT")]
    log_format: Option<LogFormat>,
}

#[derive(Clone, Copy, Default, clap::ValueEnum, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LogFormat {
    #[default]
    Text,
    Json,
}

pub struct Config {
    pub installation: Installation,
    pub listen: String,
    /// The certificate and its key.
    pub tls: Option<(PathBuf, PathBuf)>,
    pub allow_plain_http: bool,
    pub public_url: Option<String>,
    pub key_file: Option<PathBuf>,
    pub replace_key: bool,
    pub advertise: Option<String>,
    pub peer_ca: Option<PathBuf>,
    pub lease: Duration,
    pub alone: bool,
    pub retention: Retention,
    pub log_format: LogFormat,
}

impl ServeArgs {
    /// Returns arguments with no TLS and no configuration file.
    pub fn plain(listen: Option<String>, data: PathBuf, allow_plain_http: bool) -> Self {
        Self {
            installation: InstallationArgs { data: Some(data), ..<_>::default() },
            settings: Settings { listen, allow_plain_http, ..<_>::default() },
            replace_key: false,
        }
    }
}

impl InstallationArgs {
    pub fn resolve(self) -> Result<Installation> {
        Ok(self.with_file()?.0)
    }

    fn with_file(self) -> Result<(Installation, Settings)> {
        let mut file = self.config.as_deref().map(read).transpose()?.unwrap_or_default();
        let folder = self.data.or(file.data.take()).unwrap_or_else(|| DEFAULT_DATA.into());
        let database = self.database.or(file.database.take()).map(|url| url.expose().parse());
        Ok((
            Installation { folder, database: database.transpose().map_err(anyhow::Error::msg)? },
            file,
        ))
    }
}

impl Config {
    pub fn resolve(
        ServeArgs { installation, settings: flags, replace_key }: ServeArgs,
    ) -> Result<Self> {
        let (installation, file) = installation.with_file()?;
        let tls = match (flags.tls_cert.or(file.tls_cert), flags.tls_key.or(file.tls_key)) {
            (Some(certificate), Some(key)) => Some((certificate, key)),
            (None, None) => None,
            _ => bail!("TLS needs both a certificate (--tls-cert) and its key (--tls-key)"),
        };
        let lease = flags.lease.or(file.lease);
        let lease = humantime::parse_duration(lease.as_deref().unwrap_or(DEFAULT_LEASE)).ok();
        let keep_logs = flags.keep_logs.or(file.keep_logs).or(Some(DEFAULT_KEEP_LOGS.into()));
        let public_url = flags.public_url.or(file.public_url);
        let public_url = public_url.as_deref().map(server_url).transpose();
        let advertise = flags.advertise.or(file.advertise);
        let advertise = advertise.as_deref().map(server_url).transpose();
        Ok(Self {
            installation,
            listen: flags.listen.or(file.listen).unwrap_or_else(|| DEFAULT_LISTEN.into()),
            tls,
            allow_plain_http: flags.allow_plain_http || file.allow_plain_http,
            key_file: flags.key_file.or(file.key_file),
            replace_key,
            public_url: public_url.context("--public-url")?,
            advertise: advertise.context("--advertise")?,
            peer_ca: flags.peer_ca.or(file.peer_ca),
            lease: lease
                .filter(|lease| LEASES.contains(lease))
                .context("--lease takes from 1s to 10min")?,
            alone: flags.alone || file.alone,
            retention: Retention {
                logs: kept("--keep-logs", keep_logs)?,
                history: kept("--keep-history", flags.keep_history.or(file.keep_history))?,
            },
            log_format: flags.log_format.or(file.log_format).unwrap_or_default(),
        })
    }
}

/// Parses a retention period. It must be at least a day, since `6m` means minutes, and a user who
/// meant months would lose everything.
fn kept(flag: &str, text: Option<String>) -> Result<Option<Duration>> {
    let Some(text) = text.filter(|text| text != "forever") else { return Ok(None) };
    match humantime::parse_duration(&text) {
        Ok(kept) if kept.as_secs() >= 24 * 3600 => Ok(Some(kept)),
        _ => bail!("{flag} takes `forever`, or a day or more, such as 90days or 6months"),
    }
}

/// Reads the configuration file. Its paths are relative to its own folder, so that they do not
/// depend on where the daemon starts.
fn read(path: &Path) -> Result<Settings> {
    let parse = || {
        let text = std::fs::read_to_string(path)?;
        let text = text.strip_prefix('\u{feff}').unwrap_or(&text);
        // The parser's own report quotes the line, which may hold the database's password.
        let settings = toml::from_str::<Settings>(text).map_err(|error| {
            let at = error.span().map_or(0, |span| span.start);
            lookalike_in_values(text).or_else(|| lookalike_on_line(text, at)).unwrap_or_else(|| {
                let message = crate::output::without_passwords(error.message());
                anyhow!("line {}: {message}", text[..at].split('\n').count())
            })
        })?;
        lookalike_in_values(text).map_or(Ok(settings), Err)
    };
    let mut file = parse().with_context(|| format!("cannot read {}", path.display()))?;
    let Settings { data, tls_cert, tls_key, key_file, peer_ca, .. } = &mut file;
    for setting in [data, tls_cert, tls_key, key_file, peer_ca].into_iter().flatten() {
        *setting = path.parent().unwrap_or(path).join(&*setting);
    }
    Ok(file)
}

fn lookalike_error(text: &str, at: usize, found: Lookalike) -> anyhow::Error {
    let line = text[..at].split('\n').count();
    let column = text[..at].chars().rev().take_while(|&c| c != '\n').count() + 1;
    anyhow!("line {line}, column {column}: {}", found.refusal())
}

/// Finds the first lookalike character on the line where the parser stopped, outside strings and
/// comments. Failing that, it finds a curly quote that was meant to close a string.
fn lookalike_on_line(text: &str, error_at: usize) -> Option<anyhow::Error> {
    let start = text[..error_at].rfind('\n').map_or(0, |at| at + 1);
    let (mut quote, mut curly, mut is_escaped) = (None, None, false);
    for (at, c) in text[start..].lines().next()?.char_indices() {
        let error = |found| lookalike_error(text, start + at, found);
        match (quote, Lookalike::of(c)) {
            (None, Some(found)) => return Some(error(found)),
            (None, None) if c == '#' => break,
            (None, None) => quote = Some(c).filter(|c| matches!(c, '"' | '\'')),
            (Some(open), _) if c == open && !is_escaped => (quote, curly) = (None, None),
            (Some(_), Some(found)) if found.is_quote() => curly = Some((start + at, found)),
            (Some(_), _) => {}
        }
        is_escaped = quote == Some('"') && c == '\\' && !is_escaped;
    }
    curly.map(|(at, found)| lookalike_error(text, at, found))
}

/// A path or a password may hold any character, so those are checked only at their edges.
fn lookalike_in_values(text: &str) -> Option<anyhow::Error> {
    const FREE_TEXT: [&str; 6] = ["data", "database", "tls_cert", "tls_key", "key_file", "peer_ca"];
    let values: BTreeMap<String, toml::Spanned<toml::Value>> = toml::from_str(text).ok()?;
    values.iter().filter(|(_, value)| value.get_ref().is_str()).find_map(|(key, value)| {
        let start = value.span().start + 1;
        let typed = text.get(start..value.span().end - 1)?;
        let (at, found) = match FREE_TEXT.contains(&key.as_str()) {
            true => Lookalike::at_edge_of(typed)?,
            false => Lookalike::all_in(typed).next()?,
        };
        Some(lookalike_error(text, start + at, found))
    })
}
