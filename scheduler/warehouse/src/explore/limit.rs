//! How much one question may ask for.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Limit {
    Indicators,
    Dimensions,
    FilterValues,
    ValueBytes,
    Buckets,
    Rows,
}

impl Limit {
    pub const fn most(self) -> usize {
        match self {
            Self::Indicators | Self::Dimensions => 8,
            Self::FilterValues => 100,
            Self::ValueBytes => 500,
            Self::Buckets => 400,
            Self::Rows => 10_000,
        }
    }
}
