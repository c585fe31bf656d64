//! What the keywords of a request in PostgreSQL's SQL say about its effects.

use sqlparser::dialect::PostgreSqlDialect;
use sqlparser::tokenizer::{Token, Tokenizer};

const WRITING_WORDS: [&str; 4] = ["INTO", "UPDATE", "DELETE", "MERGE"];

pub(crate) struct Outline {
    /// Each statement's unquoted words, in upper case.
    pub statements: Vec<Vec<String>>,
    /// This is false if the end of the text could not be read, and is left for the server to judge.
    pub is_complete: bool,
    body_may_commit: bool,
}

impl Outline {
    pub fn of(sql: &str) -> Self {
        let mut tokens = Vec::new();
        let mut tokenizer = Tokenizer::new(&PostgreSqlDialect {}, sql);
        let is_complete = tokenizer.tokenize_with_location_into_buf(&mut tokens).is_ok();
        let statements = (tokens.split(|span| span.token == Token::SemiColon))
            .map(|spans| spans.iter().filter_map(|span| word(&span.token)).collect::<Vec<_>>())
            .filter(|words| !words.is_empty())
            .collect();
        let lower = sql.to_ascii_lowercase();
        let body_may_commit = lower.contains("commit") || lower.contains("call");
        Self { statements, is_complete, body_may_commit }
    }

    pub fn verbs(&self) -> impl Iterator<Item = &str> {
        self.statements.iter().map(|words| words[0].as_str())
    }

    pub fn only_reads(&self) -> bool {
        self.is_complete
            && self
                .verbs()
                .all(|verb| ["SELECT", "WITH", "VALUES", "TABLE", "SHOW"].contains(&verb))
            && !WRITING_WORDS.iter().any(|word| self.has(word))
    }

    /// Outside a transaction, these can commit and then fail.
    pub fn may_commit_unseen(&self) -> bool {
        self.verbs().any(|verb| verb == "CALL" || (verb == "DO" && self.body_may_commit))
            || self.has("CONCURRENTLY")
    }

    /// Hologres promises to undo a finished write only if `hg_experimental_enable_transaction` is
    /// on.
    pub fn hologres_may_keep_a_write(&self) -> bool {
        let mut earlier = self.verbs().take(self.statements.len().saturating_sub(1));
        earlier.any(|verb| ["INSERT", "UPDATE", "DELETE", "WITH"].contains(&verb))
            && !self.statements.iter().any(|words| {
                words.iter().any(|word| word == "HG_EXPERIMENTAL_ENABLE_TRANSACTION")
                    && words.last().is_some_and(|word| word == "ON" || word == "TRUE")
            })
    }

    fn has(&self, wanted: &str) -> bool {
        self.statements.iter().flatten().any(|word| word == wanted)
    }
}

fn word(token: &Token) -> Option<String> {
    match token {
        Token::Word(word) if word.quote_style.is_none() => Some(word.value.to_ascii_uppercase()),
        _ => None,
    }
}
