//! This module turns a token, a password or a console session into a caller.

use std::net::IpAddr;
use std::time::Instant;

use chrono::TimeDelta;
use rota_engines::Secret;
use rota_protocol::{Error, IssuedToken, Login, Result, time};
use rota_runtime::{audit_entry, new_token, random_hex, sha256_hex};
use rota_store::{AccessChange, rows};
use serde_json::json;

use super::caller::Caller;
use super::grants::grant_of;
use super::messages;
use crate::service::Service;

const SESSION_LIFE: TimeDelta = TimeDelta::hours(12);
const LOGIN_LIFE: TimeDelta = TimeDelta::days(30);

fn bad_token() -> Error {
    Error::Unauthenticated(messages::token_invalid())
}

#[derive(Debug)]
pub enum SignIn {
    Password(Login),
    Token(Secret),
}

/// A signed-in browser.
#[derive(Debug, Clone)]
pub struct Session {
    pub caller: Caller,
    /// Each form must send this token back, which stops cross-site requests.
    pub csrf: Secret,
}

impl Session {
    pub fn accepts(&self, csrf: &str) -> bool {
        aws_lc_rs::constant_time::verify_slices_are_equal(
            self.csrf.expose().as_bytes(),
            csrf.as_bytes(),
        )
        .is_ok()
    }
}

impl Service {
    pub async fn authenticate(&self, token: &Secret) -> Result<Caller> {
        let token = self.valid_token(token).await?;
        self.caller(&token.user_name, token.expires_at).await?.ok_or_else(bad_token)
    }

    async fn valid_token(&self, token: &Secret) -> Result<rows::Token> {
        let row = self.store.token(&sha256_hex(token.expose().trim())).await?;
        row.filter(|row| row.expires_at.is_none_or(|expiry| time::now_ms() < expiry))
            .ok_or_else(bad_token)
    }

    /// Roles are read afresh for each request, so a change takes effect at once.
    async fn caller(&self, user: &str, expires_at: Option<i64>) -> Result<Option<Caller>> {
        let Some(user) = self.store.user(user).await? else { return Ok(None) };
        let grants = self.store.grants_of(&user.name).await?.into_iter().map(grant_of).collect();
        Ok(Some(Caller {
            name: user.name,
            is_admin: user.is_admin,
            grants,
            expires: expires_at.map(time::from_ms),
        }))
    }

    pub(super) async fn check_password(
        &self,
        Login { user, password }: Login,
        address: IpAddr,
    ) -> Result<String> {
        let this_try = self.sign_in_limits.admit(Some(&user), address, Instant::now())?;
        let hash = self.store.user(&user).await?.and_then(|row| row.password_hash);
        if !self.sign_in_limits.verify(password, hash).await? {
            tracing::warn!(%address, "a sign-in failed");
            return Err(Error::Unauthenticated(messages::wrong_password()));
        }
        self.sign_in_limits.forgive(this_try);
        Ok(user)
    }

    /// Trades a password for a token, for the command line.
    pub async fn login(&self, login: Login, address: IpAddr) -> Result<IssuedToken> {
        let user = self.check_password(login, address).await?;
        let (secret, row) = new_token(&user, "rota login".into(), Some(time::now() + LOGIN_LIFE));
        self.issue(&user, secret, row).await
    }

    /// Starts a console session, and returns the value of its cookie.
    pub async fn sign_in(&self, sign_in: SignIn, address: IpAddr) -> Result<Secret> {
        let (user_name, token) = match sign_in {
            SignIn::Password(login) => (self.check_password(login, address).await?, None),
            SignIn::Token(token) => {
                let this_try = self.sign_in_limits.admit(None, address, Instant::now())?;
                let token = self.valid_token(&token).await?;
                self.sign_in_limits.forgive(this_try);
                (token.user_name.clone(), Some(token))
            }
        };
        let (cookie, now) = (random_hex(32), time::now());
        let token_expiry = token.as_ref().and_then(|token| token.expires_at).unwrap_or(i64::MAX);
        let entry =
            audit_entry(&user_name, None, "sign_in", &user_name, &json!({ "address": address }));
        let session = rows::Session {
            hash: sha256_hex(&cookie),
            user_name,
            token_id: token.map(|token| token.id),
            expires_at: (now + SESSION_LIFE).timestamp_millis().min(token_expiry),
        };
        self.store
            .change_access(
                AccessChange::AddSession { session, now: now.timestamp_millis() },
                vec![entry],
            )
            .await?;
        Ok(cookie.into())
    }

    pub async fn session(&self, cookie: &Secret) -> Result<Session> {
        let ended = || Error::Unauthenticated(messages::session_ended());
        let row = self.store.session(&sha256_hex(cookie.expose())).await?;
        let row = row.filter(|row| time::now_ms() < row.expires_at).ok_or_else(ended)?;
        let caller = self.caller(&row.user_name, Some(row.expires_at)).await?.ok_or_else(ended)?;
        Ok(Session { caller, csrf: self.vault.fingerprint(cookie.expose().as_bytes()).into() })
    }

    pub async fn sign_out(&self, cookie: &Secret) -> Result<()> {
        self.store
            .change_access(AccessChange::RemoveSession(sha256_hex(cookie.expose())), Vec::new())
            .await?;
        Ok(())
    }
}
