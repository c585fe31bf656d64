//! `rota login`, `logout` and `whoami`.

use std::path::PathBuf;

use anyhow::{Result, anyhow};
use clap::ArgGroup;
use reqwest::{Method, StatusCode};
use rota_protocol::{IssuedToken, User};
use rota_service::Secret;
use serde_json::json;

use super::user::roles;
use crate::address::{server_url, variable};
use crate::client::{self, Client, Logins, Refusal, SavedLogin};
use crate::input;
use crate::output::{Format, note};

#[derive(clap::Args)]
#[command(group = ArgGroup::new("as").required(true).args(["user", "token_stdin"]))]
pub struct Args {
    /// The daemon [default: ROTA_URL, or the latest login's, or http://127.0.0.1:8720]
    url: Option<String>,
    /// Sign in with this user's password, for 30 days
    #[arg(long, value_name = "NAME")]
    user: Option<String>,
    /// Read the password from standard input, as happens anyway with no terminal
    #[arg(long, conflicts_with = "token_stdin")]
    password_stdin: bool,
    /// Save the token on standard input instead
    #[arg(long)]
    token_stdin: bool,
    /// Certificates to trust for this daemon instead of the system's, in PEM
    #[arg(long, value_name = "FILE")]
    ca_file: Option<PathBuf>,
}

pub async fn login(args: Args) -> Result<()> {
    let mut logins = Logins::read()?;
    let url = args.url.map_or_else(|| logins.url_in_use(), |url| server_url(&url))?;
    let saved_ca_file = || logins.servers.get(&url)?.ca_file.clone();
    let ca_file = args.ca_file.or_else(client::ca_file).or_else(saved_ca_file);
    let ca_file = ca_file.map(std::path::absolute).transpose()?;
    let connect = |token| Client::new(url.clone(), token, ca_file.as_deref());
    // The usual advice, to run `rota login`, would be no help here.
    let refused = |error| match Refusal::of(&error, StatusCode::UNAUTHORIZED) {
        Some(problem) => anyhow!("{url} refused the login: {}", problem.detail),
        None => error,
    };

    let (user, token, token_id) = match args.user {
        Some(user) => {
            let (client, password) = (connect(None)?, input::secret("password")?);
            let login = json!({ "user": user, "password": password.expose() });
            let request = client.request(Method::POST, "/login").json(&login);
            let IssuedToken { token, about } = request.send().await.map_err(refused)?;
            (about.user, token, Some(about.id))
        }
        None => {
            let token = Secret::from(input::secret("token")?.expose().trim().to_owned());
            let me: User =
                connect(Some(token.clone()))?.get("/me").send().await.map_err(refused)?;
            (me.name, token, None)
        }
    };
    let login = SavedLogin { user: user.clone(), token, token_id, ca_file };
    logins.servers.insert(url.clone(), login);
    logins.current = Some(url.clone());
    let path = logins.write()?;
    note(format_args!("Signed in to {url} as {user}. The login is in {}.", path.display()));
    if variable("ROTA_TOKEN").is_some() {
        note("warning: ROTA_TOKEN is set, and is used instead until you unset it");
    }
    if logins.url_in_use().ok() != Some(url) {
        note("warning: ROTA_URL names another daemon, which is used until you unset it");
    }
    Ok(())
}

pub async fn logout() -> Result<()> {
    let mut logins = Logins::read()?;
    let url = logins.url_in_use()?;
    let Some(SavedLogin { user, token, token_id, ca_file }) = logins.servers.remove(&url) else {
        note(format_args!("There is no saved login for {url}."));
        return Ok(());
    };
    logins.write()?;
    note(format_args!("Forgot the login of {user} at {url}."));
    // A token that was given, rather than made for this login, may have other uses.
    let Some(id) = token_id else { return Ok(()) };
    let client = Client::new(url, Some(token), ca_file.as_deref())?;
    match client.delete(&format!("/users/{user}/tokens/{id}")).await {
        Err(error) if Refusal::of(&error, StatusCode::UNAUTHORIZED).is_none() => Err(error
            .context(format!("its token is valid until you run `rota token revoke {user} {id}`"))),
        _ => Ok(()),
    }
}

pub async fn whoami(format: Format) -> Result<()> {
    let client = Client::connect()?;
    let me: User = client.get("/me").send().await?;
    let mut data = json!(me);
    data["url"] = client.url.as_str().into();
    format.show(&data, || format!("{} at {}: {}", me.name, client.url, roles(&me)))
}
