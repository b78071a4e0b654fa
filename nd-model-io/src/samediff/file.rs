//! An open SameDiff file, whose values are read on demand.

#![allow(clippy::missing_errors_doc)]

use std::collections::HashSet;

use nd_core::internal::list;
use nd_core::{Code, DType, Hint, Order, Place, Result, Setting, Warning};
use nd_io::{Blob, Context, NonFinite, Source, Tensor};

use super::array::{Arrays, Elements, Stored};
use super::graph::{Graph, Variable, VariableKind};
use super::{detect, parser};

/// A group of a file's arrays.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// The trainable variables and the constants.
    Weights,
    /// What the updater keeps for each trainable variable.
    UpdaterState,
    /// What placeholders and sequences held when the graph was saved.
    Others,
}

/// A file of which only the structure has been read.
#[derive(Debug)]
pub struct SameDiffFile<'a> {
    blob: Blob<'a>,
    graph: Graph,
}

impl<'a> SameDiffFile<'a> {
    /// Reads and checks everything but the values.
    pub fn open(blob: &Blob<'a>) -> Result<Self> {
        let parsed = detect::refuse_containers(blob).and_then(|()| parser::parse(blob));
        let graph = parsed.map_err(|error| error.at(blob.place()))?;

        let file = Self { blob: blob.clone(), graph };
        file.warn_of_misread_arrays();
        Ok(file)
    }

    fn warn_of_misread_arrays(&self) {
        let misread = self.arrays(Part::Weights).filter(|(_, array)| is_misread_by_dl4j(array));
        let names: Vec<_> = misread.map(|(name, _)| name).take(8).collect();
        if names.is_empty() {
            return;
        }
        let message = format!(
            "DL4J writes arrays of this type or order, but refuses or misreads them: {}",
            list(names)
        );
        let warning = Warning::new(Code::Compatibility, self.blob.place().clone(), message);
        self.blob.cx().findings().warn(warning);
    }

    /// The variables, the operations and the training configuration.
    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    pub(super) fn cx(&self) -> &Context {
        self.blob.cx()
    }

    /// Streams the arrays of numbers in these parts.
    pub fn source(&self, parts: &[Part]) -> impl Source + use<'a> {
        let arrays = parts.iter().flat_map(|&part| self.arrays(part));
        let named = arrays.map(|(name, array)| (name.to_owned(), array.clone()));
        Arrays::new(&self.blob, named.collect(), self.graph.written_by)
    }

    /// For the arrays that an export of the weights leaves out, if there are any.
    pub fn warning_of_other_values(&self) -> Option<Warning> {
        let names: Vec<_> = self.arrays(Part::Others).map(|(name, _)| name).collect();
        if names.is_empty() {
            return None;
        }
        let message = format!("the values of {} are left out", list(names));
        let hint = Hint::new(Setting::Tensor, "takes them by name");
        Some(Warning::new(Code::Lossy, Place::default(), message).with_hint(hint))
    }

    /// Reads every value, and warns of weights that are not finite.
    pub fn audit(&self) -> Result<()> {
        let findings = self.blob.cx().findings();
        let trainable: HashSet<_> = self.graph.trainables().map(Variable::name).collect();

        let mut non_finite = NonFinite::default();
        let mut source = self.source(&[Part::Weights, Part::UpdaterState, Part::Others]);
        while let Some(info) = source.next()? {
            findings.saw_tensor(&info.name, info.dtype);
            // A constant may well be infinite.
            if trainable.contains(info.name.as_str()) {
                non_finite.scan(info, &mut source)?;
            } else {
                Tensor::of_source(info, &mut source).check()?;
            }
        }
        non_finite.warn(self.blob.place(), findings);
        Ok(())
    }

    fn arrays(&self, part: Part) -> impl Iterator<Item = (&str, &Stored)> {
        let part_of = |variable: &Variable| match variable.kind {
            VariableKind::Trainable | VariableKind::Constant => Part::Weights,
            _ => Part::Others,
        };
        let variables =
            self.graph.variables.iter().filter(move |variable| part_of(variable) == part);
        let beside = match part {
            Part::Weights => &[],
            Part::UpdaterState => self.graph.updater_state.as_slice(),
            Part::Others => self.graph.sequence_items.as_slice(),
        };
        variables
            .filter_map(|variable| Some((variable.name(), variable.array.as_ref()?)))
            .chain(beside.iter().map(|(name, array)| (name.as_str(), array)))
    }
}

fn is_misread_by_dl4j(array: &Stored) -> bool {
    match array.elements() {
        _ if array.layout.is_empty() => false,
        Elements::Numbers(DType::U16 | DType::BF16 | DType::U32 | DType::U64) => true,
        Elements::Numbers(DType::U8) => !array.layout.is_packed(Order::C),
        _ => false,
    }
}
