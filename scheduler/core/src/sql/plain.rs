//! Fills in text that is the same for every slot.

use super::date_expression::Moment;
use super::error::ScriptFault;
use super::expand::Expansion;
use super::lexer::{Syntax, Token, tokenize};
use super::lookalikes;
use super::param::{Param, built_in};
use super::placeholders::{self, Names};
use super::variables::unprefixed;

/// Fills in a name, such as that of an upstream.
pub fn expand_plain<'p>(
    text: &str,
    max_bytes: usize,
    declared: impl Fn(&str) -> Option<&'p Param>,
) -> Result<String, ScriptFault> {
    let expansion = expand(text, max_bytes, &declared)?;
    let whole = Token { text: &expansion.text, offset: 0, is_raw: true };
    check_placeholders(&expansion, &[whole], &declared)?;
    Ok(expansion.text)
}

/// Fills in a piece of SQL, such as an indicator's condition.
pub fn expand_fragment<'p>(
    text: &str,
    max_bytes: usize,
    declared: impl Fn(&str) -> Option<&'p Param>,
) -> Result<String, ScriptFault> {
    let expansion = expand(text, max_bytes, &declared)?;
    let sql = &expansion.text;
    // SQL with an open string or comment is refused later, when it is parsed.
    if (sql.contains(['$', '{']) || !sql.is_ascii())
        && let Ok(tokens) = tokenize(sql, Syntax::Standard)
    {
        check_placeholders(&expansion, &tokens, &declared)?;
        lookalikes::check(sql, 0..sql.len(), &tokens, Syntax::Standard)
            .map_err(|found| expansion.as_written(found).1)?;
    }
    Ok(expansion.text)
}

fn expand<'t, 'p>(
    text: &'t str,
    max_bytes: usize,
    declared: &dyn Fn(&str) -> Option<&'p Param>,
) -> Result<Expansion<'t>, ScriptFault> {
    let expansion = Expansion::new(text, |name, out| {
        let name = unprefixed(name).unwrap_or(name);
        let param = declared(name).or(built_in(name));
        let param = param.ok_or_else(|| ScriptFault::UnknownParam(name.to_owned()))?;
        if !param.is_plain() {
            return Err(ScriptFault::NotPlain(name.to_owned()));
        }
        param.write(Moment::default(), out);
        if out.len() > max_bytes { Err(ScriptFault::LongExpansion(max_bytes)) } else { Ok(()) }
    });
    expansion.map_err(|(_, fault)| fault)
}

fn check_placeholders<'p>(
    expansion: &Expansion,
    tokens: &[Token],
    declared: &dyn Fn(&str) -> Option<&'p Param>,
) -> Result<(), ScriptFault> {
    let names = Names { declared, is_set: &|_| false };
    let Err((at, fault)) = placeholders::check(expansion, tokens, &names) else { return Ok(()) };
    // The advice for a script would lead to a date, which cannot stand here either.
    let is_dated = |name| declared(name).or(built_in(name)).is_some_and(|param| !param.is_plain());
    Err(match &fault {
        ScriptFault::InlineDate(date) => ScriptFault::NotPlain(date.clone()),
        ScriptFault::BareName { name, .. } | ScriptFault::NestedParam { name, .. }
            if is_dated(name) =>
        {
            ScriptFault::NotPlain(name.clone())
        }
        _ => expansion.as_written((at, fault.clone())).1,
    })
}
