//! Users and their passwords.

use std::net::IpAddr;

use rota_core::check_name;
use rota_engines::Secret;
use rota_message::Message;
use rota_protocol::{Error, Login, NewPassword, NewUser, Page, PageRequest, Result, User, time};
use rota_runtime::{ADMIN, audit_entry};
use rota_store::{AccessChange, rows};
use serde_json::json;

use super::caller::Caller;
use super::grants::{grant_of, no_such_user};
use super::messages;
use crate::service::Service;

const PASSWORD_CHARS: std::ops::RangeInclusive<usize> = 8..=1024;

impl Service {
    pub async fn add_user(
        &self,
        caller: &Caller,
        NewUser { name, password, admin }: NewUser,
    ) -> Result<User> {
        caller.require_admin("add users")?;
        // An e-mail address is a common user name.
        let local = name.split_once('@').map_or([name.as_str(); 2], Into::into);
        local
            .into_iter()
            .try_for_each(check_name)
            .map_err(|error| Error::invalid("name", Message::from(error)))?;
        let password_hash = match password {
            Some(password) => Some(self.hash_new_password(password).await?),
            None => None,
        };
        let row = rows::User {
            name: name.clone(),
            is_admin: admin,
            password_hash,
            created_at: time::now_ms(),
        };
        let entry = audit_entry(&caller.name, None, "user.add", &name, &json!({ "admin": admin }));
        if !self.store.change_access(AccessChange::AddUser(row.clone()), vec![entry]).await? {
            return Err(Error::Conflict(messages::user_exists(&name)));
        }
        self.describe_user(row).await
    }

    async fn hash_new_password(&self, password: Secret) -> Result<String> {
        if !PASSWORD_CHARS.contains(&password.expose().chars().count()) {
            let (least, most) = PASSWORD_CHARS.into_inner();
            return Err(Error::invalid("password", messages::password_length(least, most)));
        }
        self.sign_in_limits.hash(password).await
    }

    async fn describe_user(&self, row: rows::User) -> Result<User> {
        let grants = self.store.grants_of(&row.name).await?.into_iter().map(grant_of).collect();
        Ok(User {
            name: row.name,
            admin: row.is_admin,
            has_password: row.password_hash.is_some(),
            grants,
        })
    }

    pub async fn me(&self, caller: &Caller) -> Result<User> {
        self.describe_user(self.require_account(caller, &caller.name).await?).await
    }

    pub async fn users(&self, caller: &Caller, page: &PageRequest) -> Result<Page<User>> {
        caller.require_admin("list users")?;
        let rows = page.pick(self.store.users().await?, |row| row.name.clone())?;
        let mut items = Vec::new();
        for row in rows.items {
            items.push(self.describe_user(row).await?);
        }
        Ok(Page { items, next: rows.next })
    }

    /// Removes a user with their roles, tokens and sessions. What they published stays.
    pub async fn remove_user(&self, caller: &Caller, name: &str) -> Result<()> {
        caller.require_admin("remove users")?;
        let user = self.describe_user(self.require_account(caller, name).await?).await?;
        if name == caller.name || name == ADMIN {
            return Err(Error::Conflict(messages::user_not_removable()));
        }
        let entry =
            |tenant, action, detail| audit_entry(&caller.name, tenant, action, name, &detail);
        let revoked = user
            .grants
            .iter()
            .map(|grant| entry(grant.scope.split('/').next(), "grant.revoke", json!(grant)));
        let entries = revoked.chain([entry(None, "user.remove", json!({}))]).collect();
        self.store.change_access(AccessChange::RemoveUser(name.to_owned()), entries).await?;
        Ok(())
    }

    /// Sets a password, and ends the user's console sessions.
    pub async fn set_password(
        &self,
        caller: &Caller,
        name: &str,
        request: NewPassword,
        address: IpAddr,
    ) -> Result<()> {
        self.require_account(caller, name).await?;
        if !caller.is_admin {
            let needed = || Error::invalid("current", messages::current_password_wrong());
            let password = request.current.ok_or_else(needed)?;
            match self.check_password(Login { user: name.to_owned(), password }, address).await {
                Err(Error::Unauthenticated(_)) => return Err(needed()),
                checked => checked?,
            };
        }
        let change = AccessChange::SetPassword {
            user: name.to_owned(),
            hash: self.hash_new_password(request.password).await?,
        };
        let entry = audit_entry(&caller.name, None, "user.password", name, &json!({}));
        self.store.change_access(change, vec![entry]).await?;
        Ok(())
    }

    /// Returns the account if it is the caller's own, or if the caller is the server's
    /// administrator.
    pub(super) async fn require_account(&self, caller: &Caller, name: &str) -> Result<rows::User> {
        if caller.name != name {
            caller.require_admin("manage another user's account")?;
        }
        self.store.user(name).await?.ok_or_else(|| no_such_user(name))
    }
}
