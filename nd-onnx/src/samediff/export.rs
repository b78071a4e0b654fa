//! A SameDiff graph as an ONNX file.

use nd_core::internal::counted;
use nd_core::{Code, Error, Hint, Place, Result, Setting, Warning};
use nd_model_io::samediff::SameDiff;

use super::side::{Shape, Side};
use super::{Program, Weights};
use crate::loan::Loans;
use crate::normalizer::Scalings;
use crate::{ExportOptions, passes, proto};

pub(crate) fn export(
    saved: SameDiff,
    options: &ExportOptions,
) -> Result<(proto::Model, Vec<Warning>)> {
    if options.has_masks || options.has_state {
        let message = "the masks and the state of a SameDiff graph are among its placeholders";
        return Err(Error::new(Code::Argument, message));
    }
    let written_by = saved.graph().written_by();
    let program = Program::new(saved, &options.layers)?;
    let scalings = Scalings::of_graph(&program.inputs, &program.outputs, options)?;

    let mut guesses = Vec::new();
    let shapes = input_shapes(&program, options, &mut guesses)?;
    // A wrong guess is no fault of the graph.
    let lowered =
        program.lower(&shapes, &scalings, Weights::Copied).map_err(|fault| {
            match guesses.first() {
                Some(guess) if fault.code() == Code::Mismatch => {
                    Error::from(guess.clone()).about(fault)
                }
                _ => fault,
            }
        })?;

    let warnings = [program.warnings.as_slice(), &guesses].concat();
    drop(program);
    let mut graph = lowered.graph;
    passes::optimize(&mut graph, &mut Loans::new());
    Ok((crate::export::model_of(graph, written_by, &scalings), warnings))
}

/// The shapes that were given, and for the other inputs those of their placeholders.
pub(super) fn input_shapes(
    program: &Program,
    options: &ExportOptions,
    guesses: &mut Vec<Warning>,
) -> Result<Vec<Shape>> {
    let given = &options.input_shapes;
    if given.len() > program.inputs.len() {
        let inputs = counted(program.inputs.len(), "input");
        let message =
            format!("the graph has {inputs}, but there are {}", counted(given.len(), "shape"));
        return Err(Error::new(Code::Argument, message));
    }

    let mut all_dims = given.clone();
    // Beside an input with a shape, one without is likely a setting, such as a rate of dropout.
    let has_shaped_input =
        !given.is_empty() || program.inputs.iter().any(|input| input.shape.is_some());
    let (guessed_rank, guess) = if has_shaped_input { (0, "a scalar") } else { (2, "rows") };
    for input in &program.inputs[given.len()..] {
        if input.shape.is_none() {
            let message =
                format!("nothing shows the shape of {}, so it is taken to be {guess}", input.name);
            let hint = Hint::new(Setting::InputShape, "sets another");
            guesses.push(Warning::new(Code::Ambiguous, Place::default(), message).with_hint(hint));
        }
        all_dims.push(input.shape.clone().unwrap_or_else(|| vec![None; guessed_rank]));
    }

    // Engines take a shared symbol for a promise, and other inputs need not have this one's length.
    let mut shapes: Vec<Shape> =
        all_dims.iter().map(|dims| dims.iter().map(|&side| side.into()).collect()).collect();
    if let Some(side @ Side::Open) = shapes.first_mut().and_then(|shape| shape.first_mut()) {
        *side = Side::Batch;
    }
    Ok(shapes)
}
