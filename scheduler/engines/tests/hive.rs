//! What only the real Thrift server can show. It is Spark's.

use rota_core::EngineKind;
use serde_json::json;

use super::support::*;
use crate::{Failure, Settings, Step};

/// Marks in the server's JVM that its task has started, and then sleeps for ten minutes.
fn slow_query(mark: &str) -> String {
    format!(
        "SELECT reflect('java.lang.System', 'setProperty', '{mark}', CAST(id AS string)), \
         reflect('java.lang.Thread', 'sleep', 600000 + id) FROM range(0, 1, 1, 1)"
    )
}

async fn has_started(mark: &str) {
    let mut script = Script::on(&*Source::spark());
    let sql = format!("SELECT reflect('java.lang.System', 'getProperty', '{mark}')");
    until(async || script.rows(&sql).await == json!([["0"]])).await;
    script.0.close().await;
}

/// One test, so that sleeping queries never hold all of the server's two cores.
#[tokio::test]
#[ignore = "needs the Thrift server"]
async fn a_cancel_and_a_saved_handle_end_a_running_query() {
    let source = Source::spark();
    let mut script = Script::on(&*source);
    script.run("SET spark.sql.thriftServer.interruptOnCancel = true").await;
    let (mark, mut watcher) = (unique_name(), Watcher::default());
    let (sql, cancel) = (slow_query(&mark), watcher.cancel.clone());
    let stop = async {
        has_started(&mark).await;
        cancel.cancel();
    };
    let (result, ()) = tokio::join!(script.watch(&sql, &mut watcher), stop);
    assert_eq!(result, Err(Failure::Cancelled { may_have_written: true }));

    let (mark, handle) = (unique_name(), watcher.accepted[0].handle.clone().unwrap());
    let sql = slow_query(&mark);
    let stop = async {
        has_started(&mark).await;
        assert_eq!(Source::spark().cancel(&handle).await, Ok(()));
    };
    let (result, ()) = tokio::join!(script.try_run(&sql), stop);
    assert_fails!(result, Unknown, "statement");
    assert_eq!(source.cancel(&handle).await, Ok(()));
    assert_has(&source.cancel("nonsense").await.unwrap_err(), "handle");
}

#[tokio::test]
#[ignore = "needs the Thrift server"]
async fn a_script_is_one_session_that_substitutes_nothing_under_either_name() {
    let schema = unique_name();
    Script::on(&*Source::spark()).run(&format!("CREATE SCHEMA {schema}")).await;
    for kind in [EngineKind::Hive, EngineKind::Spark] {
        let settings = Settings { schema: Some(schema.clone()), ..at(kind, &variable("HIVE_URL")) };
        let source = Source::new(&settings, None);
        let (mut script, mut watcher) =
            (Script::in_zone(&*source, "Asia/Shanghai"), Watcher::default());
        script.run("SET x = 1").await;
        script.run("CREATE TEMPORARY VIEW v AS SELECT '${x} ${unknown}' AS s").await;
        let sql = "SELECT s, current_database(), from_unixtime(0) FROM v";
        let rows = script.watch(sql, &mut watcher).await.unwrap().rows;
        assert_eq!(json!(rows), json!([["${x} ${unknown}", schema, "1970-01-01 08:00:00"]]));
        script.0.close().await;
    }
}

#[tokio::test]
#[ignore = "needs the Thrift server"]
async fn rows_and_nulls_keep_their_places_across_pages() {
    let sql = "SELECT id, IF(id % 7 = 0, NULL, id % 2 = 0) FROM range(2500) ORDER BY id";
    let expected: Vec<_> =
        (0..2500).map(|n| json!([n, (n % 7 != 0).then_some(n % 2 == 0)])).collect();
    assert_eq!(Script::on(&*Source::spark()).rows(sql).await, json!(expected));
}

#[tokio::test]
#[ignore = "needs the Thrift server"]
async fn a_failure_is_rejected_only_if_the_tables_are_as_they_were() {
    let mut script = Script::on(&*Source::spark());
    let table = script.new_table().await;
    let boom = "CAST(raise_error('boom') AS bigint)";
    let count = async |script: &mut Script, table: &str| {
        script.run(&format!("REFRESH TABLE {table}")).await;
        script.rows(&format!("SELECT count(*) FROM {table}")).await[0][0].clone()
    };
    script.run(&format!("INSERT INTO {table} VALUES (1)")).await;
    let error = script.rejected(&format!("INSERT OVERWRITE {table} SELECT {boom}")).await;
    assert!(error.contains("boom") && !error.contains(".scala:"), "{error}");
    assert_eq!(count(&mut script, &table).await, 1);

    let second = format!("{table}_own");
    script.run(&format!("CREATE TABLE {second} (n bigint) USING parquet")).await;
    let both =
        format!("FROM {table} INSERT INTO {second} SELECT n INSERT INTO {table} SELECT {boom}");
    assert_fails!(script.try_run(&both).await, Unknown, "boom");
    assert_eq!(count(&mut script, &second).await, 1);

    let overwrite = format!("INSERT OVERWRITE {second} SELECT {boom}");
    assert_fails!(script.try_run(&overwrite).await, Unknown, "deleted the old rows");
    assert_eq!(count(&mut script, &second).await, 0);
}

#[tokio::test]
#[ignore = "needs the Thrift server"]
async fn a_wrong_path_or_database_is_named() {
    let url = variable("HIVE_URL");
    let source = Source::new(&at(EngineKind::Hive, &url.replace("cliservice", "wrong")), None);
    assert_step(&*source, Step::Address, "check the URL's path").await;
    assert_has(&Script::on(&*source).rejected("SELECT 1").await, "check the URL's path");

    let settings = Settings { schema: Some("no_such_db".into()), ..at(EngineKind::Spark, &url) };
    assert_step(&*Source::new(&settings, None), Step::Query, "no_such_db").await;
}
