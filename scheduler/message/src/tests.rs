use crate::{Message, StoredMessage, Wording, messages, plural};

messages! {
    add_upstream() {
        en: "add --upstream",
        zh: "请勾选上游",
        console: "tick Upstream",
    }
    task_lacks_slots(count: usize, task: &str, advice: &Message) {
        en: ("{task} lacks {count} slot{}: {advice}", plural(*count)),
        zh: "{task} 缺少 {count} 个周期：{advice}",
    }
}

fn wordings(message: &Message) -> [&str; 3] {
    [Wording::Plain, Wording::Console, Wording::Chinese].map(|wording| message.worded(wording))
}

#[test]
fn a_message_within_another_is_worded_for_the_same_front_end() {
    let message = task_lacks_slots(2, "load", &add_upstream());
    assert_eq!(
        wordings(&message),
        [
            "load lacks 2 slots: add --upstream",
            "load lacks 2 slots: tick Upstream",
            "load 缺少 2 个周期：请勾选上游"
        ]
    );
    assert_eq!(message.code(), "task_lacks_slots");
    let arguments: Vec<_> = message.arguments().collect();
    assert_eq!(
        arguments,
        [
            ("advice", "add --upstream"),
            ("advice.code", "add_upstream"),
            ("count", "2"),
            ("task", "load")
        ]
    );
}

#[test]
fn a_users_text_is_neither_translated_nor_read_as_a_placeholder() {
    let message = task_lacks_slots(1, "{count}", &Message::verbatim("add --upstream"));
    assert_eq!(message.worded(Wording::Chinese), "{count} 缺少 1 个周期：add --upstream");
}

#[test]
fn a_stored_message_comes_back_whole_and_one_in_an_answer_is_its_english() {
    let message = task_lacks_slots(1, "load", &add_upstream());
    let stored = serde_json::to_string(&StoredMessage(message.clone())).unwrap();
    let read = |text| serde_json::from_str::<StoredMessage>(text).unwrap().0;
    assert_eq!(read(&stored), message);
    assert_eq!(read(r#""as text""#), Message::verbatim("as text"));
    assert_eq!(serde_json::to_value(&message).unwrap(), "load lacks 1 slot: add --upstream");
}

#[test]
fn a_secret_that_is_taken_out_is_in_no_wording_and_no_argument() {
    let message = task_lacks_slots(1, "hunter2", &add_upstream());
    let redacted = message.map_text(|text| text.replace("hunter2", "***"));
    assert_eq!(redacted, task_lacks_slots(1, "***", &add_upstream()));
}

#[test]
fn a_list_has_the_separator_of_its_language() {
    let both = Message::join([add_upstream(), Message::verbatim("x")], "; ", "；");
    assert_eq!(wordings(&both), ["add --upstream; x", "tick Upstream; x", "请勾选上游；x"]);
}
