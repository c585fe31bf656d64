//! Confirming that dispatch may go on, after a restore or a leap of the clock.

use axum::extract::State;
use axum::response::{Html, Redirect};
use leptos::prelude::*;

use crate::app::App;
use crate::paths;
use crate::problem::Result;
use crate::ui::{
    About, Block, Fact, Facts, Heading, Link, Page, PostForm, Soft, Submit, Timestamp,
};
use crate::visit::{Submitted, Visit};

pub async fn preview(State(app): State<App>, visit: Visit) -> Result<Html<String>> {
    let (t, words) = (visit.t, &visit.t.dispatch);
    let dispatch = app.service.dispatch(visit.caller()).await?;
    let body = if dispatch.paused {
        let confirm = visit.caller().is_admin().then(|| {
            view! {
                <PostForm visit=&visit class="row" action=paths::DISPATCH>
                    <Submit text=words.resume class="primary"/>
                </PostForm>
            }
            .into_any()
        });
        view! {
            <About description=Some(words.meaning)/>
            <Facts>
                <Fact
                    label=words.clock
                    value=Some(view! { <Timestamp at=dispatch.now.fixed_offset()/> }.into_any())
                />
                <Fact
                    label=words.clock_before
                    value={dispatch
                        .causes
                        .clock_before
                        .map(|at| view! { <Timestamp at=at.fixed_offset()/> }.into_any())}
                />
                <Fact
                    label=words.ready
                    value={Some(
                        view! {
                            <Link
                                text=dispatch.queued.to_string()
                                href=format!("{}?state=queued", paths::INSTANCES)
                            />
                        }
                        .into_any(),
                    )}
                />
            </Facts>
            {confirm}
        }
        .into_any()
    } else {
        view! { <Soft text=words.not_paused/> }.into_any()
    };
    let body = view! {
        <Block class="narrow">
            <Heading title=words.resume/>
            {body}
        </Block>
    };
    Ok(Page::new(t.dispatch.resume, body).live().show(&visit))
}

pub async fn resume(
    State(app): State<App>,
    Submitted(visit, ()): Submitted<()>,
) -> Result<Redirect> {
    app.service.resume(visit.caller()).await?;
    Ok(Redirect::to(paths::OVERVIEW))
}
