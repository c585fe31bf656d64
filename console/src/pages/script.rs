//! What a script's statements do, and why it cannot simply start again.

use leptos::prelude::*;
use rota_core::analysis::{Hazard, StatementEffect, Touch};

use crate::catalog::Catalog;
use crate::ui;

/// `None` for a statement that touches no table.
pub fn effect(t: &Catalog, effect: &StatementEffect) -> Option<AnyView> {
    let touch = |Touch { table, how, rows }: &Touch| {
        let rows = rows.clone().map(|rows| (" ", view! { <code>{rows}</code> }).into_any());
        let table = ui::span("table-name", table.clone());
        view! { <li>{ui::tag((t.scripts.touch)(*how))}{table}{rows}</li> }.into_any()
    };
    let doubt = effect
        .doubt
        .map(|doubt| view! { <li class="doubt stale">{(t.scripts.doubt)(doubt)}</li> }.into_any());
    let items: Vec<AnyView> =
        effect.reads.iter().chain(&effect.writes).map(touch).chain(doubt).collect();
    (!items.is_empty()).then(|| view! { <ul class="effects">{items}</ul> }.into_any())
}

/// The statement and the table that are the reason, and then the only copy.
pub fn hazards(t: &Catalog, hazard: Option<&Hazard>, only_copy: Option<&str>) -> AnyView {
    let hazard = hazard.map(|hazard| ui::block("", (t.scripts.hazard)(hazard)));
    let only_copy = only_copy.map(|table| ui::block("reason", (t.scripts.only_copy)(table)));
    (hazard, only_copy).into_any()
}
