//! Where the state is kept.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use sea_orm::sqlx::ConnectOptions;
use sea_orm::sqlx::postgres::PgConnectOptions;
use url::Url;

/// Only these are allowed, since the driver would log any other with its value, which could be a
/// password under a misspelt name.
const PARAMETERS: [&str; 10] = [
    "host",
    "port",
    "dbname",
    "user",
    "password",
    "options",
    "sslmode",
    "sslrootcert",
    "sslcert",
    "sslkey",
];

#[derive(Debug, Clone)]
pub enum Location {
    Sqlite(PathBuf),
    Postgres(DatabaseUrl),
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Sqlite(file) => file.display().fmt(f),
            Self::Postgres(url) => url.fmt(f),
        }
    }
}

/// A PostgreSQL database. Its password cannot be printed.
#[derive(Clone)]
pub struct DatabaseUrl(pub(crate) Box<PgConnectOptions>);

impl FromStr for DatabaseUrl {
    type Err = String;

    /// No error repeats any part of the text.
    fn from_str(text: &str) -> Result<Self, String> {
        const SHAPE: &str = "give the database as postgres://USER:PASSWORD@HOST:PORT/NAME, \
            with any of `@ : / ? # %` in the password percent-encoded";
        let url = Url::parse(text.trim()).map_err(|_| SHAPE)?;
        // After a stray `/` or `#` in the password, the rest of it would pass for something else.
        let is_split = url.path().contains(['@', '=']) || url.fragment().is_some();
        if !matches!(url.scheme(), "postgres" | "postgresql") || is_split {
            return Err(SHAPE.into());
        }
        if url.query_pairs().any(|(key, _)| !PARAMETERS.contains(&&*key)) {
            return Err(format!("the database's URL takes only {}", PARAMETERS.join(", ")));
        }
        let options = PgConnectOptions::from_url(&url);
        let options = options.map_err(|_| "the database's URL has a bad port or sslmode")?;
        Ok(Self(Box::new(options)))
    }
}

impl fmt::Display for DatabaseUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (user, host, port) = (self.0.get_username(), self.0.get_host(), self.0.get_port());
        write!(f, "postgres://{user}@{host}:{port}/{}", self.0.get_database().unwrap_or(user))
    }
}

impl fmt::Debug for DatabaseUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
