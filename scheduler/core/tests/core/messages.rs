//! Each typed error keeps its Chinese, also where one message lies inside another.

use rota_core::sql::{Param, Script};
use rota_core::{NeedKind, Refusal, RingStep, Schedule, TaskName};
use rota_message::{Message, Wording};

use crate::harness::{name, time};

fn chinese(error: impl Into<Message>) -> String {
    error.into().worded(Wording::Chinese).to_owned()
}

#[test]
fn a_cron_line_is_refused_in_chinese_throughout() {
    for (line, expected) in [
        ("0 25 * * *", r#""25" 不是有效的 cron 小时字段：可填 0 至 23，并可使用 * , - /"#),
        ("0 0 2 * * 2", "按 Quartz 的编号（周日为 1）请写成 0 0 2 ? * MON；按 Unix"),
        ("0 0 2 * * ? 2027", "起始业务日期 2026-12-31 和结束业务日期 2027-12-30"),
    ] {
        let text = chinese(Schedule::cron(line).unwrap_err());
        assert!(text.contains(expected), "{text}");
    }
}

#[test]
fn a_script_and_a_parameter_are_refused_in_chinese_throughout() {
    let errors = Script::new("select 1，2", |_| None).unwrap_err();
    assert_eq!(
        chinese(&errors[0]),
        "第 1 行第 9 列：此处有字符“，”（U+FF0C），请改为半角的 ,，或给它所在的文本或名称加上引号"
    );
    let refused = |value: &str| chinese(value.parse::<Param>().unwrap_err());
    assert_eq!(refused("$bizdate_iso"), "不支持 $bizdate_iso：请写成 ${bizdate_iso}");
    assert!(refused("$[hh]").starts_with("在 $[hh] 中，hh 未指明"));
}

#[test]
fn a_ring_begins_in_the_published_project_and_hides_what_may_not_be_named() {
    let (near, far): (_, TaskName) = (name("a"), "other/project/b".parse().unwrap());
    let worded = |refusal: Refusal| refusal.message(&near.project(), &|task| *task == near);

    let cycle = worded(Refusal::Cycle(vec![far.clone(), near.clone()]));
    assert!(
        cycle.to_string().contains(&format!("{near} -> a task that you may not see -> {near}."))
    );
    assert!(chinese(cycle).contains(&format!("{near} -> 你无权查看的任务 -> {near}。")));

    let scheduled = time("2027-03-01 02:00").with_timezone(&chrono_tz::UTC);
    let step = |task: &TaskName, kind| RingStep { task: task.clone(), scheduled, kind };
    let ring = vec![step(&far, NeedKind::Downstream), step(&near, NeedKind::Upstream)];
    let [first, second] = [near.as_str(), "a task that you may not see"]
        .map(|task| format!("{task} at 2027-03-01 02:00 +00:00"));
    assert_eq!(
        worded(Refusal::Deadlock(ring)).to_string(),
        format!(
            "these instances would wait for each other for ever:\n  \
             {first} waits for its upstream {second}\n  \
             {second} waits for the previous cycle of its downstream {first}\n\
             Change a cross-cycle mode, a schedule or an edge's `match`"
        )
    );
}
