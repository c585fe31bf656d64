//! What one request may hold. Nothing is kept from one request to the next.

use super::messages;
use crate::Failure;
use crate::hologres_limits::MAX_SQL_CHARS;
use crate::postgres::Outline;

const SESSION_VERBS: [&str; 12] = [
    "DEALLOCATE",
    "DECLARE",
    "DISCARD",
    "LISTEN",
    "LOAD",
    "LOCK",
    "PREPARE",
    "RELEASE",
    "RESET",
    "SAVEPOINT",
    "SET",
    "USE",
];

/// One statement, or several joined by `;`.
pub(crate) struct Batch {
    pub only_reads: bool,
    /// A failure undoes all of it. Whether bare statements share a transaction is not documented.
    pub is_atomic: bool,
}

impl Batch {
    pub fn check(sql: &str) -> Result<Self, Failure> {
        let refuse = |message| Err(Failure::Rejected(message));
        // The server may count a character beyond U+FFFF as two, as Java does.
        let length = sql.encode_utf16().count();
        if length > MAX_SQL_CHARS {
            return refuse(messages::hologres_statement_too_long(length, MAX_SQL_CHARS));
        }
        if sql.contains('\0') {
            return Err(Failure::Rejected(crate::messages::statement_has_nul()));
        }
        let outline = Outline::of(sql);
        let (mut is_open, mut is_stray, mut commits, mut last) = (false, false, 0, None);
        for words in &outline.statements {
            match words[0].as_str() {
                "BEGIN" | "START" => is_open = true,
                "ROLLBACK" if words.iter().any(|word| word == "TO") => is_stray |= !is_open,
                "COMMIT" | "END" | "ROLLBACK" | "ABORT" => {
                    let chains = words.ends_with(&["AND".into(), "CHAIN".into()]);
                    is_stray |= !std::mem::replace(&mut is_open, chains);
                    commits += 1;
                }
                _ => {
                    commits += usize::from(!is_open && !needs_session(words));
                    last = Some(words);
                }
            }
        }
        if is_stray || (is_open && outline.is_complete) {
            return refuse(messages::hologres_transaction_split());
        }
        if let Some(words) = last.filter(|words| needs_session(words)) {
            let verb = &words[0];
            return refuse(messages::hologres_needs_session(verb));
        }
        let verbs: Vec<&str> = outline.verbs().collect();
        let settings = verbs.iter().take_while(|verb| ["SET", "RESET"].contains(verb)).count();
        let is_wrapped = matches!(verbs[settings..], ["BEGIN" | "START", .., "COMMIT" | "END"]);
        let is_atomic = outline.is_complete
            && commits <= 1
            && (is_wrapped || !outline.may_commit_unseen())
            && !outline.hologres_may_keep_a_write();
        Ok(Self { only_reads: outline.only_reads(), is_atomic })
    }
}

/// Whether the statement is of use only to a later one on the same connection.
fn needs_session(words: &[String]) -> bool {
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    let makes_temporary = |pair: &[&str]| {
        matches!(pair, ["CREATE" | "REPLACE" | "LOCAL" | "GLOBAL" | "INTO", "TEMP" | "TEMPORARY"])
    };
    match words[..] {
        ["SELECT", "SET_CONFIG", ..] | ["SELECT", "PG_CATALOG", "SET_CONFIG", ..] => true,
        ["CREATE" | "SELECT", ..] => words.windows(2).any(makes_temporary),
        _ => SESSION_VERBS.contains(&words[0]),
    }
}
