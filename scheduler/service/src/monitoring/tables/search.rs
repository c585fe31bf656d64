//! Finding tables by name.

use std::collections::BTreeSet;

use rota_core::SourceName;
use rota_core::analysis::Role;
use rota_protocol::{Error, Page, PageRequest, Result, TableId, TableSummary};
use rota_runtime::View;

use super::users::Users;
use crate::access::Caller;
use crate::monitoring::messages;
use crate::service::Service;

/// Each word is looked for in every name, so their number bounds the work.
const MAX_WORDS: usize = 20;

impl Service {
    /// Lists the tables whose names contain every word of `search`, sorted by name.
    pub async fn tables(
        &self,
        caller: &Caller,
        search: &str,
        page: PageRequest,
    ) -> Result<Page<TableSummary>> {
        let words: Vec<String> = search.split_whitespace().map(str::to_lowercase).collect();
        if words.len() > MAX_WORDS {
            return Err(Error::invalid("search", messages::search_too_long(MAX_WORDS)));
        }
        let (caller, after, rows) = (caller.clone(), page.after()?, page.rows()? as usize);
        let find = move |view: &View| {
            let tables = first_matches(view, &caller, &words, after.as_ref(), rows);
            let summaries = tables.into_iter().map(|table| summarize(view, &caller, table));
            page.cut(summaries.collect(), |summary| summary.table.clone())
        };
        self.daemon.read(find).await
    }
}

/// Only one page of names is kept at a time, so a search copies little however many tasks it reads.
fn first_matches(
    view: &View,
    caller: &Caller,
    words: &[String],
    after: Option<&TableId>,
    rows: usize,
) -> Vec<TableId> {
    let after = after.map(|table| (&*table.name, &*table.tenant, table.source.as_deref()));
    let (mut first, mut tried) = (BTreeSet::new(), BTreeSet::new());
    let prefixes = caller.visible_prefixes("");
    for (name, id) in prefixes.iter().flat_map(|prefix| view.scheduler.names_from(prefix)) {
        let task = &view.published(id).task;
        let is_current = !view.scheduler.summary(id).is_retired;
        let Some(derived) = task.derived.as_ref().filter(|_| is_current) else { continue };
        let (tenant, source) = (name.tenant(), task.source_of_tables().map(SourceName::short));
        for table in derived.usage.read_tables().chain(derived.usage.written_tables()) {
            let key = (table, tenant, source);
            let is_on_page = Some(key) > after && (first.len() < rows || Some(&key) < first.last());
            if !is_on_page || !words.iter().all(|word| table.contains(word)) {
                continue;
            }
            if source.is_some() || tried.insert(key) && !has_source(view, caller, tenant, table) {
                first.insert(key);
            }
            if first.len() > rows {
                first.pop_last();
            }
        }
    }
    let table = |(name, tenant, source): (&str, &str, Option<&str>)| TableId {
        name: name.to_owned(),
        tenant: tenant.to_owned(),
        source: source.map(str::to_owned),
    };
    first.into_iter().map(table).collect()
}

/// A table that an external task names without a source is listed under the sources that others give it.
fn has_source(view: &View, caller: &Caller, tenant: &str, name: &str) -> bool {
    let users = Users::of(view, caller, &TableId::new(tenant, None, name));
    users.naming(name).any(|task| task.source_of_tables().is_some())
}

fn summarize(view: &View, caller: &Caller, table: TableId) -> TableSummary {
    let users = Users::of(view, caller, &table);
    TableSummary {
        writers: users.writers.iter().filter(|writer| writer.write.role != Role::Tidies).count(),
        readers: users.readers.len(),
        latest_date: users.latest_date(view),
        table,
    }
}
