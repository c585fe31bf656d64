//! API tokens. Only their hashes are stored.

use rota_engines::Secret;
use rota_protocol::{Error, IssuedToken, NewToken, Page, PageRequest, Result, Token, time};
use rota_runtime::{audit_entry, new_token};
use rota_store::{AccessChange, rows};
use serde_json::json;

use super::caller::Caller;
use super::messages;
use crate::service::Service;

const MAX_LABEL_CHARS: usize = 200;

fn token_of(row: rows::Token) -> Token {
    let (created, expires) = (time::from_ms(row.created_at), row.expires_at.map(time::from_ms));
    Token { id: row.id, user: row.user_name, label: row.label, created, expires }
}

impl Service {
    pub async fn create_token(
        &self,
        caller: &Caller,
        user: &str,
        NewToken { label, expires }: NewToken,
    ) -> Result<IssuedToken> {
        self.require_account(caller, user).await?;
        if label.chars().count() > MAX_LABEL_CHARS {
            return Err(Error::invalid("label", messages::token_label_too_long(MAX_LABEL_CHARS)));
        }
        if expires.is_some_and(|expiry| expiry <= time::now()) {
            return Err(Error::invalid("expires", messages::expiry_in_past()));
        }
        // A new token may not outlast the one in use, or a token could renew itself for ever.
        let latest = caller.expires.filter(|_| caller.name == user);
        if let Some(latest) = latest.filter(|&latest| expires > Some(latest)) {
            let message = messages::expiry_after_own_token(latest);
            return Err(Error::invalid("expires", message));
        }
        let (secret, row) = new_token(user, label, expires.or(latest));
        self.issue(&caller.name, secret, row).await
    }

    pub(super) async fn issue(
        &self,
        actor: &str,
        token: Secret,
        row: rows::Token,
    ) -> Result<IssuedToken> {
        let about = token_of(row.clone());
        let entry = audit_entry(actor, None, "token.create", &about.user, &json!(about));
        match self.store.change_access(AccessChange::AddToken(row), vec![entry]).await? {
            true => Ok(IssuedToken { token, about }),
            false => Err(Error::internal("a new token's id was taken")),
        }
    }

    pub async fn tokens(
        &self,
        caller: &Caller,
        user: &str,
        page: &PageRequest,
    ) -> Result<Page<Token>> {
        self.require_account(caller, user).await?;
        let tokens = self.store.tokens_of(user).await?.into_iter().map(token_of);
        page.pick(tokens, |token| (token.created, token.id.clone()))
    }

    /// Revokes a token, and ends the console sessions that it started.
    pub async fn revoke_token(&self, caller: &Caller, user: &str, id: &str) -> Result<()> {
        self.require_account(caller, user).await?;
        let entry = audit_entry(&caller.name, None, "token.revoke", user, &json!({ "id": id }));
        let change = AccessChange::RemoveToken { user: user.to_owned(), id: id.to_owned() };
        // The error does not repeat the id, since people paste the token itself by mistake.
        let missing = || Error::NotFound(messages::token_not_found(user));
        self.store.change_access(change, vec![entry]).await?.then_some(()).ok_or_else(missing)
    }
}
