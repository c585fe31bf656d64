//! TLS and passwords, on real PostgreSQL.

use rota_core::EngineKind;
use serde_json::json;

use super::support::*;
use super::tls::certified;
use crate::{Failure, Settings, Step};

const PASSWORD: &str = "密码 it's";

/// A new user, whom the server asks for TLS and that kind of password.
async fn user_with(method: &str) -> Settings {
    let (admin, user) = (Source::postgres(), unique_name());
    let stored = if method == "md5" { "md5" } else { "scram-sha-256" };
    let sql = format!(
        "SET password_encryption = '{stored}'; \
         CREATE ROLE {user} LOGIN PASSWORD {} IN ROLE {method}_users",
        admin.literal(PASSWORD)
    );
    Script::on(&*admin).run(&sql).await;
    let url = variable("POSTGRES_URL").replace("postgres@", &format!("{user}@"));
    let ca_pem = Some(std::fs::read_to_string(variable("POSTGRES_CA")).unwrap());
    Settings { ca_pem, ..at(EngineKind::Postgres, &url) }
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn every_kind_of_password_works_over_tls() {
    for method in ["scram", "md5", "clear"] {
        let settings = user_with(method).await;
        let mut script = Script::on(&*Source::new(&settings, password(PASSWORD)));
        let is_tls = script.rows("SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()").await;
        assert_eq!(is_tls, json!([[true]]));
        let slow = "DO $$ BEGIN RAISE NOTICE 'begun'; PERFORM pg_sleep(600); END $$";
        let result = script.watch(slow, &mut Watcher::cancelling_at_note("begun")).await;
        assert_eq!(result, Err(Failure::Cancelled { may_have_written: false }));

        let wrong = Source::new(&settings, password("wrong"));
        assert_step(&*wrong, Step::Login, "password authentication failed").await;
        assert_has(&Script::on(&*wrong).rejected("SELECT 1").await, "28P01");
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_test_names_the_step_that_failed() {
    let good = user_with("scram").await;
    let url = good.url.clone().unwrap();
    let with_url = |url: String| Settings { url: Some(url), ..good.clone() };
    let (_socket, closed) = closed_port();
    for (settings, step, why) in [
        (with_url(format!("postgres://{closed}/dw")), Step::Address, "cannot be reached"),
        (Settings { ca_pem: Some(certified("other.test").0), ..good.clone() }, Step::Tls, "its CA"),
        (with_url(url.replace("127.0.0.1", "localhost")), Step::Tls, "not valid for"),
        (Settings { ca_pem: None, ..good.clone() }, Step::Login, "no encryption"),
        (with_url(format!("{url}_missing")), Step::Query, "does not exist"),
    ] {
        assert_step(&*Source::new(&settings, password(PASSWORD)), step, why).await;
    }
    assert_step(&*Source::new(&good, None), Step::Login, "asks for a password").await;
}
