//! Lost replies, proxies and restarts, played by the fake.

use std::time::{Duration, Instant};

use rota_message::Message;
use serde_json::json;
use tokio::net::TcpSocket;

use super::fake::*;
use super::support::{Script, Watcher, assert_fails, assert_has, trino_at};
use crate::{Engine, Failure, Output};

async fn run(fake: &Fake) -> Result<Output, Failure> {
    Script::on(&fake.engine()).try_run("INSERT").await
}

fn truncated() -> Reply {
    Reply::Cut("HTTP/1.1 200 OK\r\ncontent-length: 99\r\n\r\n{\"id\":".into())
}

/// Cancels as the first poll is answered, and then answers polls and DELETEs as given.
async fn cancelled_run(poll: Reply, delete: Reply) -> (Result<Output, Failure>, Vec<String>) {
    let mut watcher = Watcher::default();
    let (cancel, mut asked_to_stop) = (watcher.cancel.clone(), false);
    let fake = Fake::start(None, move |request| match request.line.as_str() {
        POST => queued(),
        DELETE => {
            asked_to_stop = true;
            delete.clone()
        }
        _ if asked_to_stop => poll.clone(),
        _ => {
            cancel.cancel();
            queued()
        }
    })
    .await;
    (Script::on(&fake.impatient_engine()).watch("INSERT", &mut watcher).await, fake.lines())
}

#[tokio::test]
async fn a_quick_statement_is_two_requests_on_a_kept_connection() {
    let fake = Fake::replying([queued(), finished(), queued(), finished()]).await;
    let engine = fake.engine();
    for _ in 0..2 {
        let (mut script, mut watcher) = (Script::on(&engine), Watcher::default());
        script.watch("SELECT 1", &mut watcher).await.unwrap();
        script.0.close().await;
        assert_eq!(watcher.notes, [""; 0]);
    }
    assert_eq!(fake.lines(), [POST, GET, POST, GET]);
    assert!(fake.requests().iter().all(|request| request.connection == 0));
}

#[tokio::test]
async fn passing_trouble_is_retried_and_nothing_is_doubled() {
    let (lost, half) = (Reply::Cut(String::new()), reply(200, "", "{\"id\": \"q"));
    let fake = Fake::replying([
        status(503),
        lost.clone(),
        queued(),
        status(502),
        truncated(),
        half,
        lost,
        status(504),
        finished(),
    ])
    .await;
    let mut watcher = Watcher::default();
    let output = Script::on(&fake.engine()).watch("INSERT", &mut watcher).await.unwrap();
    assert_eq!(json!(output.rows), json!([[1]]));
    assert_eq!(fake.lines(), [[POST; 3].as_slice(), &[GET; 6]].concat());
    assert_eq!((watcher.accepted.len(), watcher.notes.len()), (1, 2));
}

#[tokio::test]
async fn retry_after_is_obeyed_or_given_up_on() {
    let fake = Fake::replying([reply(429, "retry-after: 1\r\n", ""), queued(), finished()]).await;
    let start = Instant::now();
    run(&fake).await.unwrap();
    assert!(start.elapsed() >= Duration::from_secs(1));

    let fake = Fake::replying([reply(429, &format!("retry-after: {}\r\n", u64::MAX), "")]).await;
    assert_fails!(run(&fake).await, Unreachable, "429");
    assert_eq!(fake.lines(), [POST]);
}

#[tokio::test]
async fn an_engine_that_takes_no_statement_is_unreachable() {
    // Bound but not listening, so the port is ours and refuses.
    let socket = TcpSocket::new_v4().unwrap();
    socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let down = quick_to_retry(&trino_at(&format!("http://{}", socket.local_addr().unwrap())), None);
    assert_fails!(Script::on(&down).try_run("INSERT").await, Unreachable, "cannot be reached");
    assert_has(&down.probe().await.unwrap_err(), "cannot be reached");
    assert_has(&down.cancel(HANDLE).await.unwrap_err(), "reached");

    assert_fails!(run(&Fake::replying([truncated()]).await).await, Unreachable, "cut its reply");
    let starting = failed("SERVER_STARTING_UP", "INTERNAL_ERROR", "initializing");
    assert_fails!(run(&Fake::replying([queued(), starting]).await).await, Unreachable, "STARTING");
}

#[tokio::test]
async fn a_transaction_outlives_an_unreachable_spell() {
    let done = r#"{"id": "q1", "stats": {"state": "FINISHED"}}"#;
    let began = reply(200, "x-trino-started-transaction-id: t1\r\n", done);
    let busy = reply(429, "retry-after: 60\r\n", "");
    let fake = Fake::replying([queued(), began, busy, queued(), finished()]).await;
    let mut script = Script::on(&fake.engine());
    script.run("START TRANSACTION").await;
    assert_fails!(script.try_run("INSERT").await, Unreachable, "429");
    script.run("INSERT").await;
    assert_has(&fake.requests()[3].head, "x-trino-transaction-id: t1\r\n");
}

#[tokio::test]
async fn a_reply_that_is_not_trinos_gives_a_short_error() {
    let html = format!("<html>{}</html>", "x".repeat(5000));
    let huge = Reply::Cut("HTTP/1.1 200 OK\r\ncontent-length: 99999999999\r\n\r\n".into());
    let endless = Reply::Cut(format!("HTTP/1.1 200 OK\r\n\r\n{}", " ".repeat(65 << 20)));
    for (bad, why) in [
        (reply(200, "", &html), "an HTML page"),
        (reply(500, "", &html), "500 Internal Server Error with an HTML page"),
        (reply(403, "", &"no ".repeat(5000)), "403 Forbidden (no no"),
        (reply(200, "", "{\"ok\": true}"), "check the URL"),
        (page("QUEUED", json!({ "nextUri": "nowhere" })), "nextUri"),
        (huge, "more than 64 MiB"),
        (endless, "more than 64 MiB"),
    ] {
        let before_start = run(&Fake::replying([bad.clone()]).await).await;
        assert!(before_start.as_ref().unwrap_err().to_string().len() < 400);
        assert_fails!(before_start, Rejected, why);

        let fake = Fake::replying([queued(), bad, status(204)]).await;
        assert_fails!(run(&fake).await, Unknown, why);
        assert_eq!(fake.lines(), [POST, GET, DELETE]);
    }
}

#[tokio::test]
async fn a_lost_query_is_unknown_and_is_deleted() {
    for (poll, why) in [(status(503), "lost contact"), (status(404), "no longer knows")] {
        let fake = Fake::replying([queued(), poll]).await;
        assert_fails!(Script::on(&fake.impatient_engine()).try_run("INSERT").await, Unknown, why);
        assert_eq!(fake.lines().last().unwrap(), DELETE);
    }
}

#[tokio::test]
async fn errors_that_can_follow_a_commit_are_unknown() {
    let finishing = page("FINISHING", json!({ "nextUri": "http://127.0.0.1:0/v1/statement/q/2" }));
    for (before, name, kind) in [
        (queued(), "ABANDONED_QUERY", "USER_ERROR"),
        (queued(), "USER_CANCELED", "USER_ERROR"),
        (queued(), "ICEBERG_COMMIT_ERROR", "EXTERNAL"),
        (finishing, "NOT_FOUND", "USER_ERROR"),
    ] {
        let fake = Fake::replying([queued(), before, failed(name, kind, "why")]).await;
        assert_eq!(
            run(&fake).await,
            Err(Failure::Unknown(Message::verbatim(format!("{name}: why"))))
        );
    }
}

#[tokio::test]
async fn a_cancel_ends_as_trino_says() {
    let cancelled = Err(Failure::Cancelled { may_have_written: true });
    let confirmed = failed("USER_CANCELED", "USER_ERROR", "");
    assert_eq!(cancelled_run(confirmed, status(204)).await.0, cancelled);
    assert_eq!(cancelled_run(status(404), status(204)).await.0, cancelled);
    assert_eq!(cancelled_run(finished(), status(204)).await.0.unwrap().row_count, 1);

    let (result, lines) = cancelled_run(queued(), status(503)).await;
    assert_fails!(result, Unknown, "did not confirm");
    assert!(lines.iter().filter(|line| *line == DELETE).count() > 2);
}

#[tokio::test]
async fn warnings_are_noted_once() {
    let warnings = json!([{ "message": "old\nsyntax" }]);
    let next = "http://127.0.0.1:0/v1/statement/q/2";
    let running = page("RUNNING", json!({ "nextUri": next, "warnings": warnings }));
    let fake = Fake::replying([queued(), running.clone(), running, finished()]).await;
    let mut watcher = Watcher::default();
    Script::on(&fake.engine()).watch("SELECT 1", &mut watcher).await.unwrap();
    assert_eq!(watcher.notes, ["warning: old syntax"]);
}

#[tokio::test]
async fn a_probe_passes_on_any_answer_but_a_busy_one() {
    let info = |starting| reply(200, "", &json!({ "starting": starting }).to_string());
    for (answer, passes) in [
        (info(false), true),
        (status(404), true),
        (status(401), true),
        (info(true), false),
        (status(503), false),
    ] {
        assert_eq!(Fake::replying([answer]).await.engine().probe().await.is_ok(), passes);
    }
}

#[tokio::test]
async fn a_saved_handle_is_watched_to_its_end_but_never_polled() {
    let state = |state| reply(200, "", &json!({ "state": state }).to_string());
    let fake = Fake::replying([status(204), state("FINISHING"), state("FAILED")]).await;
    assert_eq!(fake.engine().cancel(HANDLE).await, Ok(()));
    assert!(fake.engine().cancel(&HANDLE.replace("/v1", "/elsewhere")).await.is_err());
    let watch = "GET /v1/query/q1?pruned=true";
    assert_eq!(fake.lines(), [DELETE, watch, watch]);
}
