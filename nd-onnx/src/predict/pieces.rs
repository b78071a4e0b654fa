//! Running a plan on a batch: whole, or in pieces on all threads.

use std::ops::Range;

use nd_core::internal::zeroed_vec;
use nd_core::ndarray::{ArrayD, Axis};
use nd_core::{Code, Error, Progress, Result};
use nd_io::Meter;
use rayon::prelude::*;

use super::in_engine;
use super::inputs::Floats;
use super::schedule::Schedule;
use crate::engine::{Plan, Threads};

/// Some examples, and the part of each output that is theirs.
struct Piece<'a> {
    examples: Range<usize>,
    outputs: Vec<&'a mut [f32]>,
}

pub(super) fn run(
    plan: &Plan,
    inputs: &[Floats<'_>],
    schedule: &Schedule,
    threads: &Threads,
    progress: Option<&Progress>,
) -> Result<Vec<ArrayD<f32>>> {
    let Schedule::Pieces { examples, output_shapes } = schedule else {
        let views: Vec<_> = inputs.iter().map(|input| input.view()).collect();
        return plan.run_whole(&views, threads).map_err(in_engine);
    };

    let outputs = output_shapes.iter().map(|shape| zeroed_vec(shape.iter().product()));
    let mut outputs = outputs.collect::<Result<Vec<Vec<f32>>>>()?;
    let batch = inputs[0].len_of(Axis(0));
    let pieces = cut(batch, *examples, &mut outputs);
    let meter = Meter::new(progress);
    meter.begin(batch as u64);
    let run_piece = |piece: Piece<'_>| {
        let examples = piece.examples.len();
        piece.run(plan, inputs, threads)?;
        meter.advance(examples as u64)
    };
    let run_all = || pieces.into_par_iter().with_max_len(1).try_for_each(run_piece);
    threads.run(run_all).map_err(in_engine)?;

    let shaped = output_shapes.iter().zip(outputs);
    shaped.map(|(shape, values)| Ok(ArrayD::from_shape_vec(shape.as_slice(), values)?)).collect()
}

fn cut(batch: usize, piece_len: usize, outputs: &mut [Vec<f32>]) -> Vec<Piece<'_>> {
    let starts = (0..batch).step_by(piece_len);
    let ranges = starts.map(|start| start..batch.min(start + piece_len));
    let mut pieces: Vec<_> =
        ranges.map(|examples| Piece { examples, outputs: Vec::new() }).collect();

    for output in outputs {
        // An output may have no cells at all.
        let part_len = (output.len() / batch * piece_len).max(1);
        let mut parts = output.chunks_mut(part_len);
        for piece in &mut pieces {
            piece.outputs.push(parts.next().unwrap_or_default());
        }
    }
    pieces
}

impl Piece<'_> {
    fn run(self, plan: &Plan, inputs: &[Floats<'_>], threads: &Threads) -> Result<()> {
        let examples = self.examples.into();
        let views: Vec<_> =
            inputs.iter().map(|input| input.slice_axis(Axis(0), examples)).collect();

        for (part, result) in self.outputs.into_iter().zip(plan.run_arrays(&views, threads)?) {
            let Some(values) = result.as_slice().filter(|values| values.len() == part.len()) else {
                let message = format!("an output has the unexpected shape {:?}", result.shape());
                return Err(Error::new(Code::Unsupported, message));
            };
            part.copy_from_slice(values);
        }
        Ok(())
    }
}
