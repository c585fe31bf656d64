//! The OpenAPI document: what the handlers declare, and what they all have in common.

use std::sync::LazyLock;

use axum::Json;
use rota_protocol::{ActionKind, StateName};
use utoipa::openapi::path::{Operation, ParameterBuilder, ParameterIn};
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityScheme};
use utoipa::openapi::{Content, Ref, Required, ResponseBuilder};
use utoipa::{OpenApi, PartialSchema};

use crate::problem::{MEDIA_TYPE, ProblemDocument};
use crate::routing::{PREFIX, Routes, operations};
use crate::{idempotency, routes};

#[derive(OpenApi)]
#[openapi(
    info(title = "Rota", description = "Publish a warehouse's periodic SQL, and follow and repair its runs."),
    components(schemas(ProblemDocument, StateName, ActionKind, rota_protocol::BackfillAction)),
    security(("token" = []))
)]
struct Common;

pub fn document() -> utoipa::openapi::OpenApi {
    let mut private = routes::private().into_openapi();
    for operation in private.paths.paths.values_mut().filter_map(|path| path.post.as_mut()) {
        take_idempotency_key(operation);
    }
    let mut document =
        Common::openapi().merge_from(public_routes().into_openapi()).merge_from(private);
    let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    document.components.get_or_insert_default().add_security_scheme("token", bearer);
    operations(&mut document).for_each(answer_with_problems);
    document
}

/// Returns the routes that need no token, including the one for this document.
pub(crate) fn public_routes() -> Routes {
    routes::public().nest(PREFIX, Routes::new().routes(utoipa_axum::routes!(describe)))
}

fn take_idempotency_key(operation: &mut Operation) {
    let key = ParameterBuilder::new()
        .name(idempotency::HEADER)
        .parameter_in(ParameterIn::Header)
        .required(Required::False)
        .description(Some(
            "For 24 hours, a repeat with the same key gets the first reply and does nothing.",
        ))
        .schema(Some(String::schema()));
    operation.parameters.get_or_insert_default().push(key.build().into());
}

fn answer_with_problems(operation: &mut Operation) {
    for (status, description) in
        [("4XX", "The request was refused."), ("503", "The scheduler cannot store its state.")]
    {
        let problem = Content::new(Some(Ref::from_schema_name("Problem")));
        let response = ResponseBuilder::new().description(description).content(MEDIA_TYPE, problem);
        operation.responses.responses.insert(status.into(), response.into());
    }
}

/// Read this document
#[utoipa::path(get, path = "/openapi.json", tag = "server", security(()), responses((status = 200, body = Object)))]
async fn describe() -> Json<&'static utoipa::openapi::OpenApi> {
    static DOCUMENT: LazyLock<utoipa::openapi::OpenApi> = LazyLock::new(document);
    Json(&DOCUMENT)
}
