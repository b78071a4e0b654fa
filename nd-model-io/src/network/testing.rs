//! Units from a line of JSON, for the tests beside each family.

use nd_core::{Release, Result};
use serde_json::Value;

use super::source::Origin;
use super::{Edits, Inputs, NetworkInputs, Shown, Unit};
use crate::json::Fields;

/// The JSON of one of DL4J's classes.
pub fn class(name: &str, mut settings: Value) -> Value {
    settings["@class"] = format!("org.deeplearning4j.nn.conf.{name}").into();
    settings
}

pub fn unit(name: &str, settings: Value) -> Unit {
    unit_of(Release::LATEST, name, settings)
}

pub fn unit_of(release: Release, name: &str, settings: Value) -> Unit {
    let origin = Origin { release, has_minibatches: true };
    Unit::parse(Fields(&class(name, settings)), origin).unwrap()
}

/// The output's shape as text, for inputs in which 0 stands for an unknown side.
pub fn output(unit: &Unit, inputs: &[&[usize]]) -> Result<String> {
    let dims = |shape: &&[usize]| shape.iter().map(|&side| (side > 0).then_some(side)).collect();
    let shapes: Vec<_> = inputs.iter().map(dims).collect();
    let network = NetworkInputs::new(&["input".into()], [shapes.first().cloned()]);
    let output = unit.output(Inputs { shapes: &shapes, network: &network })?;
    Ok(Shown(&output).to_string())
}

/// Why the unit refuses these inputs.
pub fn refusal(unit: &Unit, inputs: &[&[usize]]) -> String {
    output(unit, inputs).unwrap_err().message().to_owned()
}

/// Each parameter with its shape: `W[4, 3] b[3]`.
pub fn parameters(unit: &Unit) -> String {
    let specs = unit.parameters().unwrap();
    specs.iter().map(|spec| format!("{}{:?}", spec.key, spec.shape)).collect::<Vec<_>>().join(" ")
}

/// The JSON of a unit after its conversion from one release to another, and what else that takes.
pub fn converted(source: Release, target: Release, name: &str, settings: Value) -> (Value, Edits) {
    let mut json = class(name, settings.clone());
    let mut edits = Edits::default();
    unit_of(source, name, settings).convert(&mut json, source, target, &mut edits);
    (json, edits)
}
