//! What only real PostgreSQL can show.

use rota_core::EngineKind;
use serde_json::json;

use super::support::*;
use crate::{Failure, Settings};

/// Whether the server is running this SQL.
async fn is_running(sql: &str) -> bool {
    let source = Source::postgres();
    let ask = format!(
        "SELECT 1 FROM pg_stat_activity WHERE state = 'active' AND query = {}",
        source.literal(sql)
    );
    Script::on(&*source).run(&ask).await.row_count > 0
}

async fn values(table: &str) -> serde_json::Value {
    Script::on(&*Source::postgres()).rows(&format!("SELECT n FROM {table} ORDER BY n")).await
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_failed_unit_is_undone_and_leaves_the_session_usable() {
    let mut script = Script::on(&*Source::postgres());
    let t = script.new_table().await;
    let batch = |n| format!("BEGIN; DELETE FROM {t}; INSERT INTO {t} VALUES (6 / {n}); COMMIT");
    script.run("CREATE TEMP TABLE kept (n int)").await;
    script.run(&batch(2)).await;
    assert_has(&script.rejected(&batch(0)).await, "division by zero (SQLSTATE 22012)");
    script.rejected(&format!("DELETE FROM {t}; SELECT 1 / 0")).await;
    assert_eq!(values(&t).await, json!([[3]]));
    script.run(&batch(3)).await;
    assert_eq!(
        script.rows(&format!("SELECT 'first'; TABLE {t} UNION TABLE kept")).await,
        json!([[2]])
    );
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_failure_after_a_commit_is_unknown() {
    let mut script = Script::on(&*Source::postgres());
    let t = script.new_table().await;
    for sql in [
        format!("BEGIN; INSERT INTO {t} VALUES (1); COMMIT; SELECT 1 / 0"),
        format!("DO $$ BEGIN INSERT INTO {t} VALUES (1); COMMIT; PERFORM 1 / 0; END $$"),
    ] {
        assert_fails!(script.try_run(&sql).await, Unknown, "division by zero");
    }
    script
        .rejected(&format!("DO $$ BEGIN INSERT INTO {t} VALUES (9); PERFORM 1 / 0; END $$"))
        .await;
    assert_eq!(values(&t).await, json!([[1], [1]]));
    let index = format!("CREATE UNIQUE INDEX CONCURRENTLY ON {t} (n)");
    assert_fails!(script.try_run(&index).await, Unknown, "duplicated");
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_commit_after_a_failure_is_no_success() {
    let mut script = Script::on(&*Source::postgres());
    script.run("BEGIN").await;
    script.rejected("SELECT 1 / 0").await;
    assert_has(&script.rejected("COMMIT").await, "nothing was committed");
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn hologres_is_not_trusted_to_undo_a_write_without_its_setting() {
    let source = Source::new(&at(EngineKind::Hologres, &variable("POSTGRES_URL")), None);
    let mut script = Script::on(&*source);
    let t = script.new_table().await;
    assert_fails!(script.try_run(&format!("DELETE FROM {t}; SELECT 1 / 0")).await, Unknown, "zero");
    script.rejected(&format!("BEGIN; DROP TABLE {t}; DROP TABLE {t}; COMMIT")).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_cancel_ends_the_statement_and_keeps_the_session() {
    let (mut script, mut watcher) = (Script::on(&*Source::postgres()), Watcher::default());
    let t = script.new_table().await;
    let sql = format!("INSERT INTO {t} VALUES (1); SELECT pg_sleep(600)");
    let cancel = watcher.cancel.clone();
    let stop = async {
        until(async || is_running(&sql).await).await;
        cancel.cancel();
    };
    let (result, ()) = tokio::join!(script.watch(&sql, &mut watcher), stop);
    assert_eq!(result, Err(Failure::Cancelled { may_have_written: false }));
    assert_eq!(script.rows(&format!("TABLE {t}")).await, json!([]));
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_saved_handle_ends_its_backend_and_no_other() {
    let (source, mut watcher) = (Source::postgres(), Watcher::default());
    let mut script = Script::on(&*source);
    script.watch("SELECT 1", &mut watcher).await.unwrap();
    let handle = watcher.accepted[0].handle.clone().unwrap();
    let sql = format!("SELECT pg_sleep(600) AS {}", unique_name());
    let stop = async {
        until(async || is_running(&sql).await).await;
        // The same pid with another start is another backend.
        assert_eq!(source.cancel(&format!("{handle}0")).await, Ok(()));
        assert!(is_running(&sql).await);
        assert_eq!(source.cancel(&handle).await, Ok(()));
        assert!(!is_running(&sql).await);
    };
    let (result, ()) = tokio::join!(script.try_run(&sql), stop);
    assert_fails!(result, Unknown, "57P01");
    assert_has(&script.rejected("SELECT 1").await, "session was lost");
    assert_has(&source.cancel("1 2 3 OR true").await.unwrap_err(), "handle");
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_session_has_its_schema_zone_label_and_notices() {
    let settings = at(EngineKind::Postgres, &variable("POSTGRES_URL"));
    let source = Source::new(&Settings { schema: Some("数 \"仓\"".into()), ..settings }, None);
    let (mut script, mut watcher) =
        (Script::in_zone(&*source, "Asia/Shanghai"), Watcher::default());
    let sql = "DO $$ BEGIN RAISE NOTICE '好;'; END $$; SELECT to_timestamp(0), \
               current_setting('search_path'), current_setting('application_name')";
    let rows = script.watch(sql, &mut watcher).await.unwrap().rows;
    assert_eq!(json!(rows), json!([["1970-01-01 08:00:00+08", "\"数 \"\"仓\"\"\"", "rota test"]]));
    assert_eq!(watcher.notes, ["notice: 好;"]);
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn copy_and_endless_rows_end_in_an_error() {
    let mut script = Script::on(&*Source::postgres());
    let t = script.new_table().await;
    assert_has(&script.rejected(&format!("COPY {t} FROM STDIN")).await, "no data to send");
    let error = script.try_run(&format!("COPY {t} TO STDOUT")).await.unwrap_err();
    assert_has(&error.to_string(), "use SELECT");
    assert_has(&script.rejected("SELECT generate_series(1, 1e12)").await, "more than 10000 rows");
    assert_eq!(script.rows("SELECT 'NaN'::float8").await, json!([["NaN"]]));
}
