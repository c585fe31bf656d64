//! What a script's statements do, and why it cannot simply start again.

use leptos::prelude::*;
use rota_core::analysis::{Hazard, StatementEffect, Touch};

use crate::catalog::Catalog;
use crate::ui::{Block, Span, Tag};

/// Returns `None` for a statement that touches no table.
pub fn effect(t: &Catalog, effect: &StatementEffect) -> Option<AnyView> {
    let touch = |Touch { table, how, rows }: &Touch| {
        let rows = rows.clone().map(|rows| view! { " " <code>{rows}</code> }.into_any());
        view! {
            <li>
                <Tag text=(t.scripts.touch)(*how)/>
                <Span class="table-name">{table.clone()}</Span>
                {rows}
            </li>
        }
        .into_any()
    };
    let doubt = effect
        .doubt
        .map(|doubt| view! { <li class="doubt stale">{(t.scripts.doubt)(doubt)}</li> }.into_any());
    let items: Vec<AnyView> =
        effect.reads.iter().chain(&effect.writes).map(touch).chain(doubt).collect();
    (!items.is_empty()).then(|| view! { <ul class="effects">{items}</ul> }.into_any())
}

/// Shows which statement and table make a restart unsafe, and which table holds the only copy of
/// some rows.
pub fn hazards(t: &Catalog, hazard: Option<&Hazard>, only_copy: Option<&str>) -> AnyView {
    let hazard =
        hazard.map(|hazard| view! { <Block>{(t.scripts.hazard)(hazard)}</Block> }.into_any());
    let only_copy = only_copy.map(|table| {
        view! { <Block class="reason">{(t.scripts.only_copy)(table)}</Block> }.into_any()
    });
    (hazard, only_copy).into_any()
}
