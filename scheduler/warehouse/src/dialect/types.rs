//! Column types, as far as is needed to tell whether a value would be changed by storing it.

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Family {
    Text,
    /// An integer, with the most digits that it can have.
    Integer(u32),
    /// Digits before and after the point.
    Decimal(u32, u32),
    Float {
        is_double: bool,
    },
    Temporal(String),
    Other(String),
}

pub(crate) fn family(name: &str) -> Family {
    let name = name.trim().to_ascii_lowercase();
    let (base, rest) = name.split_once('(').unwrap_or((&name, ""));
    let sizes: Vec<u32> =
        rest.split([',', ')']).filter_map(|size| size.trim().parse().ok()).collect();
    match (base.trim(), sizes.as_slice()) {
        (
            "varchar" | "char" | "character" | "character varying" | "bpchar" | "text" | "string",
            _,
        ) => Family::Text,
        ("tinyint", _) => Family::Integer(3),
        ("smallint" | "int2", _) => Family::Integer(5),
        ("integer" | "int" | "int4", _) => Family::Integer(10),
        ("bigint" | "int8", _) => Family::Integer(19),
        ("decimal" | "numeric", &[digits, scale]) => {
            Family::Decimal(digits.saturating_sub(scale), scale)
        }
        ("decimal" | "numeric", &[digits]) => Family::Decimal(digits, 0),
        ("decimal" | "numeric", _) => Family::Decimal(u32::MAX, u32::MAX),
        ("real" | "float" | "float4", _) => Family::Float { is_double: false },
        ("double" | "double precision" | "float8", _) => Family::Float { is_double: true },
        _ if base.starts_with("timestamp") || base.starts_with("date") => Family::Temporal(name),
        _ => Family::Other(name),
    }
}

/// Whether a column of type `stored` keeps every value of type `new` as it is.
pub(crate) fn holds(stored: &str, new: &str) -> bool {
    match (family(stored), family(new)) {
        (Family::Integer(stored), Family::Integer(new)) => stored >= new,
        (Family::Decimal(whole, _), Family::Integer(digits)) => whole >= digits,
        (Family::Decimal(whole, scale), Family::Decimal(new_whole, new_scale)) => {
            whole >= new_whole && scale >= new_scale
        }
        (Family::Float { is_double: true }, Family::Float { .. } | Family::Integer(..=10)) => true,
        (stored, new) => stored == new,
    }
}

#[cfg(test)]
mod tests {
    use super::holds;

    #[test]
    fn a_column_holds_only_what_it_would_not_round() {
        for (stored, new) in [
            ("varchar", "varchar(8)"),
            ("bigint", "INT"),
            ("decimal(38,2)", "decimal(12, 1)"),
            ("decimal(38,2)", "bigint"),
            ("numeric", "numeric(38,10)"),
            ("double", "integer"),
            ("timestamp(3)", "timestamp(3)"),
        ] {
            assert!(holds(stored, new), "{stored} holds {new}");
        }
        for (stored, new) in [
            ("integer", "bigint"),
            ("bigint", "double"),
            ("decimal(38,2)", "decimal(38,4)"),
            ("decimal(12,2)", "decimal(22,2)"),
            ("numeric(38,2)", "numeric"),
            ("double", "decimal(12,2)"),
            ("double", "bigint"),
            ("date", "timestamp(3)"),
            ("varchar", "bigint"),
        ] {
            assert!(!holds(stored, new), "{stored} does not hold {new}");
        }
    }
}
