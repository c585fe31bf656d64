//! Basic and bearer logins.

use base64::prelude::{BASE64_STANDARD, Engine as _};
use reqwest::header::{AUTHORIZATION, HeaderMap, HeaderValue};

use super::{Address, messages};
use crate::redactor::Redactor;
use crate::{Credential, SettingsError};

#[derive(Default)]
pub(crate) struct Login {
    /// Sent with every request.
    pub headers: HeaderMap,
    pub redactor: Redactor,
}

impl Login {
    pub fn new(
        address: &Address,
        user: &str,
        credential: Option<Credential>,
    ) -> Result<Self, SettingsError> {
        let Some(credential) = credential else { return Ok(Self::default()) };
        address.require_fit_for_secrets()?;
        let refuse = |message| Err(SettingsError::new("credential", message));
        let (secret, scheme, sent) = match &credential {
            Credential::Password(secret) => (secret, "Basic", basic(user, secret.expose())?),
            Credential::Bearer(secret) => (secret, "Bearer", secret.expose().to_owned()),
            Credential::AccessKey { .. } => return refuse(messages::source_password_and_token()),
        };
        if secret.expose().is_empty() {
            return refuse(messages::source_credential_empty());
        }
        let redactor = Redactor::of([secret.expose(), sent.trim_end_matches('=')]);
        Ok(Self { headers: authorization(scheme, &sent)?, redactor })
    }

    /// For a server that checks no password, but refuses a request without one.
    pub fn by_name_alone(user: &str) -> Result<Self, SettingsError> {
        Ok(Self { headers: authorization("Basic", &basic(user, "anonymous")?)?, ..Self::default() })
    }
}

fn basic(user: &str, password: &str) -> Result<String, SettingsError> {
    if user.contains(':') {
        return Err(SettingsError::new("user", messages::source_user_has_colon()));
    }
    Ok(BASE64_STANDARD.encode(format!("{user}:{password}")))
}

fn authorization(scheme: &str, sent: &str) -> Result<HeaderMap, SettingsError> {
    let mut value = HeaderValue::from_str(&format!("{scheme} {sent}"))
        .ok()
        .filter(|_| sent.bytes().all(|byte| byte.is_ascii_graphic()))
        .ok_or_else(|| {
            let message = messages::source_token_malformed();
            SettingsError::new("credential", message)
        })?;
    value.set_sensitive(true);
    Ok(HeaderMap::from_iter([(AUTHORIZATION, value)]))
}
