//! The last step: the SQL that a draft comes to, and a model's sample rows.

use leptos::prelude::*;
use rota_core::analysis::StatementEffect;

use super::state::Editor;
use crate::catalog::Catalog;
use crate::form_kind::FormKind;
use crate::pages::author::sample;
use crate::pages::script;
use crate::ui::{Block, Card, Preformatted, RowList, Soft};

impl Editor<'_> {
    pub(super) async fn preview(&self) -> AnyView {
        let (t, words, service) = (self.visit.t, &self.visit.t.author, &self.app.service);
        let ready = self.outline.as_ref().zip(self.date()).filter(|_| !self.is_quiet());
        let Some((outline, date)) = ready else {
            return view! {
                <Card id="sql" title=words.sql>
                    <RowList empty=words.after_problems/>
                </Card>
            }
            .into_any();
        };
        let sql = match service.rehearse(self.visit.caller(), outline, date).await {
            Ok(rehearsal) if rehearsal.statements.is_empty() => view! {
                <Card id="sql" title=words.sql>
                    <RowList empty=words.no_sql/>
                </Card>
            }
            .into_any(),
            Ok(rehearsal) => {
                let date = (t.task.for_date)(rehearsal.bizdate);
                view! {
                    <Card id="sql" title=words.sql note=date>
                        <Block class="statement">
                            <Preformatted text=rehearsal.statements.join(";\n\n")/>
                        </Block>
                    </Card>
                    {effects(t, &rehearsal.effects)}
                }
                .into_any()
            }
            Err(error) => view! {
                <Card id="sql" title=words.sql>
                    <Block class="padded">
                        <Preformatted class="error" text=t.say(&error.message())/>
                    </Block>
                </Card>
            }
            .into_any(),
        };
        let rows = match self.shape {
            FormKind::Model => Some(sample::card(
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
        Some(view! { <li><Soft text=(t.instance.statement)(number)/>{effect}</li> }.into_any())
    });
    let rows: Vec<AnyView> = rows.collect();
    (!rows.is_empty()).then(|| {
        view! {
            <Card id="effects" title=t.scripts.effects>
                <RowList rows=rows/>
            </Card>
        }
        .into_any()
    })
}
