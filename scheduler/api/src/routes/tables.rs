//! Tables and their lineage.

use axum::Json;
use rota_protocol::{Page, PageRequest, TableDetail, TableId, TableSummary, TaskLineage};
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::routes;

use super::projects::ProjectPath;
use crate::extract::{App, Auth, NoQuery, Path, Query, name};
use crate::problem::Result;
use crate::routing::Routes;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(search_tables))
        .routes(routes!(get_table_lineage))
        .routes(routes!(get_task_lineage))
}

#[derive(Deserialize, IntoParams, Default)]
#[serde(deny_unknown_fields, default)]
#[into_params(parameter_in = Query)]
struct Search {
    /// Up to 20 words that must all be in the table's name, in any case.
    search: String,
    /// The `next` of the page before.
    cursor: Option<String>,
    #[param(minimum = 1, maximum = 1000, default = 100)]
    limit: Option<u32>,
}

/// Search the tables that the caller's tasks read or write
#[utoipa::path(get, path = "/tables", tag = "lineage", params(Search), responses((status = 200, body = Page<TableSummary>)))]
async fn search_tables(
    app: App,
    caller: Auth,
    Query(Search { search, cursor, limit }): Query<Search>,
) -> Result<Json<Page<TableSummary>>> {
    Ok(Json(app.tables(&caller, &search, PageRequest { cursor, limit }).await?))
}

/// A table's name may hold any character, so it is not part of the path.
#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct Named {
    /// The table's name with its schema, as a search gives it.
    table: String,
    /// The source's name within the tenant. By default, any source.
    source: Option<String>,
}

/// Show a table's writers and readers, its latest date and the graph around it
///
/// Tasks on which the caller has no role are only counted.
#[utoipa::path(get, path = "/tenants/{tenant}/lineage", tag = "lineage", params(("tenant" = String, Path), Named), responses((status = 200, body = TableDetail)))]
async fn get_table_lineage(
    app: App,
    caller: Auth,
    Path(tenant): Path<String>,
    Query(Named { table, source }): Query<Named>,
) -> Result<Json<TableDetail>> {
    Ok(Json(app.table(&caller, TableId { name: table, tenant, source }).await?))
}

/// Show a task's tables and edges, and what Rota has derived from its SQL
#[utoipa::path(get, path = "/tenants/{tenant}/projects/{project}/tasks/{name}/lineage", tag = "lineage", params(ProjectPath, ("name" = String, Path)), responses((status = 200, body = TaskLineage)))]
async fn get_task_lineage(
    app: App,
    caller: Auth,
    _: NoQuery,
    Path((tenant, project, short)): Path<(String, String, String)>,
) -> Result<Json<TaskLineage>> {
    Ok(Json(app.task_lineage(&caller, name(&[&tenant, &project, &short])?).await?))
}
