//! Users and their roles. Each visitor sees those that they could change, and their own.

use std::net::SocketAddr;

use axum::extract::{ConnectInfo, State};
use axum::response::{Html, Response};
use leptos::prelude::*;
use rota_service::{Error, Grant, NewPassword, NewUser, Role, User};

use super::{Refusal, Typed, all, conclude, folded, tenants};
use crate::problem::Result;
use crate::ui::form::{self, field};
use crate::ui::{self, Page, Section, cells};
use crate::visit::{Submitted, Visit};
use crate::{App, paths};

pub async fn list(State(app): State<App>, visit: Visit) -> Result<Html<String>> {
    page(&app, &visit, Refusal::default()).await
}

pub async fn add(
    State(app): State<App>,
    Submitted(visit, typed): Submitted<Typed>,
) -> Result<Response> {
    let user = NewUser {
        name: typed.get("name").into(),
        password: typed.secret("password"),
        admin: typed.get("admin") == "true",
    };
    finish(&app, &visit, app.service.add_user(visit.caller(), user).await, typed).await
}

pub async fn remove(
    State(app): State<App>,
    Submitted(visit, typed): Submitted<Typed>,
) -> Result<Response> {
    finish(
        &app,
        &visit,
        app.service.remove_user(visit.caller(), typed.get("user")).await,
        Typed::default(),
    )
    .await
}

pub async fn set_password(
    State(app): State<App>,
    ConnectInfo(client): ConnectInfo<SocketAddr>,
    Submitted(visit, typed): Submitted<Typed>,
) -> Result<Response> {
    let password = typed.secret("password").unwrap_or_else(|| String::new().into());
    let request = NewPassword { password, current: typed.secret("current") };
    let set =
        app.service.set_password(visit.caller(), typed.get("account"), request, client.ip()).await;
    finish(&app, &visit, set, typed).await
}

pub async fn grant(
    State(app): State<App>,
    Submitted(visit, typed): Submitted<Typed>,
) -> Result<Response> {
    let (tenant, project) = scope(&typed);
    let role = typed.get("role").parse::<Role>().map_err(|error| Error::invalid("role", error))?;
    let granted = app.service.grant(visit.caller(), tenant, project, typed.get("user"), role).await;
    finish(&app, &visit, granted, typed).await
}

pub async fn revoke(
    State(app): State<App>,
    Submitted(visit, typed): Submitted<Typed>,
) -> Result<Response> {
    let (tenant, project) = scope(&typed);
    let revoked = app.service.revoke(visit.caller(), tenant, project, typed.get("user")).await;
    finish(&app, &visit, revoked, Typed::default()).await
}

fn scope(typed: &Typed) -> (&str, Option<&str>) {
    let scope = typed.get("scope");
    scope.split_once('/').map_or((scope, None), |(tenant, project)| (tenant, Some(project)))
}

async fn finish<T>(
    app: &App,
    visit: &Visit,
    result: rota_service::Result<T>,
    typed: Typed,
) -> Result<Response> {
    conclude(result, paths::USERS, typed, |refusal| page(app, visit, refusal)).await
}

async fn page(app: &App, visit: &Visit, refusal: Refusal) -> Result<Html<String>> {
    let (t, caller, service) = (visit.t, visit.caller(), &app.service);
    let (mut grants, mut may_grant) = (service.me(caller).await?.grants, false);
    for tenant in &tenants(app, visit).await? {
        match all(|page| async move { service.grants(caller, tenant, &page).await }).await {
            Err(Error::Forbidden(_)) => continue,
            found => grants.extend(found?),
        }
        may_grant = true;
    }
    grants.sort_by(|a, b| (&a.scope, &a.user).cmp(&(&b.scope, &b.user)));
    grants.dedup();
    let users = match caller.is_admin() {
        true => Some(all(|page| async move { service.users(caller, &page).await }).await?),
        false => None,
    };
    let body = (
        ui::heading(Vec::new(), t.nav.users, (), ()),
        refusal.notice(visit.t),
        users.map(|users| (user_table(visit, &users), user_form(visit, &refusal.typed))),
        grant_table(visit, &grants),
        may_grant.then(|| grant_form(visit, &refusal.typed)),
        password_form(visit, &refusal.typed),
    );
    Ok(Page::new(t.nav.users, ui::block("narrow", body)).within(Section::Users).show(visit))
}

fn user_table(visit: &Visit, users: &[User]) -> AnyView {
    let (t, words) = (visit.t, &visit.t.users);
    let rows = users.iter().map(|user| {
        let remove = (user.name != visit.caller().name()).then(|| {
            form::confirm(
                visit,
                (t.sources.remove, words.remove_hint),
                "/users/remove".into(),
                form::hidden("user", &user.name),
            )
        });
        let cells = cells![
            (
                ui::span("reason", user.name.clone()),
                " ",
                user.admin.then(|| ui::tag(words.administrator))
            ),
            if user.has_password { t.sources.stored } else { t.sources.not_stored },
            ui::link(t.nav.tokens, paths::with_query(paths::TOKENS, [("user", &user.name)])),
            remove,
        ];
        (user.name.clone(), cells)
    });
    ui::panel("users", ui::table(&[t.sign_in.user, t.sign_in.password, "", ""], rows.collect()))
}

fn user_form(visit: &Visit, typed: &Typed) -> AnyView {
    let (t, words) = (visit.t, &visit.t.users);
    let body = (
        field(t.sources.name, "name").required().text(typed.get("name")),
        field(t.sign_in.password, "password").hint(words.password_hint).password(),
        field(words.administrator, "admin")
            .hint(words.administrator_hint)
            .check(typed.get("admin") == "true"),
        ui::block("wide", form::submit(words.add, "primary")),
    );
    folded(
        "add",
        words.add,
        typed.0.contains_key("name"),
        form::post(visit, "fields", paths::USERS.into(), body),
    )
}

fn grant_table(visit: &Visit, grants: &[Grant]) -> AnyView {
    let (t, words) = (visit.t, &visit.t.users);
    let rows = grants.iter().map(|grant| {
        let revoke = (visit.caller().role_on(&grant.scope) == Some(Role::Admin)).then(|| {
            let fields = (form::hidden("user", &grant.user), form::hidden("scope", &grant.scope));
            form::confirm(visit, (words.revoke, words.revoke_hint), "/grants/revoke".into(), fields)
        });
        let cells = cells![
            ui::span("reason", grant.scope.clone()),
            grant.user.clone(),
            (words.role_name)(grant.role),
            revoke
        ];
        (format!("{} {}", grant.scope, grant.user), cells)
    });
    let body = match grants.is_empty() {
        true => ui::block("padded soft", words.no_roles),
        false => ui::table(&[words.scope, t.sign_in.user, words.role, ""], rows.collect()),
    };
    ui::card("grants", words.roles, (), body)
}

fn grant_form(visit: &Visit, typed: &Typed) -> AnyView {
    let (t, words) = (visit.t, &visit.t.users);
    let roles = [Role::Viewer, Role::Operator, Role::Developer, Role::Admin];
    let roles = roles.map(|role| (role.to_string(), (words.role_name)(role).to_owned()));
    let body = (
        field(t.sign_in.user, "user").required().text(typed.get("user")),
        field(words.scope, "scope").hint(words.scope_hint).required().text(typed.get("scope")),
        field(words.role, "role").hint(words.role_hint).select(roles.into(), typed.get("role")),
        ui::block("wide", form::submit(words.grant, "primary")),
    );
    folded(
        "grant",
        words.grant,
        typed.0.contains_key("role"),
        form::post(visit, "fields", "/grants".into(), body),
    )
}

fn password_form(visit: &Visit, typed: &Typed) -> AnyView {
    let (t, words, visitor) = (visit.t, &visit.t.users, visit.caller().name());
    let whose = match visit.caller().is_admin() {
        true => field(t.sign_in.user, "account")
            .required()
            .text(typed.0.get("account").map_or(visitor, String::as_str)),
        false => {
            (form::hidden("account", visitor), field(words.current, "current").required().password())
                .into_any()
        }
    };
    let password =
        field(words.new_password, "password").hint(words.ends_sessions).required().password();
    let body = (whose, password, ui::block("wide", form::submit(words.set_password, "primary")));
    let form = form::post(visit, "fields", "/users/password".into(), body);
    folded("password", words.set_password, typed.0.contains_key("account"), form)
}
