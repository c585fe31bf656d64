//! The rules, by the names under which they are reported and waived.

use rota_message::Message;

use super::messages;

#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    strum::Display,
    strum::EnumString,
    strum::VariantNames,
)]
#[strum(serialize_all = "snake_case")]
pub(super) enum Rule {
    TableComment,
    ColumnComment,
    Lifecycle,
    DistributionKey,
    PartitionColumn,
    EntityId,
    TableGroup,
    ViewName,
    ForeignTableName,
    SelectStar,
    Coalesce,
    // The rules from here on are recommended, and those above are required.
    Index,
    Orientation,
    BitmapCardinality,
    ForeignJoin,
    Analyze,
    AttachPartition,
    ExpiredPartition,
    MoneyRounding,
    LayerSchema,
    JobName,
    TemporaryName,
    TableGroupName,
    TableName,
    NullComparison,
    CountDistinct,
    TextType,
    MoneyType,
    DecimalPrecision,
}

impl Rule {
    pub fn is_required(self) -> bool {
        self < Self::Index
    }
}

/// What definitions do not show, in any project.
pub(super) fn never_judged() -> [(Rule, Message); 5] {
    [
        (Rule::EntityId, messages::standard_unknown_entity_ids()),
        (Rule::TableGroup, messages::standard_unknown_table_groups()),
        (Rule::Coalesce, messages::standard_unknown_nullable_columns()),
        (Rule::BitmapCardinality, messages::standard_unknown_cardinality()),
        (Rule::MoneyRounding, messages::standard_unknown_money_names()),
    ]
}
