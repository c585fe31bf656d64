//! Guards for the columns of days that no survey reads. A misspelt day would match no window.

use rota_message::Message;

use super::guards::{FailureRule, Guards};
use crate::declare::messages::{day_column_of_model, day_column_of_table};
use crate::select::{ModelRows, RowScope, Scan, Select, indented, messages};
use crate::{DayFormat, Field, Name, TableKind};

impl Guards<'_> {
    pub(super) fn time_format(&mut self, rows: ModelRows, time: &Field) {
        let Some(format) = time.time_format() else { return };
        // A window on it would keep out the very values that are looked for.
        let is_windowed = rows.scope.window.as_ref().is_some_and(|(name, _)| *name == time.name);
        let scope = RowScope {
            window: rows.scope.window.clone().filter(|_| !is_windowed),
            ..rows.scope.clone()
        };
        let written =
            vec![(format.written(&time.sql.operand(self.sql), self.sql), Name::own("day"))];
        let days = ModelRows { scope: &scope, ..rows }.joined(written, &rows.model.joins);
        self.days(days, format, day_column_of_model(time.name.as_str(), rows.model.name.as_str()));
    }

    pub(super) fn validity_formats(&mut self, scan: Scan) {
        let is_built = scan.table.producers.iter().any(|producer| producer.is_generated);
        let (TableKind::Zipper(valid), false) = (&scan.table.kind, is_built) else { return };
        for column in [&valid.from, &valid.to] {
            let written = valid.format.written(&scan.column(column), self.sql);
            // These stand for "since always" and "for ever", and need be no days.
            let is_day = format!("substr({written}, 1, 4) NOT IN ('0000', '9999', 'infi', '-inf')");
            let days = Select::new(vec![(written, Name::own("day"))], scan.from()).filter([is_day]);
            self.days(
                days,
                valid.format,
                day_column_of_table(column.as_str(), &scan.table.name.to_string()),
            );
        }
    }

    /// The least and the greatest value of each shape and month, so that the answer stays small.
    fn days(&mut self, days: Select, format: DayFormat, column: Message) {
        let day = Name::own("day");
        let shape = ('1'..='9')
            .fold(day.to_string(), |text, digit| format!("replace({text}, '{digit}', '0')"));
        let month = format!("substr({day}, {}, 2)", format.write(crate::EARLIEST).len() / 2 + 1);
        let ends = ["min", "max"].map(|end| (format!("{end}({day})"), Name::own(end)));
        let select = Select::new(
            ends.into(),
            format!("{} AS days", indented(&days.group(1).body(self.sql))),
        );
        let select = select.then(format!("GROUP BY {shape}, {month}\nLIMIT 500"));
        self.add(
            messages::step_check_day_format(&column),
            select,
            FailureRule::Days { format, column },
        );
    }
}
