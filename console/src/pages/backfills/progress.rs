//! How far a backfill or another action has come.

use axum::extract::{Path, State};
use axum::response::Html;
use leptos::prelude::*;
use rota_protocol::{ActionKind, BackfillAction, Error};

use super::{counts, dates, done, state_badge, title};
use crate::app::App;
use crate::pages::instances;
use crate::paths;
use crate::problem::Result;
use crate::ui::{
    Block, Card, Crumb, Fact, Facts, Heading, LinkButton, Mark, More, Page, Section, StateBadge,
    StateShares, Timestamp,
};
use crate::visit::Visit;

pub async fn show(
    State(app): State<App>,
    visit: Visit,
    Path(id): Path<i64>,
) -> Result<Html<String>> {
    let (t, words) = (visit.t, &visit.t.backfills);
    let progress = app.service.progress(visit.caller(), id, 0).await?;
    let operation = &progress.operation;
    let mut buttons = Vec::new();
    let actions = [BackfillAction::Resume, BackfillAction::Pause, BackfillAction::Cancel];
    for action in actions
        .into_iter()
        .filter(|_| operation.action == ActionKind::Backfill && done(operation) < operation.total)
    {
        match app.service.steer_backfill(visit.caller(), id, action, true).await {
            Ok(change) if change.changed > 0 => {
                let primary = action == BackfillAction::Resume;
                let href = format!("{}/{action}", paths::action(id));
                buttons.push(
                    view! {
                        <LinkButton
                            id=action.to_string()
                            text=(words.steer)(action)
                            href=href
                            primary=primary
                        />
                    }
                    .into_any(),
                );
            }
            Ok(_) => {}
            Err(Error::Forbidden(_) | Error::NotFound(_)) => break,
            Err(error) => return Err(error.into()),
        }
    }
    let crumbs = vec![Crumb::new(t.nav.backfills, paths::BACKFILLS)];
    let counts = &counts(operation);
    let marks = Mark::BY_URGENCY.into_iter().filter(|mark| mark.count(counts) > 0);
    let more = (operation.total - done(operation)).saturating_sub(progress.unfinished.len());
    let unfinished = (!progress.unfinished.is_empty()).then(|| {
        view! {
            <Card id="unfinished" title=words.unfinished>
                {instances::table(t, &progress.unfinished, None)}
                <More t=t count=more/>
            </Card>
        }
    });
    let content = view! {
        <Heading crumbs=crumbs title=title(t, operation) beside=state_badge(t, operation)>
            {buttons}
        </Heading>
        <Facts>
            <Fact label=words.dates value=dates(operation).map(IntoAny::into_any)/>
            <Fact
                label=t.instance.started
                value=Some(view! { <Timestamp at=operation.at.fixed_offset()/> }.into_any())
            />
            <Fact label=words.by value=Some(operation.actor.clone().into_any())/>
            <Fact
                label=words.paused
                value=(operation.paused > 0).then(|| operation.paused.into_any())
            />
        </Facts>
        <Card id="progress" title=(words.succeeded)(done(operation), operation.total)>
            <Block class="padded">
                <StateShares counts=counts/>
                <Block class="legend">
                    {marks
                        .map(|mark| {
                            view! { <StateBadge t=t mark=mark count=Some(mark.count(counts))/> }
                                .into_any()
                        })
                        .collect_view()}
                </Block>
            </Block>
        </Card>
        {unfinished}
    };
    let page = Page::new(title(t, operation), content);
    Ok(page.within(Section::Backfills).live().show(&visit))
}
