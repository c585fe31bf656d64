//! The keys that turn the table standards on, and that waive their rules.

use super::key::{Choice, Key, KeySet, Shape};

pub const STANDARDS: &Key = &Key::new(
    "standards",
    Shape::Either(&[
        Shape::Choice(&[Choice::new("hologres", "Hologres", "Hologres")]),
        Shape::Keys(KEYS),
    ]),
)
.label("Table standards", "建表规范")
.help("The rules that tables and SQL are checked against", "用于检查表和 SQL 的规范");

pub const WAIVE: &Key =
    &Key::new("waive", Shape::Map(&Shape::Text)).label("Waived rules", "豁免的规则").help(
        "Each rule that does not apply, or all, with the reason",
        "不适用的规则（或 all）及其原因",
    );

pub const KEYS: &KeySet = &KeySet::new("standards", &[&[HOLOGRES]]);

pub const HOLOGRES: &Key = &Key::new("hologres", Shape::Keys(OPTION_KEYS))
    .label("Standards for Hologres", "Hologres 建表规范");

pub const OPTION_KEYS: &KeySet = &KeySet::new("standards_options", &[&[DOMAINS, NAMES, MONEY]]);

pub const DOMAINS: &Key = &Key::new("domains", Shape::List(&Shape::Text))
    .label("Domains", "数据域")
    .help("The words that may stand for {domain} in a name", "表名中 {domain} 可用的词");

pub const NAMES: &Key = &Key::new("names", Shape::Keys(LAYER_KEYS))
    .label("Table names", "表命名")
    .help("The patterns that each layer's tables must fit", "各层表名须符合的模式");

pub const MONEY: &Key = &Key::new("money", Shape::List(&Shape::Text))
    .label("Words for money", "金额用词")
    .help("Further words that mark a column as money", "表示金额列的其他词");

pub const LAYER_KEYS: &KeySet = &KeySet::new("layers", &[&[ODS, DWD, DWS, DIM, ADS]]);

pub const ODS: &Key =
    &Key::new("ods", Shape::List(&Shape::Text)).label("Names in ODS", "ODS 层表名");

pub const DWD: &Key =
    &Key::new("dwd", Shape::List(&Shape::Text)).label("Names in DWD", "DWD 层表名");

pub const DWS: &Key =
    &Key::new("dws", Shape::List(&Shape::Text)).label("Names in DWS", "DWS 层表名");

pub const DIM: &Key =
    &Key::new("dim", Shape::List(&Shape::Text)).label("Names in DIM", "DIM 层表名");

pub const ADS: &Key =
    &Key::new("ads", Shape::List(&Shape::Text)).label("Names in ADS", "ADS 层表名");
