//! Tells a page when to fetch itself again. The events carry no data, so they can leak none.

use std::convert::Infallible;
use std::time::Duration;

use axum::extract::State;
use axum::http::HeaderMap;
use axum::response::IntoResponse;
use axum::response::sse::{Event, Sse};
use futures_util::stream;
use tokio::time::{sleep, timeout};

use crate::app::{App, session_cookie};

/// A busy scheduler commits thousands of times a second.
const AT_MOST_EVERY: Duration = Duration::from_millis(300);
/// The session is checked before each event, so this bounds how long a revoked one keeps its
/// stream.
const AT_LEAST_EVERY: Duration = Duration::from_secs(5);

/// `change` comes first, since the page was made before the stream began. `ended` comes last.
pub async fn events(State(app): State<App>, headers: HeaderMap) -> impl IntoResponse {
    let start = (app.service.changes(), app, session_cookie(&headers), true);
    let events = stream::unfold(Some(start), |state| async move {
        let (mut changes, app, cookie, is_first) = state?;
        let mut name = "change";
        if !is_first {
            sleep(AT_MOST_EVERY).await;
            match timeout(AT_LEAST_EVERY, changes.changed()).await {
                Ok(changed) => changed.ok()?,
                Err(_) => name = "tick",
            }
        }
        let is_signed_in = app.session(cookie.clone()).await.ok()?.is_some();
        let event = Event::default().data(if is_signed_in { name } else { "ended" });
        Some((Ok::<_, Infallible>(event), is_signed_in.then_some((changes, app, cookie, false))))
    });
    // Without this, nginx would hold the events back.
    ([("x-accel-buffering", "no")], Sse::new(events))
}
