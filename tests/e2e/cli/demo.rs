//! The demo, used as its own text says.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use serde_json::json;

use super::*;

struct Demo {
    child: Child,
    welcome: Vec<String>,
}

impl Demo {
    fn start(home: &Path) -> Self {
        let mut command = rota(home, &["demo", "--listen", "127.0.0.1:0", "--data", "my data"]);
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
        let lines = lines.take_while(|line| !line.contains("Ctrl-C"));
        Self { welcome: lines.map(|line| line.trim().to_owned()).collect(), child }
    }

    #[track_caller]
    fn line(&self, part: &str) -> &str {
        let found = self.welcome.iter().find(|line| line.contains(part));
        found.unwrap_or_else(|| panic!("{part:?} is not in {:#?}", self.welcome))
    }

    /// In a shell that has had the printed `export`.
    fn paste(&self, line: &str) -> Output {
        let script = format!("{}\n{line}", self.line("export ROTA_URL"));
        Output::of(Command::new("sh").args(["-c", &script]), "")
    }

    fn run(&self, arguments: &str) -> Output {
        self.paste(&format!("'{}' {arguments}", env!("CARGO_BIN_EXE_rota")))
    }

    /// Waits for the first five days. In some zones, the slots of later ones are still ahead.
    fn settled(&self) -> Vec<Value> {
        let first = self.run("instances '*' --json").json()[0]["bizdate"].clone();
        let first: chrono::NaiveDate = serde_json::from_value(first).unwrap();
        let days = format!("--from {first} --to {}", first + chrono::Days::new(4));
        self.run(&format!("logs '*' {days} --follow")).expect(0);
        serde_json::from_value(self.run(&format!("instances '*' {days} --json")).json()).unwrap()
    }
}

impl Drop for Demo {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

fn tasks(instances: &[Value], is_wanted: impl Fn(&Value) -> bool) -> Value {
    instances
        .iter()
        .filter(|instance| is_wanted(instance))
        .map(|instance| instance["task"].clone())
        .collect()
}

#[test]
fn the_demo_retries_fails_is_repaired_and_starts_again() {
    let home = tempfile::tempdir().unwrap();
    let demo = Demo::start(home.path());
    let night = demo.settled();
    // A day of refunds gets its second attempt by being restated.
    let is_retried = |instance: &Value| {
        instance["attempts"] == 2 && !instance["task"].to_string().contains("/refund")
    };
    assert_eq!(tasks(&night, is_retried), json!(["shop/sales/ods_customers"]));
    assert_eq!(
        tasks(&night, |instance| instance["state"] == "failed"),
        json!(["shop/sales/dwd_payments"])
    );
    let blocked = json!(["shop/sales/dws_payments_1d", "finance/ledger/close_day"]);
    assert_eq!(tasks(&night, |instance| instance["state"] == "blocked"), blocked);

    let browser = reqwest::blocking::Client::builder().no_proxy().tls_certs_only([]);
    let browser = browser.redirect(reqwest::redirect::Policy::none()).build().unwrap();
    let signed_in = browser.get(demo.line("/sign-in/")).send().unwrap();
    assert!(signed_in.status().is_redirection() && signed_in.headers().contains_key("set-cookie"));

    assert_has(&demo.paste(demo.line("rota instances")).expect(0).stdout, &["close_day"]);
    assert_eq!(demo.paste(demo.line(" exec ")).expect(0).stdout.lines().count(), 1 + 5);
    assert_has(&demo.paste(demo.line(" logs ")).expect(0).stdout, &["UNIQUE", "payment_id"]);
    demo.paste(demo.line(" rerun ")).expect(0);
    let repaired = demo.settled();
    assert_eq!(
        tasks(&repaired, |instance| instance["state"] != "success" || instance["stale"] == true),
        json!([])
    );
    // What the gateway took is what the goods sold for, on each day.
    let books = "select count(*) >= 5 as has_days, min(taken = sold) as agree \
                 from (select ds, sum(amount) as taken from dws.payments_1d group by ds) \
                 join (select ds, sum(amount) as sold from dws.goods_1d group by ds) using (ds)";
    let books = demo.run(&format!("exec shop/warehouse '{books}' --json")).json();
    assert_eq!(books, json!([{ "has_days": 1, "agree": 1 }]));

    // On each day the zipper holds just that day's customers, and some have moved.
    let held = "select (select count(*) from dim.customers) = count(*) as has_all, \
                       min(c.customer_id is not null) as agrees, max(h.end_dt < '2999') as has_changes \
                from (select distinct ds from dim.customers) as days join dim.customer_history as h \
                  on replace(h.start_dt, '-', '') <= days.ds and days.ds < replace(h.end_dt, '-', '') \
                left join dim.customers as c on c.ds = days.ds and c.customer_id = h.customer_id \
                  and c.city is h.city and c.level is h.level";
    // Refunds are approved two days after they are asked for, under the day of the asking.
    let approved = "select (select sum(refunded_1d) from dws.refunded_1d where status = 'approved' and ds = first) \
                      = sum(amount) as is_restated \
                    from ods.refunds join (select min(ds) as first from ods.refunds) on ds = first \
                    where status = 'approved'";
    let ask = |sql: &str| demo.run(&format!("exec shop/warehouse \"{sql}\" --json")).json();
    assert_eq!(ask(held), json!([{ "has_all": 1, "agrees": 1, "has_changes": 1 }]));
    assert_eq!(ask(approved), json!([{ "is_restated": 1 }]));

    drop(demo);
    let again = Demo::start(home.path());
    assert_eq!(again.settled(), repaired);
    assert!(!again.welcome.concat().contains("rerun"), "{:#?}", again.welcome);
    let plan = again.run(&format!("plan '{}/my data/demo/shop' --json", home.path().display()));
    assert_eq!(plan.json()["changes"], json!([]));
}

#[test]
fn the_demo_keeps_out_of_a_real_installation() {
    let mut daemon = Daemon::start();
    daemon.kill();
    let refused = run(&daemon, "demo --listen 127.0.0.1:0 --data data").expect(1);
    assert_has(&refused.stderr, &["no demo", "--data"]);
}
