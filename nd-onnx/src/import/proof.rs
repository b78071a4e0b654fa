//! Running the graph and the model on the same inputs, and comparing what they give.

use std::collections::HashMap;
use std::rc::Rc;

use nd_core::internal::roomy_vec;
use nd_core::ndarray::ArrayD;
use nd_core::{Array, Code, DType, Error, Result};
use nd_serde::internal::SplitMix64;

use crate::engine::{self, Threads};
use crate::proto::Graph;

/// The share of an output's largest value by which the two may differ.
const TOLERANCE: f64 = 1e-4;
/// What they may differ by in any case, since a small output can be a difference of large numbers.
const LEAST_TOLERANCE: f64 = 1e-6;
/// An input of integers that are no indices gets those below this.
pub(super) const SMALL_INTEGERS: usize = 5;

/// The largest difference so far.
#[derive(Default)]
pub(super) struct Agreement {
    pub difference: f64,
    /// Whether both gave NaN or infinity somewhere, which shows nothing.
    pub has_gaps: bool,
}

/// Indices below a bound, or else numbers between -2 and 2.
pub(super) fn sample(
    shape: &[usize],
    bound: Option<usize>,
    random: &mut SplitMix64,
) -> Result<Array> {
    const STEPS: usize = 1 << 20;
    let len = shape.iter().product();
    let mut values: Vec<f32> = roomy_vec(len)?;
    values.extend((0..len).map(|_| match bound {
        Some(bound) => random.below(bound) as f32,
        None => 4.0 * random.below(STEPS) as f32 / STEPS as f32 - 2.0,
    }));
    Ok(ArrayD::from_shape_vec(shape, values)?.into())
}

/// Runs one node at a time, with only that node's weights loaded. A plan of the whole graph would
/// hold them all, and the largest three times while it is made.
pub(super) fn run(
    graph: &Graph,
    inputs: Vec<Array>,
    constant: &dyn Fn(&str) -> Option<Result<Array>>,
) -> Result<Vec<Array>> {
    let threads = Threads::at_most(None);
    let names = graph.input.iter().map(|input| input.name.as_str());
    let mut values: HashMap<&str, Rc<Array>> = names.zip(inputs.into_iter().map(Rc::new)).collect();
    let mut unread = graph.read_counts();

    for node in &graph.node {
        let mut operands = Vec::new();
        for name in node.input.iter().map(String::as_str).chain(node.captures()) {
            operands.push(match values.get(name) {
                Some(value) => Some(value.clone()),
                None => constant(name).transpose()?.map(Rc::new),
            });
            if let Some(count) = unread.get_mut(name) {
                *count -= 1;
                if *count == 0 {
                    values.remove(name);
                }
            }
        }
        let operands: Vec<_> = operands.iter().map(Option::as_deref).collect();
        let results = engine::run_node(node, &operands, &threads)
            .map_err(|error| error.about(node.title()))?;
        values.extend(node.output.iter().map(String::as_str).zip(results.into_iter().map(Rc::new)));
    }

    let output = |name: &str| match values.get(name) {
        Some(value) => value.view().cast(DType::F32),
        None => Err(Error::new(Code::Unsupported, format!("nothing computes {name:?}"))),
    };
    graph.output.iter().map(|info| output(&info.name)).collect()
}

impl Agreement {
    /// Fails unless the model's output is the graph's.
    pub fn add(&mut self, expected: &Array, found: &Array) -> Result<()> {
        let disagreement = |message| Err(Error::new(Code::Unsupported, message));
        if expected.shape() != found.shape() {
            return disagreement(format!(
                "the graph gives the shape {:?}, and the model {:?}",
                expected.shape(),
                found.shape()
            ));
        }

        let mut largest = 0.0_f64;
        let mut difference = 0.0_f64;
        for (&expected, &found) in expected.typed::<f32>()?.iter().zip(found.typed::<f32>()?) {
            if expected.is_finite() && found.is_finite() {
                largest = largest.max(expected.abs().into());
                difference = difference.max((f64::from(expected) - f64::from(found)).abs());
            } else if expected == found || (expected.is_nan() && found.is_nan()) {
                self.has_gaps = true;
            } else {
                return disagreement(format!(
                    "the graph gives {expected} where the model gives {found}"
                ));
            }
        }

        if difference > (TOLERANCE * largest).max(LEAST_TOLERANCE) {
            return disagreement(format!(
                "the two differ by {difference:.1e}, among values of up to {largest:.1e}"
            ));
        }
        self.difference = self.difference.max(difference);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use nd_core::ndarray::arr1;

    use super::*;

    #[test]
    fn only_rounding_is_forgiven() {
        let agree = |a: &[f32], b: &[f32]| {
            Agreement::default().add(&arr1(a).into(), &arr1(b).into()).is_ok()
        };
        assert!(agree(&[100.0, 0.0], &[100.0, 0.005]));
        assert!(!agree(&[0.1, 0.0], &[0.1, 0.000_05]));
        assert!(!agree(&[1.0], &[f32::NAN]));
        assert!(!agree(&[1.0], &[1.0, 1.0]));
    }
}
