//! From a tenant and a source to numbers, in Chromium and without a line of YAML.

use rota_protocol::Role::Developer;
use serde_json::json;

use crate::support::{Browser, Daemon};

/// Shop 1 moves from Hangzhou to Shanghai on 7 March 2025. Each 1000 lies just outside a window.
const DATA: &str = "
create table ods.orders (ds text, shop_id integer, goods_id integer, amount integer);
insert into ods.orders values
  ('20240303', 1, 1, 1000), ('20240304', 1, 1, 100), ('20240310', 2, 2, 400), ('20240311', 2, 1, 1000),
  ('20250303', 1, 1, 1000), ('20250304', 1, 1, 100), ('20250306', 1, 2, 50), ('20250307', 1, 1, 30),
  ('20250310', 2, 2, 270), ('20250311', 2, 1, 1000);
create table dim.shops (shop_id integer, city text, start_dt text, end_dt text);
insert into dim.shops values
  (1, 'Hangzhou', '2020-01-01', '2025-03-07'), (1, 'Shanghai', '2025-03-07', '2999-12-31'),
  (2, 'Shanghai', '2020-01-01', '2999-12-31');
create table dim.goods (goods_id integer, category text);
insert into dim.goods values (1, 'tea'), (2, 'coffee')";
const EXPORTED: [(&str, &str); 3] = [
    ("tables.yaml", include_str!("exported/tables.yaml")),
    ("models.yaml", include_str!("exported/models.yaml")),
    ("indicators.yaml", include_str!("exported/indicators.yaml")),
];

struct Analyst {
    browser: Browser,
    language: &'static str,
}

impl Analyst {
    /// Types into each field, or picks from it.
    #[track_caller]
    fn set(&self, fields: &[(&str, &str)]) -> &Self {
        for (name, value) in fields {
            let control = format!("main [name='{name}']");
            match self
                .browser
                .script(&format!("document.querySelector({}).type", json!(control)))
                .as_str()
            {
                Some("select-one") => self.browser.click(&format!("{control} [value='{value}']")),
                Some("checkbox") => self.browser.click(&format!("{control}[value='{value}']")),
                _ => self.browser.fill(&control, value),
            }
        }
        self
    }

    #[track_caller]
    fn press(&self, button: &str) -> &Self {
        // Its row of buttons stays at the foot of the window, and could cover another.
        self.browser.script(&format!(
            "document.querySelector({})?.scrollIntoView({{block: 'center'}})",
            json!(button)
        ));
        self.browser.follow(button);
        self
    }

    #[track_caller]
    fn next(&self) -> &Self {
        self.press(".confirm .primary");
        assert_eq!(self.browser.texts(".problem"), [""; 0]);
        self
    }

    #[track_caller]
    fn save(&self) -> &Self {
        self.press(".confirm [value=stay]")
    }

    #[track_caller]
    fn look(&self, name: &str) -> &Self {
        self.browser.script("scrollTo(0, 0)");
        self.browser.look(&format!("author-{name}-{}", self.language));
        self
    }

    #[track_caller]
    fn begin(&self, shape: &str, name: &str) -> &Self {
        self.browser.open("/projects/shop/sales");
        self.set(&[("shape", shape), ("name", name)]).press("#new button")
    }

    /// From the model's step for tables, to the form of this one.
    #[track_caller]
    fn find(&self, schema: &str, table: &str) -> &Self {
        self.press("#declared header button")
            .press(&format!("[data-name={schema}]"))
            .press(&format!("[data-name={table}]"))
    }

    fn project_and_load(&self) {
        self.press(".bar [href='/projects']")
            .set(&[("name", "sales")])
            .look("projects")
            .press("#new button");
        self.set(&[("results", "dws")]).look("settings").next().next();
        self.begin("task", "load_orders").next();
        self.set(&[("sql", "select count(*) from ods.orders where ds = '${bizdate}'")])
            .look("task")
            .next();
        self.set(&[("schedule.every", "day"), ("schedule.at", "01:00")]);
        // Nothing was pressed: the draft saves itself, and outlasts the page.
        self.browser.wait_for_text("#coming li", "01:00");
        self.browser.open("/edit/shop/sales/tasks/load_orders?step=schedule");
        self.look("task-schedule").next().next().next().next();
    }

    fn model(&self) {
        self.begin("model", "sales").set(&[("title", "Sales")]).look("basics").next();
        self.find("ods", "orders").look("catalog");
        assert_eq!(self.browser.texts("#sample tbody tr").len(), 10);
        self.press("#chosen button")
            .set(&[("kind", "incremental"), ("partition.format", "yyyyMMdd")]);
        self.press(".confirm .primary").look("error");
        assert_eq!(
            self.browser.script("document.querySelector('[aria-invalid]').name"),
            "partition.column"
        );
        self.set(&[("partition.column", "ds")]).next();
        self.set(&[("pick.task", "load_orders")])
            .press("#picker [value=stay]")
            .look("producers")
            .next();
        self.find("dim", "shops")
            .press("#chosen button")
            .set(&[("kind", "zipper"), ("key", "shop_id")]);
        self.set(&[
            ("valid.from", "start_dt"),
            ("valid.to", "end_dt"),
            ("valid.format", "yyyy-MM-dd"),
        ]);
        self.save().look("zipper").next().next();
        self.find("dim", "goods").press("#chosen button").set(&[("key", "goods_id")]).next().next();
        self.set(&[("fact", "orders")]).look("tables").next();

        self.set(&[
            ("joins.0.table", "shops"),
            ("joins.0.via", "orders.shop_id"),
            ("joins.0.as_of", "fact_date"),
        ]);
        self.press(".entry.new button")
            .set(&[("joins.1.table", "goods"), ("joins.1.via", "orders.goods_id")]);
        self.save().look("joins");
        assert_eq!(self.browser.script("document.querySelectorAll('#diagram .edge').length"), 2);
        self.next().set(&[("time.0.name", "day"), ("time.0.column", "orders.ds")]);
        self.set(&[("add.dimensions", "shops.city"), ("add.dimensions", "goods.category")])
            .save()
            .look("dimensions")
            .next();
        self.set(&[("add.measures", "orders.amount")]).save().look("measures").next();
        self.set(&[("store", "table")]).save().look("storage");
        assert_eq!(self.browser.texts("#coming li").len(), 5);
        self.set(&[("store", "logical")]).next().look("dependencies");
        assert!(self.browser.texts("#derived li")[0].starts_with("load_orders"));
        assert_eq!(
            self.browser.script("document.querySelector('#picker [value=load_orders]').disabled"),
            true
        );
        self.next().set(&[("date", "03072025")]).press("#date button").look("preview");
        assert_eq!(self.browser.texts("#sample td"), ["20250307", "tea", "Shanghai", "30"]);
        self.next().look("plan").next();
    }

    fn indicators(&self) {
        self.begin("atomic", "gmv").set(&[("model", "sales")]).next();
        self.set(&[("agg", "sum"), ("of", "amount")]).save().look("atomic");
        self.begin("derived", "gmv_7d").set(&[("atomic", "gmv")]).next();
        self.set(&[("period", "7d"), ("by", "city"), ("date", "03102025")]).save().look("derived");
        assert_eq!(self.browser.texts("#windows .reason"), ["2025-03-04 – 2025-03-10"]);
        self.begin("comparison", "gmv_yoy").next();
        self.set(&[
            ("compare", "gmv_7d"),
            ("back", "1 year"),
            ("as", "rate"),
            ("date", "03102025"),
        ])
        .save()
        .look("comparison");
        assert_eq!(
            self.browser.texts("#windows .reason"),
            ["2025-03-04 – 2025-03-10", "2024-03-04 – 2024-03-10"]
        );
        self.next().next().next().look("indicator-preview").next().next().look("project");
    }
}

fn an_analyst_builds_a_star_and_reads_its_numbers(language: &'static str) {
    let daemon = Daemon::with_tenant("shop");
    daemon.api().exec("shop/db", DATA);
    daemon.api().post("/users", &json!({ "name": "ann", "password": "correct horse" })).expect(201);
    daemon.grant("ann", Developer, "shop");
    let ann = Analyst { browser: Browser::start(&daemon), language };
    let browser = &ann.browser;
    browser.open("/");
    browser.script(&format!("document.cookie = 'rota_language={language}'"));
    browser.sign_in("ann", "correct horse");
    assert_eq!(browser.script("document.documentElement.lang"), language);

    ann.project_and_load();
    ann.model();
    ann.indicators();
    ann.press("#published .primary").set(&[
        ("from", "03102025"),
        ("to", "03102025"),
        ("upstream", "true"),
    ]);
    ann.press("#backfill button").press(".confirm button");
    for indicator in ["gmv_7d", "gmv_yoy"] {
        daemon.api().wait_for(&format!("shop/sales/{indicator}"), "2025-03-10", "success");
    }

    // Hangzhou has 100 + 50 against 100 a year before, and Shanghai 30 + 270 against 400.
    browser.open("/indicators");
    ann.look("indicators").press("#indicators [data-row][href$=gmv_7d]").look("indicator");
    ann.press("#heading .primary").set(&[("indicator", "gmv_yoy")]);
    ann.press("#question button").look("explorer");
    assert_eq!(
        browser.texts("#table td"),
        ["2025-03-10", "Hangzhou", "150", "+50.0%", "2025-03-10", "Shanghai", "300", "-25.0%"]
    );

    browser.open("/edit/shop/sales/indicators/gmv/unpublish");
    ann.look("unpublish");
    assert_eq!(browser.texts("#dependants a"), ["gmv_7d"]);

    daemon.run(&["export", "shop/sales", "exported"]).expect(0);
    for (file, expected) in EXPORTED {
        assert_eq!(
            std::fs::read_to_string(daemon.folder().join("exported").join(file)).unwrap(),
            expected
        );
    }
    assert_eq!(daemon.run(&["plan", "exported", "--prune", "--json"]).json()["changes"], json!([]));
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn in_english() {
    an_analyst_builds_a_star_and_reads_its_numbers("en");
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn in_chinese() {
    an_analyst_builds_a_star_and_reads_its_numbers("zh-CN");
}
