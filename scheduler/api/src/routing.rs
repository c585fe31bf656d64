//! What every group of routes shares.

use rota_service::Service;
use utoipa_axum::router::OpenApiRouter;

pub const PREFIX: &str = "/api/v1";

pub type Routes = OpenApiRouter<Service>;
