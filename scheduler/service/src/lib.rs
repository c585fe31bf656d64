//! The scheduler loop and every use case.
//!
//! The API and the console both come through [`Service`]. Each use case takes a [`Caller`] and
//! checks it against the owner of what it touches.

mod accounts;
mod actions;
mod alerts;
mod audit;
mod authoring;
mod background;
pub mod backup;
mod caller;
mod checks;
mod daemon;
mod data_dir;
mod definitions;
mod error;
mod exec;
mod forecast;
mod idempotency;
mod indicators;
mod instances;
mod lineage;
mod metrics;
mod node;
pub mod offline;
mod page;
mod parallel;
mod probe;
mod publish;
mod reports;
mod results;
mod retention;
mod select;
mod sources;
mod spreadsheet;
mod survey;
mod tables;
mod tenants;
mod time;
mod vault;
mod why;
mod witness;

use std::sync::Arc;

pub use accounts::*;
pub use actions::*;
pub use alerts::{
    Alert, AlertKind, Channel, ChannelKind, ChannelRequest, ChannelTest, Delivery, DeliveryState,
};
pub use audit::AuditEntry;
pub use authoring::*;
pub use caller::{Caller, Grant, Role};
pub use daemon::{Dispatch, Pause};
pub use data_dir::{Place, StartError, recover_admin};
pub use definitions::*;
pub use error::{Error, Result};
pub use exec::{ExecRequest, Rows};
pub use forecast::{Deadline, Forecast, MAX_PREDICTIONS, Outlook, Prediction, Risk};
pub use idempotency::{Claim, Ticket};
pub use indicators::*;
pub use instances::*;
pub use metrics::{METRICS_TYPE, standby_metrics};
pub use node::{Node, Options, Position, Standby};
pub use page::{Page, PageRequest};
pub use publish::*;
pub use reports::ReportRequest;
pub use results::Results;
pub use retention::Retention;
pub use rota_definitions::Problem as DefinitionProblem;
pub use rota_engines::{EngineKind, Secret};
pub use rota_store::DatabaseUrl;
use rota_store::Store;
pub use rota_warehouse::explore;
pub use select::{Select, StateName, parse_bizdate};
pub use sources::*;
pub use spreadsheet::{CSV_TYPE, to_csv};
pub use survey::*;
pub use tables::*;
pub use tenants::{NewTenant, ProjectSummary, Tenant};
pub use time::LocalTime;
pub use why::{
    Blocks, Cause, InstanceRef, Link, Remedy, RootCause, RootFailure, RootFailures, Why,
};

use crate::daemon::{Daemon, Tenure};
use crate::data_dir::DataDir;
use crate::vault::Vault;

#[derive(Clone)]
pub struct Service {
    store: Store,
    daemon: Daemon,
    vault: Arc<Vault>,
    data: Arc<DataDir>,
    retention: Retention,
    gate: Arc<accounts::Gate>,
    forecaster: Arc<forecast::Forecaster>,
    shelf: Arc<indicators::Shelf>,
    surveys: Arc<survey::Surveys>,
    /// Where users reach the console, for links in alerts. It has no `/` at its end.
    public_url: Option<String>,
    /// Bounds the queries that browse a source.
    browsing: Arc<tokio::sync::Semaphore>,
    /// Publications are checked against a copy of the scheduler, so they take turns.
    publishing: Arc<tokio::sync::Mutex<()>>,
}

impl Service {
    /// Starts scheduling. All that it spawns ends with the term.
    async fn start(
        store: Store,
        vault: Arc<Vault>,
        data: Arc<DataDir>,
        tenure: Tenure,
        retention: Retention,
        public_url: Option<String>,
    ) -> std::result::Result<Self, StartError> {
        data.ensure_admin(&store).await?;
        let daemon = Daemon::start(store.clone(), vault.clone(), data.clone(), tenure).await?;
        tokio::spawn(retention.enforce(store.clone(), daemon.clone()));
        let service = Self {
            public_url,
            store,
            daemon,
            vault,
            data,
            retention,
            gate: Arc::default(),
            forecaster: Arc::default(),
            browsing: Arc::new(tokio::sync::Semaphore::new(authoring::BROWSING_AT_ONCE)),
            shelf: Arc::default(),
            surveys: Arc::default(),
            publishing: Arc::default(),
        };
        service.start_alerting();
        Ok(service)
    }
}
