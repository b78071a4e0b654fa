//! Telling someone whose inputs do not fit which ones would.

use std::ops::RangeInclusive;

use nd_core::internal::list;
use nd_core::{Code, Error};

use super::{Shapes, expected};
use crate::network::{Dims, Network, Shown};

/// The longest side that is tried. A side that fits at this length is taken to be free.
const LONGEST_TRIED: usize = 1025;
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
    let lengths_that_fit = |axes: &[usize]| {
        bounded_range(|length| {
            let mut tried = shape.clone();
            for &axis in axes {
                tried[axis] = Some(length);
            }
            let mut inputs = expected.to_vec();
            inputs[index] = Some(tried);
            Shapes::trace(network, inputs).check().is_ok()
        })
    };

    let each_alone: Option<Vec<_>> =
        open_axes.iter().map(|&axis| lengths_that_fit(&[axis])).collect();
    // Old files fix only the number of cells, so the best that can be said is which square fits.
    let ranges = match each_alone {
        Some(ranges) => ranges,
        None => vec![lengths_that_fit(&open_axes)?; open_axes.len()],
    };

    let size = |end: fn(&RangeInclusive<usize>) -> &usize| {
        ranges.iter().map(|range| end(range).to_string()).collect::<Vec<_>>().join(" x ")
    };
    let least = size(RangeInclusive::start);
    let most = size(RangeInclusive::end);
    let sizes = if least == most { least } else { format!("{least} to {most}") };
    Some(format!(" and needs {what} of {sizes}"))
}

/// The lengths that fit, if they are one run that ends.
fn bounded_range(fits: impl Fn(usize) -> bool) -> Option<RangeInclusive<usize>> {
    let fitting: Vec<_> = (1..=LONGEST_TRIED).filter(|&length| fits(length)).collect();
    let (first, last) = (*fitting.first()?, *fitting.last()?);
    (last < LONGEST_TRIED && fitting.len() == last - first + 1).then_some(first..=last)
}
