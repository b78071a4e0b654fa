//! How two configurations differ.

use std::collections::HashMap;

use serde_json::Value;

use super::Configuration;
use crate::json::dialect::drop_superseded_keys;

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

/// Their keys are layers, so one that only one side has is a difference.
const COLLECTIONS: [&str; 3] = ["confs", "vertices", "inputPreProcessors"];

impl Configuration {
    /// Each setting that differs between two configurations, in words, layer by layer.
    ///
    /// Dialects, formatting and training counters are no differences, and neither is a key that
    /// only one of the two releases writes.
    pub fn differences(&self, other: &Self) -> Vec<String> {
        if self.kind() != other.kind() {
            return vec![format!("the kind is {} against {}", self.kind(), other.kind())];
        }

        let mut differences = Vec::new();
        compare("", &self.without_old_keys(), &other.without_old_keys(), &mut differences);
        differences
    }

    fn without_old_keys(&self) -> Value {
        let mut json = self.document().clone();
        drop_superseded_keys(&mut json);
        json
    }
}

fn compare(path: &str, first: &Value, second: &Value, differences: &mut Vec<String>) {
    let first_members = members(first);
    let second_members = members(second);

    let is_collection = COLLECTIONS.contains(&path);
    let are_like_lists = first[0].is_object() && first_members.len() == second_members.len();
    let are_like_objects =
        first.is_object() && second.is_object() && first["@class"] == second["@class"];
    if !(is_collection || are_like_lists || are_like_objects) {
        let is_same_number = first.is_number() && first.as_f64() == second.as_f64();
        if first != second && !is_same_number {
            let setting = path.trim_end_matches(':');
            differences.push(format!("{setting} is {} against {}", brief(first), brief(second)));
        }
        return;
    }

    let only_in = |side: &str, key: &str| {
        format!("{} is only in the {side}", descend(path, key).trim_end_matches(':'))
    };
    let mut unmatched: HashMap<_, _> = second_members.iter().cloned().collect();
    for (key, value) in &first_members {
        if !is_collection && IGNORED.contains(&key.as_str()) {
            continue;
        }
        match unmatched.remove(key) {
            Some(counterpart) => compare(&descend(path, key), value, counterpart, differences),
            None if is_collection => differences.push(only_in("first", key)),
            None => {}
        }
    }
    for (key, _) in &second_members {
        if is_collection && unmatched.contains_key(key) {
            differences.push(only_in("second", key));
        }
    }
}

/// The path of a member, in words. That of a layer ends in a colon.
fn descend(path: &str, key: &str) -> String {
    match (path, key) {
        ("confs" | "vertices", _) => format!("layer {key}:"),
        ("inputPreProcessors", _) => format!("layer {key}: preProcessor"),
        ("", _) => key.to_owned(),
        (_, "layer" | "layerConf") if path.ends_with(':') => path.to_owned(),
        _ if path.ends_with(':') => format!("{path} {key}"),
        _ => format!("{path}.{key}"),
    }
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
