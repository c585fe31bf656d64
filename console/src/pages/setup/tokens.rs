//! A user's API tokens.

use axum::extract::{Query, State};
use axum::response::{Html, IntoResponse, Response};
use chrono::NaiveTime;
use leptos::prelude::*;
use rota_protocol::{Error, IssuedToken, NewToken, parse_bizdate};

use super::{FormFields, RefusedForm, all, redirect_or_show_again};
use crate::app::App;
use crate::paths;
use crate::problem::Result;
use crate::ui::{
    Block, ConfirmButton, DataTable, EmptyState, Field, FoldedCard, Heading, Hidden, Mark,
    NoticeBox, Page, Panel, PostForm, Section, Small, Soft, Span, SubmitRow, Timestamp,
};
use crate::visit::{Submitted, Visit};

fn owner(visit: &Visit, typed: &FormFields) -> String {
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
    Query(typed): Query<FormFields>,
) -> Result<Html<String>> {
    page(&app, &visit, &owner(&visit, &typed), RefusedForm::default(), None).await
}

pub async fn create(
    State(app): State<App>,
    Submitted(visit, typed): Submitted<FormFields>,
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
        Ok(issued) => Ok(page(&app, &visit, &user, RefusedForm::default(), Some(issued))
            .await?
            .into_response()),
        refused => {
            redirect_or_show_again(refused, "", typed, |refusal| {
                page(&app, &visit, &user, refusal, None)
            })
            .await
        }
    }
}

pub async fn revoke(
    State(app): State<App>,
    Submitted(visit, typed): Submitted<FormFields>,
) -> Result<Response> {
    let user = owner(&visit, &typed);
    let revoked = app.service.revoke_token(visit.caller(), &user, typed.get("id")).await;
    redirect_or_show_again(revoked, &href(&user), typed, |refusal| {
        page(&app, &visit, &user, refusal, None)
    })
    .await
}

async fn page(
    app: &App,
    visit: &Visit,
    user: &str,
    refusal: RefusedForm,
    issued: Option<IssuedToken>,
) -> Result<Html<String>> {
    let refusal = &refusal;
    let (t, words, typed) = (visit.t, &visit.t.tokens, &refusal.typed);
    let tokens =
        all(|page| async move { app.service.tokens(visit.caller(), user, &page).await }).await?;
    let rows = tokens.iter().rev().map(|token| {
        let cells = vec![
            view! {
                <Span class="reason">{token.label.clone()}</Span>
                <Small>{token.id.clone()}</Small>
            }
            .into_any(),
            view! { <Timestamp at=token.created.fixed_offset()/> }.into_any(),
            token.expires.map_or_else(
                || view! { <Soft text=words.never/> }.into_any(),
                |at| view! { <Timestamp at=at.fixed_offset()/> }.into_any(),
            ),
            view! {
                <ConfirmButton
                    visit=visit
                    verb=t.users.revoke
                    consequence=words.revoke_hint
                    action="/tokens/revoke"
                >
                    <Hidden name="user" value=user/>
                    <Hidden name="id" value=&token.id/>
                </ConfirmButton>
            }
            .into_any(),
        ];
        (token.id.clone(), cells)
    });
    let table = match tokens.is_empty() {
        true => view! { <EmptyState title=words.none hint=words.none_hint/> }.into_any(),
        false => view! {
            <DataTable
                headings=[words.label, words.created, words.expires, ""]
                rows=rows.collect()
            />
        }
        .into_any(),
    };
    let hint =
        if user == visit.caller().name() { words.own_expiry_hint } else { words.expiry_hint };
    let issued = issued.map(|issued| {
        view! {
            <NoticeBox
                mark=Mark::State(rota_core::State::Success)
                notice=&words.issued
                verbatim=Some(issued.token.expose())
            />
        }
    });
    let content = view! {
        <Block class="narrow">
            <Heading title=t.nav.tokens note=user/>
            {issued}
            {refusal.notice(visit.t)}
            <Panel id="tokens">{table}</Panel>
            <FoldedCard id="add" title=words.create open=refusal.error.is_some()>
                <PostForm visit=visit class="fields" action=paths::TOKENS>
                    <Hidden name="user" value=user/>
                    <Field
                        label=words.label
                        name="label"
                        hint=words.label_hint
                        value=typed.get("label")
                    />
                    <Field
                        label=words.expires
                        name="expires"
                        hint=hint
                        kind="date"
                        value=typed.get("expires")
                    />
                    <SubmitRow text=words.create/>
                </PostForm>
            </FoldedCard>
        </Block>
    };
    Ok(Page::new(t.nav.tokens, content).within(Section::Tokens).show(visit))
}
