//! The shapes in a graph, of which its file stores only those of the placeholders.

use std::collections::HashMap;

use nd_core::Result;
use nd_model_io::internal::network::Dims;
use nd_model_io::samediff::SameDiff;

use super::export::input_shapes;
use super::side::{Side, of_lengths};
use super::{Program, Weights};
use crate::ExportOptions;
use crate::normalizer::Scalings;

/// What can be told of a graph without running it.
#[derive(Debug, Default)]
pub struct Preview {
    /// Of each variable that the outputs depend on.
    pub shapes: HashMap<String, Dims>,
    /// The inputs of a prediction for one example, if the placeholders leave open no more than the batch.
    pub example: Option<Vec<Vec<usize>>>,
}

impl Preview {
    /// It is empty if the shape of an input would have to be guessed.
    ///
    /// # Errors
    ///
    /// If nd cannot run the graph.
    pub fn of(saved: SameDiff) -> Result<Self> {
        let options = ExportOptions::new();
        let program = Program::new(saved, &[])?;
        let scalings = Scalings::of_graph(&program.inputs, &program.outputs, &options)?;
        let mut guesses = Vec::new();
        let inputs = input_shapes(&program, &options, &mut guesses)?;
        if !guesses.is_empty() {
            return Ok(Self::default());
        }

        let shapes = program.lower(&inputs, &scalings, Weights::Skipped)?.shapes;
        let of_one_example = |shape: &Vec<Side>| -> Option<Vec<usize>> {
            let length = |(axis, side): (usize, &Side)| side.fixed().or((axis == 0).then_some(1));
            shape.iter().enumerate().map(length).collect()
        };
        let fits = |example: &Vec<Vec<usize>>| {
            let shapes: Vec<_> = example.iter().map(|lengths| of_lengths(lengths)).collect();
            program.lower(&shapes, &scalings, Weights::Skipped).is_ok()
        };
        let example = inputs.iter().map(of_one_example).collect::<Option<_>>().filter(fits);
        Ok(Self { shapes, example })
    }
}
