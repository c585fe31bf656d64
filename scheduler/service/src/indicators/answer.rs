//! An exploration as flat rows, for BI tools and spreadsheets.

use rota_warehouse::explore::{Basis, Refusal, Row, Series, Status, Table};
use serde::Serialize;
use serde_json::Value;
use utoipa::ToSchema;

use super::Exploration;
use super::columns::Columns;
use crate::Error;

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Explored {
    /// `from`, `to`, `partial`, the dimensions, and for each indicator NAME and NAME_status. With
    /// `yoy` also NAME_prior, NAME_prior_status and NAME_yoy. A status is `fresh`, `incomplete`,
    /// `stale` or `missing`. A name that is taken gets `_2`.
    pub columns: Vec<String>,
    /// By date, and then by dimension. Exact decimals are strings. A date without rows whose
    /// numbers are stale or missing has one row, of nulls and statuses.
    pub rows: Vec<Vec<Value>>,
    pub series: Vec<ExploredSeries>,
    /// Every statement that was sent, in order.
    pub sql: Vec<String>,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct ExploredSeries {
    pub column: String,
    /// `all_days` if a week or a month is worked out from all its days, and `last_day` if it has
    /// the value of its last.
    #[schema(value_type = String)]
    pub basis: Basis,
    /// The result table that was read. Null if the models were.
    pub table: Option<String>,
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::Engine(_) | Refusal::TimedOut(_) | Refusal::Data(_) => {
                Self::Engine(refusal.to_string())
            }
            Refusal::Busy => Self::NotReady(refusal.to_string()),
            _ => Self::invalid(refusal.field(), refusal),
        }
    }
}

impl Exploration {
    pub fn flat(self) -> crate::Result<Explored> {
        let (table, by) = (self.answer?, self.question.by);
        let Columns { all: columns, of_series } = Columns::new(&by, &table.series);
        let describe = |(own, column): (&Series, String)| ExploredSeries {
            column,
            basis: own.basis,
            table: own.table.clone(),
        };
        let series: Vec<_> = table.series.iter().zip(of_series).map(describe).collect();
        let mut rows = Vec::new();
        for bucket in 0..table.buckets.len() {
            let own = table.rows_of(bucket);
            rows.extend(own.iter().map(|row| cells(&table, row)));
            let needs_word =
                |own: &Series| own.statuses[bucket] >= Status::Stale || own.lacks_prior[bucket];
            if own.is_empty() && table.series.iter().any(needs_word) {
                let [key, values] = [by.len(), series.len()].map(|count| vec![Value::Null; count]);
                rows.push(cells(&table, &Row { bucket, key, values }));
            }
        }
        Ok(Explored {
            columns,
            rows,
            series,
            sql: table.sent.into_iter().map(|own| own.sql).collect(),
        })
    }
}

fn cells(table: &Table, row: &Row) -> Vec<Value> {
    let bucket = table.buckets[row.bucket];
    let mut cells = vec![
        bucket.first.to_string().into(),
        bucket.last.to_string().into(),
        bucket.is_partial.into(),
    ];
    cells.extend(row.key.iter().cloned());
    for (at, (series, value)) in table.series.iter().zip(&row.values).enumerate() {
        cells.extend([value.clone(), series.statuses[row.bucket].to_string().into()]);
        cells.extend(series.is_prior.then(|| table.growth(row, at).into()));
    }
    cells
}
