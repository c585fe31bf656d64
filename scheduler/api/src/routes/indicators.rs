//! The indicator catalog, and the explorer's query.

use axum::Json;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use rota_protocol::{
    ExploreRequest, Explored, IndicatorDetail, IndicatorEntry, IndicatorKind, Page, PageRequest,
};
use rota_service::{CSV_TYPE, IndicatorSearch, to_csv};
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::routes;

use super::projects::ProjectPath;
use crate::extract::{App, Auth, NoQuery, Path, Query, name};
use crate::problem::Result;
use crate::routing::Routes;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(search_catalog))
        .routes(routes!(get_catalog_entry))
        .routes(routes!(explore))
        .routes(routes!(explore_csv))
}

#[derive(Deserialize, IntoParams, Default)]
#[serde(deny_unknown_fields, default)]
#[into_params(parameter_in = Query)]
struct Search {
    /// Words that must all be in the name, title, description, owner or definition.
    q: String,
    /// `tenant/project`.
    project: Option<String>,
    #[param(inline)]
    kind: Option<IndicatorKind>,
    /// The `next` of the page before.
    cursor: Option<String>,
    #[param(minimum = 1, maximum = 1000, default = 100)]
    limit: Option<u32>,
}

/// Search the indicators and summaries of the caller's projects
#[utoipa::path(get, path = "/catalog", tag = "results", params(Search), responses((status = 200, body = Page<IndicatorEntry>)))]
async fn search_catalog(
    app: App,
    caller: Auth,
    Query(Search { q, project, kind, cursor, limit }): Query<Search>,
) -> Result<Json<Page<IndicatorEntry>>> {
    let search = IndicatorSearch { words: q, project, kind, define: None };
    Ok(Json(app.indicators(&caller, search, PageRequest { cursor, limit }).await?))
}

/// Show an indicator or a summary, with its definition, freshness and lineage
#[utoipa::path(get, path = "/tenants/{tenant}/projects/{project}/catalog/{name}", tag = "results", params(ProjectPath, ("name" = String, Path)), responses((status = 200, body = IndicatorDetail)))]
async fn get_catalog_entry(
    app: App,
    caller: Auth,
    _: NoQuery,
    Path((tenant, project, short)): Path<(String, String, String)>,
) -> Result<Json<IndicatorDetail>> {
    Ok(Json(app.indicator(&caller, &name(&[&tenant, &project, &short])?).await?))
}

/// Read indicators by any of their dimensions, by day, week or month
#[utoipa::path(get, path = "/tenants/{tenant}/projects/{project}/explore", tag = "results", params(ProjectPath, ExploreRequest), responses((status = 200, body = Explored)))]
async fn explore(
    app: App,
    caller: Auth,
    Path(path): Path<ProjectPath>,
    Query(request): Query<ExploreRequest>,
) -> Result<Json<Explored>> {
    Ok(Json(app.explore(&caller, &path.name()?, &request).await?.flat()?))
}

/// The same rows, as CSV that is safe to open in a spreadsheet
#[utoipa::path(get, path = "/tenants/{tenant}/projects/{project}/explore.csv", tag = "results", params(ProjectPath, ExploreRequest), responses((status = 200, body = String, content_type = "text/csv")))]
async fn explore_csv(
    app: App,
    caller: Auth,
    Path(path): Path<ProjectPath>,
    Query(request): Query<ExploreRequest>,
) -> Result<impl IntoResponse> {
    let Explored { columns, rows, .. } =
        app.explore(&caller, &path.name()?, &request).await?.flat()?;
    Ok(([(CONTENT_TYPE, CSV_TYPE)], to_csv(&columns, &rows)?))
}
