//! What a story does to the daemon and its source.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::project::{self, ORDERS, SHOPS};
use super::shape::{Shape, date};
use crate::warehouse::harness::{Rows, Warehouse};

pub struct Site<'a> {
    pub warehouse: &'a Warehouse,
    tables: BTreeMap<&'static str, Vec<String>>,
    /// Those that left instances waiting, which a later report may release.
    open_actions: Vec<i64>,
}

impl<'a> Site<'a> {
    pub fn new(warehouse: &'a Warehouse) -> Self {
        warehouse.table("orders", ORDERS, "");
        warehouse.table("shops", SHOPS, "");
        Self { warehouse, tables: BTreeMap::new(), open_actions: Vec::new() }
    }

    pub fn publish(&self, shape: &Shape) {
        self.warehouse.publish(&project::definitions(shape));
    }

    /// Leaves these rows in a table, with as few statements as will do.
    pub fn fill(&mut self, table: &'static str, lines: Vec<String>) {
        let held = self.tables.entry(table).or_default();
        match lines.strip_prefix(&held[..]) {
            Some(new) => self.warehouse.append(table, &new.join("\n")),
            None => self.warehouse.reload(table, &lines.join("\n")),
        }
        *held = lines;
    }

    pub fn report(&mut self, day: i64, is_success: bool) {
        let state = if is_success { "success" } else { "failed" };
        let report = json!({ "bizdate": date(day), "state": state });
        self.warehouse
            .api()
            .post("/tenants/shop/projects/dw/tasks/load/reports", &report)
            .expect(200);
        self.settle();
    }

    /// Acts on every generated task, and waits until nothing more can run.
    pub fn act(&mut self, shape: &Shape, action: &str, from: i64, to: i64, mut request: Value) {
        request["tasks"] = shape.models().iter().map(|model| format!("shop/dw/{model}*")).collect();
        (request["from"], request["to"]) = (json!(date(from)), json!(date(to)));
        let reply = self.warehouse.api().post(&format!("/instances/{action}"), &request);
        self.open_actions.extend(reply.expect(200)["id"].as_i64());
        self.settle();
    }

    fn settle(&mut self) {
        let api = self.warehouse.api();
        self.open_actions.retain(|&id| {
            let progress = api.settle(id);
            progress["states"].as_object().unwrap().keys().any(|state| state != "success")
        });
    }

    /// The task, the date and the error of each instance in a state.
    pub fn instances(&self, state: &str) -> Vec<String> {
        let path = format!("/instances?task=shop/dw/*&state={state}&limit=500");
        let page = self.warehouse.api().get(&path).expect(200);
        let line = |instance: &Value| {
            format!("{} {} {}", instance["task"], instance["bizdate"], instance["error"])
        };
        page["items"].as_array().unwrap().iter().map(line).collect()
    }

    pub fn rows(&self, table: &str) -> Rows {
        self.warehouse.sql(&format!("SELECT * FROM ${{s}}.{table}"))
    }

    pub fn print(&self) {
        for (table, lines) in &self.tables {
            eprintln!("{table}:\n{}", lines.join("\n"));
        }
    }
}
