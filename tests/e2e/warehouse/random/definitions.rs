//! A case as a user would write it.

use rota_definitions::Bundle;
use serde_json::{Map, Value, json};

use super::case::{Case, Derived, FIRST_DAY, Kind, Row, Table, date};

/// Creates and fills the table `tN`.
pub fn load(position: usize, table: &Table) -> [String; 2] {
    let row = |row: &Row| {
        let numbers = [row.id, row.link, row.tag, row.n, row.gone];
        let numbers = numbers.map(|cell| cell.map(|number| number.to_string()));
        let end = row.end.map(|end| end - i64::from(table.includes_end));
        let iso = [row.happened, Some(row.day), end].map(|day| Some(format!("'{}'", date(day?))));
        let cells = numbers.into_iter().chain(iso).map(|cell| cell.unwrap_or("NULL".into()));
        format!("({}, '{}')", cells.collect::<Vec<_>>().join(", "), date(row.day).format("%Y%m%d"))
    };
    let columns = "id int, link int, tag int, n int, gone int, \
                   happened text, start_dt text, end_dt text, ds text";
    let rows: Vec<String> = table.rows.iter().map(row).collect();
    [
        format!("CREATE TABLE t{position} ({columns})"),
        format!("INSERT INTO t{position} VALUES {}", rows.join(", ")),
    ]
}

fn declare(table: &Table) -> Value {
    let partition = json!({ "column": "ds", "format": "yyyyMMdd" });
    let end = if table.includes_end { "inclusive" } else { "exclusive" };
    let valid = json!({ "from": "start_dt", "to": "end_dt", "format": "yyyy-MM-dd", "end": end });
    let mut declared = match table.kind {
        Kind::Plain => json!({}),
        Kind::Incremental => json!({ "kind": "incremental", "partition": partition }),
        Kind::Full => json!({ "kind": "full", "partition": partition }),
        Kind::Zipper => json!({ "kind": "zipper", "valid": valid }),
    };
    declared["key"] = json!(["id"]);
    // The last days may have no rows, and their numbers are to be compared too.
    if table.kind != Kind::Zipper {
        declared["allow_empty"] = json!(true);
    }
    if table.hides_gone {
        declared["deleted"] = json!({ "column": "gone", "value": 1 });
    }
    declared
}

fn model(case: &Case, is_stored: bool) -> Value {
    let fields = |column: &str| -> Map<String, Value> {
        let field =
            |position| (format!("{column}{position}"), json!(format!("t{position}.{column}")));
        (0..case.tables.len()).map(field).collect()
    };
    let joins = case.tables.iter().enumerate().skip(1).map(|(position, table)| {
        let (name, via) = (format!("t{position}"), format!("t{}.link", table.parent));
        let join = json!({ "table": name, "via": [via], "type": table.join, "as_of": table.as_of });
        (name, join)
    });
    let per_fact = |(name, column)| (name, json!({ "column": column, "per": "fact" }));
    let time = match case.time_is_partition {
        true => json!({ "column": "ds" }),
        false => json!({ "column": "happened", "format": "yyyy-MM-dd" }),
    };
    let mut model = json!({
        "fact": "t0",
        "joins": joins.collect::<Map<_, _>>(),
        "time": { "day": time },
        "dimensions": fields("tag"),
        "measures": fields("n").into_iter().map(per_fact).collect::<Map<_, _>>(),
    });
    if is_stored {
        (model["store"], model["start"]) = (json!("table"), json!(FIRST_DAY));
    }
    model
}

fn indicators(case: &Case) -> Value {
    let compared = if case.compares_formula { "formula" } else { "x" };
    let mut all = json!({
        "formula": { "expr": format!("x {} y", case.operator) },
        "comparison": { "compare": compared, "back": format!("{} days", case.back), "as": case.form },
    });
    let by: Vec<String> = case.by.iter().map(|position| format!("tag{position}")).collect();
    for (name, Derived { agg, of, period, filter }) in ["x", "y"].into_iter().zip(&case.operands) {
        let (atomic, of) =
            (format!("any_{name}"), of.map_or("*".into(), |position| format!("n{position}")));
        all[&atomic] = json!({ "model": "m", "agg": agg, "of": of });
        all[name] = json!({ "atomic": atomic, "by": by });
        if let Some(period) = period {
            all[name]["period"] = json!(period);
        }
        if let Some(table) = filter {
            all[name]["where"] = json!(format!("tag{table} <> 1"));
        }
    }
    all
}

/// No table has a schema, so a generated name could hide any of them.
pub fn bundle(case: &Case, is_stored: bool) -> Bundle {
    let tables =
        case.tables.iter().enumerate().map(|(at, table)| (format!("t{at}"), declare(table)));
    let mut tables: Map<String, Value> = tables.collect();
    if let Some(late) = case.late {
        tables["t0"]["late"] = json!(late);
    }
    let defaults = json!({ "source": "db", "schedule": "manual" });
    let bundle = json!({
        "settings": { "tenant": "shop", "project": "dw", "defaults": defaults },
        "tables": tables,
        "models": { "m": model(case, is_stored) },
        "indicators": indicators(case),
        "summaries": { "wide": { "indicators": ["x", "y", "formula", "comparison"] } },
    });
    serde_json::from_value(bundle).unwrap()
}
