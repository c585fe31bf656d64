//! Sources, and running SQL on them by hand.

use axum::Json;
use axum::http::StatusCode;
use rota_core::SourceName;
use rota_protocol::{ExecRequest, Page, PageRequest, Rows, SourceRequest, SourceTest, SourceView};
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::routes;

use crate::extract::{App, Auth, Body, NoQuery, Path, Query, SCRIPT_BODY, name};
use crate::problem::Result;
use crate::routing::Routes;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_sources))
        .routes(routes!(get_source, add_source, update_source, remove_source))
        .routes(routes!(test_source))
        .routes(routes!(exec))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
pub struct SourcePath {
    tenant: String,
    source: String,
}

impl SourcePath {
    pub fn name(&self) -> Result<SourceName> {
        name(&[&self.tenant, &self.source])
    }
}

/// List a tenant's sources
#[utoipa::path(get, path = "/tenants/{tenant}/sources", tag = "sources", params(("tenant" = String, Path), PageRequest), responses((status = 200, body = Page<SourceView>)))]
async fn list_sources(
    app: App,
    caller: Auth,
    Path(tenant): Path<String>,
    Query(page): Query<PageRequest>,
) -> Result<Json<Page<SourceView>>> {
    Ok(Json(app.sources(&caller, &tenant, &page).await?))
}

/// Show a source, never with its credential
#[utoipa::path(get, path = "/tenants/{tenant}/sources/{source}", tag = "sources", params(SourcePath), responses((status = 200, body = SourceView)))]
async fn get_source(
    app: App,
    caller: Auth,
    _: NoQuery,
    Path(path): Path<SourcePath>,
) -> Result<Json<SourceView>> {
    Ok(Json(app.source(&caller, path.name()?).await?))
}

/// Add a source, even if its engine is down
#[utoipa::path(post, path = "/tenants/{tenant}/sources/{source}", tag = "sources", params(SourcePath), request_body = SourceRequest, responses((status = 201, body = SourceView)))]
async fn add_source(
    app: App,
    caller: Auth,
    _: NoQuery,
    Path(path): Path<SourcePath>,
    Body(source): Body<SourceRequest>,
) -> Result<(StatusCode, Json<SourceView>)> {
    Ok((StatusCode::CREATED, Json(app.add_source(&caller, path.name()?, source).await?)))
}

/// Change some of a source's settings
#[utoipa::path(patch, path = "/tenants/{tenant}/sources/{source}", tag = "sources", params(SourcePath), request_body = SourceRequest, responses((status = 200, body = SourceView)))]
async fn update_source(
    app: App,
    caller: Auth,
    _: NoQuery,
    Path(path): Path<SourcePath>,
    Body(source): Body<SourceRequest>,
) -> Result<Json<SourceView>> {
    Ok(Json(app.update_source(&caller, path.name()?, source).await?))
}

/// Remove a source that no task uses
#[utoipa::path(delete, path = "/tenants/{tenant}/sources/{source}", tag = "sources", params(SourcePath), responses((status = 204)))]
async fn remove_source(
    app: App,
    caller: Auth,
    _: NoQuery,
    Path(path): Path<SourcePath>,
) -> Result<StatusCode> {
    app.remove_source(&caller, path.name()?).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Connect to a source and run `SELECT 1`
///
/// A source that fails still gives 200, with the step that failed.
#[utoipa::path(post, path = "/tenants/{tenant}/sources/{source}/test", tag = "sources", params(SourcePath), responses((status = 200, body = SourceTest)))]
async fn test_source(
    app: App,
    caller: Auth,
    _: NoQuery,
    Path(path): Path<SourcePath>,
) -> Result<Json<SourceTest>> {
    Ok(Json(app.test_source(&caller, path.name()?).await?))
}

/// Run a script, and return its last statement's rows
///
/// A statement that the engine fails gives 424, and those before it have run.
#[utoipa::path(post, path = "/tenants/{tenant}/sources/{source}/exec", tag = "sources", params(SourcePath), request_body = ExecRequest, responses((status = 200, body = Rows)))]
async fn exec(
    app: App,
    caller: Auth,
    _: NoQuery,
    Path(path): Path<SourcePath>,
    Body(script): Body<ExecRequest, SCRIPT_BODY>,
) -> Result<Json<Rows>> {
    Ok(Json(app.exec(&caller, path.name()?, script).await?))
}
