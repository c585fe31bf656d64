//! The rules on the types of columns.

use sqlparser::ast::DataType;

use super::facts::Site;
use super::{Judge, Rule};

/// A type as it is written, in lower case.
#[derive(Clone)]
pub(super) struct Type(String);

impl Type {
    pub fn of(data_type: &DataType) -> Self {
        Self(data_type.to_string().to_lowercase())
    }

    pub fn written(&self) -> &str {
        &self.0
    }

    fn base(&self) -> &str {
        self.0.split('(').next().unwrap_or_default().trim()
    }

    /// One spelling for each type, without its size.
    pub fn canonical(&self) -> &str {
        match self.base() {
            "int8" | "bigserial" | "serial8" => "bigint",
            "int" | "int4" | "serial" | "serial4" => "integer",
            "int2" | "smallserial" => "smallint",
            "varchar" | "character varying" | "char" | "character" | "string" => "text",
            "decimal" | "dec" => "numeric",
            other => other,
        }
    }

    fn has_size(&self) -> bool {
        self.0.contains('(')
    }

    pub fn is_float(&self) -> bool {
        matches!(
            self.base(),
            "real" | "float" | "float4" | "float8" | "double" | "double precision"
        )
    }

    /// Whether it is a number that keeps no fraction.
    pub fn is_whole(&self) -> bool {
        match self.canonical() {
            "smallint" | "integer" | "bigint" => true,
            "numeric" => self.has_size() && (!self.0.contains(',') || self.0.ends_with(",0)")),
            _ => false,
        }
    }

    /// Judges it as the type of a column, which `subject` names.
    pub fn judge_size(&self, subject: &str, site: &Site, judge: &Judge) {
        let fault = format!("{subject} is {}", self.0);
        // CHAR without a size holds one character.
        let is_char = matches!(self.base(), "char" | "character");
        if self.canonical() == "text" && (self.has_size() || is_char) {
            judge.breach(Rule::TextType, site, fault, "use TEXT, which no value outgrows");
        } else if self.canonical() == "numeric" && !self.has_size() {
            let fix = "give it a precision and a scale, as in DECIMAL(38, 10)";
            judge.breach(Rule::DecimalPrecision, site, fault, fix);
        }
    }

    /// Judges it as the type of money, which `subject` names.
    pub fn judge_for_money(&self, subject: &str, site: &Site, judge: &Judge) {
        if self.is_float() {
            let fault = format!("{subject} is money, which {} does not hold exactly", self.0);
            let fix = "use DECIMAL(p, s), or BIGINT in the smallest unit";
            judge.breach(Rule::MoneyType, site, fault, fix);
        }
    }
}
