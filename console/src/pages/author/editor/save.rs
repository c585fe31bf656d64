//! What the wizard's buttons do. Each saves the draft first, valid or not.

use axum::extract::{Query, State};
use axum::response::Redirect;
use rota_protocol::Error;
use serde_json::Value;

use super::state::CARRIED;
use crate::app::App;
use crate::form_kind::FormKind;
use crate::pages::author::form::append_edge;
use crate::pages::author::{DefinitionPath, Typed, address, editor_path};
use crate::problem::{Problem, Result};
use crate::visit::Submitted;
use crate::{messages, paths};

/// A script of 4 MiB comes three times, and a form's encoding can triple it.
pub const MAX_BODY_BYTES: usize = 48 << 20;

pub async fn save(
    State(app): State<App>,
    path: DefinitionPath,
    Query(query): Query<Typed>,
    Submitted(visit, typed): Submitted<Typed>,
) -> Result<Redirect> {
    let (caller, address, go) = (visit.caller(), address(path)?, typed.get("go"));
    let workspace = app.service.workspace(caller, &address.project).await?;
    let shown: Value = typed
        .get("shown")
        .parse()
        .map_err(|error| Error::invalid("shown", messages::form_value_unreadable(error)))?;
    let steps = FormKind::of(address.kind, &shown).steps(visit.t);
    let step = steps
        .iter()
        .find(|step| step.id.to_string() == query.get("step"))
        .ok_or(Problem::NoPage)?;

    // A new draft begins from what the page had, so that a publication since then is noticed.
    let (base, mut document) =
        match workspace.get(address.kind, &address.name).and_then(|edited| edited.draft.clone()) {
            Some(mut draft) => {
                step.merge_into(&mut draft.document, &typed, &shown);
                (draft.base, draft.document)
            }
            None => match typed.get("version").parse() {
                Ok(version) => (
                    app.service.version(caller, &address, version).await?.definition,
                    step.apply(&typed, &shown),
                ),
                Err(_) => (None, step.apply(&typed, &shown)),
            },
        };
    let picked = Some(typed.get("pick.task"))
        .filter(|task| !task.is_empty() && !matches!(go, "quiet" | "pick"));
    if let (Some(key), Some(task)) = (step.edges_key(), picked) {
        append_edge(&mut document, key, task);
    }
    if !document.is_null() {
        app.service.save_draft(caller, &address, base.as_ref(), &document).await?;
    }

    let mut pairs = vec![("step", step.id.to_string())];
    pairs.extend(query.kept(&CARRIED));
    pairs.retain(|pair| pair.0 != "date" || typed.sent("date").is_none());
    pairs.extend(typed.kept(&["date", "pick.tenant", "pick.project"]));
    match go {
        _ if go.starts_with('/') => return Ok(Redirect::to(paths::local(go))),
        "onward" => pairs.push(("onward", "true".into())),
        "quiet" => pairs.push(("quiet", "true".into())),
        _ => {}
    }
    Ok(Redirect::to(&paths::with_query(&editor_path(&address), pairs)))
}

pub async fn discard(
    State(app): State<App>,
    path: DefinitionPath,
    Submitted(visit, ()): Submitted<()>,
) -> Result<Redirect> {
    let address = address(path)?;
    app.service.discard_draft(visit.caller(), &address).await?;
    Ok(Redirect::to(&paths::project(address.project.as_str())))
}

pub async fn update(
    State(app): State<App>,
    path: DefinitionPath,
    Submitted(visit, ()): Submitted<()>,
) -> Result<Redirect> {
    let address = address(path)?;
    app.service.update_draft(visit.caller(), &address).await?;
    Ok(Redirect::to(&editor_path(&address)))
}
