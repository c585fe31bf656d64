//! Records what statements say about tables.

use rota_message::Message;
use sqlparser::ast::{
    AlterColumnOperation, AlterTableOperation, ColumnDef, ColumnOption, CommentObject, CreateTable,
    CreateTableOptions, DataType, Expr, Function, FunctionArg, FunctionArgExpr, FunctionArguments,
    Ident, ObjectName, ObjectType, RenameTableNameKind, SqlOption, Statement, TableConstraint,
    TableObject,
};
use sqlparser::tokenizer::Location;

use super::facts::{Column, Fact, NamedTable, Origin, Table};
use super::parse::{self, Parsed, Partitioning, folded, name_in, parts};
use super::reader::{Reader, relation};
use super::relation::Relation;
use super::rules::Rule;
use super::types::Type;
use super::{messages, money, queries};

pub(super) fn read(reader: &mut Reader, statement: &Statement, partition: &Partitioning) {
    match statement {
        Statement::CreateTable(table) => create(reader, table, partition),
        Statement::CreateView(view) if !view.temporary && !view.materialized => {
            reader.check_suffix(Rule::ViewName, &view.name, "_v");
            let (name, site) = (relation(&view.name), reader.site_of(&view.name));
            reader.facts.names.push(NamedTable { name, site, suffix: "_v", renamed_by: None });
        }
        Statement::AlterTable(table) => {
            table.operations.iter().for_each(|operation| alter(reader, &table.name, operation));
        }
        Statement::Comment { object_type, object_name, comment: Some(text), .. }
            if !text.trim().is_empty() =>
        {
            let mut parts = parts(object_name);
            let column = if *object_type == CommentObject::Column { parts.pop() } else { None };
            if matches!(object_type, CommentObject::Column | CommentObject::Table) {
                reader.facts.record(&Relation::of(parts), Fact::Comment(column));
            }
        }
        Statement::Drop { object_type: ObjectType::Table, names, .. } => {
            for name in names.iter().map(relation) {
                let is_made_here = reader.made.iter().any(|made| made.may_be(&name));
                reader
                    .facts
                    .record(&name, if is_made_here { Fact::Staging } else { Fact::Dropped });
            }
        }
        Statement::Analyze(analyze) => match &analyze.table_name {
            Some(name) => reader.facts.record(&relation(name), Fact::Analyzed),
            None => reader.facts.analyzes_all = true,
        },
        Statement::Insert(insert) => {
            if let TableObject::TableName(name) = &insert.table {
                reader.facts.loads.push((relation(name), reader.site_of(name)));
            }
        }
        Statement::Call(function) => call(reader, function),
        _ => {}
    }
}

fn create(reader: &mut Reader, table: &CreateTable, partition: &Partitioning) {
    let (name, site) = (relation(&table.name), reader.site_of(&table.name));
    reader.facts.record(&name, Fact::Made);
    reader.made.push(name.clone());
    if let Some(parent) = &table.partition_of {
        return reader.facts.record(&name, Fact::ChildOf(relation(parent)));
    } else if table.temporary || name.table.starts_with("tmp_") {
        reader.facts.record(&name, Fact::Staging);
        // A staged partition ends in its date.
        let number = name.table.strip_prefix("tmp_").and_then(|rest| rest.rsplit_once('_'));
        if number.is_none_or(|(_, last)| last.len() < 2 || last.parse::<u64>().is_err()) {
            let fault = messages::standard_temporary_name(&name);
            reader.judge.breach(
                Rule::TemporaryName,
                &site,
                fault,
                messages::standard_fix_temporary_name(),
            );
        }
        return;
    }
    let named = NamedTable { name: name.clone(), site: site.clone(), suffix: "", renamed_by: None };
    reader.facts.names.push(named);
    // `(LIKE other)` can read as a column named `like`.
    let is_like =
        |column: &ColumnDef| column.name.quote_style.is_none() && folded(&column.name) == "like";
    if table.like.is_some() || table.columns.iter().any(is_like) {
        return reader.judge.not_judged(&site, messages::standard_unknown_copied_table(&name));
    } else if table.query.is_some() {
        reader.judge.not_judged(&site, messages::standard_unknown_query_columns(&name));
    }
    if let CreateTableOptions::With(options) = &table.table_options {
        set(reader, &name, options);
    }
    let is_key = |column: &&ColumnDef| {
        column
            .options
            .iter()
            .any(|definition| matches!(definition.option, ColumnOption::PrimaryKey(_)))
    };
    let mut key: Vec<_> =
        table.columns.iter().filter(is_key).map(|column| folded(&column.name)).collect();
    for constraint in &table.constraints {
        if let TableConstraint::PrimaryKey(primary) = constraint {
            key.extend(primary.columns.iter().filter_map(|part| text(&part.column.expr)));
        }
    }
    key.iter().for_each(|column| reader.facts.forbid_null(&name, column.clone()));
    let columns = table.columns.iter().map(|written| define(reader, &name, written)).collect();
    if partition.is_logical {
        reader.facts.record(&name, Fact::LogicalPartitions);
    }
    let partition = partition.columns.iter().map(folded).collect();
    reader.facts.add_table(Table { name, site, origin: Origin::Create, columns, key, partition });
}

fn define(reader: &mut Reader, table: &Relation, column: &ColumnDef) -> Column {
    let name = folded(&column.name);
    let is_serial = Type::of(&column.data_type).written().contains("serial");
    if is_serial
        || column
            .options
            .iter()
            .any(|definition| matches!(definition.option, ColumnOption::NotNull))
    {
        reader.facts.forbid_null(table, name.clone());
    }
    reader.facts.record(table, Fact::Column(name));
    typed(reader, &column.name, &column.data_type)
}

/// Judges the type that a column is given.
fn typed(reader: &Reader, name: &Ident, data_type: &DataType) -> Column {
    let (site, name, data_type) = (reader.site(name.span.start), folded(name), Type::of(data_type));
    data_type.judge_size(&Message::verbatim(&name), &site, reader.judge);
    if money::is_named(&name, &reader.judge.options.money) {
        data_type.judge_for_money(&name, &site, reader.judge);
    }
    Column { name, data_type, site }
}

fn alter(reader: &mut Reader, table: &ObjectName, operation: &AlterTableOperation) {
    let name = relation(table);
    match operation {
        AlterTableOperation::AddColumn { column_def, .. } => {
            let (site, columns) = (reader.site_of(table), vec![define(reader, &name, column_def)]);
            let (origin, key, partition) = (Origin::Alter, Vec::new(), Vec::new());
            reader.facts.add_table(Table { name, site, origin, columns, key, partition });
        }
        AlterTableOperation::AlterColumn { column_name, op } => match op {
            AlterColumnOperation::SetDataType { data_type, .. } => {
                typed(reader, column_name, data_type);
            }
            AlterColumnOperation::SetNotNull => {
                reader.facts.forbid_null(&name, folded(column_name))
            }
            _ => {}
        },
        AlterTableOperation::SetOptionsParens { options } => set(reader, &name, options),
        AlterTableOperation::RenameTable { table_name } => {
            let (RenameTableNameKind::As(new) | RenameTableNameKind::To(new)) = table_name;
            if reader.made.iter().any(|made| made.may_be(&name)) {
                reader.facts.record(&name, Fact::Staging);
            }
            reader.facts.record(&relation(new), Fact::Made);
        }
        _ => {}
    }
}

fn set(reader: &mut Reader, table: &Relation, options: &[SqlOption]) {
    for option in options {
        if let SqlOption::KeyValue { key, value } = option {
            let value = text(value).unwrap_or_else(|| value.to_string());
            reader.facts.record(table, property(&parts(key).join("."), &value));
        }
    }
}

/// Hologres takes `auto_partitioning.enable` in a call, and `auto_partitioning_enable` in WITH.
pub(super) fn property(key: &str, value: &str) -> Fact {
    Fact::Property(key.trim().to_lowercase().replace('.', "_"), value.trim().to_owned())
}

fn text(expr: &Expr) -> Option<String> {
    match expr {
        Expr::Identifier(ident) => Some(folded(ident)),
        Expr::Value(value) => value.value.clone().into_string().or_else(|| Some(value.to_string())),
        _ => None,
    }
}

fn call(reader: &mut Reader, function: &Function) {
    let FunctionArguments::List(list) = &function.args else { return };
    let literal = |argument: &FunctionArg| -> Option<(String, Location)> {
        match argument {
            FunctionArg::Unnamed(FunctionArgExpr::Expr(expr @ Expr::Value(value))) => {
                Some((text(expr)?, value.span.start))
            }
            _ => None,
        }
    };
    let arguments: Vec<_> =
        list.args.iter().map(literal).collect::<Option<_>>().unwrap_or_default();
    let table = arguments.first().and_then(|(text, _)| name_in(text)).map(|name| relation(&name));
    match (relation(&function.name).table.to_lowercase().as_str(), table, &arguments[..]) {
        ("set_table_property", Some(table), [_, (key, _), (value, _)]) => {
            reader.facts.record(&table, property(key, value));
        }
        ("hg_create_table_like", Some(table), _) => {
            reader.facts.record(&table, Fact::Made);
            reader.made.push(table);
        }
        (
            "hg_insert_overwrite",
            Some(table),
            [(_, at), (query, inside)] | [(_, at), _, (query, inside), ..],
        ) => {
            reader.facts.loads.push((table, reader.site(*at)));
            reader.pinned = Some(*inside);
            match parse::parse(query.trim_end().trim_end_matches(';')) {
                Ok(Parsed::Statement(query, _)) => queries::read(reader, &query),
                _ => reader.give_up(messages::standard_sql_query_unparsable()),
            }
            reader.pinned = None;
        }
        _ => reader.give_up(messages::standard_sql_calls_procedure()),
    }
}
