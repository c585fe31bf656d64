//! Paging by cursor.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::error::{Error, Result};
use crate::json::json;
use crate::messages;

const DEFAULT_LIMIT: u32 = 100;
const MAX_LIMIT: u32 = 1000;

#[derive(Debug, Clone, Default, Serialize, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct PageRequest {
    /// The `next` of the page before.
    pub cursor: Option<String>,
    #[param(minimum = 1, maximum = 1000, default = 100)]
    pub limit: Option<u32>,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Page<T> {
    pub items: Vec<T>,
    /// The cursor of the next page. Null on the last one.
    pub next: Option<String>,
}

impl PageRequest {
    pub fn limit(&self) -> Result<usize> {
        match self.limit.unwrap_or(DEFAULT_LIMIT) {
            limit @ 1..=MAX_LIMIT => Ok(limit as usize),
            _ => Err(Error::invalid("limit", messages::field_out_of_range(MAX_LIMIT))),
        }
    }

    /// Returns how many rows to fetch: one more than a page, to learn whether another page follows.
    pub fn rows(&self) -> Result<u64> {
        Ok(self.limit()? as u64 + 1)
    }

    /// Decodes the cursor, which holds the key of the previous page's last item.
    pub fn after<K: DeserializeOwned>(&self) -> Result<Option<K>> {
        let decode = |cursor| serde_json::from_slice(&hex::decode(cursor).ok()?).ok();
        self.cursor.as_ref().map(|cursor| decode(cursor).ok_or_else(bad_cursor)).transpose()
    }

    /// Makes a page of items that all follow the cursor.
    pub fn cut<T, K: Serialize>(
        &self,
        mut items: Vec<T>,
        key: impl Fn(&T) -> K,
    ) -> Result<Page<T>> {
        let limit = self.limit()?;
        let next = (items.len() > limit).then(|| cursor(&key(&items[limit - 1])));
        items.truncate(limit);
        Ok(Page { items, next })
    }

    /// Picks a page from a whole list.
    pub fn pick<T, K>(
        &self,
        items: impl IntoIterator<Item = T>,
        key: impl Fn(&T) -> K,
    ) -> Result<Page<T>>
    where
        K: Ord + Serialize + DeserializeOwned,
    {
        let after: Option<K> = self.after()?;
        let mut items: Vec<T> = items.into_iter().filter(|item| Some(key(item)) > after).collect();
        items.sort_by_key(&key);
        self.cut(items, key)
    }
}

pub fn cursor(key: &impl Serialize) -> String {
    hex::encode(json(key))
}

pub fn bad_cursor() -> Error {
    Error::invalid("cursor", messages::cursor_unknown())
}
