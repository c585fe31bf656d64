//! The rules on the types of columns.

use rota_message::Message;
use sqlparser::ast::DataType;

use super::judge::Judge;
use super::messages;
use super::rules::Rule;
use super::site::Site;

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
    pub fn judge_size(&self, subject: &Message, site: &Site, judge: &Judge) {
        let fault = || messages::standard_column_type(subject, &self.0);
        // CHAR without a size holds one character.
        let is_char = matches!(self.base(), "char" | "character");
        if self.canonical() == "text" && (self.has_size() || is_char) {
            judge.breach(Rule::TextType, site, fault(), messages::standard_fix_text_type());
        } else if self.canonical() == "numeric" && !self.has_size() {
            let fix = messages::standard_fix_decimal_precision();
            judge.breach(Rule::DecimalPrecision, site, fault(), fix);
        }
    }

    /// Judges it as the type of money, which `subject` names.
    pub fn judge_for_money(&self, subject: &str, site: &Site, judge: &Judge) {
        if self.is_float() {
            let fault = messages::standard_money_as_float(subject, &self.0);
            let fix = messages::standard_fix_money_type();
            judge.breach(Rule::MoneyType, site, fault, fix);
        }
    }
}
