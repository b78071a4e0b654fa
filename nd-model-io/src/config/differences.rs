//! How two configurations differ.

use std::collections::HashMap;

use serde_json::Value;

use super::Configuration;
use super::dialect::drop_superseded_keys;

/// These follow from the rest or from the weights, or only say how far the network has been trained.
const IGNORED: [&str; 7] = [
    "dataType",
    "iterationCount",
    "epochCount",
    "variables",
    "topologicalOrder",
    "topologicalOrderStr",
    "defaultConfiguration",
];

impl Configuration {
    /// Each setting that differs between two configurations, in words, layer by layer.
    ///
    /// Dialects, formatting and training counters are no differences, and neither is a key that
    /// only one of the two releases writes.
    pub fn differences(&self, other: &Self) -> Vec<String> {
        if self.kind() != other.kind() {
            return vec![format!("the kind is {} against {}", self.kind(), other.kind())];
        }
        let [ours, theirs] = [self, other].map(|configuration| {
            let mut json = configuration.parsed.json.clone();
            drop_superseded_keys(&mut json);
            json
        });
        let mut found = Vec::new();
        compare("", &ours, &theirs, &mut found);
        found
    }
}

fn compare(path: &str, ours: &Value, theirs: &Value, found: &mut Vec<String>) {
    let (ours_by_key, theirs_by_key) = (members(ours), members(theirs));
    let is_collection = ["confs", "vertices", "inputPreProcessors"].contains(&path);
    let is_list_of_objects = ours[0].is_object() && ours_by_key.len() == theirs_by_key.len();
    if !(is_collection
        || is_list_of_objects
        || (ours.is_object() && theirs.is_object() && ours["@class"] == theirs["@class"]))
    {
        if ours != theirs && (ours.as_f64().is_none() || ours.as_f64() != theirs.as_f64()) {
            found.push(format!(
                "{} is {} against {}",
                path.trim_end_matches(':'),
                brief(ours),
                brief(theirs)
            ));
        }
        return;
    }
    let step = |key: &str| match (path, key) {
        ("confs" | "vertices", _) => format!("layer {key}:"),
        ("inputPreProcessors", _) => format!("layer {key}: preProcessor"),
        (_, "layer" | "layerConf") if path.ends_with(':') => path.to_owned(),
        _ if path.is_empty() || path.ends_with(':') => {
            format!("{path} {key}").trim_start().to_owned()
        }
        _ => format!("{path}.{key}"),
    };
    let mut unmatched: HashMap<_, _> = theirs_by_key.iter().cloned().collect();
    for (key, value) in
        ours_by_key.iter().filter(|(key, _)| is_collection || !IGNORED.contains(&key.as_str()))
    {
        match unmatched.remove(key) {
            Some(other) => compare(&step(key), value, other, found),
            None if is_collection => {
                found.push(format!("{} is only in the first", step(key).trim_end_matches(':')))
            }
            None => {}
        }
    }
    let extra =
        theirs_by_key.iter().filter(|(key, _)| is_collection && unmatched.contains_key(key));
    found.extend(
        extra.map(|(key, _)| format!("{} is only in the second", step(key).trim_end_matches(':'))),
    );
}

fn members(json: &Value) -> Vec<(String, &Value)> {
    match json {
        Value::Object(object) => object.iter().map(|(key, value)| (key.clone(), value)).collect(),
        Value::Array(items) => {
            items.iter().enumerate().map(|(index, item)| (index.to_string(), item)).collect()
        }
        _ => Vec::new(),
    }
}

fn brief(json: &Value) -> String {
    match json["@class"].as_str() {
        Some(class) => class.rsplit('.').next().unwrap_or(class).to_owned(),
        None => json.to_string().chars().take(80).collect(),
    }
}
