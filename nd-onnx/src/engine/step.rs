//! One node of a plan, and the tensors that steps hand to each other.

use std::collections::HashSet;
use std::sync::Arc;

use nd_core::Result;
use rten::{Value, ValueOrView};

use super::failure;
use super::kernel::{Kernel, Operands};
use super::threads::Threads;

/// Where an operand comes from.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Source {
    Absent,
    Constant(usize),
    Slot(usize),
    /// A slot that nothing else will read, so the kernel may write over its tensor.
    Spent(usize),
}

pub(super) struct Step {
    name: String,
    kernel: Box<dyn Kernel>,
    sources: Vec<Source>,
    results: Vec<usize>,
    /// The slots that are no longer needed once this step has run.
    frees: Vec<usize>,
}

/// The tensors of one run.
pub(super) struct Slots<'a> {
    tensors: Vec<Option<ValueOrView<'a>>>,
    constants: &'a [Arc<Value>],
}

impl Step {
    pub fn new(
        name: &str,
        kernel: Box<dyn Kernel>,
        sources: Vec<Source>,
        results: Vec<usize>,
    ) -> Self {
        Self { name: name.to_owned(), kernel, sources, results, frees: Vec::new() }
    }

    pub fn is_light(&self) -> bool {
        self.kernel.is_light()
    }

    pub fn run(&self, slots: &mut Slots<'_>, threads: &Threads) -> Result<()> {
        let operands = slots.operands(&self.sources);
        let results = self.kernel.run(operands, threads);
        let results = results.map_err(|error| error.about(&self.name))?;

        for (&slot, result) in self.results.iter().zip(results) {
            slots.tensors[slot] = Some(result.into());
        }
        for &slot in &self.frees {
            slots.tensors[slot] = None;
        }
        Ok(())
    }
}

/// Has each step give up the tensors that no later step reads.
pub(super) fn free_after_last_use(steps: &mut [Step], outputs: &[Source]) {
    let mut needed: HashSet<usize> = outputs.iter().filter_map(|source| source.slot()).collect();
    for step in steps.iter_mut().rev() {
        step.frees.extend(step.results.iter().filter(|slot| !needed.contains(slot)));

        let read: Vec<usize> = step.sources.iter().filter_map(|source| source.slot()).collect();
        for source in &mut step.sources {
            let Some(slot) = source.slot() else { continue };
            if !needed.insert(slot) {
                continue;
            }
            step.frees.push(slot);
            if read.iter().filter(|&&read_slot| read_slot == slot).count() == 1 {
                *source = Source::Spent(slot);
            }
        }
    }
}

impl Source {
    fn slot(self) -> Option<usize> {
        match self {
            Self::Slot(slot) | Self::Spent(slot) => Some(slot),
            Self::Absent | Self::Constant(_) => None,
        }
    }
}

impl<'a> Slots<'a> {
    pub fn new(inputs: Vec<ValueOrView<'a>>, count: usize, constants: &'a [Arc<Value>]) -> Self {
        let mut tensors: Vec<_> = inputs.into_iter().map(Some).collect();
        tensors.resize_with(count, || None);
        Self { tensors, constants }
    }

    fn operands(&mut self, sources: &[Source]) -> Operands<'_> {
        let spent = sources.iter().map(|&source| match source {
            Source::Spent(slot) => self.tensors[slot].take(),
            _ => None,
        });
        let mut operands: Vec<Option<ValueOrView<'_>>> = spent.collect();

        for (operand, &source) in operands.iter_mut().zip(sources) {
            if operand.is_none() {
                *operand = self.lend(source);
            }
        }
        Operands(operands)
    }

    fn lend(&self, source: Source) -> Option<ValueOrView<'_>> {
        match source {
            Source::Constant(index) => Some(self.constants[index].as_ref().into()),
            Source::Slot(slot) => self.tensors[slot].as_ref().map(|tensor| tensor.as_view().into()),
            Source::Absent | Source::Spent(_) => None,
        }
    }

    pub fn into_results(mut self, outputs: &[Source]) -> Result<Vec<Value>> {
        let mut results = Vec::new();
        for (index, &source) in outputs.iter().enumerate() {
            let is_repeated = outputs[index + 1..].contains(&source);
            let result = match source {
                Source::Slot(slot) if !is_repeated => self.tensors[slot].take(),
                _ => self.lend(source),
            };
            results.push(result.ok_or_else(|| failure("an output has no value"))?.into_owned());
        }
        Ok(results)
    }
}
