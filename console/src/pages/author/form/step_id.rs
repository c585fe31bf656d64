//! The names of a form's steps.

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub enum StepId {
    Basics,
    Table,
    Tables,
    Joins,
    Dimensions,
    Measures,
    Definition,
    Script,
    Schedule,
    Dependencies,
    Producers,
    Preview,
}
