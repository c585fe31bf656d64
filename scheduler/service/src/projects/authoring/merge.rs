//! This module merges two edits of one definition.

use serde_json::Value;

/// Merges objects key by key, and lists item by item. Where both sides changed the same thing,
/// `mine` wins.
pub fn merge(base: Option<&Value>, mine: Option<&Value>, theirs: Option<&Value>) -> Option<Value> {
    match (mine, theirs) {
        _ if mine == base => theirs.cloned(),
        (Some(Value::Object(mine)), Some(Value::Object(theirs))) => {
            let keys = mine.keys().chain(theirs.keys().filter(|key| !mine.contains_key(*key)));
            let merged = keys.filter_map(|key| {
                let base = base.and_then(|base| base.get(key));
                Some((key.clone(), merge(base, mine.get(key), theirs.get(key))?))
            });
            Some(Value::Object(merged.collect()))
        }
        (Some(Value::Array(mine)), Some(Value::Array(theirs))) => {
            let base = base
                .map(|value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice));
            Some(merge_items(base.unwrap_or_default(), mine, theirs).into())
        }
        _ => mine.cloned(),
    }
}

fn merge_items(base: &[Value], mine: &[Value], theirs: &[Value]) -> Vec<Value> {
    // Both sides may have replaced the same item, and neither meant to keep both replacements.
    if base.iter().any(|item| !mine.contains(item) && !theirs.contains(item)) {
        return mine.to_vec();
    }
    let kept = mine.iter().filter(|item| theirs.contains(item) || !base.contains(item));
    let added = theirs.iter().filter(|item| !base.contains(item) && !mine.contains(item));
    kept.chain(added).cloned().collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_merge_keeps_the_changes_of_both_and_mine_where_they_clash() {
        let base = json!({ "a": 1, "b": 1, "c": 1, "d": 1, "e": 1, "map": { "x": 1 } });
        let mine = json!({ "a": 2, "b": 1, "c": 2, "e": 1, "map": { "x": 1, "y": 2 } });
        let theirs = json!({ "a": 1, "b": 3, "c": 3, "d": 1, "map": { "x": 3 }, "new": 3 });
        let both = json!({ "a": 2, "b": 3, "c": 2, "map": { "x": 3, "y": 2 }, "new": 3 });
        assert_eq!(merge(Some(&base), Some(&mine), Some(&theirs)), Some(both));
    }

    #[test]
    fn lists_take_what_each_added_and_removed_unless_both_replaced_one_item() {
        let merged = |base: Value, mine: Value, theirs: Value| {
            merge(Some(&base), Some(&mine), Some(&theirs))
        };
        assert_eq!(merged(json!([1, 2]), json!([1, 2, 3]), json!([2, 4])), Some(json!([2, 3, 4])));
        assert_eq!(merged(json!([1]), json!([2]), json!([3])), Some(json!([2])));
    }
}
