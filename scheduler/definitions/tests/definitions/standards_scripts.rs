//! The table standards on scripts: types, money, NULL, distinct counts and past partitions.

use super::standards::{GOOD, ON, assert_all, project, verdicts};

/// Each case follows `GOOD`, on line 9. That table keeps 30 days here.
#[track_caller]
fn assert_after_good(cases: &[(&str, &'static str)]) {
    let good = GOOD.replace("'86400'", "'2592000'");
    assert_all(cases.iter().map(|&(sql, expected)| {
        (sql.to_owned(), project(ON, &format!("{good}{sql}; ANALYZE"), ""), expected)
    }));
}

#[test]
fn a_type_is_judged_wherever_a_column_gets_one() {
    let cases = [
        ("city", "varchar(3)", "text_type:9"),
        ("city", "character varying(3)", "text_type:9"),
        ("city", "char", "text_type:9"),
        ("city", "varchar", ""),
        ("city", "text", ""),
        ("weight", "numeric", "decimal_precision:9"),
        ("amount", "DECIMAL", "decimal_precision:9"),
        ("amount", "decimal(38, 10)", ""),
        ("amount", "bigint", ""),
        ("amount", "float", "money_type:9"),
        ("pay_amt_7d", "double precision", "money_type:9"),
        ("total_fees", "real", "money_type:9"),
        ("订单金额", "float8", "money_type:9"),
        ("tax_rate", "float8", ""),
        ("coffee", "float8", ""),
    ];
    for (column, type_name, expected) in cases {
        let comment = format!("COMMENT ON COLUMN tb_dwd.orders.{column} IS 'x'");
        assert_after_good(&[
            (
                &format!("ALTER TABLE tb_dwd.orders ADD COLUMN {column} {type_name}; {comment}"),
                expected,
            ),
            (
                &format!("ALTER TABLE tb_dwd.orders ALTER COLUMN {column} TYPE {type_name}"),
                expected,
            ),
            (
                &format!(
                    "CREATE VIEW tb_ads.a_v AS SELECT CAST(x AS {type_name}) AS {column} FROM t"
                ),
                expected,
            ),
        ]);
        let created = GOOD.replace("ds text", &format!("ds text, {column} {type_name}")) + &comment;
        assert_eq!(verdicts(&project(ON, &created, "")), expected.replace('9', "2"), "{column}");
    }
}

#[test]
fn money_is_followed_through_an_expression() {
    assert_after_good(&[
        ("SELECT round(sum(amount), 0) FROM t", "money_rounding:9"),
        ("SELECT trunc(t.price * qty / 3, 2) FROM t", "money_rounding:9"),
        ("SELECT floor(CASE WHEN a > 1 THEN fee ELSE 0 END) FROM t", "money_rounding:9"),
        ("SELECT ceil(coalesce(gmv, 0)) FROM t", "money_rounding:9"),
        ("SELECT amount::int FROM t", "money_rounding:9"),
        ("SELECT CAST(amount AS numeric(18, 0)) FROM t", "money_rounding:9"),
        ("SELECT round(x, 2) AS pay_amt FROM t", "money_rounding:9"),
        ("UPDATE t SET amount = round(amount, 1)", "money_rounding:9"),
        ("SELECT sum(amount::float8) FROM t", "money_type:9"),
        ("SELECT round(sum(refund) / sum(amount), 4), round(weight), amount::numeric FROM t", ""),
        ("SELECT round(count(amount) / 7), round(CASE WHEN fee > 0 THEN qty END) FROM t", ""),
        (&format!("SELECT round(1{} + fee) FROM t", " + 1".repeat(4_900)), "money_rounding:9"),
    ]);
    let sql = "SELECT round(shop_je) FROM t";
    assert_eq!(verdicts(&project("standards: hologres", sql, "")), "");
    let own_word = project("standards: {hologres: {money: [je]}}", sql, "");
    assert_eq!(verdicts(&own_word), "money_rounding:1");
}

#[test]
fn a_value_is_money_if_the_column_that_it_goes_into_is() {
    let cases = [
        ("INSERT INTO t (n, amount) SELECT 1, round(x) FROM u", true),
        ("INSERT INTO t (amount) SELECT round(x) AS fee FROM u", true),
        ("INSERT INTO t (amount) SELECT 1 UNION ALL (SELECT floor(x) AS y FROM u)", true),
        ("INSERT INTO t (amount) VALUES (1), (round(2.5))", true),
        ("INSERT INTO t (n) VALUES (1) ON CONFLICT (n) DO UPDATE SET amount = round(t.x)", true),
        ("UPDATE t SET amount = round(x)", true),
        ("CREATE VIEW tb_ads.a_v (amount) AS SELECT round(x) FROM u", true),
        ("INSERT INTO t (n, amount) SELECT round(x), y FROM u", false),
    ];
    for (sql, is_rounded) in cases {
        let found = verdicts(&project(ON, sql, ""));
        assert_eq!(found.matches("money_rounding").count(), usize::from(is_rounded), "{sql}");
    }
}

#[test]
fn leaving_out_values_stops_only_where_the_column_is_shown_to_take_null() {
    assert_after_good(&[
        ("SELECT a FROM t WHERE a <> 'x'", "null_comparison:9"),
        ("SELECT a FROM t WHERE a NOT IN ('x', 'y')", "null_comparison:9"),
        ("SELECT a FROM t WHERE a NOT LIKE 'x%'", "null_comparison:9"),
        ("SELECT a FROM t WHERE NOT (a = 'x' OR b > 1)", "null_comparison:9"),
        ("SELECT CASE WHEN a = NULL THEN 1 END FROM t", "null_comparison:9"),
        ("SELECT a FROM t WHERE lower(a) <> NULL", "!coalesce:9"),
        ("SELECT a FROM t WHERE coalesce(a, '') <> 'x' AND b <> 0 AND ds <> '1'", ""),
        ("SELECT a FROM t WHERE a <> 'x' OR a IS NULL", ""),
        ("SELECT a FROM t WHERE a <> 'x' AND a IS NOT NULL AND b IS DISTINCT FROM 'x'", ""),
        ("SELECT ds FROM tb_dwd.orders WHERE order_id <> 7", "!coalesce:9"),
        ("DELETE FROM tb_dwd.orders WHERE order_id != 7", "!coalesce:9"),
        ("SELECT 1 FROM tb_dwd.orders o, t WHERE o.order_id <> 7", "!coalesce:9"),
        ("SELECT 1 FROM tb_dwd.orders o, t WHERE t.order_id <> 7", "null_comparison:9"),
        (
            "SELECT 1 FROM tb_dwd.orders WHERE EXISTS (SELECT 1 FROM t WHERE order_id <> 7)",
            "null_comparison:9",
        ),
        (
            "ALTER TABLE tb_dwd.orders ALTER COLUMN order_id SET NOT NULL; \
             SELECT ds FROM tb_dwd.orders WHERE order_id <> 7",
            "",
        ),
    ]);
}

#[test]
fn distinct_counts_are_counted_for_each_select() {
    assert_after_good(&[
        ("SELECT count(DISTINCT a), count(DISTINCT b) FROM t", "count_distinct:9"),
        (
            "SELECT count(DISTINCT a) / count(DISTINCT a) FILTER (WHERE b) FROM t",
            "count_distinct:9",
        ),
        ("SELECT count(DISTINCT a), count(b) FROM t HAVING count(DISTINCT A) > 1", ""),
        ("SELECT count(DISTINCT a), (SELECT count(DISTINCT b) FROM s) FROM t", ""),
        ("SELECT count(DISTINCT a) FROM t UNION ALL SELECT count(DISTINCT b) FROM t", ""),
    ]);
}

#[test]
fn past_partitions_are_swapped_in_and_expired_ones_are_left_alone() {
    let swap = |day: &str| {
        format!(
            "CREATE TABLE tb_dwd.tmp_orders_${{{day}}} (a int); \
             INSERT INTO tb_dwd.tmp_orders_${{{day}}} SELECT 1; \
             DROP TABLE IF EXISTS tb_dwd.orders_${{{day}}}; \
             ALTER TABLE tb_dwd.tmp_orders_${{{day}}} RENAME TO orders_${{{day}}}; \
             ALTER TABLE tb_dwd.orders ATTACH PARTITION tb_dwd.orders_${{{day}}} FOR VALUES IN ('${{{day}}}')"
        )
    };
    let both = "expired_partition:9 attach_partition:9";
    assert_after_good(&[
        ("INSERT INTO tb_dwd.orders_${bizdate} SELECT 1", ""),
        (
            "INSERT INTO tb_dwd.orders_${bizdate} SELECT a, '${bizdate}' FROM s WHERE ds = '${older}'",
            "",
        ),
        ("INSERT INTO tb_dwd.orders_${prev} SELECT 1", "attach_partition:9"),
        ("INSERT INTO tb_dwd.orders_${old} SELECT 1", "attach_partition:9"),
        ("INSERT INTO tb_dwd.orders_${older} SELECT 1", both),
        ("INSERT INTO tb_dwd.orders (order_id, ds) SELECT 1, '${older}'", both),
        ("INSERT INTO tb_dwd.orders SELECT 1, '${older}'", both),
        (
            "INSERT INTO tb_dwd.orders (order_id, ds) SELECT a, ds FROM s WHERE ds >= '${older}'",
            both,
        ),
        ("UPDATE tb_dwd.orders SET order_id = 1 WHERE ds BETWEEN '${older}' AND '${prev}'", both),
        ("UPDATE tb_dwd.orders SET order_id = 1 WHERE paid_on = '${older}'", ""),
        ("DELETE FROM tb_dwd.orders WHERE ds < '${older}'", "attach_partition:9"),
        (
            "TRUNCATE tb_dwd.orders_${prev}; INSERT INTO tb_dwd.orders_${prev} SELECT 1",
            "attach_partition:9",
        ),
        ("DROP TABLE IF EXISTS tb_dwd.orders_${older}", ""),
        ("CALL hg_insert_overwrite('tb_dwd.orders', '${prev}', 'select 1')", ""),
        (
            "CALL hg_insert_overwrite('tb_dwd.orders', '${older}', 'select 1')",
            "expired_partition:9",
        ),
        (&swap("prev"), ""),
        (&swap("older"), "expired_partition:9"),
        ("INSERT INTO tb_dwd.orders_20200101 SELECT 1", "attach_partition:9 ?expired_partition:9"),
        ("DELETE FROM tb_ods.elsewhere WHERE ds = '${prev}'", "attach_partition:9"),
    ]);
}

#[test]
fn each_way_of_stating_a_lifecycle_sets_the_last_day_that_may_be_written() {
    let write = "CALL hg_insert_overwrite('tb_dwd.orders', '${old}', 'select 1'); ANALYZE;";
    let (ttl, expired) = ("'time_to_live_in_seconds', '86400');", "expired_partition:9");
    let drop = |day| format!("'orientation', 'column'); DROP TABLE tb_dwd.orders_${{{day}}};");
    let cases = [
        (ttl, expired),
        ("'auto_partitioning.num_retention', '29');", expired),
        ("'auto_partitioning.num_retention', '30');", ""),
        ("'auto_partitioning.num_retention', '-1');", ""),
        (
            "'auto_partitioning.num_retention', '2'); \
             CALL set_table_property('tb_dwd.orders', 'auto_partitioning.time_unit', 'MONTH');",
            "",
        ),
        ("'partition_expiration_time', '4 weeks');", expired),
        ("'partition_expiration_time', '30 day');", ""),
        (&drop("old"), expired),
        (&drop("older"), ""),
    ];
    assert_all(cases.map(|(lifecycle, expected)| {
        (lifecycle.to_owned(), project(ON, &(GOOD.replace(ttl, lifecycle) + write), ""), expected)
    }));

    let logical = GOOD.replace("PARTITION BY", "LOGICAL PARTITION BY")
        + "DELETE FROM tb_dwd.orders WHERE ds = '${prev}'";
    assert_eq!(verdicts(&project(ON, &logical, "")), "");
    let fixed = "  holo_u: {start: 2020-01-03, sql: \"CALL hg_insert_overwrite('tb_dwd.orders', '20200101', 'select 1'); ANALYZE\"}";
    assert_eq!(verdicts(&project(ON, GOOD, fixed)), "expired_partition:3");
}
