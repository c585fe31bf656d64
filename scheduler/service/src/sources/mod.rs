//! Sources: where the daemon connects to. Only the server's administrator sets them.

mod credential;
mod diagnosis;
mod dialect;

use rota_core::SourceName;
use rota_engines::{Credential, Settings};
use rota_store::rows;
use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::ToSchema;

use self::credential::{seal, unseal};
pub use self::diagnosis::{FailedStep, SourceTest};
use crate::caller::not_found;
use crate::daemon::{Live, Source, View, json};
use crate::data_dir::DataDir;
use crate::vault::Vault;
use crate::{Caller, EngineKind, Error, Page, PageRequest, Result, Secret, Service, audit};

const DEFAULT_CONCURRENCY: u32 = 8;
const MAX_CONCURRENCY: u32 = 10_000;

/// On an update, a field that is left out keeps its value, and an empty one is cleared.
#[derive(Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SourceRequest {
    /// Needed to add a source, and cannot change.
    #[schema(value_type = Option<String>, example = "embedded")]
    pub engine: Option<EngineKind>,
    pub url: Option<String>,
    pub user: Option<String>,
    #[schema(value_type = Option<String>, format = Password)]
    pub password: Option<Secret>,
    /// A bearer token, instead of a password. On the Hologres API, the security token that comes
    /// with a temporary access key, whose secret is the password.
    #[schema(value_type = Option<String>, format = Password)]
    pub token: Option<Secret>,
    pub catalog: Option<String>,
    pub schema: Option<String>,
    /// The certificates to trust instead of the system's.
    pub ca_pem: Option<String>,
    #[schema(minimum = 1, maximum = 10000)]
    pub concurrency: Option<u32>,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct SourceView {
    /// `tenant/source`.
    pub name: String,
    #[schema(value_type = String)]
    pub engine: EngineKind,
    /// Shown to the server's administrator only, as is `user`.
    pub url: Option<String>,
    pub user: Option<String>,
    pub catalog: Option<String>,
    pub schema: Option<String>,
    pub has_credential: bool,
    pub concurrency: u32,
    /// Why its last use could not reach it.
    pub down: Option<String>,
}

impl Source {
    pub(crate) fn stored(
        name: &SourceName,
        row: rows::Source,
        settings: Settings,
        vault: &Vault,
        data: &DataDir,
    ) -> Self {
        let connect = || {
            data.admit(settings.engine)?;
            let credential =
                row.credential.as_ref().map(|sealed| unseal(name, sealed, vault)).transpose()?;
            rota_engines::connect(&settings, credential, &data.source_folder(name))
                .map_err(|error| error.to_string())
        };
        Self { engine: connect(), row, settings }
    }
}

fn view(live: &Live, caller: &Caller, name: &SourceName) -> Result<SourceView> {
    let Source { row, settings, .. } =
        live.sources.get(name).ok_or_else(|| not_found("source", name))?;
    let private = |field: &Option<String>| field.clone().filter(|_| caller.is_admin);
    Ok(SourceView {
        name: name.to_string(),
        engine: settings.engine,
        url: private(&settings.url),
        user: private(&settings.user),
        catalog: settings.catalog.clone(),
        schema: settings.schema.clone(),
        has_credential: row.credential.is_some(),
        concurrency: row.concurrency as u32,
        down: live.scheduler.source_down(name).map(str::to_owned),
    })
}

impl Service {
    pub async fn sources(
        &self,
        caller: &Caller,
        tenant: &str,
        page: &PageRequest,
    ) -> Result<Page<SourceView>> {
        self.require_tenant(caller, tenant).await?;
        let (caller, tenant) = (caller.clone(), tenant.to_owned());
        let all = self.daemon.ask(move |live| {
            let names = live.sources.keys().filter(|name| name.tenant() == tenant);
            names.map(|name| view(live, &caller, name)).collect::<Result<Vec<_>>>()
        });
        page.pick(all.await?, |source| source.name.clone())
    }

    pub async fn source(&self, caller: &Caller, name: SourceName) -> Result<SourceView> {
        self.require_tenant(caller, name.tenant()).await?;
        let caller = caller.clone();
        self.daemon.ask(move |live| view(live, &caller, &name)).await
    }

    /// It is saved even if its engine is down.
    pub async fn add_source(
        &self,
        caller: &Caller,
        name: SourceName,
        request: SourceRequest,
    ) -> Result<SourceView> {
        self.save_source(caller, name, request, true).await
    }

    /// Attempts that are running keep the old settings.
    pub async fn update_source(
        &self,
        caller: &Caller,
        name: SourceName,
        request: SourceRequest,
    ) -> Result<SourceView> {
        self.save_source(caller, name, request, false).await
    }

    async fn save_source(
        &self,
        caller: &Caller,
        name: SourceName,
        request: SourceRequest,
        is_new: bool,
    ) -> Result<SourceView> {
        self.require_tenant(caller, name.tenant()).await?;
        caller.require_admin("set where the daemon connects to")?;
        let _turn = self.publishing.lock().await;
        let wanted = name.clone();
        let old = self.daemon.ask(move |live| Ok(live.sources.get(&wanted).cloned())).await?;
        match (&old, is_new) {
            (Some(_), true) => {
                return Err(Error::Conflict(format!(
                    "{name} exists already; change it with `rota source update`"
                )));
            }
            (None, false) => return Err(not_found("source", name)),
            _ => {}
        }
        let place = |own: &Source| {
            let path = own
                .settings
                .url
                .as_ref()
                .and_then(|url| Some(url::Url::parse(url).ok()?.path().to_owned()));
            (own.settings.engine, path, own.settings.catalog.clone(), own.settings.schema.clone())
        };
        let before = old.as_ref().map(place);
        let source = self.build_source(&name, old, request)?;
        let has_moved = before.is_some_and(|before| before != place(&source));
        let (caller, changed, new) = (caller.clone(), name.clone(), source.clone());
        // Another default catalog or schema makes its tasks' SQL name other tables.
        let rederive = move |view: &View| {
            let mut view = view.clone();
            let before = view.context(Some(&changed));
            view.sources.insert(changed.clone(), new);
            (view.context(Some(&changed)) != before).then(|| view.rederive(&changed)).transpose()
        };
        let rederived = self.daemon.read(rederive).await?;
        let save = move |live: &mut Live| {
            if let Some((publication, outcome)) = rederived
                && live.scheduler.publish(&publication).is_ok()
            {
                live.store_tasks(Vec::new(), outcome);
            }
            // Another database, catalog or schema has other tables under the same names.
            let built_there = live.scheduler.tasks().filter(|(_, task)| {
                has_moved
                    && task.spec().kind.is_generated()
                    && task.spec().source.as_ref() == Some(&name)
            });
            for id in built_there.map(|(id, _)| id).collect::<Vec<_>>() {
                live.scheduler.outdate(id);
            }
            live.scheduler.set_source(name.clone(), source.row.concurrency as u32);
            live.batch.sources.push(source.row.clone());
            live.sources.insert(name.clone(), source);
            // A tenant's admins read the audit log, and are not shown the address.
            let public = Caller { is_admin: false, ..caller.clone() };
            let action = if is_new { "source.add" } else { "source.update" };
            let detail = json!(view(live, &public, &name)?);
            live.batch.audit.push(audit::entry(
                &caller.name,
                Some(name.tenant()),
                action,
                name.as_str(),
                &detail,
            ));
            view(live, &caller, &name)
        };
        self.daemon.ask(save).await
    }

    fn build_source(
        &self,
        name: &SourceName,
        old: Option<Source>,
        request: SourceRequest,
    ) -> Result<Source> {
        let mut settings = match (&old, request.engine) {
            (Some(old), engine) if engine.is_none_or(|engine| engine == old.settings.engine) => {
                old.settings.clone()
            }
            (Some(_), _) => {
                return Err(Error::invalid("engine", "cannot change; add another source"));
            }
            (None, engine) => {
                Settings::new(engine.ok_or_else(|| Error::invalid("engine", "is needed"))?)
            }
        };
        self.data.admit(settings.engine).map_err(|why| Error::invalid("engine", why))?;
        let Settings { url, user, catalog, schema, ca_pem, .. } = &mut settings;
        let fields = [
            (url, request.url),
            (user, request.user),
            (catalog, request.catalog),
            (schema, request.schema),
            (ca_pem, request.ca_pem),
        ];
        for (field, value) in fields {
            if let Some(value) = value {
                *field = Some(value).filter(|value| !value.is_empty());
            }
        }
        let sealed = old.as_ref().and_then(|old| old.row.credential.as_ref());
        let given = |secret: Secret| Some(secret).filter(|secret| !secret.expose().is_empty());
        let credential = match (request.password, request.token, sealed) {
            (Some(secret), Some(token), _) if settings.engine == EngineKind::Hologres => {
                match given(token) {
                    Some(security_token) => Some(Credential::AccessKey { secret, security_token }),
                    None => given(secret).map(Credential::Password),
                }
            }
            (Some(_), Some(_), _) => {
                return Err(Error::invalid("token", "give a password or a token, not both"));
            }
            (Some(password), None, _) => given(password).map(Credential::Password),
            (None, Some(token), _) => given(token).map(Credential::Bearer),
            (None, None, None) => None,
            (None, None, Some(_))
                if old.as_ref().is_some_and(|old| old.settings.url != settings.url) =>
            {
                return Err(Error::invalid(
                    "url",
                    "a stored credential is never sent to a new address; give the password or token again",
                ));
            }
            (None, None, Some(sealed)) => Some(
                unseal(name, sealed, &self.vault)
                    .map_err(|error| Error::invalid("password", error))?,
            ),
        };
        let concurrency = request
            .concurrency
            .or(old.map(|old| old.row.concurrency as u32))
            .unwrap_or(DEFAULT_CONCURRENCY);
        if !(1..=MAX_CONCURRENCY).contains(&concurrency) {
            return Err(Error::invalid(
                "concurrency",
                format_args!("must be between 1 and {MAX_CONCURRENCY}"),
            ));
        }
        let row = rows::Source {
            name: name.to_string(),
            tenant: name.tenant().to_owned(),
            settings: json(&settings),
            credential: credential.as_ref().map(|credential| seal(name, credential, &self.vault)),
            concurrency: concurrency as i32,
        };
        let engine = rota_engines::connect(&settings, credential, &self.data.source_folder(name));
        Ok(Source {
            row,
            settings,
            engine: Ok(engine.map_err(|error| Error::invalid(error.field, error.message))?),
        })
    }

    /// An embedded source's tables stay on disk.
    pub async fn remove_source(&self, caller: &Caller, name: SourceName) -> Result<()> {
        self.require_tenant(caller, name.tenant()).await?;
        caller.require_admin("remove sources")?;
        let _turn = self.publishing.lock().await;
        let entry = audit::entry(
            &caller.name,
            Some(name.tenant()),
            "source.remove",
            name.as_str(),
            &json!({}),
        );
        let remove = move |live: &mut Live| {
            if let Some(task) = live.scheduler.user_of(&name) {
                return Err(Error::Conflict(format!(
                    "{task} uses {name}; move or remove its tasks first"
                )));
            }
            live.sources.remove(&name).ok_or_else(|| not_found("source", &name))?;
            live.scheduler.remove_source(&name);
            live.batch.remove_source(name.to_string());
            live.batch.audit.push(entry);
            Ok(())
        };
        self.daemon.ask(remove).await
    }
}
