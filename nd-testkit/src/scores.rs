//! Comparing the scores of a model with DL4J's.

use serde_json::Value;

/// For a score above 1, this is relative.
const TOLERANCE: f64 = 1e-6;

/// Where our JSON of an evaluation differs from the same keys in DL4J's. Keys that only we have do not count.
pub fn score_differences(ours: &Value, theirs: &Value) -> Vec<String> {
    let mut differences = Vec::new();
    compare("", ours, theirs, &mut differences);
    differences
}

fn compare(path: &str, ours: &Value, theirs: &Value, differences: &mut Vec<String>) {
    match (ours, theirs) {
        (Value::Object(_), Value::Object(members)) => {
            for (key, member) in members {
                compare(&format!("{path}.{key}"), &ours[key], member, differences);
            }
        }
        (Value::Array(our_items), Value::Array(items)) if our_items.len() == items.len() => {
            for (index, item) in items.iter().enumerate() {
                compare(&format!("{path}[{index}]"), &ours[index], item, differences);
            }
        }
        _ if ours == theirs || are_close(ours, theirs) => {}
        _ => differences.push(format!("{path} is {ours}, and not {theirs}")),
    }
}

/// Counts must be equal.
fn are_close(ours: &Value, theirs: &Value) -> bool {
    let (Some(our_score), Some(score)) = (ours.as_f64(), theirs.as_f64()) else { return false };
    theirs.is_f64() && (our_score - score).abs() <= TOLERANCE * score.abs().max(1.0)
}
