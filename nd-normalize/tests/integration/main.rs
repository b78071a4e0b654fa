//! Tests through the crate's interface.

#![allow(clippy::unwrap_used)]

mod allocation;
mod applying;
mod files;
mod fitting;

use nd_normalize::{Array, DataSet};
use nd_serde::internal::{Examples, HoldsExamples, Part};

/// A data set of either kind from named arrays; the normalizer goes by what is inside.
fn data_set(tensors: Vec<(String, Array)>) -> DataSet {
    let mut examples = Examples::default();
    for (name, array) in tensors {
        let (part, arity) = Part::parse(&name).unwrap();
        examples.arity = arity;
        examples.insert(part, array).unwrap();
    }
    DataSet::from_examples(examples)
}
