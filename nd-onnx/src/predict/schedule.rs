//! What follows from the inputs' shapes before anything runs: whether they fit, and how to cut them.

use std::sync::{Arc, Mutex, PoisonError};

use nd_core::internal::{counted, list};
use nd_core::{Code, Error, Limit, Limits, Result};
use nd_model_io::internal::ModelExt;
use nd_model_io::internal::network::{Dims, Network, Op, Review, Shapes};
use nd_model_io::{Model, Parameter};

use crate::signature::Signature;
use crate::subject::Subject;

/// What the largest layer of a piece should take. With the layer before it, it fills a core's cache.
const PIECE_BYTES: u64 = 256 << 10;
/// Each piece reads the weights of a product anew, which takes little of the time only with this many rows.
const ENOUGH_ROWS: u64 = 16;
/// The most that a piece grows to for the sake of those rows.
const MOST_PIECE_BYTES: u64 = 64 << 20;
/// A streamed batch has this many pieces for each thread, so that few wait at its end.
const PIECES_PER_THREAD: usize = 8;
/// It has fewer where its largest array would pass this size.
const MOST_BATCH_BYTES: u64 = 256 << 20;

pub(super) enum Schedule {
    Whole,
    Pieces { examples: usize, output_shapes: Vec<Vec<usize>> },
}

/// What is known of a call before it runs.
pub(super) struct Prepared {
    pub schedule: Schedule,
    /// Of each array of the state, if the call has one.
    pub state_shapes: Vec<Vec<usize>>,
}

pub(super) struct Scheduler {
    subject: Subject,
    /// The size of the model's matrices.
    matrix_bytes: u64,
    limits: Limits,
    threads: usize,
    /// Most callers repeat their shapes, and checking them costs as much as running a small model.
    last: Mutex<Option<Remembered>>,
}

struct Remembered {
    signature: Signature,
    prepared: Arc<Prepared>,
}

impl Scheduler {
    pub fn new(model: &Model, subject: Subject, threads: usize) -> Self {
        let shapes = model.configuration().parameters().iter().map(Parameter::shape);
        let matrix_bytes = shapes.filter(|shape| shape.len() == 2).map(float_bytes).sum();
        Self { subject, matrix_bytes, limits: model.limits(), threads, last: Mutex::default() }
    }

    pub fn subject(&self) -> &Subject {
        &self.subject
    }

    fn network(&self) -> &Network {
        &self.subject.network
    }

    /// Fails if inputs and masks of these shapes, which are all known, do not fit the model or the limits.
    pub fn prepare(&self, signature: &Signature) -> Result<Arc<Prepared>> {
        let last = || self.last.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(remembered) = &*last()
            && remembered.signature == *signature
        {
            return Ok(remembered.prepared.clone());
        }

        let prepared = Arc::new(self.work_out(signature)?);
        *last() = Some(Remembered { signature: signature.clone(), prepared: prepared.clone() });
        Ok(prepared)
    }

    /// `inputs` are the shapes of a batch of any size.
    pub fn batch_size(&self, inputs: &[Dims]) -> Option<usize> {
        self.check_count(inputs).ok()?;
        let pair = self.shapes_for(2, inputs)?;
        if !pair.has_independent_examples(self.network()) {
            return None;
        }

        let bytes = example_bytes(&self.shapes_for(1, inputs)?, inputs);
        let wanted = self.piece_len(bytes) * self.threads * PIECES_PER_THREAD;
        let affordable = (MOST_BATCH_BYTES / bytes) as usize;
        Some(wanted.min(affordable).max(self.threads))
    }

    /// The layers' shapes, and what follows from the masks. Fails if anything does not fit.
    pub fn trace(&self, signature: &Signature) -> Result<(Shapes, Review)> {
        self.check_count(&signature.inputs)?;
        let shapes = Shapes::of_inputs(self.network(), &signature.inputs)?;
        self.subject.scalings.check(self.network(), &shapes)?;
        Ok((shapes, self.subject.review_masks(signature)?))
    }

    fn work_out(&self, signature: &Signature) -> Result<Prepared> {
        let (shapes, review) = self.trace(signature)?;
        let rows_of = |node: &str| shapes.get(node).and_then(|dims| dims[0]).unwrap_or(0);
        let memories = signature.memories(&self.subject)?;
        let state_shapes: Vec<_> =
            memories.iter().map(|memory| vec![rows_of(&memory.node), memory.width]).collect();

        let batch = signature.inputs[0][0];
        let can_be_cut = !review.mixes_examples
            && signature.masks.values().all(|mask| mask[0] == batch)
            && state_shapes.iter().all(|shape| Some(shape[0]) == batch);
        if can_be_cut
            && let Some(schedule) = self.pieces(&signature.inputs, &shapes, &state_shapes)?
        {
            return Ok(Prepared { schedule, state_shapes });
        }
        shapes.check_size(&self.limits)?;
        Ok(Prepared { schedule: Schedule::Whole, state_shapes })
    }

    /// `None` if the batch is small, or the model mixes its examples.
    fn pieces(
        &self,
        inputs: &[Dims],
        shapes: &Shapes,
        state_shapes: &[Vec<usize>],
    ) -> Result<Option<Schedule>> {
        if let Some(batch @ 2..) = inputs[0][0]
            && shapes.has_independent_examples(self.network())
            && let Some(example) = self.shapes_for(1, inputs)
            && let Some(mut output_shapes) = output_shapes(self.network(), shapes)
        {
            example.check_size(&self.limits)?;
            let most = self.piece_len(example_bytes(&example, inputs));
            let examples = even_piece_len(batch, most, self.threads);
            if examples < batch {
                self.check_outputs(&output_shapes)?;
                output_shapes.extend_from_slice(state_shapes);
                return Ok(Some(Schedule::Pieces { examples, output_shapes }));
            }
        }
        Ok(None)
    }

    fn check_count(&self, inputs: &[Dims]) -> Result<()> {
        let names = &self.network().inputs;
        if inputs.len() == names.len() {
            return Ok(());
        }
        let wanted = counted(names.len(), "input");
        let message =
            format!("the model takes {wanted} ({}), but got {}", list(names), inputs.len());
        Err(Error::new(Code::Mismatch, message))
    }

    /// The outputs are held whole, however the batch is cut.
    fn check_outputs(&self, shapes: &[Vec<usize>]) -> Result<()> {
        for (layer, shape) in self.network().outputs.iter().zip(shapes) {
            let what = format!("the size in bytes of what layer {layer} gives for the whole batch");
            self.limits.check(Limit::Activations, float_bytes(shape), &what)?;
        }
        Ok(())
    }

    /// The layers' shapes for another number of the same examples, if that fits.
    fn shapes_for(&self, examples: usize, inputs: &[Dims]) -> Option<Shapes> {
        let mut inputs = inputs.to_vec();
        for dims in &mut inputs {
            *dims.first_mut()? = Some(examples);
        }
        Shapes::if_fitting(self.network(), &inputs)
    }

    /// The most examples that a piece should have.
    fn piece_len(&self, example_bytes: u64) -> usize {
        let in_cache = PIECE_BYTES / example_bytes;
        let for_products = ENOUGH_ROWS.min(self.product_bytes() / example_bytes);
        let allowed = self.limits.get(Limit::Activations) / self.threads as u64 / example_bytes;
        in_cache.max(for_products).min(allowed).max(1) as usize
    }

    /// About how many bytes of weights a piece reads for its products, as far as that matters.
    fn product_bytes(&self) -> u64 {
        // A recurrent layer reads them at every step.
        if self.network().all_units().any(|(_, unit)| matches!(unit.op, Op::Recurrent(_))) {
            return MOST_PIECE_BYTES;
        }
        self.matrix_bytes.min(MOST_PIECE_BYTES)
    }
}

/// The size of one example's largest input or layer. `example` has the layers' shapes for one.
fn example_bytes(example: &Shapes, inputs: &[Dims]) -> u64 {
    let input_bytes = inputs.iter().map(|dims| float_bytes(dims[1..].iter().flatten()));
    input_bytes.fold(example.largest_bytes(), u64::max)
}

/// The length, up to `most`, that cuts a batch into equal pieces, as many for each thread.
fn even_piece_len(batch: usize, most: usize, threads: usize) -> usize {
    match batch.div_ceil(most) {
        1 => batch,
        pieces => batch.div_ceil(pieces.next_multiple_of(threads)),
    }
}

fn output_shapes(network: &Network, shapes: &Shapes) -> Option<Vec<Vec<usize>>> {
    network.outputs.iter().map(|name| shapes.get(name)?.iter().copied().collect()).collect()
}

fn float_bytes<'s>(shape: impl IntoIterator<Item = &'s usize>) -> u64 {
    shape
        .into_iter()
        .fold(size_of::<f32>() as u64, |bytes, &side| bytes.saturating_mul(side as u64))
}

#[cfg(test)]
mod tests {
    use super::even_piece_len;

    #[test]
    fn a_batch_is_cut_evenly_and_only_if_it_is_too_large() {
        assert_eq!(even_piece_len(10, 16, 4), 10);
        assert_eq!(even_piece_len(17, 16, 1), 9);
        assert_eq!(even_piece_len(40, 16, 2), 10);
        assert_eq!(even_piece_len(3, 1, 8), 1);
    }
}
