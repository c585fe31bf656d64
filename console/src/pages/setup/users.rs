//! Users and their roles. Each visitor sees those that they could change, and their own.

use std::net::SocketAddr;

use axum::extract::{ConnectInfo, State};
use axum::response::{Html, Response};
use leptos::prelude::*;
use rota_protocol::{Error, Grant, NewPassword, NewUser, Role, User};

use super::{FormFields, RefusedForm, all, redirect_or_show_again, tenants};
use crate::app::App;
use crate::problem::Result;
use crate::ui::{
    Block, Card, CheckField, ConfirmButton, DataTable, Field, FoldedCard, Heading, Hidden, Link,
    Page, Panel, PostForm, Section, SelectField, Span, SubmitRow, Tag,
};
use crate::visit::{Submitted, Visit};
use crate::{messages, paths};

pub async fn list(State(app): State<App>, visit: Visit) -> Result<Html<String>> {
    page(&app, &visit, RefusedForm::default()).await
}

pub async fn add(
    State(app): State<App>,
    Submitted(visit, typed): Submitted<FormFields>,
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
    Submitted(visit, typed): Submitted<FormFields>,
) -> Result<Response> {
    finish(
        &app,
        &visit,
        app.service.remove_user(visit.caller(), typed.get("user")).await,
        FormFields::default(),
    )
    .await
}

pub async fn set_password(
    State(app): State<App>,
    ConnectInfo(client): ConnectInfo<SocketAddr>,
    Submitted(visit, typed): Submitted<FormFields>,
) -> Result<Response> {
    let password = typed.secret("password").unwrap_or_else(|| String::new().into());
    let request = NewPassword { password, current: typed.secret("current") };
    let set =
        app.service.set_password(visit.caller(), typed.get("account"), request, client.ip()).await;
    finish(&app, &visit, set, typed).await
}

pub async fn grant(
    State(app): State<App>,
    Submitted(visit, typed): Submitted<FormFields>,
) -> Result<Response> {
    let (tenant, project) = scope(&typed);
    let role = typed
        .get("role")
        .parse::<Role>()
        .map_err(|error| Error::invalid("role", messages::form_value_unreadable(error)))?;
    let granted = app.service.grant(visit.caller(), tenant, project, typed.get("user"), role).await;
    finish(&app, &visit, granted, typed).await
}

pub async fn revoke(
    State(app): State<App>,
    Submitted(visit, typed): Submitted<FormFields>,
) -> Result<Response> {
    let (tenant, project) = scope(&typed);
    let revoked = app.service.revoke(visit.caller(), tenant, project, typed.get("user")).await;
    finish(&app, &visit, revoked, FormFields::default()).await
}

fn scope(typed: &FormFields) -> (&str, Option<&str>) {
    let scope = typed.get("scope");
    scope.split_once('/').map_or((scope, None), |(tenant, project)| (tenant, Some(project)))
}

async fn finish<T>(
    app: &App,
    visit: &Visit,
    result: rota_protocol::Result<T>,
    typed: FormFields,
) -> Result<Response> {
    redirect_or_show_again(result, paths::USERS, typed, |refusal| page(app, visit, refusal)).await
}

async fn page(app: &App, visit: &Visit, refusal: RefusedForm) -> Result<Html<String>> {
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
    let content = view! {
        <Block class="narrow">
            <Heading title=t.nav.users/>
            {refusal.notice(visit.t)}
            {users.map(|users| (user_table(visit, &users), user_form(visit, &refusal.typed)))}
            {grant_table(visit, &grants)}
            {may_grant.then(|| grant_form(visit, &refusal.typed))}
            {password_form(visit, &refusal.typed)}
        </Block>
    };
    Ok(Page::new(t.nav.users, content).within(Section::Users).show(visit))
}

fn user_table(visit: &Visit, users: &[User]) -> AnyView {
    let (t, words) = (visit.t, &visit.t.users);
    let rows = users.iter().map(|user| {
        let remove = (user.name != visit.caller().name()).then(|| {
            view! {
                <ConfirmButton
                    visit=visit
                    verb=t.sources.remove
                    consequence=words.remove_hint
                    action="/users/remove"
                >
                    <Hidden name="user" value=&user.name/>
                </ConfirmButton>
            }
            .into_any()
        });
        let name = view! {
            <Span class="reason">{user.name.clone()}</Span>
            " "
            {user.admin.then(|| view! { <Tag text=words.administrator/> })}
        };
        let password = if user.has_password { t.sources.stored } else { t.sources.not_stored };
        let tokens = paths::with_query(paths::TOKENS, [("user", &user.name)]);
        let tokens = view! { <Link text=t.nav.tokens href=tokens/> };
        let cells =
            vec![name.into_any(), password.into_any(), tokens.into_any(), remove.into_any()];
        (user.name.clone(), cells)
    });
    view! {
        <Panel id="users">
            <DataTable headings=[t.sign_in.user, t.sign_in.password, "", ""] rows=rows.collect()/>
        </Panel>
    }
    .into_any()
}

fn user_form(visit: &Visit, typed: &FormFields) -> AnyView {
    let (t, words) = (visit.t, &visit.t.users);
    view! {
        <FoldedCard id="add" title=words.add open=typed.0.contains_key("name")>
            <PostForm visit=visit class="fields" action=paths::USERS>
                <Field label=t.sources.name name="name" value=typed.get("name") required=true/>
                <Field
                    label=t.sign_in.password
                    name="password"
                    hint=words.password_hint
                    kind="password"
                />
                <CheckField
                    label=words.administrator
                    name="admin"
                    hint=words.administrator_hint
                    checked={typed.get("admin") == "true"}
                />
                <SubmitRow text=words.add/>
            </PostForm>
        </FoldedCard>
    }
    .into_any()
}

fn grant_table(visit: &Visit, grants: &[Grant]) -> AnyView {
    let (t, words) = (visit.t, &visit.t.users);
    let rows = grants.iter().map(|grant| {
        let revoke = (visit.caller().role_on(&grant.scope) == Some(Role::Admin)).then(|| {
            view! {
                <ConfirmButton
                    visit=visit
                    verb=words.revoke
                    consequence=words.revoke_hint
                    action="/grants/revoke"
                >
                    <Hidden name="user" value=&grant.user/>
                    <Hidden name="scope" value=&grant.scope/>
                </ConfirmButton>
            }
            .into_any()
        });
        let cells = vec![
            view! { <Span class="reason">{grant.scope.clone()}</Span> }.into_any(),
            grant.user.clone().into_any(),
            (words.role_name)(grant.role).into_any(),
            revoke.into_any(),
        ];
        (format!("{} {}", grant.scope, grant.user), cells)
    });
    let body = match grants.is_empty() {
        true => view! { <Block class="padded soft">{words.no_roles}</Block> }.into_any(),
        false => view! {
            <DataTable headings=[words.scope, t.sign_in.user, words.role, ""] rows=rows.collect()/>
        }
        .into_any(),
    };
    view! { <Card id="grants" title=words.roles>{body}</Card> }.into_any()
}

fn grant_form(visit: &Visit, typed: &FormFields) -> AnyView {
    let (t, words) = (visit.t, &visit.t.users);
    let roles = [Role::Viewer, Role::Operator, Role::Developer, Role::Admin];
    let roles = roles.map(|role| (role.to_string(), (words.role_name)(role).to_owned()));
    view! {
        <FoldedCard id="grant" title=words.grant open=typed.0.contains_key("role")>
            <PostForm visit=visit class="fields" action="/grants">
                <Field label=t.sign_in.user name="user" value=typed.get("user") required=true/>
                <Field
                    label=words.scope
                    name="scope"
                    hint=words.scope_hint
                    value=typed.get("scope")
                    required=true
                />
                <SelectField
                    label=words.role
                    name="role"
                    hint=words.role_hint
                    choices=roles.into()
                    chosen=typed.get("role")
                />
                <SubmitRow text=words.grant/>
            </PostForm>
        </FoldedCard>
    }
    .into_any()
}

fn password_form(visit: &Visit, typed: &FormFields) -> AnyView {
    let (t, words, visitor) = (visit.t, &visit.t.users, visit.caller().name());
    let whose = match visit.caller().is_admin() {
        true => view! {
            <Field
                label=t.sign_in.user
                name="account"
                value=typed.0.get("account").map_or(visitor, String::as_str)
                required=true
            />
        }
        .into_any(),
        false => view! {
            <Hidden name="account" value=visitor/>
            <Field label=words.current name="current" kind="password" required=true/>
        }
        .into_any(),
    };
    view! {
        <FoldedCard id="password" title=words.set_password open=typed.0.contains_key("account")>
            <PostForm visit=visit class="fields" action="/users/password">
                {whose}
                <Field
                    label=words.new_password
                    name="password"
                    hint=words.ends_sessions
                    kind="password"
                    required=true
                />
                <SubmitRow text=words.set_password/>
            </PostForm>
        </FoldedCard>
    }
    .into_any()
}
