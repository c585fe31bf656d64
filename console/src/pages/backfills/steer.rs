//! Pausing, resuming and cancelling a backfill, each with its preview.

use axum::extract::{Path, State};
use axum::response::{Html, Redirect};
use leptos::prelude::*;
use rota_protocol::BackfillAction::{self, Cancel, Pause, Resume};

use crate::app::App;
use crate::problem::{Problem, Result};
use crate::ui::{
    About, Block, Card, DataTable, Heading, LinkButton, More, Page, PostForm, Section, Span,
    Submit, TaskLink,
};
use crate::visit::{Submitted, Visit};
use crate::{format, paths};

fn named(name: &str) -> Result<BackfillAction> {
    [Pause, Resume, Cancel]
        .into_iter()
        .find(|action| action.to_string() == name)
        .ok_or(Problem::NoPage)
}

pub async fn preview(
    State(app): State<App>,
    visit: Visit,
    Path((id, name)): Path<(i64, String)>,
) -> Result<Html<String>> {
    let visit = &visit;
    let (t, words, action) = (visit.t, &visit.t.backfills, named(&name)?);
    let change = app.service.steer_backfill(visit.caller(), id, action, true).await?;
    let rows = change.tasks.iter().map(|steered| {
        let name =
            view! { <TaskLink task=&steered.task href=paths::task(&steered.task)/> }.into_any();
        (
            steered.task.clone(),
            vec![
                name,
                format::dates(steered.from, steered.to).into_any(),
                steered.count.into_any(),
            ],
        )
    });
    let table = view! {
        <DataTable headings=[t.terms.task, words.dates, t.nav.instances] rows=rows.collect()/>
    }
    .into_any();
    let more = view! { <More t=t count=change.more/> };
    let table = (change.changed > 0).then(|| {
        view! { <Card id="touched" title=(t.action.changes)(change.changed)>{table}{more}</Card> }
    });
    let confirm = match change.changed {
        0 => view! { <Span>{t.action.nothing}</Span> }.into_any(),
        _ => view! {
            <Submit
                text=(words.steer)(action)
                class={if action == Cancel { "danger" } else { "primary" }}
            />
        }
        .into_any(),
    };
    let title = (words.steer_title)(action, id);
    let heading = view! { <Heading title=&title/> };
    let content = view! {
        <Block class="narrow">
            {heading}
            <About description=Some((words.steer_meaning)(action))/>
            {table}
            <PostForm
                visit=visit
                class="row confirm"
                action=format!("{}/{action}", paths::action(id))
            >
                {confirm}
                <LinkButton text=t.action.back href=paths::action(id)/>
            </PostForm>
        </Block>
    };
    Ok(Page::new(title, content).within(Section::Backfills).show(visit))
}

pub async fn carry_out(
    State(app): State<App>,
    Path((id, name)): Path<(i64, String)>,
    Submitted(visit, ()): Submitted<()>,
) -> Result<Redirect> {
    app.service.steer_backfill(visit.caller(), id, named(&name)?, false).await?;
    Ok(Redirect::to(&paths::action(id)))
}
