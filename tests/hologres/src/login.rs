//! Checks a request's ACS3-HMAC-SHA256 signature, as Alibaba Cloud's gateway does.

use aws_lc_rs::{digest, hmac};
use axum::http::request::Parts;
use chrono::{DateTime, TimeDelta, Utc};

use crate::shared::{KEY_ID, SECRET, SECURITY_TOKEN, Shared, TEMPORARY_KEY_ID};

/// On a refusal, the gateway's error code.
pub fn check(request: &Parts, body: &[u8], shared: &Shared) -> Result<(), &'static str> {
    let require = |holds: bool, code| if holds { Ok(()) } else { Err(code) };
    let header = |name: &str| request.headers.get(name).map_or("", |value| value.to_str().unwrap());
    let parts = header("authorization").strip_prefix("ACS3-HMAC-SHA256 ").unwrap_or_default();
    let part = |name| parts.split(',').find_map(|part| part.strip_prefix(name)).unwrap_or_default();

    match (part("Credential="), header("x-acs-security-token")) {
        (KEY_ID, "") | (TEMPORARY_KEY_ID, SECURITY_TOKEN) => {}
        (TEMPORARY_KEY_ID, "") => return Err("MissingSecurityToken"),
        (KEY_ID | TEMPORARY_KEY_ID, _) => return Err("InvalidSecurityToken.Malformed"),
        _ => return Err("InvalidAccessKeyId.NotFound"),
    }
    let mut names: Vec<&str> = (request.headers.keys().map(|name| name.as_str()))
        .filter(|name| name.starts_with("x-acs-") || ["host", "content-type"].contains(name))
        .collect();
    names.sort();
    require(part("SignedHeaders=") == names.join(";"), "IncompleteSignature")?;
    let canonical = [
        request.method.as_str(),
        request.uri.path(),
        request.uri.query().unwrap_or_default(),
        &names.iter().map(|name| format!("{name}:{}\n", header(name))).collect::<String>(),
        &names.join(";"),
        &sha256(body),
    ];
    let signed = format!("ACS3-HMAC-SHA256\n{}", sha256(canonical.join("\n").as_bytes()));
    let key = hmac::Key::new(hmac::HMAC_SHA256, SECRET.as_bytes());
    let expected = hex::encode(hmac::sign(&key, signed.as_bytes()));
    require(part("Signature=") == expected, "SignatureDoesNotMatch")?;
    require(header("x-acs-content-sha256") == sha256(body), "SignatureDoesNotMatch")?;

    let date = header("x-acs-date").parse::<DateTime<Utc>>();
    let is_recent = date.is_ok_and(|date| (Utc::now() - date).abs() <= TimeDelta::minutes(15));
    require(is_recent, "InvalidTimeStamp.Expired")?;
    let is_new = shared.nonces.lock().unwrap().insert(header("x-acs-signature-nonce").into());
    require(is_new, "SignatureNonceUsed")?;
    require(header("x-acs-action") == "ExecuteStatement", "InvalidAction.NotFound")?;
    require(header("x-acs-version") == "2022-06-01", "InvalidVersion")
}

fn sha256(bytes: &[u8]) -> String {
    hex::encode(digest::digest(&digest::SHA256, bytes))
}
