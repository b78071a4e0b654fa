//! Running a graph that is no model: one of SameDiff, or an ONNX file's.
//!
//! Its inputs and outputs may be of any element type, and its examples need not be independent.

mod onnx;
mod samediff;

use std::ops::Range;
use std::sync::Arc;

use nd_core::internal::{counted, list};
use nd_core::{Array, ArrayView, Code, DType, Error, Limits, Progress, Result, Warning};
use nd_io::Meter;
use nd_model_io::internal::network::Shown;
use nd_serde::internal::Role;

use super::{Batch, in_engine};
use crate::engine::{Plan, Threads, add_guards};
use crate::normalizer::Scalings;
use crate::port::Port;
use crate::{PredictOptions, proto};

/// What the largest tensor of a piece should take, where examples can run apart.
const PIECE_BYTES: u64 = 16 << 20;

/// What differs between the kinds of graph. The shapes are those of all inputs.
trait Planner: Send + Sync {
    /// Fails if the shapes do not fit, as far as that shows without running.
    fn check(&self, shapes: &[Vec<usize>]) -> Result<()>;

    /// How many examples to run at once, if they are known to be independent.
    fn piece_len(&self, shapes: &[Vec<usize>]) -> Option<usize>;

    fn plan(&self, shapes: &[Vec<usize>]) -> Result<Arc<Plan>>;
}

pub(super) struct GraphRunner {
    planner: Box<dyn Planner>,
    pub inputs: Vec<Port>,
    pub outputs: Vec<Port>,
    pub warnings: Vec<Warning>,
    scalings: Scalings,
    pub threads: Threads,
}

impl GraphRunner {
    fn new(
        planner: impl Planner + 'static,
        [inputs, outputs]: [Vec<Port>; 2],
        warnings: Vec<Warning>,
        options: &PredictOptions,
    ) -> Result<Self> {
        Ok(Self {
            planner: Box::new(planner),
            scalings: Scalings::of_graph(&inputs, &outputs, &options.export)?,
            threads: Threads::at_most(options.threads),
            inputs,
            outputs,
            warnings,
        })
    }

    pub fn check_shapes(&self, shapes: &[Vec<usize>]) -> Result<()> {
        self.check_ranks(shapes)?;
        let piece_len = self.piece_len(shapes).filter(|&piece_len| piece_len < shapes[0][0]);
        match piece_len {
            Some(examples) => self.planner.check(&with_examples(shapes, examples)),
            None => self.planner.check(shapes),
        }
    }

    /// `None` unless inputs of these shapes can be cut along their first axes.
    pub fn piece_len(&self, shapes: &[Vec<usize>]) -> Option<usize> {
        self.check_ranks(shapes).ok()?;
        let examples = shapes.first()?.first()?;
        let are_equally_many = shapes.iter().all(|shape| shape.first() == Some(examples));
        self.planner.piece_len(shapes).filter(|_| are_equally_many)
    }

    pub fn predict(&self, batch: &Batch<'_>) -> Result<Vec<Array>> {
        if !batch.features_masks.is_empty() {
            let message = "a graph takes a mask only as one of its inputs";
            return Err(Error::new(Code::Argument, message));
        }
        let shapes: Vec<_> = batch.inputs.iter().map(|input| input.shape().to_vec()).collect();
        self.check_shapes(&shapes)?;

        match self.piece_len(&shapes) {
            Some(piece_len) if piece_len < shapes[0][0] => {
                self.run_in_pieces(&batch.inputs, piece_len, batch.progress.as_ref())
            }
            _ => self.run(&batch.inputs),
        }
    }

    fn check_ranks(&self, shapes: &[Vec<usize>]) -> Result<()> {
        if shapes.len() != self.inputs.len() {
            let message = match &self.inputs[..] {
                [] => format!("the graph takes no inputs, but got {}", shapes.len()),
                inputs => format!(
                    "the graph takes {} ({}), but got {}",
                    counted(inputs.len(), "input"),
                    list(inputs.iter().map(Port::name)),
                    shapes.len()
                ),
            };
            return Err(Error::new(Code::Mismatch, message));
        }

        for (port, shape) in self.inputs.iter().zip(shapes) {
            if port.shape().is_some_and(|stated| stated.len() != shape.len()) {
                return Err(misfit(port, shape));
            }
        }
        Ok(())
    }

    fn run_in_pieces(
        &self,
        inputs: &[ArrayView<'_>],
        piece_len: usize,
        progress: Option<&Progress>,
    ) -> Result<Vec<Array>> {
        let count = inputs[0].shape()[0];
        let meter = Meter::new(progress);
        meter.begin(count as u64);

        let mut pieces = Vec::new();
        for start in (0..count).step_by(piece_len) {
            let examples = start..count.min(start + piece_len);
            pieces.push(self.run(&examples_of(inputs, &examples)?)?);
            meter.advance(examples.len() as u64)?;
        }

        let join = |output: usize| {
            let parts: Vec<_> = pieces.iter().map(|piece| piece[output].view()).collect();
            Array::concatenate(0, &parts)
        };
        (0..self.outputs.len()).map(join).collect()
    }

    fn run(&self, inputs: &[ArrayView<'_>]) -> Result<Vec<Array>> {
        let shapes: Vec<_> = inputs.iter().map(|input| input.shape().to_vec()).collect();
        self.planner.check(&shapes)?;
        let plan = self.planner.plan(&shapes)?;

        let converted =
            inputs.iter().enumerate().map(|(index, input)| self.converted(index, input));
        let converted = converted.collect::<Result<Vec<_>>>()?;
        let pairs = inputs.iter().zip(&converted);
        let operands: Vec<_> = pairs
            .map(|(input, copy)| copy.as_ref().map_or_else(|| input.view(), Array::view))
            .collect();
        let results = plan.run_typed(&operands, &self.threads).map_err(in_engine)?;

        let mut outputs = Vec::new();
        for (index, (port, result)) in self.outputs.iter().zip(results).enumerate() {
            let mut output = result.into_cast(port.dtype)?;
            if let Some(scaling) = self.scalings.get(Role::Labels, index)? {
                scaling.revert(&mut output)?;
            }
            outputs.push(output);
        }
        Ok(outputs)
    }

    /// An input as the engine takes it, unless it is so already.
    fn converted(&self, index: usize, input: &ArrayView<'_>) -> Result<Option<Array>> {
        let port = &self.inputs[index];
        if !port.dtype.is_float() {
            let ints =
                input.cast_exact(port.dtype).and_then(|exact| exact.view().cast_exact(DType::I32));
            return ints.map(Some).map_err(|cause| {
                let message = format!(
                    "{} takes {}, of 32 bits at most: {}",
                    port.name,
                    port.dtype,
                    cause.message()
                );
                Error::new(Code::Mismatch, message)
            });
        }

        let scaling = self.scalings.get(Role::Features, index)?;
        if scaling.is_none() && input.dtype() == DType::F32 {
            return Ok(None);
        }
        let mut floats = input.cast(DType::F32)?;
        if let Some(scaling) = scaling {
            scaling.transform(&mut floats)?;
        }
        Ok(Some(floats))
    }
}

fn examples_of<'a>(
    inputs: &[ArrayView<'a>],
    examples: &Range<usize>,
) -> Result<Vec<ArrayView<'a>>> {
    inputs.iter().map(|input| input.clone().slice_axis(0, examples.clone())).collect()
}

fn with_examples(shapes: &[Vec<usize>], examples: usize) -> Vec<Vec<usize>> {
    shapes.iter().map(|shape| [&[examples], &shape[1..]].concat()).collect()
}

fn misfit(port: &Port, shape: &[usize]) -> Error {
    let stated = port.shape.clone().unwrap_or_default();
    let message =
        format!("{} has the shape {shape:?}, but the graph takes {}", port.name, Shown(&stated));
    Error::new(Code::Mismatch, message)
}

/// The engine would clamp a constant that passes 32 bits. That suits only the very large ones,
/// which stand for the end of an axis.
fn plan_of(mut graph: proto::Graph, limits: &Limits) -> Result<Arc<Plan>> {
    let is_too_wide = |int: i64| (1 << 31..1 << 62).contains(&(if int < 0 { !int } else { int }));
    for tensor in graph.initializer.iter().filter(|tensor| tensor.data_type == proto::INT64) {
        if let Some(int) = tensor.ints().into_iter().flatten().find(|&int| is_too_wide(int)) {
            let message = format!("its integers have 32 bits, but {} holds {int}", tensor.name);
            return Err(in_engine(Error::new(Code::Unsupported, message)));
        }
    }
    add_guards(&mut graph, limits);
    Ok(Arc::new(Plan::new(graph).map_err(in_engine)?))
}
