//! Reads one statement or expression as Hologres would, with the clauses that sqlparser lacks.

use std::ops::ControlFlow;

use rota_message::Message;
use sqlparser::ast::{
    Expr, Function, FunctionArg, FunctionArgExpr, FunctionArguments, Ident, ObjectName, Statement,
    visit_expressions,
};
use sqlparser::dialect::PostgreSqlDialect;
use sqlparser::keywords::Keyword::{ALTER, CREATE, EXISTS, FOREIGN, IF, NOT, TABLE};
use sqlparser::parser::Parser;
use sqlparser::tokenizer::{Location, Token, TokenWithSpan, Tokenizer};

use super::messages;

/// A chain of operators is a tree as deep as it is long, and dropping one takes stack.
const MAX_TOKENS: usize = 10_000;
/// The parser backtracks at each level.
const MAX_DEPTH: i32 = 16;

pub(super) enum Parsed {
    /// A statement that creates a table comes with its partitioning.
    Statement(Box<Statement>, Partitioning),
    ForeignTable(ObjectName),
    Attach {
        parent: ObjectName,
        child: ObjectName,
    },
    Detach {
        parent: ObjectName,
    },
}

#[derive(Default)]
pub(super) struct Partitioning {
    pub columns: Vec<Ident>,
    pub is_logical: bool,
}

/// The error says why the statement cannot be read.
pub(super) fn parse(sql: &str) -> Result<Parsed, Message> {
    read(tokens(sql)?).ok_or_else(messages::standard_sql_unparsable)
}

pub(super) fn expression(sql: &str) -> Result<Expr, Message> {
    let mut parser = parser(&tokens(sql)?);
    let expr = parser.parse_expr().ok().filter(|_| parser.peek_token().token == Token::EOF);
    expr.ok_or_else(messages::standard_sql_unparsable)
}

fn tokens(sql: &str) -> Result<Vec<TokenWithSpan>, Message> {
    let tokens = Tokenizer::new(&PostgreSqlDialect {}, sql).tokenize_with_location();
    let mut tokens = tokens.map_err(|_| messages::standard_sql_unparsable())?;
    tokens.retain(|spanned| !matches!(spanned.token, Token::Whitespace(_)));
    let mut depths = tokens.iter().scan(0, |depth, spanned| {
        *depth +=
            i32::from(spanned.token == Token::LParen) - i32::from(spanned.token == Token::RParen);
        Some(*depth)
    });
    if tokens.len() > MAX_TOKENS || depths.any(|depth| depth > MAX_DEPTH) {
        return Err(messages::standard_sql_too_complex(MAX_TOKENS, MAX_DEPTH));
    }
    Ok(tokens)
}

fn is(token: &Token, word: &str) -> bool {
    matches!(token, Token::Word(found) if found.quote_style.is_none() && found.value.eq_ignore_ascii_case(word))
}

fn parser(tokens: &[TokenWithSpan]) -> Parser<'static> {
    Parser::new(&PostgreSqlDialect {}).with_tokens_with_locations(tokens.to_vec())
}

fn read(mut tokens: Vec<TokenWithSpan>) -> Option<Parsed> {
    let partition = take_partition(&mut tokens);
    let mut head = parser(&tokens);
    if head.parse_keywords(&[CREATE, FOREIGN, TABLE]) {
        let _ = head.parse_keywords(&[IF, NOT, EXISTS]);
        return head.parse_object_name(false).ok().map(Parsed::ForeignTable);
    } else if head.parse_keywords(&[ALTER, TABLE]) {
        let _ = head.parse_keywords(&[IF, EXISTS]);
        let (parent, verb) = (head.parse_object_name(false).ok(), head.next_token().token);
        if is(&verb, "detach") {
            return Some(Parsed::Detach { parent: parent? });
        } else if is(&verb, "attach") && is(&head.next_token().token, "partition") {
            return Some(Parsed::Attach {
                parent: parent?,
                child: head.parse_object_name(false).ok()?,
            });
        }
    }
    let mut whole = parser(&tokens);
    let statement = Box::new(whole.parse_statement().ok()?);
    (whole.peek_token().token == Token::EOF).then_some(Parsed::Statement(statement, partition))
}

/// Removes `[LOGICAL] PARTITION BY LIST (..)`, which may stand on either side of `WITH`.
fn take_partition(tokens: &mut Vec<TokenWithSpan>) -> Partitioning {
    let begins = |window: &[TokenWithSpan]| {
        window
            .iter()
            .zip(["partition", "by", "list"])
            .all(|(spanned, word)| is(&spanned.token, word))
            && window[3].token == Token::LParen
    };
    let Some(at) = tokens.windows(4).position(begins) else { return Partitioning::default() };
    let Some(length) = tokens[at..].iter().position(|spanned| spanned.token == Token::RParen)
    else {
        return Partitioning::default();
    };
    let is_logical = at > 0 && is(&tokens[at - 1].token, "logical");
    let clause = tokens.drain(at - usize::from(is_logical)..=at + length);
    let columns =
        clause.skip_while(|spanned| spanned.token != Token::LParen).filter_map(|spanned| {
            match spanned.token {
                Token::Word(word) => Some(word.into_ident(spanned.span)),
                _ => None,
            }
        });
    Partitioning { columns: columns.collect(), is_logical }
}

pub(super) fn folded(ident: &Ident) -> String {
    match ident.quote_style {
        Some(_) => ident.value.clone(),
        None => ident.value.to_ascii_lowercase(),
    }
}

pub(super) fn parts(name: &ObjectName) -> Vec<String> {
    name.0.iter().filter_map(|part| part.as_ident()).map(folded).collect()
}

pub(super) fn column(expr: &Expr) -> Option<&Ident> {
    match expr {
        Expr::Identifier(ident) => Some(ident),
        Expr::CompoundIdentifier(idents) => idents.last(),
        _ => None,
    }
}

/// The table or alias that a column is written with.
pub(super) fn qualifier(expr: &Expr) -> Option<&Ident> {
    match expr {
        Expr::CompoundIdentifier(idents) => idents.iter().rev().nth(1),
        _ => None,
    }
}

pub(super) fn function_name(function: &Function) -> String {
    parts(&function.name).pop().unwrap_or_default()
}

pub(super) fn arguments(function: &Function) -> impl Iterator<Item = &Expr> {
    let list = match &function.args {
        FunctionArguments::List(list) => list.args.as_slice(),
        _ => &[],
    };
    list.iter().filter_map(|argument| match argument {
        FunctionArg::Unnamed(FunctionArgExpr::Expr(expr)) => Some(expr),
        _ => None,
    })
}

/// Where its first name or value is. sqlparser's own spans recurse through a whole chain.
pub(super) fn start(expr: &Expr) -> Location {
    let found = visit_expressions(expr, |part| {
        let span = match part {
            Expr::Function(function) => {
                function.name.0.first().and_then(|part| part.as_ident()).map(|name| name.span)
            }
            Expr::Value(value) => Some(value.span),
            _ => column(part).map(|name| name.span),
        };
        span.map_or(ControlFlow::Continue(()), |span| ControlFlow::Break(span.start))
    });
    found.break_value().unwrap_or(Location::empty())
}

/// A table's name that is given as text.
pub(super) fn name_in(text: &str) -> Option<ObjectName> {
    Parser::new(&PostgreSqlDialect {}).try_with_sql(text).ok()?.parse_object_name(false).ok()
}
