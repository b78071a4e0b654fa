//! Changing a document whose parts may be missing, or of another type than they should be.

use serde_json::{Map, Value};

/// The elements of the list, or the values of the map, under `key`.
pub(crate) fn items<'j>(json: &'j mut Value, key: &str) -> Vec<&'j mut Value> {
    match json.get_mut(key) {
        Some(Value::Array(list)) => list.iter_mut().collect(),
        Some(Value::Object(map)) => map.values_mut().collect(),
        _ => Vec::new(),
    }
}

/// Sets a key that is absent or null.
pub(crate) fn fill(fields: &mut Map<String, Value>, key: &str, value: Value) {
    if fields.get(key).is_none_or(Value::is_null) {
        fields.insert(key.to_owned(), value);
    }
}

/// `keys` are separated by white space.
pub(crate) fn drop_keys(object: &mut Value, keys: &str) {
    if let Some(fields) = object.as_object_mut() {
        fields.retain(|key, _| !keys.split_whitespace().any(|unwanted| unwanted == key));
    }
}
