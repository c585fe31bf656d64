//! A failure reads in either language, keeps the engine's words, and shows a secret in neither.

use rota_message::{Message, Wording};

use super::support::{Script, Source};
use crate::{Failure, Redactor, messages};

async fn embedded_failure(sql: &str) -> Message {
    Script::on(&*Source::embedded()).try_run(sql).await.unwrap_err().into()
}

#[test]
fn a_secret_is_taken_out_of_every_wording_and_argument() {
    let failure = |secret: &str| {
        let error = messages::engine_error_at(1, 2, &Message::verbatim(format!("bad {secret}")));
        messages::statement_contact_lost(&error)
    };
    let redactor = Redactor::of(["open sesame"]);
    for echo in ["open sesame", "open+sesame", "open%20sesame"] {
        let redacted = redactor.quote_message(&failure(echo), 100);
        assert_eq!(redacted, failure("[redacted]"));
        assert_eq!(
            redacted.worded(Wording::Chinese),
            "与语句失去联系：第 1 行第 2 列：bad [redacted]"
        );
    }
}

#[test]
fn no_wording_keeps_half_of_a_secret_where_it_is_cut() {
    let failure = messages::statement_contact_lost(&Message::verbatim("zzzzzzzz"));
    for max_chars in 0..50 {
        let redacted = Redactor::of(["zzzzzzzz"]).quote_message(&failure, max_chars);
        let stored = serde_json::to_string(&rota_message::StoredMessage(redacted.clone())).unwrap();
        assert!(!stored.contains('z'), "{stored}");
    }
}

#[test]
fn a_failure_is_saved_in_a_handle_as_its_english() {
    let saved = serde_json::to_string(&Failure::Rejected(messages::statement_has_nul())).unwrap();
    assert_eq!(saved, r#"{"rejected":"the statement has a NUL character; remove it"}"#);
}

#[tokio::test]
async fn the_engines_words_stay_as_they_are_beside_translated_advice() {
    let message = embedded_failure("SELECT * FROM ods.orders").await;
    let chinese = message.worded(Wording::Chinese);
    assert!(chinese.ends_with("no such table: ods.orders；schema ods 不存在"), "{chinese}");
}

#[tokio::test]
async fn the_error_of_an_embedded_function_keeps_its_chinese_through_sqlite() {
    let message = embedded_failure("SELECT rota_date('soon')").await;
    assert_eq!(message.to_string(), "the text 'soon' is not a date such as 2027-01-04");
    assert_eq!(message.worded(Wording::Chinese), "文本 'soon' 不是 2027-01-04 这样的日期");
}
