//! A caller's arrays as the floats that the engine takes.

use std::collections::BTreeMap;

use nd_core::internal::counted;
use nd_core::ndarray::{CowArray, IxDyn};
use nd_core::{ArrayView, Code, DType, Error, Result};
use nd_model_io::internal::network::{Dims, Masks, Network, Op};

use crate::subject::Subject;

/// Borrowed, if the caller's array is of `float32`.
pub(super) type Floats<'a> = CowArray<'a, f32, IxDyn>;

pub(super) fn as_floats<'a>(array: &'a ArrayView<'_>) -> Result<Floats<'a>> {
    Ok(if array.dtype() == DType::F32 {
        array.view().typed()?.into()
    } else {
        array.cast(DType::F32)?.into_typed::<f32>()?.into()
    })
}

pub(super) fn known(shape: &[usize]) -> Dims {
    shape.iter().copied().map(Some).collect()
}

/// Masks by the positions of their inputs and outputs, less those of outputs that take none.
pub(super) fn place_masks<'b, T>(
    features: &'b BTreeMap<usize, T>,
    labels: &'b BTreeMap<usize, T>,
    subject: &Subject,
) -> Result<Masks<&'b T>> {
    let mut masks = Masks::default();
    for (&input, mask) in features {
        check_position(input, subject.network.inputs.len(), "input")?;
        masks.features.insert(input, mask);
    }
    for (&output, mask) in labels {
        check_position(output, subject.labelled_nodes.len(), "output")?;
        if let Some(node) = &subject.labelled_nodes[output] {
            masks.labels.insert(node.clone(), mask);
        }
    }
    Ok(masks)
}

fn check_position(position: usize, count: usize, end: &str) -> Result<()> {
    if position < count {
        return Ok(());
    }
    let message =
        format!("there is a mask for {end} {position}, but the model has {}", counted(count, end));
    Err(Error::new(Code::Mismatch, message))
}

/// `operands` start with the inputs, and then their masks.
pub(super) fn check_values(
    network: &Network,
    masks: &Masks,
    operands: &[Floats<'_>],
) -> Result<()> {
    let (inputs, others) = operands.split_at(network.inputs.len());
    for (name, values) in network.inputs.iter().zip(inputs) {
        check_indices(network, name, values)?;
    }
    for (&input, mask) in masks.features.keys().zip(others) {
        if let Some(value) = mask.iter().find(|&&value| value != 0.0 && value != 1.0) {
            let name = &network.inputs[input];
            let message = format!("the mask of {name} should hold only 0 and 1, but has {value}");
            return Err(Error::new(Code::Mismatch, message));
        }
    }
    Ok(())
}

/// ONNX would count a negative index from the end, where DL4J refuses it.
fn check_indices(network: &Network, name: &String, values: &Floats<'_>) -> Result<()> {
    for node in network.nodes.iter().filter(|node| node.inputs.contains(name)) {
        let Op::Embedding(embedding) = &node.unit.core().op else { continue };
        let rows = 0.0..embedding.vocabulary as f64;
        if let Some(index) = values.iter().find(|&&index| !rows.contains(&f64::from(index))) {
            let message = format!(
                "{name} has the index {index}, but layer {} has only {}, from 0",
                node.name,
                counted(embedding.vocabulary, "row")
            );
            return Err(Error::new(Code::Mismatch, message));
        }
    }
    Ok(())
}
