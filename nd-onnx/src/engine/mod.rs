//! The engine: a graph as a list of kernels, which runs on tensors of any size.
//!
//! The arithmetic is rten's. We walk the graph ourselves, because rten takes no operators from
//! outside, and DL4J's models need a few that it lacks or defines otherwise. [`ops`] lists them.

mod arrays;
mod constants;
mod kernel;
mod ops;
mod shared;
mod single;
mod step;
#[cfg(test)]
mod testing;
mod threads;
mod typed_arrays;

use std::collections::HashMap;
use std::fmt::Display;
use std::sync::Arc;

use nd_core::{Code, Error, Result};
use rten::{Value, ValueOrView};

use self::constants::Constants;
use self::kernel::FEW_ROWS;
pub(crate) use self::ops::guard::add_guards;
pub(crate) use self::shared::SharedWeights;
pub(crate) use self::single::run_node;
use self::step::{Slots, Source, Step};
pub(crate) use self::threads::Threads;
use crate::proto::Graph;

/// A graph that is ready to run, from any number of threads at once.
pub(crate) struct Plan {
    steps: Vec<Step>,
    /// The constants that no kernel has taken in.
    constants: Vec<Arc<Value>>,
    /// A run keeps its tensors in slots, of which the inputs have the first.
    slot_count: usize,
    outputs: Vec<Source>,
}

impl Plan {
    /// Takes the graph apart, so that no weight is held twice for long.
    pub fn new(graph: Graph) -> Result<Self> {
        Self::sharing(graph, SharedWeights::default())
    }

    /// Like [`new`](Self::new), but takes from `shared` the weights that another plan has prepared.
    pub fn sharing(mut graph: Graph, shared: SharedWeights) -> Result<Self> {
        let mut constants = Constants::take_from(&mut graph).sharing(shared);
        let mut names = Names::default();
        for input in &graph.input {
            names.add_slot(&input.name);
        }

        let mut steps = Vec::new();
        for node in &graph.node {
            let step = ops::bind(node, &constants).and_then(|binding| {
                let sources = binding.reads.iter().map(|name| names.source(name, &constants));
                let sources = sources.collect::<Result<_>>()?;
                let results = node.output.iter().map(|name| names.add_slot(name)).collect();
                Ok(Step::new(&node.name, binding.kernel, sources, results))
            });
            steps.push(step.map_err(|error| error.about(&node.name))?);
            constants.release(node);
        }

        let outputs = graph.output.iter().map(|output| names.source(&output.name, &constants));
        let outputs = outputs.collect::<Result<Vec<_>>>()?;
        step::free_after_last_use(&mut steps, &outputs);
        Ok(Self { steps, constants: names.constants, slot_count: names.slot_count, outputs })
    }

    /// Whether inputs of these shapes would keep only one thread busy.
    fn is_light<'s>(&self, mut shapes: impl Iterator<Item = &'s [usize]>) -> bool {
        let rows = |shape: &[usize]| shape.iter().rev().skip(1).product::<usize>();
        shapes.all(|shape| rows(shape) <= FEW_ROWS) && self.steps.iter().all(Step::is_light)
    }

    /// Takes one tensor for each input of the graph. Call it within [`Threads::run`].
    pub fn run(&self, inputs: Vec<ValueOrView<'_>>, threads: &Threads) -> Result<Vec<Value>> {
        let mut slots = Slots::new(inputs, self.slot_count, &self.constants);
        for step in &self.steps {
            step.run(&mut slots, threads)?;
        }
        slots.into_results(&self.outputs)
    }
}

fn failure(cause: impl Display) -> Error {
    Error::new(Code::Unsupported, cause.to_string())
}

/// Where each name's tensor will be found.
#[derive(Default)]
struct Names {
    sources: HashMap<String, Source>,
    constants: Vec<Arc<Value>>,
    slot_count: usize,
}

impl Names {
    fn add_slot(&mut self, name: &str) -> usize {
        let slot = self.slot_count;
        self.slot_count += 1;
        self.sources.insert(name.to_owned(), Source::Slot(slot));
        slot
    }

    fn source(&mut self, name: &str, constants: &Constants) -> Result<Source> {
        if name.is_empty() {
            return Ok(Source::Absent);
        }
        if let Some(&source) = self.sources.get(name) {
            return Ok(source);
        }

        let constant = constants.value(name)?;
        let constant = constant.ok_or_else(|| failure(format!("nothing computes {name}")))?;
        let source = Source::Constant(self.constants.len());
        self.constants.push(constant);
        self.sources.insert(name.to_owned(), source);
        Ok(source)
    }
}

#[cfg(test)]
mod tests {
    use super::testing::{run, tensor};

    #[test]
    fn a_tensor_lasts_until_its_last_reader_has_run() {
        let result = run([tensor(&[2], &[-1.0, 2.0])], |[x]| {
            let doubled = x + x;
            doubled.unary("Relu") * doubled + doubled * doubled - x
        });
        assert_eq!(result, tensor(&[2], &[5.0, 30.0]));
    }
}
