//! From ND4J's operations to ONNX's operators. Each family lists its own, by ND4J's names.

mod activations;
mod arithmetic;
mod attention;
mod convolution;
mod functions;
mod gathering;
mod joining;
mod logic;
mod normalization;
mod pooling;
mod products;
mod recurrent;
mod reductions;
mod reshaping;
mod slicing;
mod sources;
mod window;

use nd_core::Result;

use super::step::Step;
use super::tensor::Tensor;

/// Checks an operation's inputs and arguments, and adds it to the graph.
#[derive(Clone, Copy)]
pub(super) enum Lowering {
    One(for<'g> fn(&Step<'g>) -> Result<Tensor<'g>>),
    Several(for<'g> fn(&Step<'g>) -> Result<Vec<Tensor<'g>>>),
}

type Family = &'static [(&'static str, Lowering)];

const FAMILIES: [Family; 16] = [
    activations::OPS,
    arithmetic::OPS,
    attention::OPS,
    convolution::OPS,
    functions::OPS,
    gathering::OPS,
    joining::OPS,
    logic::OPS,
    normalization::OPS,
    pooling::OPS,
    products::OPS,
    recurrent::OPS,
    reductions::OPS,
    reshaping::OPS,
    slicing::OPS,
    sources::OPS,
];

impl Lowering {
    pub fn of(type_name: &str) -> Option<Self> {
        let mut all = FAMILIES.into_iter().flatten();
        all.find(|(name, _)| *name == type_name).map(|&(_, lowering)| lowering)
    }

    pub fn apply<'g>(self, step: &Step<'g>) -> Result<Vec<Tensor<'g>>> {
        match self {
            Self::One(lower) => Ok(vec![lower(step)?]),
            Self::Several(lower) => lower(step),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;
    use std::fs;

    use super::FAMILIES;

    #[test]
    fn the_docs_list_each_operation() {
        let page = fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/samediff.md"))
            .unwrap();
        let (_, section) = page.split_once("\n## Supported operations\n").unwrap();
        let rows = section
            .lines()
            .skip_while(|line| !line.starts_with('|'))
            .take_while(|line| line.starts_with('|'));
        let listed: BTreeSet<_> = rows.flat_map(|row| row.split('`').skip(1).step_by(2)).collect();

        let names: Vec<_> = FAMILIES.into_iter().flatten().map(|(name, _)| *name).collect();
        assert_eq!(listed, names.iter().copied().collect());
        assert_eq!(listed.len(), names.len(), "two families have one name");
    }
}
