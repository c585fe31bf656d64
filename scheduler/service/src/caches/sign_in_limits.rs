//! This module checks passwords, and limits failed sign-ins.

use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use argon2::Argon2;
use argon2::password_hash::phc::PasswordHash;
use argon2::password_hash::{PasswordHasher, PasswordVerifier};
use rota_engines::Secret;
use rota_protocol::{Error, Result};
use rota_runtime::sha256_hex;
use tokio::sync::Semaphore;

const WINDOW: Duration = Duration::from_secs(15 * 60);

/// One address soon runs out of tries at one user, without locking that user out everywhere.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Counter {
    UserAtAddress(String, IpAddr),
    User(String),
    Address(IpAddr),
}

impl Counter {
    fn limit(&self) -> u32 {
        match self {
            Self::UserAtAddress(..) => 5,
            Self::User(_) => 50,
            Self::Address(_) => 100,
        }
    }
}

pub(crate) struct SignInLimits {
    /// This counts the failures since the start of each counter's window.
    failures: Mutex<HashMap<Counter, (Instant, u32)>>,
    /// This limits the hashes that run at once, since each takes 19 MB and most of a core.
    hashers: Semaphore,
}

impl Default for SignInLimits {
    fn default() -> Self {
        Self { failures: Mutex::default(), hashers: Semaphore::new(2) }
    }
}

/// A try counts as failed until it is forgiven, so that parallel tries are counted too.
pub(crate) struct Try(Vec<Counter>);

impl SignInLimits {
    pub(crate) fn admit(&self, user: Option<&str>, address: IpAddr, now: Instant) -> Result<Try> {
        let user = user.map(sha256_hex);
        let of_user = user
            .into_iter()
            .flat_map(|user| [Counter::UserAtAddress(user.clone(), address), Counter::User(user)]);
        let counters: Vec<Counter> = of_user.chain([Counter::Address(address)]).collect();
        let mut failures = self.failures.lock().unwrap_or_else(PoisonError::into_inner);
        failures.retain(|_, &mut (since, _)| now < since + WINDOW);
        let spent = counters.iter().filter_map(|counter| {
            failures.get(counter).filter(|failed| failed.1 >= counter.limit())
        });
        if let Some(until) = spent.map(|&(since, _)| since + WINDOW).max() {
            return Err(Error::Throttled { wait_secs: (until - now).as_secs().max(1) });
        }
        for counter in &counters {
            failures.entry(counter.clone()).or_insert((now, 0)).1 += 1;
        }
        Ok(Try(counters))
    }

    pub(crate) fn forgive(&self, Try(counters): Try) {
        let mut failures = self.failures.lock().unwrap_or_else(PoisonError::into_inner);
        for counter in counters {
            if let Some((_, count)) = failures.get_mut(&counter) {
                *count = if matches!(counter, Counter::UserAtAddress(..)) {
                    0
                } else {
                    count.saturating_sub(1)
                };
            }
        }
    }

    pub(crate) async fn hash(&self, password: Secret) -> Result<String> {
        let _turn = self.hashers.acquire().await;
        let hash = move || {
            Argon2::default()
                .hash_password(password.expose().as_bytes())
                .map(|hash| hash.to_string())
        };
        tokio::task::spawn_blocking(hash).await?.map_err(Error::internal)
    }

    /// Checks a password. It takes as long without a hash, so that timing does not reveal which
    /// users exist.
    pub(crate) async fn verify(&self, password: Secret, hash: Option<String>) -> Result<bool> {
        let Some(hash) = hash else { return self.hash(password).await.map(|_| false) };
        let _turn = self.hashers.acquire().await;
        let verify = move || {
            let matches = |hash| {
                Argon2::default().verify_password(password.expose().as_bytes(), &hash).is_ok()
            };
            PasswordHash::new(&hash).is_ok_and(matches)
        };
        Ok(tokio::task::spawn_blocking(verify).await?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn five_failures_shut_one_address_out_of_one_user_for_a_quarter_of_an_hour() {
        let (gate, start) = (SignInLimits::default(), Instant::now());
        let (here, there) = (IpAddr::from([127, 0, 0, 1]), IpAddr::from([127, 0, 0, 2]));
        for _ in 0..20 {
            gate.forgive(gate.admit(Some("ann"), here, start).unwrap());
        }
        for _ in 0..5 {
            gate.admit(Some("ann"), here, start).unwrap();
        }
        let later = start + Duration::from_secs(600);
        assert!(matches!(
            gate.admit(Some("ann"), here, later),
            Err(Error::Throttled { wait_secs: 300 })
        ));
        assert!(gate.admit(Some("ann"), there, later).is_ok());
        assert!(gate.admit(Some("bo"), here, later).is_ok());
        assert!(gate.admit(Some("ann"), here, start + WINDOW).is_ok());
    }
}
