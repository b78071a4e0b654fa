//! Which of a document's tensors are a model's inputs.

use nd_core::{Code, Error, Result, Warning};
use nd_io::{Findings, Tensors};
use nd_model_io::Input;
use nd_serde::internal::{BatchOutline, Part, Role};

use super::feed::Feed;
use crate::document::Cursor;
use crate::{Document, Kind};

pub(super) fn feeds<'d>(
    document: &'d Document,
    wanted: &[Input<'_>],
    findings: &Findings,
) -> Result<Vec<Feed<'d>>> {
    if document.arity().is_some() {
        let features = data_set_feeds(document, findings)?;
        // Without features among them, the tensors that the caller chose are the inputs.
        if !features.is_empty() || !document.options.is_selection() {
            return Ok(features);
        }
    } else if ![Kind::Array, Kind::Arrays].contains(&document.kind()) {
        let message = format!(
            "expected an array, a table or a data set, but this is of the kind {}",
            document.kind()
        );
        return Err(Error::new(Code::Unsupported, message).at(&document.place));
    }

    let tensors = document.tensors();
    let input_position =
        |index: usize| wanted.iter().position(|input| input.name() == tensors[index].name());
    let mut indices: Vec<_> = (0..tensors.len()).collect();
    if indices.iter().all(|&index| input_position(index).is_some()) {
        indices.sort_by_key(|&index| input_position(index));
    }
    Ok(indices.into_iter().map(|index| Feed::new(document, index, &[])).collect())
}

fn data_set_feeds<'d>(document: &'d Document, findings: &Findings) -> Result<Vec<Feed<'d>>> {
    let mut parts = Vec::new();
    for (index, tensor) in document.tensors().iter().enumerate() {
        if let Some((part, _)) = Part::parse(tensor.name())
            && part.role == Role::Features
        {
            parts.push((part, index));
        }
    }
    parts.sort_unstable();

    let batches = document.batch_outlines()?;
    let mut feeds = Vec::new();
    for &(part, index) in parts.iter().filter(|(part, _)| !part.is_mask) {
        let features = &document.tensors()[index];
        let batch_shapes = shapes_in(&batches, features.name());

        let mask_part = Part { is_mask: true, ..part };
        if let Some(&(_, mask)) = parts.iter().find(|(part, _)| *part == mask_part)
            && hides_steps(document, mask, features.shape(), &batch_shapes)?
        {
            let message =
                "the mask of the features is not used, so padded steps count like any other";
            findings.warn(Warning::new(Code::Lossy, document.place.clone(), message));
        }
        feeds.push(Feed::new(document, index, &batch_shapes));
    }
    Ok(feeds)
}

fn shapes_in(batches: &[BatchOutline], name: &str) -> Vec<Vec<usize>> {
    let tensors = batches.iter().flat_map(|batch| &batch.tensors);
    tensors.filter(|info| info.name == name).map(|info| info.shape().to_vec()).collect()
}

/// Whether a mask hides more than the steps that joining the batches added, which are never run.
fn hides_steps(
    document: &Document,
    mask: usize,
    joined_shape: &[usize],
    batch_shapes: &[Vec<usize>],
) -> Result<bool> {
    let mut hidden_cells = 0;
    Cursor::new(document).open(mask)?.for_each_unordered(&mut |cells| {
        hidden_cells += cells.to_f64s().into_iter().filter(|&kept| kept != 1.0).count();
        Ok(())
    })?;

    let added_steps = |shape: &Vec<usize>| match (&shape[..], joined_shape) {
        ([examples, _, steps], [_, _, longest]) => examples * (longest - steps),
        _ => 0,
    };
    let cells_per_step = match document.tensors()[mask].shape() {
        [_, features, _] => *features,
        _ => 1,
    };
    Ok(hidden_cells > cells_per_step * batch_shapes.iter().map(added_steps).sum::<usize>())
}
