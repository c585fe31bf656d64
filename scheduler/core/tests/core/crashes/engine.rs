//! Three engines, with the behaviour that docs/recovery.md gives for the real ones.

use fastrand::Rng;
use rota_core::runner::Outcome;
use rota_core::sql::{Statement, StatementKind};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    /// A query has a handle before it starts, and the client holds the session.
    Trino,
    /// A query starts on arrival and gets its handle then. The server holds the session.
    Hive,
    /// The session is the connection.
    Postgres,
}

impl Kind {
    pub const ALL: [Self; 3] = [Self::Trino, Self::Hive, Self::Postgres];

    pub fn name(self) -> &'static str {
        ["trino", "hive", "postgres"][self as usize]
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Handle {
    pub session: usize,
    /// It is absent between statements, and on Hive until the server has named the query.
    pub query: Option<usize>,
}

pub struct Session {
    pub engine: Kind,
    pub is_open: bool,
    /// The queries whose writes wait for a COMMIT.
    transaction: Option<Vec<usize>>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Stage {
    Accepted,
    Running,
    Ended(Outcome),
}

#[derive(Debug)]
pub struct Query {
    pub session: usize,
    pub attempt: usize,
    pub statement: Statement,
    pub stage: Stage,
}

#[derive(Debug, Clone, Copy)]
pub enum Event {
    Started(usize),
    /// The query's write is in the table for good.
    Wrote(usize),
    /// The engine, not the daemon, has done the attempt harm.
    Harmed {
        attempt: usize,
    },
}

#[derive(Default)]
pub struct Engines {
    pub sessions: Vec<Session>,
    pub queries: Vec<Query>,
    pub running: Vec<usize>,
    pub is_cut_off: [bool; 3],
    pub events: Vec<Event>,
}

impl Engines {
    pub fn answers(&self, engine: Kind) -> bool {
        !self.is_cut_off[engine as usize]
    }

    pub fn open(&mut self, engine: Kind) -> usize {
        self.sessions.push(Session { engine, is_open: true, transaction: None });
        self.sessions.len() - 1
    }

    pub fn accept(&mut self, session: usize, attempt: usize, statement: Statement) -> usize {
        self.queries.push(Query { session, attempt, statement, stage: Stage::Accepted });
        self.queries.len() - 1
    }

    /// Starting a query twice does no harm.
    pub fn start(&mut self, id: usize) {
        let query = &mut self.queries[id];
        if query.stage != Stage::Accepted {
        } else if self.sessions[query.session].is_open {
            query.stage = Stage::Running;
            self.running.push(id);
            self.events.push(Event::Started(id));
        } else {
            query.stage = Stage::Ended(Outcome::Rejected);
            self.events.push(Event::Harmed { attempt: query.attempt });
        }
    }

    /// What the engine says, and whether the statement took effect, can differ.
    pub fn end(&mut self, id: usize, says: Outcome, takes_effect: bool) {
        let query = &mut self.queries[id];
        query.stage = Stage::Ended(says);
        self.running.retain(|&other| other != id);
        let transaction = &mut self.sessions[query.session].transaction;
        match (query.statement.kind, &mut *transaction) {
            _ if !takes_effect => {}
            (StatementKind::Begin, _) => *transaction = Some(Vec::new()),
            (StatementKind::Rollback, _) => *transaction = None,
            (StatementKind::Commit, _) => {
                self.events.extend(transaction.take().into_iter().flatten().map(Event::Wrote));
            }
            (StatementKind::Read | StatementKind::Session, _) => {}
            (_, Some(waiting)) => waiting.push(id),
            (_, None) => self.events.push(Event::Wrote(id)),
        }
    }

    pub fn fail(&mut self, id: usize, says: Outcome, rng: &mut Rng) {
        self.events.push(Event::Harmed { attempt: self.queries[id].attempt });
        self.end(id, says, says != Outcome::Rejected && rng.bool());
    }

    /// A cancel can come just too late to stop the write.
    pub fn cancel(&mut self, id: usize, rng: &mut Rng) {
        let stage = self.queries[id].stage;
        if !matches!(stage, Stage::Ended(_)) {
            let says = Outcome::Cancelled { may_have_written: true };
            self.end(id, says, stage == Stage::Running && rng.bool());
        }
    }

    /// On Trino, closing reaches only the query that the handle names.
    pub fn close(&mut self, Handle { session, query }: Handle, rng: &mut Rng) {
        let by_session = self.sessions[session].engine != Kind::Trino;
        let in_session =
            self.running.iter().filter(|&&id| by_session && self.queries[id].session == session);
        for id in in_session.copied().chain(query).collect::<Vec<_>>() {
            self.cancel(id, rng);
        }
        self.sessions[session].is_open = false;
    }

    /// The engine forgets every query, even one that has succeeded.
    pub fn restart(&mut self, engine: Kind, rng: &mut Rng) {
        for id in 0..self.queries.len() {
            let Query { session, attempt, stage, .. } = self.queries[id];
            if self.sessions[session].engine == engine && self.sessions[session].is_open {
                self.events.push(Event::Harmed { attempt });
                self.end(id, Outcome::Lost, stage == Stage::Running && rng.bool());
            }
        }
        for session in self.sessions.iter_mut().filter(|session| session.engine == engine) {
            session.is_open &= engine == Kind::Trino && session.transaction.is_none();
        }
    }

    /// Nobody has polled for longer than Trino's client time-out.
    pub fn abandon(&mut self, rng: &mut Rng) {
        for id in self.running.clone() {
            if self.sessions[self.queries[id].session].engine == Kind::Trino {
                self.fail(id, Outcome::Lost, rng);
            }
        }
    }
}
