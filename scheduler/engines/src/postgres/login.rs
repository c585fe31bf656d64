//! The start of a connection: its settings and its password.

use std::io;

use postgres_protocol::authentication::md5_hash;
use postgres_protocol::authentication::sasl::{ChannelBinding, SCRAM_SHA_256, ScramSha256};
use postgres_protocol::message::backend::Message as BackendMessage;
use postgres_protocol::message::frontend;
use rota_message::Message;

use super::messages;
use super::report::Report;
use super::target::Target;
use super::wire::{Wire, describe, out_of_turn};
use crate::redactor::MAX_ERROR_CHARS;
use crate::{Failure, SessionOptions, Step, TestFailure};

/// Why there is no connection.
pub(super) struct Refusal {
    pub failure: TestFailure,
    /// Whether waiting may help.
    pub is_transient: bool,
}

impl Refusal {
    pub fn transient(step: Step, message: Message) -> Self {
        Self { failure: TestFailure { step, message }, is_transient: true }
    }

    pub fn broken(target: &Target, error: &io::Error) -> Self {
        let is_foreign =
            matches!(error.kind(), io::ErrorKind::InvalidData | io::ErrorKind::InvalidInput);
        let (server, cause) = (&target.address(), &describe(error));
        let message = match is_foreign {
            true => messages::postgres_reply_unusable(server, cause),
            false => crate::messages::engine_no_reply(server, cause),
        };
        Self { failure: TestFailure { step: Step::Address, message }, is_transient: !is_foreign }
    }

    fn of_login(message: Message) -> Self {
        Self { failure: TestFailure { step: Step::Login, message }, is_transient: false }
    }

    pub fn by_server(target: &Target, report: &Report) -> Self {
        let why = target.redactor.quote_message(&report.describe(""), MAX_ERROR_CHARS);
        let message = messages::postgres_connection_refused(&target.address(), &why);
        match report.code.get(..2) {
            Some("28") => Self::of_login(message),
            // The server is out of connections, or is starting or stopping.
            Some("08" | "53" | "57") => Self::transient(Step::Login, message),
            _ => Self { failure: TestFailure { step: Step::Query, message }, is_transient: false },
        }
    }
}

impl From<Refusal> for Failure {
    fn from(Refusal { failure, is_transient }: Refusal) -> Self {
        if is_transient {
            Self::Unreachable(failure.message)
        } else {
            Self::Rejected(failure.message)
        }
    }
}

/// The server takes a cancel request only with this key.
#[derive(Clone, Copy)]
pub(super) struct CancelKey {
    pub process: i32,
    pub secret: i32,
}

pub(super) async fn log_in(
    wire: &mut Wire,
    target: &Target,
    options: &SessionOptions,
) -> Result<CancelKey, Refusal> {
    let broken = |error| Refusal::broken(target, &error);
    let password = || {
        let missing = || Refusal::of_login(messages::postgres_password_needed(&target.address()));
        target.password.as_ref().map(|secret| secret.expose().as_bytes()).ok_or_else(missing)
    };
    start(wire, target, options).await.map_err(broken)?;
    let (mut scram, mut key) = (None, None);
    loop {
        let sent = match wire.receive().await.map_err(broken)? {
            BackendMessage::AuthenticationCleartextPassword => {
                let password = password()?;
                wire.send(|out| frontend::password_message(password, out)).await
            }
            BackendMessage::AuthenticationMd5Password(body) => {
                let hash = md5_hash(target.user.as_bytes(), password()?, body.salt());
                wire.send(|out| frontend::password_message(hash.as_bytes(), out)).await
            }
            BackendMessage::AuthenticationSasl(_) => {
                let first = ScramSha256::new(password()?, ChannelBinding::unsupported());
                let first = scram.insert(first).message();
                wire.send(|out| frontend::sasl_initial_response(SCRAM_SHA_256, first, out)).await
            }
            BackendMessage::AuthenticationSaslContinue(body) if let Some(scram) = &mut scram => {
                scram.update(body.data()).map_err(broken)?;
                wire.send(|out| frontend::sasl_response(scram.message(), out)).await
            }
            BackendMessage::AuthenticationSaslFinal(body) if let Some(mut scram) = scram.take() => {
                scram.finish(body.data())
            }
            BackendMessage::AuthenticationGss | BackendMessage::AuthenticationSspi => {
                let why = messages::postgres_kerberos_unsupported(&target.address());
                return Err(Refusal::of_login(why));
            }
            BackendMessage::BackendKeyData(body) => {
                key = Some(CancelKey { process: body.process_id(), secret: body.secret_key() });
                Ok(())
            }
            BackendMessage::AuthenticationOk
            | BackendMessage::ParameterStatus(_)
            | BackendMessage::NoticeResponse(_) => Ok(()),
            // A server that began SCRAM must have proved that it knows the password.
            BackendMessage::ReadyForQuery(_) if let (Some(key), None) = (key, &scram) => {
                return Ok(key);
            }
            BackendMessage::ErrorResponse(body) => {
                let report = Report::read(body.fields()).map_err(broken)?;
                return Err(Refusal::by_server(target, &report));
            }
            _ => Err(out_of_turn()),
        };
        sent.map_err(broken)?;
    }
}

async fn start(wire: &mut Wire, target: &Target, options: &SessionOptions) -> io::Result<()> {
    // The server keeps 63 bytes of ASCII.
    let label = options.label.chars().map(|c| if c.is_control() { ' ' } else { c });
    let name: String = "rota ".chars().chain(label).take(63).collect();
    let path = target.schema.as_ref().map(|schema| format!("\"{}\"", schema.replace('"', "\"\"")));
    let mut parameters = vec![
        ("user", target.user.as_str()),
        ("database", &target.database),
        ("application_name", name.trim_end()),
        ("client_encoding", "UTF8"),
        ("DateStyle", "ISO"),
        // Before PostgreSQL 12, which includes Hologres, floats lose digits without it.
        ("extra_float_digits", "3"),
        // A backslash in a literal is itself, as Rota assumes when it splits and fills in SQL.
        ("standard_conforming_strings", "on"),
    ];
    parameters.extend(options.time_zone.as_deref().map(|zone| ("TimeZone", zone)));
    parameters.extend(path.as_deref().map(|path| ("search_path", path)));
    wire.send(|out| frontend::startup_message(parameters, out)).await
}
