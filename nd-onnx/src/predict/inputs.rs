//! A caller's arrays as the floats that the engine takes.

use nd_core::internal::counted;
use nd_core::ndarray::{CowArray, IxDyn};
use nd_core::{ArrayView, Code, DType, Error, Result};
use nd_model_io::internal::network::{Network, Op};

/// Borrowed, if the caller's array is of `float32`.
pub(super) type Floats<'a> = CowArray<'a, f32, IxDyn>;

pub(super) fn as_floats<'a>(
    network: &Network,
    inputs: &'a [ArrayView<'_>],
) -> Result<Vec<Floats<'a>>> {
    let mut all = Vec::new();
    for (name, input) in network.inputs.iter().zip(inputs) {
        let floats: Floats<'a> = if input.dtype() == DType::F32 {
            input.view().typed()?.into()
        } else {
            input.cast(DType::F32)?.into_typed::<f32>()?.into()
        };
        check_indices(network, name, &floats)?;
        all.push(floats);
    }
    Ok(all)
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
