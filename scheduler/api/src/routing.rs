//! Every group of routes shares these definitions.

use rota_service::Service;
use utoipa::openapi::OpenApi;
use utoipa::openapi::path::Operation;
use utoipa_axum::router::OpenApiRouter;

pub const PREFIX: &str = "/api/v1";

pub type Routes = OpenApiRouter<Service>;

pub fn operations(document: &mut OpenApi) -> impl Iterator<Item = &mut Operation> {
    let paths = document.paths.paths.values_mut();
    paths
        .flat_map(|path| {
            [&mut path.get, &mut path.post, &mut path.put, &mut path.patch, &mut path.delete]
        })
        .flatten()
}
