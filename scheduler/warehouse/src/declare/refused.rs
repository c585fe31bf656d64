//! What an expression about one row may not do: add rows up, make rows, or read the clock.

use sqlparser::ast::{
    BinaryOperator, DataType, Expr, Function, FunctionArg, FunctionArgExpr, FunctionArguments,
    Value,
};

use super::FragmentError;

const AGGREGATES: &str = "any_value approx_count_distinct approx_distinct approx_percentile \
    arbitrary array_agg avg bool_and bool_or collect_list collect_set count count_if group_concat \
    json_agg json_group_array jsonb_agg listagg max_by median min_by percentile stddev string_agg \
    sum total variance";
const UNREPEATABLE: &str = "clock_timestamp curdate current_date current_time current_timestamp \
    gen_random_uuid getdate localtime localtimestamp monotonically_increasing_id nextval now rand \
    randn random random_normal randomblob shuffle statement_timestamp sysdate timeofday \
    transaction_timestamp uuid uuid_generate_v1 uuid_generate_v4";
const MAKE_ROWS: &str = "explode explode_outer generate_series generate_subscripts inline \
    inline_outer json_array_elements json_array_elements_text json_each json_each_text \
    json_object_keys json_to_recordset json_tree json_tuple jsonb_array_elements \
    jsonb_array_elements_text jsonb_each jsonb_each_text jsonb_object_keys jsonb_path_query \
    jsonb_to_recordset parse_url_tuple posexplode posexplode_outer regexp_matches \
    regexp_split_to_table stack string_to_table unnest";
/// These take the present time if they are given no other, or the word `now`.
const OF_A_TIME: &str = "date datetime julianday time timediff unix_timestamp unixepoch strftime \
    age timestamp to_date to_timestamp";

fn lists(words: &str, name: &str) -> bool {
    words.split(' ').any(|word| word == name)
}

pub(super) fn check_name(name: &str) -> Result<(), FragmentError> {
    match name {
        _ if lists(AGGREGATES, name) => Err(FragmentError::Aggregate(name.into())),
        _ if lists(UNREPEATABLE, name) => Err(FragmentError::Unrepeatable(name.into())),
        _ if lists(MAKE_ROWS, name) => Err(FragmentError::MakesRows(name.into())),
        _ => Ok(()),
    }
}

pub(super) fn check(expression: &Expr) -> Result<(), FragmentError> {
    use BinaryOperator::{Gt, GtEq, Lt, LtEq, Minus};
    match expression {
        Expr::Function(function) => check_call(function),
        Expr::TypedString(typed) => check_time(&typed.value.value),
        Expr::Cast { expr, data_type, .. } if is_temporal(data_type) => check_times([&**expr]),
        Expr::BinaryOp { left, op: Gt | GtEq | Lt | LtEq | Minus, right } => {
            check_times([&**left, &**right])
        }
        Expr::Between { low, high, .. } => check_times([&**low, &**high]),
        _ => Ok(()),
    }
}

fn is_temporal(data_type: &DataType) -> bool {
    let name = data_type.to_string().to_lowercase();
    name.starts_with("date") || name.starts_with("time")
}

pub(super) fn arguments(function: &Function) -> Vec<&Expr> {
    let FunctionArguments::List(list) = &function.args else { return Vec::new() };
    let unnamed = list.args.iter().filter_map(|argument| match argument {
        FunctionArg::Unnamed(FunctionArgExpr::Expr(expression)) => Some(expression),
        _ => None,
    });
    unnamed.collect()
}

fn check_call(function: &Function) -> Result<(), FragmentError> {
    let last = function.name.0.last().and_then(|part| part.as_ident());
    let (name, arguments) =
        (last.map(|ident| ident.value.to_lowercase()).unwrap_or_default(), arguments(function));
    // With several arguments, SQLite's `min` and `max` are about one row.
    let is_aggregate = arguments.len() == 1 && lists("min max", &name);
    if is_aggregate || function.over.is_some() || function.filter.is_some() {
        return Err(FragmentError::Aggregate(name));
    }
    if lists(OF_A_TIME, &name) {
        if arguments.len() <= usize::from(lists("strftime age", &name)) {
            return Err(FragmentError::Unrepeatable(name));
        }
        check_times(arguments)?;
    }
    check_name(&name)
}

fn check_times<'a>(times: impl IntoIterator<Item = &'a Expr>) -> Result<(), FragmentError> {
    times.into_iter().try_for_each(|time| match time {
        Expr::Value(value) => check_time(&value.value),
        Expr::Nested(inside) => check_times([&**inside]),
        Expr::Function(function) => check_times(arguments(function)),
        _ => Ok(()),
    })
}

fn check_time(value: &Value) -> Result<(), FragmentError> {
    match value {
        Value::SingleQuotedString(text)
            if lists("now today tomorrow yesterday", &text.trim().to_lowercase()) =>
        {
            Err(FragmentError::Unrepeatable(format!("'{text}'")))
        }
        _ => Ok(()),
    }
}
