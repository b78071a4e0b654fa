//! A model's resolved network as JSON, from which the package `nd4py._torch` builds a module.
//!
//! The JSON is private to the two. It has no weights: Python reads those by their names.

mod ranks;
mod settings;
mod units;

use nd_files::nd_core::{Hint, Setting};
use nd_files::nd_model_io::Model;
use nd_files::nd_model_io::internal::network::layers::wrappers::Wrapping;
use nd_files::nd_model_io::internal::network::{Network, NetworkInputs, OLD_RELEASES_DIFFER};
use nd_files::nd_model_io::internal::{ConfigurationExt, ModelExt};
use nd_files::nd_normalize::Normalizer;
use nd_files::nd_normalize::internal::{check_count, required_scaling, steps};
use nd_files::nd_serde::internal::Role;
use nd_files::{Code, Error, Result};
use pyo3::prelude::*;
use serde_json::{Value, json};

use self::ranks::Ranks;
use self::units::Tracer;
use crate::call;

/// The layers of a model in running order, with its inputs and outputs.
#[pyfunction]
pub fn describe_network(
    py: Python<'_>,
    model: &crate::model::Model,
) -> crate::error::Result<String> {
    call::run(py, |_| Ok(describe(&model.snapshot())?.to_string()))
}

/// What the model's normalizer does to each input, and what it undoes in each output.
#[pyfunction]
pub fn describe_scalings(
    py: Python<'_>,
    model: &crate::model::Model,
) -> crate::error::Result<String> {
    let hint = || Hint::new(Setting::NoNormalizer, "leaves it out");
    call::run(py, |_| {
        let scalings = scalings(&model.snapshot()).map_err(|error| error.with_hint(hint()))?;
        Ok(scalings.to_string())
    })
}

fn describe(model: &Model) -> Result<Value> {
    let configuration = model.configuration();
    let network = configuration.network();
    let shapes = configuration.shapes();

    // Naming the writer can help only a model whose layers are all known.
    if network.all_units().all(|(_, unit)| unit.obstacle().is_none()) {
        shapes.require_known_writer(network)?;
    }

    let ranks = Ranks::of(network, shapes);
    let expected = network.inputs.iter().map(|name| shapes.get(name).cloned());
    let mut tracer = Tracer::new(shapes, &ranks, NetworkInputs::new(&network.inputs, expected));
    let layers: Vec<_> = network.nodes.iter().map(|node| tracer.layer(node)).collect();
    let obstacles = tracer.into_obstacles();
    if !obstacles.is_empty() {
        let message = format!("the model has no form in PyTorch: {}", obstacles.join("; "));
        return Err(Error::new(Code::Unsupported, message));
    }
    shapes.check()?;
    shapes.check_size(&model.limits())?;

    Ok(json!({
        "inputs": ranks.inputs,
        "layers": layers,
        "outputs": network.outputs,
        "warning": masks_as_old_release(network).then_some(OLD_RELEASES_DIFFER),
    }))
}

fn masks_as_old_release(network: &Network) -> bool {
    let mut wrappings = network.nodes.iter().flat_map(|node| node.unit.wrappings());
    wrappings.any(|wrapping| matches!(wrapping, Wrapping::MaskZero { is_of_old_release: true, .. }))
}

fn scalings(model: &Model) -> Result<Value> {
    let Some(normalizer) = model.normalizer()? else { return Ok(Value::Null) };
    let network = model.configuration().network();
    Ok(json!({
        "inputs": scalings_of(&normalizer, Role::Features, network.inputs.len())?,
        "outputs": scalings_of(&normalizer, Role::Labels, network.outputs.len())?,
    }))
}

/// Null for an array that stays as it is.
fn scalings_of(normalizer: &Normalizer, role: Role, count: usize) -> Result<Vec<Value>> {
    check_count(normalizer, role, count)?;
    let describe = |index| {
        let Some(scaling) = required_scaling(normalizer, role, index)? else {
            return Ok(Value::Null);
        };
        let steps = steps(scaling);
        Ok(json!({
            "shift": steps.shift,
            "scale": steps.scale,
            "stretch": steps.stretch,
            "lift": steps.lift.unwrap_or(0.0),
        }))
    };
    (0..count).map(describe).collect()
}
