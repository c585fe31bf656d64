//! Scripts of creates, drops, renames, deletes, updates, inserts and overwrites.

use fastrand::Rng;

const TABLES: [&str; 4] = ["a", "b", "tmp", "tmp_${bizdate}"];
const CONDITIONS: [&str; 8] = [
    "",
    "",
    " where ds = '${bizdate}'",
    " where ds = '${bizdate}'",
    " where ds = '${bizdate}'",
    " where ds = '${prev}'",
    " where ds between '${prev}' and '${bizdate}'",
    " where ds = '${bizdate}' and n % 2 = 0",
];

struct Generator<'a> {
    rng: &'a mut Rng,
    existing: Vec<&'static str>,
}

/// With `has_session`, it may use transactions and a temporary table.
pub fn script(rng: &mut Rng, has_session: bool) -> String {
    let mut generator = Generator { rng, existing: vec!["a", "b"] };
    let mut statements = Vec::new();
    if has_session && generator.rng.u8(..6) == 0 {
        statements.push(format!("create temp table held as {}", generator.query()));
        generator.existing.push("held");
    }
    for _ in 0..generator.rng.usize(1..=4) {
        let mut some = generator.statements();
        if has_session && generator.rng.u8(..6) == 0 {
            some = [vec!["begin".into()], some, generator.statements(), vec!["commit".into()]]
                .concat();
        }
        statements.extend(some);
    }
    statements.join(";\n")
}

impl Generator<'_> {
    fn pick(&mut self, options: &[&'static str]) -> &'static str {
        options[self.rng.usize(..options.len())]
    }

    fn source(&mut self) -> &'static str {
        let tables = [&self.existing[..], &["src", "src"]].concat();
        self.pick(&tables)
    }

    fn query(&mut self) -> String {
        let day = self.pick(&["ds", "ds", "'${bizdate}' as ds", "'${prev}' as ds"]);
        format!("select id, {day}, n + 1 as n from {}{}", self.source(), self.pick(&CONDITIONS))
    }

    fn insert(&mut self, table: &str) -> String {
        format!("insert into {table}{} {}", self.pick(&["", " (id, ds, n)"]), self.query())
    }

    fn statements(&mut self) -> Vec<String> {
        let table = self.pick(&TABLES);
        let is_there = self.existing.contains(&table);
        let other = self.pick(&TABLES);
        match self.rng.u8(..if is_there { 11 } else { 3 }) {
            kind @ 0..=2 => {
                self.existing.retain(|known| *known != table);
                let made = match kind {
                    2 => vec![
                        format!("create table if not exists {table} (id, ds, n)"),
                        self.insert(table),
                    ],
                    _ => vec![
                        format!("drop table if exists {table}"),
                        format!("create table {table} as {}", self.query()),
                    ],
                };
                self.existing.push(table);
                made
            }
            3 => {
                self.existing.retain(|known| *known != table);
                vec![format!("drop table {}{table}", self.pick(&["", "if exists "]))]
            }
            4 if other != table => {
                self.existing.retain(|known| ![table, other].contains(known));
                self.existing.push(other);
                vec![
                    format!("drop table if exists {other}"),
                    format!("alter table {table} rename to {other}"),
                ]
            }
            4 | 5 => {
                vec![format!("delete from {table}{}", self.pick(&CONDITIONS)), self.insert(table)]
            }
            6 => vec![format!("delete from {table}{}", self.pick(&CONDITIONS))],
            7 => vec![self.insert(table)],
            8 => vec![format!("update {table} set n = n * 2{}", self.pick(&CONDITIONS))],
            9 => vec![format!("insert overwrite table {table} {}", self.query())],
            _ => vec![format!(
                "insert overwrite table {table} partition (ds = '${{bizdate}}') select id, n + 1 as n from {}{}",
                self.source(),
                self.pick(&CONDITIONS)
            )],
        }
    }
}
