//! The installation's own row, and the lease that says which daemon leads.
//!
//! The lease only decides when a standby may try. What keeps two leaders from both writing is the
//! term, which a takeover raises and every write checks.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use sea_orm::{
    ActiveModelTrait, ConnectionTrait, DbBackend, EntityTrait, IntoActiveModel, Statement,
    TransactionTrait, Value,
};

use crate::open::column;
use crate::rows::{self, installation};
use crate::writes::add;
use crate::{Error, Fence, Result, Store};

/// The lease uses the database's clock, so that the daemons' own do not matter.
const NOW: &str = "(extract(epoch FROM clock_timestamp()) * 1000)::bigint";

/// A daemon that wants to lead.
#[derive(Debug, Clone)]
pub struct Candidate {
    /// Each process has a new one.
    pub holder: String,
    /// This process last ran on the same folder. It is dead, so its lease need not run out first.
    pub predecessor: String,
    pub url: String,
    pub lease: Duration,
    /// The most writes that it has seen the installation have.
    pub seen_writes: i64,
    /// This tells a SQLite file from its copies.
    pub file_identity: String,
}

#[derive(Debug)]
pub struct Leadership {
    pub installation: rows::Installation,
    /// The leader's URL, while its lease holds.
    pub leader_url: Option<String>,
    pub database_time_ms: i64,
}

fn postgres<const N: usize>(sql: &str, values: [Value; N]) -> Statement {
    // A clock that steps back must not make a dead leader's lease last.
    let held = format!("abs({NOW} - lease.renewed_at) < lease.length_ms");
    let sql = sql.replace("{held}", &held).replace("{now}", NOW);
    Statement::from_sql_and_values(DbBackend::Postgres, sql, values)
}

impl Store {
    /// Creates the installation's row unless it exists, and returns the one that stands.
    pub async fn install(&self, name: String, key_check: String) -> Result<rows::Installation> {
        let row = rows::Installation {
            id: 0,
            name,
            key_check,
            place: None,
            term: 0,
            writer: String::new(),
            writes: 0,
            restored: false,
            clock_before: None,
        };
        let db = self.writer.begin().await?;
        add(&db, row.into_active_model()).await?;
        db.commit().await?;
        self.installation().await?.ok_or(Error::NotInstalled)
    }

    pub async fn installation(&self) -> Result<Option<rows::Installation>> {
        Ok(installation::Entity::find().one(&self.readers).await?)
    }

    pub async fn replace_key(&self, key_check: &str) -> Result<()> {
        let db = self.writer.begin().await?;
        let update = installation::Entity::update_many();
        update.col_expr(installation::Column::KeyCheck, key_check.into()).exec(&db).await?;
        Ok(db.commit().await?)
    }

    /// This works only on PostgreSQL, and waits for no lock.
    pub async fn leadership(&self) -> Result<Leadership> {
        let installation = self.installation().await?.ok_or(Error::NotInstalled)?;
        let query = postgres("SELECT (SELECT url FROM lease WHERE {held}), {now}", []);
        let row = self.readers.query_one_raw(query).await?.ok_or(Error::NotInstalled)?;
        Ok(Leadership {
            installation,
            leader_url: row.try_get_by_index(0)?,
            database_time_ms: row.try_get_by_index(1)?,
        })
    }

    /// Begins a new term, unless another daemon holds the lease. On SQLite the folder's lock
    /// stands for the lease. A database that is not where it was, or has fewer writes than the
    /// candidate has seen, is marked as restored.
    pub async fn lead(&self, candidate: &Candidate) -> Result<Option<Fence>> {
        let db = self.writer.unfenced().begin().await?;
        let mut place = candidate.file_identity.clone();
        if self.is_postgres() {
            if !take_lease(&db, candidate).await? {
                return Ok(None);
            }
            // Loading a dump creates the table anew, so its oid tells a restored database from the
            // original.
            let identity = "SELECT oid || '/' || 'installation'::regclass::oid FROM pg_database \
                 WHERE datname = current_database()";
            place = column::<String>(&db, identity).await?.concat();
        }
        db.execute_unprepared("UPDATE installation SET term = term + 1").await?;
        let old = installation::Entity::find().one(&db).await?.ok_or(Error::NotInstalled)?;
        let has_moved = old.place.as_ref().is_some_and(|old| *old != place);
        let restored = old.restored || has_moved || old.writes < candidate.seen_writes;
        // After a restore the count jumps past any that a standby has seen, so that one
        // confirmation serves them all. No installation makes a write each microsecond.
        let since_epoch = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        let floor = if restored { since_epoch.as_micros() as i64 } else { 0 };
        let (term, writes) = (old.term, old.writes.max(candidate.seen_writes).max(floor) + 1);
        let new = rows::Installation {
            restored,
            place: Some(place),
            writer: candidate.holder.clone(),
            writes,
            ..old
        };
        new.into_active_model().reset_all().update(&db).await?;
        db.commit().await?;
        Ok(Some(Fence { term, holder: candidate.holder.clone(), writes: Arc::new(writes.into()) }))
    }

    /// Returns false once the term is over. A lease that has run out, and that nobody took, goes
    /// on.
    pub async fn renew(&self, fence: &Fence) -> Result<bool> {
        let renew = postgres(
            "UPDATE lease SET renewed_at = {now} WHERE holder = $1 \
             AND EXISTS (SELECT FROM installation WHERE term = $2 AND writes >= $3)",
            [fence.holder.as_str().into(), fence.term.into(), fence.writes().into()],
        );
        Ok(self.writer.unfenced().execute_raw(renew).await?.rows_affected() > 0)
    }

    pub async fn resign(&self, holder: &str) -> Result<()> {
        let resign = postgres("DELETE FROM lease WHERE holder = $1", [holder.into()]);
        self.writer.unfenced().execute_raw(resign).await?;
        Ok(())
    }
}

async fn take_lease(db: &impl ConnectionTrait, candidate: &Candidate) -> Result<bool> {
    let Candidate { holder, predecessor, url, lease, .. } = candidate;
    let (holder, predecessor) = (Value::from(holder.as_str()), Value::from(predecessor.as_str()));
    let in_the_way = "SELECT 1 FROM lease WHERE {held} AND holder NOT IN ($1, $2)";
    let holders = || [holder.clone(), predecessor.clone()];
    if db.query_one_raw(postgres(in_the_way, holders())).await?.is_some() {
        return Ok(false);
    }
    // A leader that froze within a transaction would hold its locks for ever, so its session is
    // ended. A transaction under a second old may be another standby's takeover, and is left to
    // finish.
    let evict = format!(
        "SELECT pg_terminate_backend(pid) FROM pg_stat_activity \
         WHERE datname = current_database() AND usename = current_user \
         AND pid <> pg_backend_pid() AND xact_start < clock_timestamp() - interval '1 second' \
         AND pid IN (SELECT pid FROM pg_locks WHERE mode = 'RowExclusiveLock' \
             AND relation IN ('installation'::regclass, 'lease'::regclass)) \
         AND NOT EXISTS ({in_the_way})"
    );
    db.query_all_raw(postgres(&evict, holders())).await?;
    db.execute_unprepared("SET LOCAL lock_timeout = '1s'").await?;
    let take = postgres(
        "INSERT INTO lease (id, holder, url, renewed_at, length_ms) VALUES (0, $1, $3, {now}, $4) \
         ON CONFLICT (id) DO UPDATE SET holder = $1, url = $3, renewed_at = {now}, length_ms = $4 \
         WHERE NOT {held} OR lease.holder IN ($1, $2)",
        [holder, predecessor, url.as_str().into(), (lease.as_millis() as i64).into()],
    );
    Ok(db.execute_raw(take).await?.rows_affected() > 0)
}
