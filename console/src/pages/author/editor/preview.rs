//! The last step: the SQL that a draft comes to, and a model's sample rows.

use leptos::prelude::*;
use rota_core::analysis::StatementEffect;

use super::Editor;
use crate::catalog::Catalog;
use crate::pages::author::{Shape, sample};
use crate::pages::script;
use crate::ui;

impl Editor<'_> {
    pub(super) async fn preview(&self) -> AnyView {
        let (t, words, service) = (self.visit.t, &self.visit.t.author, &self.app.service);
        let ready = self.outline.as_ref().zip(self.date()).filter(|_| !self.is_quiet());
        let Some((outline, date)) = ready else {
            return ui::card("sql", words.sql, (), ui::list(Vec::new(), words.after_problems));
        };
        let sql = match service.rehearse(self.visit.caller(), outline, date).await {
            Ok(rehearsal) if rehearsal.statements.is_empty() => {
                ui::card("sql", words.sql, (), ui::list(Vec::new(), words.no_sql))
            }
            Ok(rehearsal) => {
                let script = ui::block("statement", ui::pre("", rehearsal.statements.join(";\n\n")));
                let date = ui::soft((t.task.for_date)(rehearsal.bizdate));
                (ui::card("sql", words.sql, date, script), effects(t, &rehearsal.effects)).into_any()
            }
            Err(error) => ui::card(
                "sql",
                words.sql,
                (),
                ui::block("padded", ui::pre("error", (t.frame.refusal)(&error.to_string()))),
            ),
        };
        let rows = match self.shape {
            Shape::Model => Some(sample::card(
                t,
                &service.sample_outline(self.visit.caller(), outline, date).await,
            )),
            _ => None,
        };
        (rows, sql).into_any()
    }
}

fn effects(t: &Catalog, effects: &[Option<StatementEffect>]) -> Option<AnyView> {
    let rows = (1..).zip(effects).filter_map(|(number, effect)| {
        let effect = script::effect(t, effect.as_ref()?)?;
        Some(view! { <li>{ui::soft((t.instance.statement)(number))}{effect}</li> }.into_any())
    });
    let rows: Vec<AnyView> = rows.collect();
    (!rows.is_empty()).then(|| ui::card("effects", t.scripts.effects, (), ui::list(rows, "")))
}
