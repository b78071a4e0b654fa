//! What we write for the network of each fixture, beside what DL4J wrote.

use nd_core::Release;
use serde_json::Value;

use crate::Configuration;

/// Keys that say how a layer was built or is trained, and that its network therefore forgets.
const FORGOTTEN: [&str; 6] =
    ["iupdater", "lossFn", "weightInitFn", "timeDistributedFormat", "inputLength", "idropout"];
/// Classes that carry an activation or widths which they do not use.
const IDLE: [&str; 5] =
    ["BatchNormalization", "DropoutLayer", "PReLULayer", "RepeatVector", ".LossLayer"];

/// Adds the path of each value that differs.
fn compare(ours: &Value, theirs: &Value, path: &str, differences: &mut Vec<String>) {
    match (ours, theirs) {
        (Value::Object(our_fields), Value::Object(their_fields)) => {
            let class = theirs["@class"].as_str().unwrap_or_default();
            // We make an output layer of a last one, and know a mask layer only as doing nothing.
            let is_replaced = ours["lossFn"].is_object() != theirs["lossFn"].is_object();
            if is_replaced || class.ends_with("MaskLayer") || class.ends_with("PoolHelperVertex") {
                return;
            }
            let is_idle = |key: &str| {
                ["activationFn", "nin", "nout"].contains(&key)
                    && IDLE.iter().any(|end| class.ends_with(end))
            };
            for key in our_fields.keys().chain(their_fields.keys()) {
                let path = format!("{path}/{key}");
                if our_fields.contains_key(key) != their_fields.contains_key(key) {
                    differences.push(format!("{path} is in only one"));
                } else if !FORGOTTEN.contains(&key.as_str()) && !is_idle(key) {
                    compare(&ours[key], &theirs[key], &path, differences);
                }
            }
        }
        (Value::Array(our_items), Value::Array(their_items))
            if our_items.len() == their_items.len() =>
        {
            for (index, (ours, theirs)) in our_items.iter().zip(their_items).enumerate() {
                compare(ours, theirs, &format!("{path}/{index}"), differences);
            }
        }
        // Its builder leaves this default open at times.
        (_, Value::Null) if ours == "NCW" => {}
        _ if ours == theirs => {}
        _ => differences.push(format!("{path}: {ours} for {theirs}")),
    }
}

#[test]
fn a_network_is_written_as_dl4j_wrote_it() {
    let mut differences = Vec::new();
    let mut written = 0;
    for fixture in nd_testkit::fixtures("layers") {
        if fixture.release != Release::LATEST {
            continue;
        }
        let theirs = Configuration::load(&fixture.path).unwrap();
        let Ok(ours) = Configuration::of_network(theirs.network()) else { continue };
        let [ours, theirs] = [ours, theirs].map(|both| both.document_as_written().unwrap());
        compare(&ours, &theirs, &fixture.name, &mut differences);
        written += 1;
    }
    assert_eq!(differences, [""; 0]);
    assert!(written >= 44, "{written}");
}
