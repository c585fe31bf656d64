//! Testing a source from where the daemon stands.

use rota_core::SourceName;
use rota_engines::{Step, TestFailure};
use rota_message::Message;
use rota_protocol::{Error, FailedStep, Result, SourceTest, Subject};

use crate::access::Caller;
use crate::service::Service;

impl Service {
    /// For the server's administrator, who alone may see the address and repair the settings.
    pub async fn test_source(&self, caller: &Caller, name: SourceName) -> Result<SourceTest> {
        self.require_tenant(caller, name.tenant()).await?;
        caller.require_admin("test sources")?;
        let wanted = name.clone();
        let engine = self.daemon.read(move |view| {
            let source = view
                .sources
                .get(&wanted)
                .ok_or_else(|| Error::not_found(Subject::Source, &wanted))?;
            Ok(source.engine.clone())
        });
        let result = match engine.await? {
            // In a task of its own, so that its session is closed even if the caller hangs up.
            Ok(engine) => tokio::spawn(async move { engine.test().await }).await?,
            // Settings that were saved can fail only by a credential that no longer opens.
            Err(message) => Err(TestFailure { step: Step::Login, message }),
        };
        let failure = result.err().map(|TestFailure { step, message }| FailedStep {
            step,
            message: Message::from(message),
        });
        Ok(SourceTest { name: name.to_string(), failure })
    }
}
