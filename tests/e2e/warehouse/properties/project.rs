//! A shape and its rows, as a user would write them.

use serde_json::{Map, Value, json};

use super::shape::{Derived, FIRST_DAY, Fact, Indicator, Join, Period, Shape, date};
use super::source::{Order, Shop};

pub const ORDERS: &str = "id int, ds text, paid text, shop int, city text, kind int, \
                          amount decimal(12,2), version int";
pub const SHOPS: &str = "id int, city text, ds text, till text";

fn cell(value: Option<impl ToString>) -> String {
    value.map_or("NULL".into(), |value| value.to_string())
}

pub fn partition(day: i64) -> String {
    date(day).format("%Y%m%d").to_string()
}

pub fn order_line(order: &Order) -> String {
    let Order { id, city, version, .. } = *order;
    let (ds, paid) = (partition(order.arrived), cell(order.time.map(date)));
    let amount = cell(order.cents.map(|cents| format!("{:.2}", cents as f64 / 100.0)));
    let (shop, city, kind) = (cell(order.shop), cell(city), cell(order.kind));
    format!("{id} | {ds} | {paid} | {shop} | {city} | {kind} | {amount} | {version}")
}

pub fn shop_line(&Shop { id, city, day, end }: &Shop) -> String {
    format!("{id} | {} | {} | {}", cell(city), partition(day), cell(end.map(partition)))
}

fn tables(shape: &Shape) -> Value {
    let by_day =
        |kind| json!({ "kind": kind, "partition": { "column": "ds", "format": "yyyyMMdd" } });
    let mut orders = if shape.fact == Fact::Plain { json!({}) } else { by_day("incremental") };
    orders["name"] = json!("${s}.orders");
    if let Fact::ByColumn { late: Some(late) } = shape.fact {
        orders["late"] = json!(late);
    }
    let options = [
        (shape.has_key, "key", json!(["id"])),
        (shape.has_changed_at, "changed_at", json!("version")),
        (shape.has_loader, "produced_by", json!("load")),
        (shape.allows_empty, "allow_empty", json!(true)),
    ];
    for (_, key, value) in options.into_iter().filter(|option| option.0) {
        orders[key] = value;
    }
    let mut shops = match shape.join {
        Join::None => return json!({ "orders": orders }),
        Join::Plain => json!({}),
        Join::Full => by_day("full"),
        Join::Incremental => by_day("incremental"),
        Join::Zipper => {
            json!({ "kind": "zipper", "valid": { "from": "ds", "to": "till", "format": "yyyyMMdd" } })
        }
    };
    (shops["name"], shops["key"]) = (json!("${s}.shops"), json!(["id"]));
    json!({ "orders": orders, "shops": shops })
}

/// No result is by `town`, so a question by it is worked out from the model.
fn model(shape: &Shape, name: &str) -> Value {
    let city = if shape.join == Join::None { "orders.city" } else { "s.city" };
    let time = match shape.fact {
        Fact::ByPartition => json!({ "column": "orders.ds" }),
        _ => json!({ "column": "orders.paid", "format": "yyyy-MM-dd" }),
    };
    let mut model = json!({
        "fact": "orders",
        "time": { "day": time },
        "dimensions": { "city": city, "town": city, "kind": "orders.kind" },
        "measures": { "amount": format!("orders.amount * {}", shape.factor), "shop": "orders.shop" },
    });
    if shape.join != Join::None {
        model["joins"] = json!({ "s": { "table": "shops", "via": ["orders.shop"] } });
    }
    if matches!(shape.join, Join::Full | Join::Zipper) {
        model["joins"]["s"]["as_of"] = json!("fact_date");
    }
    if name == "stored" {
        (model["store"], model["start"]) = (json!("table"), json!(FIRST_DAY));
    }
    model
}

fn derived(atomic: &str, definition: &Derived) -> Value {
    let mut derived = json!({ "atomic": atomic });
    match definition.period {
        Period::Days(days) => derived["period"] = json!(format!("{days}d")),
        Period::ToDate => derived["period"] = json!("td"),
        Period::None => {}
    }
    if definition.is_by_city {
        derived["by"] = json!(["city"]);
    }
    if let Some(kind) = definition.kind {
        derived["where"] = json!(format!("kind = {kind}"));
    }
    derived
}

/// Each indicator is there once for each model, as `stored_sales` and `logical_sales`.
pub fn definitions(shape: &Shape) -> String {
    let (mut models, mut indicators, mut summaries) = (Map::new(), Map::new(), Map::new());
    for &twin in shape.models() {
        models.insert(twin.into(), model(shape, twin));
        let full = |name: &str| format!("{twin}_{name}");
        for (name, indicator) in &shape.indicators {
            let definition = match indicator {
                Indicator::Derived(indicator) => {
                    let atomic = full(&format!("any_{}", indicator.agg));
                    let of = match indicator.agg {
                        "count" => "*",
                        "count_distinct" => "shop",
                        _ => "amount",
                    };
                    let definition = json!({ "model": twin, "agg": indicator.agg, "of": of });
                    indicators.insert(atomic.clone(), definition);
                    derived(&atomic, indicator)
                }
                Indicator::Formula(terms) => {
                    let term = |&(sign, operand): &(f64, _)| {
                        format!(" {} {}", if sign < 0.0 { '-' } else { '+' }, full(operand))
                    };
                    json!({ "expr": terms.iter().map(term).collect::<String>()[3..] })
                }
                Indicator::Comparison { of, back, form } => {
                    json!({ "compare": full(of), "back": format!("{back} days"), "as": form })
                }
                Indicator::Summary(all) => {
                    let all: Vec<String> = all.iter().map(|member| full(member)).collect();
                    summaries.insert(full(name), json!({ "indicators": all }));
                    continue;
                }
            };
            indicators.insert(full(name), definition);
        }
    }
    let mut project = json!({
        "tables": tables(shape), "models": models, "indicators": indicators, "summaries": summaries,
    });
    if shape.has_loader {
        project["tasks"] = json!({ "load": { "external": true, "start": FIRST_DAY } });
    }
    project.to_string()
}
