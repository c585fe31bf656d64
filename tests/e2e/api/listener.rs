//! The daemon's port: TLS, the refusal to do without it beyond loopback, and stalled clients.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};

use reqwest::Certificate;
use reqwest::blocking::Client;

use crate::support::{Daemon, Output, PATIENCE, Reply, assert_has, rota, write_project};

#[test]
fn with_a_certificate_the_port_speaks_only_https_and_cookies_are_secure() {
    let certified = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
    let (certificate, key) = (certified.cert.pem(), certified.signing_key.serialize_pem());
    let parent = tempfile::tempdir().unwrap();
    let config = "tls_cert = 'chain.pem'\ntls_key = 'key.pem'";
    let files = [("chain.pem", certificate.as_str()), ("key.pem", &key), ("rota.toml", config)];
    let config = write_project(parent.path(), "etc", &files).join("rota.toml");
    let daemon = Daemon::start_with(&["serve", "--config", config.to_str().unwrap()]);
    assert!(daemon.url.starts_with("https://127.0.0.1:"));

    let trusted = [Certificate::from_pem(certificate.as_bytes()).unwrap()];
    let client = Client::builder().no_proxy().redirect(reqwest::redirect::Policy::none());
    let client = client.tls_certs_only(trusted).build().unwrap();
    let me = client.get(format!("{}/api/v1/me", daemon.url)).bearer_auth(&daemon.token);
    assert_eq!(Reply::of(me).expect(200)["name"], "admin");
    let sign_in = client.post(format!("{}/sign-in", daemon.url)).form(&[("token", &daemon.token)]);
    assert_has(Reply::of(sign_in).header("set-cookie"), "; Secure");
    assert!(client.get(daemon.url.replace("https", "http") + "/healthz").send().is_err());
}

#[test]
fn a_listener_that_would_be_unsafe_or_broken_is_refused_before_anything_starts() {
    // The port is taken, so that even a broken check could not listen beyond loopback.
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = taken.local_addr().unwrap().port();
    let (everywhere, here) = (format!("0.0.0.0:{port}"), format!("127.0.0.1:{port}"));
    let home = tempfile::tempdir().unwrap();
    std::fs::write(home.path().join("bad.pem"), "not PEM").unwrap();
    let cases: [(&[&str], &str); 4] = [
        (&[&everywhere], "--allow-plain-http"),
        (&[&here, "--tls-cert", "bad.pem"], "--tls-key"),
        (&[&here, "--tls-cert", "bad.pem", "--tls-key", "bad.pem"], "cannot use bad.pem"),
        (&[&here], "choose another with --listen"),
    ];
    for (arguments, way_out) in cases {
        let mut serve = rota(home.path(), &["serve", "--data", "data", "--listen"]);
        assert_has(&Output::of(serve.args(arguments), "").expect(1).stderr, way_out);
        assert!(!home.path().join("data").exists());
    }
}

/// It takes half a minute.
#[test]
fn a_connection_that_stalls_before_its_headers_end_is_closed() {
    let daemon = Daemon::start();
    let begun = "GET /healthz HTTP/1.1\r\n";
    let streams = ["", begun, &format!("{begun}Host: rota\r\n\r\n{begun}")].map(|sent| {
        let mut stream = TcpStream::connect(daemon.url.trim_start_matches("http://")).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        stream.write_all(sent.as_bytes()).unwrap();
        stream
    });
    for mut stream in streams {
        stream.read_to_end(&mut Vec::new()).expect("the daemon kept it open");
    }
}
