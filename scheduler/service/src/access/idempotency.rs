//! Idempotency keys: a repeated request gets the first one's reply, and does nothing.

use rota_protocol::{Error, Result, time};
use rota_store::rows;

use super::caller::Caller;
use super::messages;
use crate::service::Service;

const KEEP_MS: i64 = 24 * 3600 * 1000;
const MAX_KEY_BYTES: usize = 255;

pub enum Claim {
    /// Handle the request, and then pass this to [`Service::settle_claim`].
    First(Ticket),
    Repeat(Vec<u8>),
}

pub struct Ticket(rows::Reply);

impl Service {
    /// The key is stored before the request takes effect, so even a crash cannot double it.
    pub async fn claim(&self, caller: &Caller, key: &str, request: &[u8]) -> Result<Claim> {
        if !(1..=MAX_KEY_BYTES).contains(&key.len()) {
            return Err(Error::invalid(
                "Idempotency-Key",
                messages::idempotency_key_length(MAX_KEY_BYTES),
            ));
        }
        let claim = rows::Reply {
            user_name: caller.name.clone(),
            key: key.to_owned(),
            fingerprint: self.vault.fingerprint(request),
            reply: None,
            created_at: time::now_ms(),
        };
        let Some(first) = self.store.claim_key(claim.clone(), claim.created_at - KEEP_MS).await?
        else {
            return Ok(Claim::First(Ticket(claim)));
        };
        if first.fingerprint != claim.fingerprint {
            return Err(Error::invalid("Idempotency-Key", messages::idempotency_key_reused()));
        }
        let reply = first.reply.as_ref().and_then(|sealed| self.vault.open(&owner(&first), sealed));
        reply.map(Claim::Repeat).ok_or_else(|| Error::Conflict(messages::idempotency_key_pending()))
    }

    /// Keeps the reply, or with `None` frees the key of a request that certainly did nothing.
    /// If that fails the key stays taken, and the caller should still get its true reply.
    pub async fn settle_claim(&self, Ticket(claim): Ticket, reply: Option<Vec<u8>>) {
        let settled = match reply {
            Some(reply) => {
                let reply = Some(self.vault.seal(&owner(&claim), reply));
                self.store.keep_reply(rows::Reply { reply, ..claim }).await
            }
            None => self.store.release_key(&claim.user_name, &claim.key).await,
        };
        if let Err(error) = settled {
            tracing::error!("cannot settle an idempotency key: {error}");
        }
    }
}

fn owner(row: &rows::Reply) -> String {
    format!("{} {}", row.user_name, row.key)
}
