//! The states of an instance, for OpenAPI.

use rota_core::State;
use strum::VariantNames;
use utoipa::openapi::{ObjectBuilder, RefOr, Schema, Type};
use utoipa::{PartialSchema, ToSchema};

/// Describes [`State`] to OpenAPI.
pub struct StateName;

impl PartialSchema for StateName {
    fn schema() -> RefOr<Schema> {
        ObjectBuilder::new()
            .schema_type(Type::String)
            .enum_values(Some(State::VARIANTS.iter().copied()))
            .into()
    }
}

impl ToSchema for StateName {}
