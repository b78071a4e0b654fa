//! The course of the proof: which sizes it tries, and in which order it holds the weights.

use std::collections::HashMap;

use nd_core::{Array, Code, DType, Error, Hint, Result, Setting};
use nd_model_io::internal::ConfigurationExt;
use nd_model_io::internal::network::{Dims, Shapes};
use nd_serde::internal::SplitMix64;

use super::inputs::Probe;
use super::proof::{self, Agreement, SMALL_INTEGERS};
use super::translate::Task;
use crate::proto::Graph;
use crate::{ExportOptions, export};

const SEED: u64 = 1;

/// Proves the model that the task gives for this probe. That model is dropped once it has become a
/// graph, so that no more than two copies of the weights exist at a time.
pub(super) fn prove(task: &Task<'_>, original: &Graph, probe: Probe) -> Result<Agreement> {
    let probes: Vec<_> = [Some(probe), variation(task, probe)?].into_iter().flatten().collect();
    let drafts = task.translate(probe)?;
    let bounds: Vec<_> = (drafts.sources.iter())
        .map(|source| source.vocabulary.or(source.is_integer.then_some(SMALL_INTEGERS)))
        .collect();
    let design = task.design(drafts)?;

    let mut random = SplitMix64(SEED);
    let mut samples = Vec::new();
    for (index, &probe) in probes.iter().enumerate() {
        let shapes: Vec<_> = task.inputs.iter().map(|input| input.shape(probe)).collect();
        let dims: Vec<Dims> =
            shapes.iter().map(|shape| shape.iter().copied().map(Some).collect()).collect();
        let traced = Shapes::of_inputs(design.configuration.network(), &dims);
        traced.map_err(|error| disproof(&error, index))?.check_size(task.limits())?;

        let inputs = shapes
            .iter()
            .zip(&bounds)
            .map(|(shape, &bound)| proof::sample(shape, bound, &mut random));
        samples.push(inputs.collect::<Result<Vec<_>>>()?);
    }

    let expected = samples.iter().map(|inputs| run_original(task, original, inputs));
    let expected = expected.collect::<Result<Vec<_>>>()?;

    let mut options = ExportOptions::new();
    options.input_shapes = samples[0].iter().map(|input| vec![None; input.rank()]).collect();
    let model = design.build()?;
    let exported = export::export(&model, &options)?;
    let graph = exported.file.graph.unwrap_or_default();
    let tensors: HashMap<_, _> =
        graph.initializer.iter().map(|tensor| (tensor.name.as_str(), tensor)).collect();
    let constant = |name: &str| {
        let tensor = tensors.get(name)?;
        Some(match exported.loans.get(name) {
            Some(loan) => loan.load(&model, tensor.shape()),
            None => tensor.to_array(),
        })
    };

    let mut agreement = Agreement::default();
    for (index, (inputs, expected)) in samples.into_iter().zip(expected).enumerate() {
        let found =
            proof::run(&graph, inputs, &constant).map_err(|error| disproof(&error, index))?;
        for ((output, expected), found) in original.output.iter().zip(&expected).zip(&found) {
            let compared = agreement.add(expected, found);
            compared.map_err(|error| {
                disproof(&error.about(format!("output {:?}", output.name)), index)
            })?;
        }
    }
    Ok(agreement)
}

/// Other sizes that the graph fits, if it has symbolic ones.
fn variation(task: &Task<'_>, probe: Probe) -> Result<Option<Probe>> {
    let is_other =
        |other: &Probe| task.inputs.iter().any(|input| input.shape(*other) != input.shape(probe));
    for other in probe.variations().into_iter().filter(is_other) {
        match task.translate(other) {
            Ok(_) => return Ok(Some(other)),
            Err(error) if error.code() == Code::Shape => {}
            Err(error) if error.hints().is_empty() => return Err(error.with_hint(fixing_sides())),
            Err(error) => return Err(error),
        }
    }
    Ok(None)
}

fn run_original(task: &Task<'_>, graph: &Graph, inputs: &[Array]) -> Result<Vec<Array>> {
    let mut typed = Vec::new();
    for (input, values) in task.inputs.iter().zip(inputs) {
        typed.push(values.view().cast(if input.is_integer { DType::I64 } else { DType::F32 })?);
    }
    let constant = |name: &str| Some(task.file.constants.get(name)?.load());
    let outputs = proof::run(graph, typed, &constant);
    outputs.map_err(|error| {
        error.about("the engine cannot run the graph, so nothing proves a model of it")
    })
}

/// `trial` counts the sizes, of which the first are those that the model was made for.
fn disproof(error: &Error, trial: usize) -> Error {
    let cause = error.message();
    if trial == 0 {
        let message = format!("the model does not compute what the graph does: {cause}");
        return Error::new(Code::Unsupported, message);
    }
    let message = format!(
        "the graph depends on its symbolic sizes in a way that DL4J's layers cannot: {cause}"
    );
    Error::new(Code::Unsupported, message).with_hint(fixing_sides())
}

fn fixing_sides() -> Hint {
    Hint::new(Setting::InputShape, "fixes them")
}
