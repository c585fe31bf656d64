//! Alibaba Cloud's request signature, version 3.

use std::collections::BTreeMap;

use aws_lc_rs::{digest, hmac};

use crate::Secret;

const ALGORITHM: &str = "ACS3-HMAC-SHA256";

pub(crate) struct Signer {
    pub key_id: String,
    pub secret: Secret,
    pub security_token: Option<Secret>,
}

pub(crate) struct Request<'a> {
    pub host: &'a str,
    pub path: &'a str,
    pub body: &'a str,
    /// The time is in UTC, to the second.
    pub date: &'a str,
    pub nonce: &'a str,
}

impl Signer {
    /// Every header of an ExecuteStatement request. All are signed.
    pub fn headers(&self, request: &Request) -> BTreeMap<&'static str, String> {
        let body_hash = sha256(request.body);
        let mut headers = BTreeMap::from([
            ("content-type", "application/json"),
            ("host", request.host),
            ("x-acs-action", "ExecuteStatement"),
            ("x-acs-content-sha256", &body_hash),
            ("x-acs-date", request.date),
            ("x-acs-signature-nonce", request.nonce),
            ("x-acs-version", "2022-06-01"),
        ]);
        if let Some(token) = &self.security_token {
            headers.insert("x-acs-accesskey-id", &self.key_id);
            headers.insert("x-acs-security-token", token.expose());
        }
        let lines: String = headers.iter().map(|(name, text)| format!("{name}:{text}\n")).collect();
        let names = headers.keys().copied().collect::<Vec<_>>().join(";");
        let canonical = format!("POST\n{}\n\n{lines}\n{names}\n{body_hash}", request.path);
        let key = hmac::Key::new(hmac::HMAC_SHA256, self.secret.expose().as_bytes());
        let signed = format!("{ALGORITHM}\n{}", sha256(&canonical));
        let authorization = format!(
            "{ALGORITHM} Credential={},SignedHeaders={names},Signature={}",
            self.key_id,
            hex::encode(hmac::sign(&key, signed.as_bytes())),
        );
        headers.insert("authorization", &authorization);
        headers.into_iter().map(|(name, text)| (name, text.to_owned())).collect()
    }
}

fn sha256(text: &str) -> String {
    hex::encode(digest::digest(&digest::SHA256, text.as_bytes()))
}
