//! Replies that real PostgreSQL never sends.

use rota_core::EngineKind;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpListener;

use super::support::*;
use crate::{Failure, Step};

pub fn message(tag: u8, body: &[u8]) -> Vec<u8> {
    [&[tag], &(body.len() as i32 + 4).to_be_bytes()[..], body].concat()
}

/// Gives its first client one reply for each message, and then goes away.
async fn server(options: &str, replies: Vec<Vec<u8>>) -> Source {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("postgres://{}/dw{options}", listener.local_addr().unwrap());
    tokio::spawn(async move {
        let (mut stream, _) = listener.accept().await.unwrap();
        for reply in replies {
            assert_ne!(stream.read(&mut [0; 4096]).await.unwrap(), 0);
            stream.write_all(&reply).await.unwrap();
        }
    });
    Source::new(&at(EngineKind::Postgres, &url), password("x"))
}

fn bad_replies() -> [(Vec<u8>, &'static str); 5] {
    [
        (b"HTTP/1.1 400 Bad Request\r\n\r\n<html>".into(), "another protocol"),
        (b"D\x7f\xff\xff\xff".into(), "more than 64 MiB"),
        (b"D\xff\xff\xff\xff".into(), "length"),
        (message(b'C', b"INSERT 0 1\0")[..9].into(), "the connection closed"),
        (message(b'D', &[0, 0]), "out of turn"),
    ]
}

#[tokio::test]
async fn a_bad_reply_to_the_login_leaves_no_doubt() {
    for (bad, why) in bad_replies() {
        assert_step(&*server("", vec![bad.clone()]).await, Step::Address, why).await;
        let result = Script::on(&*server("", vec![bad]).await).try_run("DELETE FROM t").await;
        assert!(
            matches!(result, Err(Failure::Rejected(_) | Failure::Unreachable(_))),
            "{result:?}"
        );
    }
}

#[tokio::test]
async fn a_bad_reply_to_a_statement_is_unknown() {
    let ready = message(b'Z', b"I");
    let welcome = [message(b'R', &[0; 4]), message(b'K', &[0; 8]), ready.clone()].concat();
    for (bad, why) in bad_replies() {
        let mut script = Script::on(&*server("", vec![welcome.clone(), ready.clone(), bad]).await);
        assert_fails!(script.try_run("DELETE FROM t").await, Unknown, why);
        assert_has(&script.rejected("SELECT 1").await, "session was lost");
    }
}

#[tokio::test]
async fn a_server_cannot_skip_tls_or_its_half_of_the_login() {
    let source = server("?sslmode=verify-full", vec![b"N".into()]).await;
    assert_step(&*source, Step::Tls, "offers no TLS").await;

    let scram = message(b'R', b"\0\0\0\x0aSCRAM-SHA-256\0\0");
    let welcome = [message(b'R', &[0; 4]), message(b'K', &[0; 8]), message(b'Z', b"I")].concat();
    assert_step(&*server("", vec![scram, welcome]).await, Step::Address, "out of turn").await;
}
