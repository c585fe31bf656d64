//! The rules, by the names under which they are reported and waived.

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
    // Those from here on are recommended.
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
pub(super) const NOT_JUDGED: [(Rule, &str); 5] = [
    (Rule::EntityId, "whether ids with different names are one entity's"),
    (Rule::TableGroup, "joins of tables whose group this project does not name"),
    (Rule::Coalesce, "which columns hold NULL, in tables that this project does not create"),
    (Rule::BitmapCardinality, "how many values a column has, unless it is the key"),
    (Rule::MoneyRounding, "money whose name does not say so: list its words under `money`"),
];
