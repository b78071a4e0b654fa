//! Telling someone whose inputs do not fit which ones would.

use std::ops::RangeInclusive;

use nd_core::internal::list;
use nd_core::{Code, Error};

use super::lengths::fitting_lengths;
use super::{Shapes, expected};
use crate::network::{Dims, Network, Shown};

/// Each try is a pass over the network, so huge ones go without.
const MOST_NODES: usize = 1000;

/// Adds the given and the expected shapes to a fault that the inputs cause.
pub(super) fn explain(fault: Error, network: &Network, given: &[Dims]) -> Error {
    let expected = expected::inputs(network);
    let is_fault_of_model = || Shapes::trace(network, expected.clone()).check().is_err();
    if fault.code() != Code::Mismatch || is_fault_of_model() {
        return fault;
    }

    let mut descriptions = Vec::new();
    for (index, (name, dims)) in network.inputs.iter().zip(given).enumerate() {
        let takes = match &expected[index] {
            Some(shape) => {
                let sizes = fitting_sizes(network, &expected, index, shape).unwrap_or_default();
                format!(" where the model takes {}{sizes}", Shown(shape))
            }
            None => String::new(),
        };
        descriptions.push(format!("{name} has the shape {}{takes}", Shown(dims)));
    }
    fault.about(list(descriptions))
}

/// The lengths of an input's unstated sides, if later layers fix them: ` and needs pictures of 8 x 8`.
fn fitting_sizes(
    network: &Network,
    expected: &[Option<Dims>],
    index: usize,
    shape: &Dims,
) -> Option<String> {
    let open_axes: Vec<_> = (1..shape.len()).filter(|&axis| shape[axis].is_none()).collect();
    let what = match (open_axes.len(), shape.len()) {
        (1, _) => "a length",
        (2, 4) => "pictures",
        (3, 5) => "volumes",
        _ => return None,
    };
    if network.nodes.len() > MOST_NODES {
        return None;
    }
    let ranges = fitting_lengths(open_axes.len(), |lengths| {
        let mut tried = shape.clone();
        for (&axis, &length) in open_axes.iter().zip(lengths) {
            tried[axis] = length;
        }
        let mut inputs = expected.to_vec();
        inputs[index] = Some(tried);
        Shapes::trace(network, inputs).check().is_ok()
    })?;

    let size = |end: fn(&RangeInclusive<usize>) -> &usize| {
        ranges.iter().map(|range| end(range).to_string()).collect::<Vec<_>>().join(" x ")
    };
    let least = size(RangeInclusive::start);
    let most = size(RangeInclusive::end);
    let sizes = if least == most { least } else { format!("{least} to {most}") };
    Some(format!(" and needs {what} of {sizes}"))
}
