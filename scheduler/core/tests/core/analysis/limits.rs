use rota_core::analysis::Doubt;
use rota_core::sql::Syntax::Standard;

use super::*;

/// Asks the analysis all that a publication asks, on a thread with a small stack.
fn doubts(text: String) -> Vec<Doubt> {
    let ask = move || {
        let (analysis, probes) = (analyse(&text, Standard), Probes::new(&schedule("daily 02:00")));
        drop((
            analysis.usage(&probes, &Context::default()),
            analysis.turns(&probes),
            analysis.reads_earlier_run(&probes),
        ));
        drop((analysis.only_copy_after_success(moment()), analysis.withheld_retry(moment())));
        analysis.doubts().map(|doubt| doubt.2).collect()
    };
    std::thread::Builder::new().stack_size(256 << 10).spawn(ask).unwrap().join().unwrap()
}

#[test]
fn long_chains_are_read_without_overflowing_the_stack() {
    for (head, link) in [
        ("select 1", " + 1"),
        ("select 1 from s where n = 0", " or n = 1"),
        ("select 1 from s where n = 0", " and n = 1"),
        ("select 1", " union select 1"),
    ] {
        assert_eq!(doubts(format!("insert into t {head}{}", link.repeat(20_000))), [], "{link}");
    }
    let doubling = (1..100)
        .map(|n| format!(", c{n} as (select * from c{0} a, c{0} b where a.n = {n})", n - 1));
    assert_eq!(
        doubts(format!(
            "insert into t with c0 as (select * from s){} select * from c99",
            doubling.collect::<String>()
        )),
        []
    );
}

#[test]
fn a_statement_past_the_limits_is_in_doubt() {
    let nested = |open: &str, depth| {
        format!("insert into t select {}1{}", open.repeat(depth), ")".repeat(depth))
    };
    assert_eq!(doubts(nested("(select ", 60)), []);
    for text in [
        nested("(select ", 65),
        nested("(", 100_000),
        format!("insert into t select 1{}", "+1".repeat(150_000)),
    ] {
        assert_eq!(doubts(text), [Doubt::TooLarge]);
    }
    for prefix in ["not ", "- ", "case when true then ", "array["] {
        assert_eq!(
            doubts(format!("insert into t select {}1", prefix.repeat(20_000))),
            [Doubt::Unparsed],
            "{prefix}"
        );
    }
}
