//! SQLite, with Hive's `INSERT OVERWRITE`.

use std::collections::{BTreeMap, BTreeSet};

use rusqlite::Connection;

/// Each table's rows, as an id that copies keep, a date and a number.
pub type Tables = BTreeMap<String, Vec<(i64, String, i64)>>;

const FIRST_TABLES: [&str; 3] = ["src", "a", "b"];

pub struct Database(Connection);

impl Database {
    /// `src`, `a` and `b`, each with a row of its own for each of some days.
    pub fn new() -> Self {
        let connection = Connection::open_in_memory().unwrap();
        for (number, table) in (1..).zip(FIRST_TABLES) {
            let rows = (1..=5).map(|day| format!("({number}{day}, '2025030{day}', {day})"));
            let rows = rows.collect::<Vec<_>>().join(", ");
            let sql =
                format!("create table {table} (id, ds, n); insert into {table} values {rows}");
            connection.execute_batch(&sql).unwrap();
        }
        Self(connection)
    }

    pub fn run(&self, sql: &str) -> rusqlite::Result<()> {
        self.run_partly(sql, true)
    }

    /// Spark deletes the old rows first, so an overwrite that is not `whole` leaves none.
    pub fn run_partly(&self, sql: &str, whole: bool) -> rusqlite::Result<()> {
        let Some(rest) = sql.strip_prefix("insert overwrite table ") else {
            return self.0.execute_batch(sql);
        };
        let (target, query) = rest.split_at(rest.find("select").unwrap());
        let (table, day) = match target.split_once(" partition (ds = ") {
            Some((table, day)) => (table, Some(day.trim_end_matches([')', ' ']))),
            None => (target, None),
        };
        self.0.execute_batch(&format!("create temp table staged as {query}"))?;
        let clear = day.map_or(String::new(), |day| format!("where ds = {day}"));
        let columns = day.map_or("*".into(), |day| format!("id, {day}, n"));
        let fill = format!("insert into {table} select {columns} from staged where {whole}");
        let result = self.0.execute_batch(&format!("delete from {table} {clear}; {fill}"));
        self.0.execute_batch("drop table staged").and(result)
    }

    /// Loses any open transaction and temporary table.
    pub fn end_session(&self) {
        if !self.0.is_autocommit() {
            self.run("rollback").unwrap();
        }
        self.run("drop table if exists temp.held").unwrap();
    }

    pub fn tables(&self) -> Tables {
        let mut names = self.0.prepare("select name from sqlite_master").unwrap();
        let names = names.query_map([], |row| row.get::<_, String>(0)).unwrap();
        let with_rows = |name: String| {
            let mut rows =
                self.0.prepare(&format!("select * from {name} order by 1, 2, 3")).unwrap();
            let rows = rows.query_map([], |row| row.try_into()).unwrap();
            (name, rows.map(Result::unwrap).collect())
        };
        names.map(Result::unwrap).map(with_rows).collect()
    }
}

/// The rows that are somewhere, whatever has become of their other columns.
pub fn ids(tables: &Tables) -> BTreeSet<i64> {
    tables.values().flatten().map(|row| row.0).collect()
}

/// The rows that are somewhere, but no longer in the table in which they began.
pub fn set_aside(tables: &Tables) -> BTreeSet<i64> {
    let is_home = |id: &i64| {
        let home = tables.get(FIRST_TABLES[*id as usize / 10 - 1]);
        home.is_some_and(|rows| rows.iter().any(|row| row.0 == *id))
    };
    ids(tables).into_iter().filter(|id| !is_home(id)).collect()
}
