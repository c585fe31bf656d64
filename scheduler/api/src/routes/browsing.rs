//! A source's catalog, and sample rows.

use axum::Json;
use chrono::NaiveDate;
use rota_protocol::{Address, CatalogListing, Kind, Sample};
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::routes;

use super::sources::SourcePath;
use crate::extract::{App, Auth, Path, Query, name};
use crate::problem::Result;
use crate::routing::Routes;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(browse))
        .routes(routes!(sample_table))
        .routes(routes!(sample_model))
}

#[derive(Deserialize, IntoParams, Default)]
#[serde(deny_unknown_fields, default)]
#[into_params(parameter_in = Query)]
struct CatalogPath {
    /// A schema. On Trino a catalog, and given again a schema in it.
    #[serde(rename = "in")]
    path: Vec<String>,
    /// Only names that hold this, in any case.
    search: String,
}

/// List a source's catalogs, schemas or tables
#[utoipa::path(get, path = "/tenants/{tenant}/sources/{source}/catalog", tag = "sources", params(SourcePath, CatalogPath), responses((status = 200, body = CatalogListing)))]
async fn browse(
    app: App,
    caller: Auth,
    Path(path): Path<SourcePath>,
    Query(place): Query<CatalogPath>,
) -> Result<Json<CatalogListing>> {
    Ok(Json(app.browse(&caller, &path.name()?, &place.path, &place.search).await?))
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct Table {
    /// As a definition spells it, such as `dwd.orders`.
    table: String,
    /// Read no rows.
    #[serde(default)]
    columns_only: bool,
}

/// Read a table's columns and a few of its rows
#[utoipa::path(get, path = "/tenants/{tenant}/sources/{source}/sample", tag = "sources", params(SourcePath, Table), responses((status = 200, body = Sample)))]
async fn sample_table(
    app: App,
    caller: Auth,
    Path(path): Path<SourcePath>,
    Query(Table { table, columns_only }): Query<Table>,
) -> Result<Json<Sample>> {
    Ok(Json(app.sample_table(&caller, &path.name()?, &table, !columns_only).await?))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct ModelPath {
    tenant: String,
    project: String,
    name: String,
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct Day {
    /// A business date.
    date: NaiveDate,
}

/// Read a few of a model's rows from its tables
#[utoipa::path(get, path = "/tenants/{tenant}/projects/{project}/models/{name}/sample", tag = "models", params(ModelPath, Day), responses((status = 200, body = Sample)))]
async fn sample_model(
    app: App,
    caller: Auth,
    Path(path): Path<ModelPath>,
    Query(Day { date }): Query<Day>,
) -> Result<Json<Sample>> {
    let project = name(&[&path.tenant, &path.project])?;
    let address = Address { project, kind: Kind::Models, name: path.name };
    Ok(Json(app.sample_model(&caller, &address, date).await?))
}
