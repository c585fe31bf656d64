//! What a Java stack trace says, and whether the statement behind it can have taken effect.

use rota_message::Message;

use super::messages;
use crate::Failure;
use crate::redactor::{MAX_ERROR_CHARS, Redactor};

const MAX_LINES: usize = 4;

/// Frames and tasks under which files are published, or a table is changed after that.
const PUBLISHING: [&str; 8] = [
    ".commitJob(",
    ".loadTable(",
    ".loadPartition(",
    ".loadDynamicPartitions(",
    ".updateTableStats(",
    ".commitAndPerformPostOperations(",
    "MoveTask",
    "StatsTask",
];
const COMPILING: [&str; 3] = ["ParseException", "AnalysisException", "SemanticException"];
/// These show a failure of the job that writes to a staging folder, before anything is published.
const STAGING: [&str; 3] = ["Job aborted due to stage failure", "TezTask", "MapRedTask"];
/// This frame is Spark's file writer, which deletes what it overwrites before its job starts.
const DELETES_FIRST: &str = "InsertIntoHadoopFsRelationCommand.run(";

/// There are no transactions here, so only a failure that is known to be early left no effect.
pub(super) fn classify(sql: &str, sql_state: &str, trace: &str, redactor: &Redactor) -> Failure {
    let message = redactor.quote_message(&summary(trace), MAX_ERROR_CHARS);
    let shows = |signs: &[&str]| signs.iter().any(|sign| trace.contains(sign));
    let sql = sql.to_ascii_lowercase();
    if trace.contains(DELETES_FIRST) && sql.contains("overwrite") {
        return Failure::Unknown(messages::spark_may_have_deleted_rows(&message));
    }
    // `FROM t INSERT .. INSERT ..` publishes its targets one by one.
    let words = sql.split(|c: char| !c.is_alphanumeric() && c != '_');
    let has_one_target = words.filter(|word| *word == "insert").count() <= 1;
    // SQLSTATE class 22 means a bad value, and 42 means bad SQL or no right to run it.
    let is_early = match shows(&STAGING) || sql_state.starts_with("22") {
        true => has_one_target,
        false => shows(&COMPILING) || sql_state.starts_with("42"),
    };
    if is_early && !shows(&PUBLISHING) {
        Failure::Rejected(message)
    } else {
        Failure::Unknown(message)
    }
}

/// The first lines and the root cause, without frames, plans or the statement's own text.
pub(super) fn summary(trace: &str) -> Message {
    let Some(first_line) = trace.lines().next() else { return messages::hive_no_reason() };
    let mut lines = Vec::new();
    for line in trace.trim_start().lines().take(MAX_LINES) {
        if line.trim().is_empty() || line.starts_with("\tat ") {
            break;
        }
        lines.push(without_wrappers(line));
        // Spark's plan follows.
        if line.ends_with(';') {
            break;
        }
    }
    lines.retain(|line| !line.is_empty());
    let head = lines.join(" ");
    let head = head.trim_end_matches(';');
    let root = trace.lines().rev().find_map(|line| line.strip_prefix("Caused by: "));
    match root.map(|line| (line, without_wrappers(line).trim_end_matches(';'))) {
        Some((line, gist)) if !head.contains(gist) => {
            Message::verbatim(format_args!("{head} Caused by: {line}"))
        }
        _ if head.is_empty() => Message::verbatim(first_line),
        _ => Message::verbatim(head),
    }
}

/// Drops leading class names, which each layer of the server adds.
fn without_wrappers(line: &str) -> &str {
    let mut rest = line.trim_start();
    while let Some((prefix, tail)) = rest.split_once(": ") {
        // Spark puts its error class in brackets before the Java class, and again after it.
        let class = match prefix.split_once("] ") {
            Some((tag, class)) if tag.starts_with('[') => class,
            _ => prefix,
        };
        let is_wrapper = class.starts_with("org.apache.") && !class.contains(' ');
        if !is_wrapper && prefix != "Error running query" {
            break;
        }
        rest = tail;
    }
    rest.trim_end()
}
