//! Several sessions on one embedded source.

use rota_core::EngineKind;
use serde_json::json;
use tokio::task::JoinSet;

use super::support::{Script, Source, Watcher};
use crate::{Failure, Settings, connect};

const ROLLED_BACK: Failure = Failure::Cancelled { may_have_written: false };

async fn source_with_two_tables() -> Source {
    let source = Source::embedded();
    let mut script = Script::on(&*source);
    script.run("CREATE TABLE a.t (n)").await;
    script.run("CREATE TABLE b.t (n)").await;
    source
}

#[tokio::test(flavor = "multi_thread")]
async fn writers_and_readers_neither_fail_nor_see_half_a_transaction() {
    let source = source_with_two_tables().await;
    let mut sessions = JoinSet::new();
    for worker in 0..6 {
        // Each has an engine of its own, as after a change to the source.
        let folder = source.root.path().join("source");
        let engine = connect(&Settings::new(EngineKind::Embedded), None, &folder).unwrap();
        let (mut writer, mut reader) = (Script::on(&*engine), Script::on(&*engine));
        // Opposite orders, and a read before the write: the two classic deadlocks.
        let (first, second) = if worker % 2 == 0 { ("a", "b") } else { ("b", "a") };
        sessions.spawn(async move {
            for round in 0..10 {
                writer.run("BEGIN").await;
                writer.run(&format!("SELECT count(*) FROM {second}.t")).await;
                writer.run(&format!("INSERT INTO {first}.t VALUES (1)")).await;
                writer
                    .run(&format!("WITH c AS (SELECT 1) INSERT INTO {second}.t SELECT * FROM c"))
                    .await;
                writer.run("COMMIT").await;
                writer
                    .run(&format!("CREATE TABLE own{worker}.t{round} AS SELECT * FROM a.t"))
                    .await;
                writer.run(&format!("CREATE TABLE t{worker}_{round} AS SELECT 1")).await;
            }
        });
        sessions.spawn(async move {
            let sql = format!(
                "SELECT (SELECT count(*) FROM {first}.t) - (SELECT count(*) FROM {second}.t)"
            );
            for _ in 0..30 {
                assert_eq!(reader.rows(&sql).await, json!([[0]]));
            }
        });
    }
    sessions.join_all().await;
    assert_eq!(Script::on(&*source).rows("SELECT count(*) FROM b.t").await, json!([[60]]));
}

#[tokio::test]
async fn a_cancel_stops_an_endless_write_and_a_writer_behind_it() {
    let source = source_with_two_tables().await;
    let endless = "WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c) \
                   INSERT INTO a.t SELECT n FROM c WHERE n < 10";
    let (mut first, mut watcher) = (Script::on(&*source), Watcher::default());
    let (accepted, cancel) = (watcher.on_accepted.clone(), watcher.cancel.clone());
    let behind = async {
        accepted.cancelled().await;
        let mut second = Script::on(&*source);
        let mut waiting = Watcher::cancelling_at_note("waiting for another write");
        assert_eq!(
            second.watch("INSERT INTO b.t VALUES (1)", &mut waiting).await,
            Err(ROLLED_BACK)
        );
        assert_eq!(second.rows("SELECT count(*) FROM b.t").await, json!([[0]]));
        cancel.cancel();
    };
    let (result, ()) = tokio::join!(first.watch(endless, &mut watcher), behind);
    assert_eq!(result, Err(ROLLED_BACK));
    Script::on(&*source).run("INSERT INTO a.t VALUES (0)").await;
    assert_eq!(first.rows("SELECT n FROM a.t").await, json!([[0]]));
}

#[tokio::test]
async fn a_cancel_stops_a_wait_for_a_file_lock() {
    let source = source_with_two_tables().await;
    let outsider = rusqlite::Connection::open(source.root.path().join("source/a.db")).unwrap();
    outsider.execute_batch("BEGIN EXCLUSIVE").unwrap();

    let (mut reader, mut writer) = (Script::on(&*source), Script::on(&*source));
    let mut writing = Watcher::default();
    let mut reading = Watcher { cancel: writing.cancel.clone(), ..Watcher::default() };
    let (accepted, cancel) = (writing.on_accepted.clone(), writing.cancel.clone());
    // A third session's note shows that the two have been stuck for a while.
    let behind = async {
        accepted.cancelled().await;
        let mut waiting = Watcher::cancelling_at_note("waiting for another write");
        let result = Script::on(&*source).watch("BEGIN", &mut waiting).await;
        cancel.cancel();
        result
    };
    let results = tokio::join!(
        reader.watch("SELECT * FROM a.t", &mut reading),
        writer.watch("INSERT INTO a.t VALUES (1)", &mut writing),
        behind
    );
    assert_eq!(results, (Err(ROLLED_BACK), Err(ROLLED_BACK), Err(ROLLED_BACK)));
}

#[tokio::test]
async fn a_dropped_session_rolls_back_and_lets_others_write() {
    let source = source_with_two_tables().await;
    let mut dropped = Script::on(&*source);
    dropped.run("BEGIN").await;
    dropped.run("INSERT INTO a.t VALUES (1)").await;
    drop(dropped);
    let mut script = Script::on(&*source);
    script.run("INSERT INTO a.t VALUES (2)").await;
    assert_eq!(script.rows("SELECT n FROM a.t").await, json!([[2]]));
}
