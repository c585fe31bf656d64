//! A user's API tokens.

use axum::extract::{Query, State};
use axum::response::{Html, IntoResponse, Response};
use chrono::NaiveTime;
use rota_service::{Error, IssuedToken, NewToken, parse_bizdate};

use super::{Refusal, Typed, all, conclude, folded};
use crate::problem::Result;
use crate::ui::form::{self, field};
use crate::ui::{self, Mark, Page, Section, cells};
use crate::visit::{Submitted, Visit};
use crate::{App, paths};

fn owner(visit: &Visit, typed: &Typed) -> String {
    Some(typed.get("user"))
        .filter(|user| !user.is_empty())
        .unwrap_or(visit.caller().name())
        .to_owned()
}

fn href(user: &str) -> String {
    paths::with_query(paths::TOKENS, [("user", user)])
}

pub async fn list(
    State(app): State<App>,
    visit: Visit,
    Query(typed): Query<Typed>,
) -> Result<Html<String>> {
    page(&app, &visit, &owner(&visit, &typed), Refusal::default(), None).await
}

pub async fn create(
    State(app): State<App>,
    Submitted(visit, typed): Submitted<Typed>,
) -> Result<Response> {
    let user = owner(&visit, &typed);
    let issued = async {
        let date = Some(typed.get("expires")).filter(|text| !text.is_empty()).map(parse_bizdate);
        let date = date.transpose().map_err(|why| Error::invalid("expires", why))?;
        let expires = date.map(|date| date.and_time(NaiveTime::MIN).and_utc());
        app.service
            .create_token(
                visit.caller(),
                &user,
                NewToken { label: typed.get("label").into(), expires },
            )
            .await
    };
    match issued.await {
        Ok(issued) => {
            Ok(page(&app, &visit, &user, Refusal::default(), Some(issued)).await?.into_response())
        }
        refused => {
            conclude(refused, "", typed, |refusal| page(&app, &visit, &user, refusal, None)).await
        }
    }
}

pub async fn revoke(
    State(app): State<App>,
    Submitted(visit, typed): Submitted<Typed>,
) -> Result<Response> {
    let user = owner(&visit, &typed);
    let revoked = app.service.revoke_token(visit.caller(), &user, typed.get("id")).await;
    conclude(revoked, &href(&user), typed, |refusal| page(&app, &visit, &user, refusal, None)).await
}

async fn page(
    app: &App,
    visit: &Visit,
    user: &str,
    refusal: Refusal,
    issued: Option<IssuedToken>,
) -> Result<Html<String>> {
    let (t, words, typed) = (visit.t, &visit.t.tokens, &refusal.typed);
    let tokens =
        all(|page| async move { app.service.tokens(visit.caller(), user, &page).await }).await?;
    let rows = tokens.iter().rev().map(|token| {
        let fields = (form::hidden("user", user), form::hidden("id", &token.id));
        let cells = cells![
            (ui::span("reason", token.label.clone()), ui::small(token.id.clone())),
            ui::time(&token.created.fixed_offset()),
            token.expires.map_or_else(|| ui::soft(words.never), |at| ui::time(&at.fixed_offset())),
            form::confirm(
                visit,
                (t.users.revoke, words.revoke_hint),
                "/tokens/revoke".into(),
                fields
            ),
        ];
        (token.id.clone(), cells)
    });
    let table = match tokens.is_empty() {
        true => ui::blank(words.none, words.none_hint, ()),
        false => ui::table(&[words.label, words.created, words.expires, ""], rows.collect()),
    };
    let hint =
        if user == visit.caller().name() { words.own_expiry_hint } else { words.expiry_hint };
    let fields = (
        form::hidden("user", user),
        field(words.label, "label").hint(words.label_hint).text(typed.get("label")),
        field(words.expires, "expires").hint(hint).input("date", typed.get("expires")),
        ui::block("wide", form::submit(words.create, "primary")),
    );
    let form = form::post(visit, "fields", paths::TOKENS.into(), fields);
    let issued = issued.map(|issued| {
        ui::notice(Mark::State(rota_core::State::Success), &words.issued, Some(issued.token.expose()))
    });
    let body = (
        ui::heading(Vec::new(), t.nav.tokens, ui::soft(user), ()),
        (issued, refusal.notice(visit.t)),
        ui::panel("tokens", table),
        folded("add", words.create, refusal.error.is_some(), form),
    );
    Ok(Page::new(t.nav.tokens, ui::block("narrow", body)).within(Section::Tokens).show(visit))
}
