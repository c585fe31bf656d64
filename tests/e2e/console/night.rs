//! A night that has gone wrong, and a browser that is signed in to it.

use chrono::{Days, Utc};
use rota_protocol::Role::Operator;
use serde_json::json;

use crate::support::{Browser, Daemon};

pub const PASSWORD: &str = "correct horse";

pub fn yesterday() -> String {
    (Utc::now().date_naive() - Days::new(1)).to_string()
}

/// Yesterday's `dwd_refunds` has failed for want of a table, and blocks a report in another project.
pub fn with_a_failure() -> Daemon {
    let daemon = Daemon::with_tenant("retail");
    daemon.add_tenant("finance");
    let api = daemon.api();
    api.exec(
        "retail/db",
        "create table ods.orders (id, amount, ds); create table dwd.refunds (id, amount, ds)",
    );
    api.publish("finance/ledger", &json!({ "exchange_rates": { "title": "Exchange rates" } }));
    let refunds = "delete from dwd.refunds where ds = '${bizdate}';

insert into dwd.refunds
select id, amount, ds
from ods.refunds
where ds = '${bizdate}' and amount > 0";
    let tasks = json!({
        "ods_orders": { "title": "Orders from the shop", "sql": "select count(*) from ods.orders" },
        "dwd_orders": { "title": "订单明细", "depends_on": "ods_orders", "sql": "select 1", "cross_cycle": "self_success" },
        "dwd_refunds": {
            "title": "Refunds, cleaned", "owner": "data-eng", "sql": refunds,
            "description": "One row for each refund that was paid out.",
            "depends_on": ["ods_orders", "finance/ledger/exchange_rates"],
            "retry": { "times": 1, "interval": "1s" },
        },
        "dws_sales": { "title": "Net sales by day", "depends_on": ["dwd_orders", "dwd_refunds"], "sql": "select 1" },
    });
    api.publish("retail/sales", &tasks);
    let report = json!({ "title": "The morning report", "depends_on": "sales/dws_sales" });
    api.publish("retail/reports", &json!({ "morning": report }));
    api.settle(api.act("backfill", "*", &yesterday()));
    daemon.add_user("ann", &[(Operator, "retail")]);
    api.put("/users/ann/password", &json!({ "password": PASSWORD })).expect(204);
    daemon
}

pub fn signed_in(daemon: &Daemon, path: &str) -> Browser {
    let browser = Browser::start(daemon);
    browser.open(path);
    browser.sign_in("ann", PASSWORD);
    browser
}
