//! This module sends an alert by e-mail.

use lettre::message::Mailbox;
use lettre::message::header::ContentType;
use lettre::transport::smtp::authentication::Credentials;
use lettre::{AsyncSmtpTransport, AsyncTransport, Tokio1Executor};
use percent_encoding::percent_decode_str;
use rota_message::Message;
use rota_protocol::{Alert, Channel, Error, Result};

use super::destination::{Destination, Envelope};
use super::failure::SendFailure;
use crate::alerts::messages;

impl Destination {
    pub(super) fn check_email(&self, channel: &Channel) -> Result<Envelope> {
        let url = &self.url;
        let is_encrypted = match (url.scheme(), url.query()) {
            ("smtps", None) | ("smtp", Some("tls=required")) => true,
            ("smtp", None) => false,
            _ => return Err(Error::invalid("url", messages::smtp_url_form())),
        };
        if url.password().is_some()
            || url.fragment().is_some()
            || self.secret.is_some() == url.username().is_empty()
        {
            return Err(Error::invalid("url", messages::smtp_login_form()));
        }
        if self.secret.is_some() && !is_encrypted && !self.is_loopback() {
            return Err(Error::invalid(
                "url",
                messages::smtp_password_needs_tls(&messages::smtp_url_form()),
            ));
        }
        let mailbox = |field, text: &str| {
            let parsed =
                text.parse().ok().filter(|_| text.len() <= 320 && !text.contains(char::is_control));
            parsed.ok_or_else(|| Error::invalid(field, messages::email_address_invalid()))
        };
        let from = mailbox("from", channel.from.as_deref().unwrap_or_default())?;
        let to: Vec<Mailbox> =
            channel.to.iter().map(|to| mailbox("to", to)).collect::<Result<_>>()?;
        if to.is_empty() {
            return Err(Error::invalid("to", messages::email_needs_recipient()));
        }
        Ok(Envelope { from, to })
    }

    pub(super) async fn send_email(
        &self,
        Envelope { from, to }: &Envelope,
        alert: &Alert,
        link: Option<&str>,
    ) -> Result<(), SendFailure> {
        let message =
            to.iter().cloned().fold(lettre::Message::builder(), |message, to| message.to(to));
        let message = message
            .from(from.clone())
            .message_id(Some(format!("<{}@{}>", alert.id, from.email.domain())))
            .subject(alert.heading())
            .header(ContentType::TEXT_PLAIN)
            .body(format!("{}\n{}\n", alert.title, alert.text(link)))
            .map_err(|error| SendFailure::lasting(Message::verbatim(error)))?;
        let failed = |error: lettre::transport::smtp::Error| match error.is_permanent() {
            true => SendFailure::lasting(Message::verbatim(error)),
            false => SendFailure::passing(Message::verbatim(error)),
        };
        let mut server =
            AsyncSmtpTransport::<Tokio1Executor>::from_url(self.url.as_str()).map_err(failed)?;
        if let Some(password) = &self.secret {
            let user = percent_decode_str(self.url.username()).decode_utf8_lossy().into_owned();
            server = server.credentials(Credentials::new(user, password.expose().to_owned()));
        }
        server.build::<Tokio1Executor>().send(message).await.map(drop).map_err(failed)
    }
}
