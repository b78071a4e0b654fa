//! DL4J's schedules, which give a number for each iteration or epoch.

use std::collections::BTreeMap;

use serde_json::{Map, Value, json};

use super::Fields;

/// The value from each iteration on.
pub(crate) type Table = BTreeMap<u64, f64>;

pub(crate) fn fixed(value: f64) -> Value {
    json!({ "@class": "org.nd4j.linalg.schedule.FixedSchedule", "value": value })
}

/// DL4J refuses a table that has no entry for iteration 0.
pub(crate) fn of_table(table: &Table) -> Value {
    let values: Map<_, _> =
        table.iter().map(|(iteration, &value)| (iteration.to_string(), value.into())).collect();
    json!({
        "@class": "org.nd4j.linalg.schedule.MapSchedule",
        "scheduleType": "ITERATION",
        "values": values,
    })
}

/// Reads a JSON object whose keys are iterations.
pub(crate) fn table(json: &Value) -> Table {
    let entries = json.as_object().into_iter().flatten();
    entries.filter_map(|(key, value)| Some((key.parse().ok()?, value.as_f64()?))).collect()
}

/// The last entry at or before an iteration.
pub(crate) fn look_up(table: &Table, iteration: u64) -> Option<f64> {
    table.range(..=iteration).next_back().map(|(_, &value)| value)
}

/// The schedule with every value multiplied; `None` for a user's class.
pub(crate) fn scaled(schedule: &Value, factor: f64) -> Option<Value> {
    let keys: &[&str] = match Fields(schedule).builtin() {
        "MapSchedule" => &["values"],
        "FixedSchedule" => &["value"],
        "CycleSchedule" => &["initialLearningRate", "maxLearningRate"],
        "ExponentialSchedule"
        | "InverseSchedule"
        | "PolySchedule"
        | "SigmoidSchedule"
        | "StepSchedule" => &["initialValue"],
        _ => return None,
    };

    let mut result = schedule.clone();
    for key in keys {
        change(&mut result, key, |value| value * factor)?;
    }
    Some(result)
}

/// The schedule of 1 / value, where DL4J has a class for that and no value is 0.
pub(crate) fn reciprocal(schedule: &Value) -> Option<Value> {
    let mut result = schedule.clone();
    match Fields(schedule).builtin() {
        "MapSchedule" => change(&mut result, "values", f64::recip)?,
        "FixedSchedule" => change(&mut result, "value", f64::recip)?,
        "ExponentialSchedule" => {
            change(&mut result, "initialValue", f64::recip)?;
            change(&mut result, "gamma", f64::recip)?;
        }
        "StepSchedule" => {
            change(&mut result, "initialValue", f64::recip)?;
            change(&mut result, "decayRate", f64::recip)?;
        }
        "InverseSchedule" => {
            change(&mut result, "initialValue", f64::recip)?;
            change(&mut result, "power", |power| -power)?;
        }
        _ => return None,
    }
    Some(result)
}

/// Changes the number under `key`, or each in the object there. Fails unless all results are finite.
fn change(schedule: &mut Value, key: &str, function: impl Fn(f64) -> f64) -> Option<()> {
    let numbers = match schedule.get_mut(key)? {
        Value::Object(entries) => entries.values_mut().collect(),
        number => vec![number],
    };
    for number in numbers {
        *number = serde_json::Number::from_f64(function(number.as_f64()?))?.into();
    }
    Some(())
}

/// What DL4J would take from the schedule; `None` for a class whose formula is not here.
pub(crate) fn value_at(schedule: Fields<'_>, iteration: u64, epoch: u64) -> Option<f64> {
    let count = if schedule.text("scheduleType") == Some("EPOCH") { epoch } else { iteration };
    let time = count as f64;
    let number = |key| schedule.number(key);

    let factor = match schedule.builtin() {
        "FixedSchedule" => return number("value"),
        "MapSchedule" => return look_up(&table(schedule.get("values")?), count),
        "ExponentialSchedule" => number("gamma")?.powf(time),
        "InverseSchedule" => (1.0 + number("gamma")? * time).powf(-number("power")?),
        "StepSchedule" => number("decayRate")?.powf((time / number("step")?).floor()),
        "SigmoidSchedule" => 1.0 / (1.0 + (number("gamma")? * (number("stepSize")? - time)).exp()),
        "PolySchedule" if time >= number("maxIter")? => 0.0,
        // DL4J's polynomial rises.
        "PolySchedule" => (1.0 + time / number("maxIter")?).powf(number("power")?),
        _ => return None,
    };
    Some(number("initialValue")? * factor)
}
