//! Maxima and minima that pass over NaN, as DL4J's do.

use nd_core::Result;
use rten::Value;

use super::delegated::Delegated;
use crate::engine::kernel::{Binding, Kernel, Operands};
use crate::engine::threads::Threads;
use crate::proto::Node;

struct Extreme {
    operator: Delegated,
    /// Takes the place of NaN. It is what DL4J gives where all candidates are NaN.
    loser: f32,
}

pub(super) fn bind(node: &Node) -> Result<Binding> {
    let loser = match node.op_type.as_str() {
        "Min" => f32::MAX,
        "Max" => f32::MIN,
        _ => f32::NEG_INFINITY,
    };
    Ok(Binding::new(Extreme { operator: Delegated::new(node)?, loser }, &node.input))
}

impl Kernel for Extreme {
    fn run(&self, mut operands: Operands<'_>, threads: &Threads) -> Result<Vec<Value>> {
        for index in 0..operands.0.len() {
            let has_nan = operands.floats(index).is_ok_and(|tensor| has_nan(&tensor.to_slice()));
            if has_nan {
                let mut tensor = operands.take_floats(index)?;
                tensor.apply(|&x| if x.is_nan() { self.loser } else { x });
                operands.0[index] = Some(tensor.into());
            }
        }
        self.operator.run(operands, threads)
    }
}

/// With no early exit, the loop is vectorized.
fn has_nan(values: &[f32]) -> bool {
    values.iter().fold(false, |has_nan, x| has_nan | x.is_nan())
}

#[cfg(test)]
mod tests {
    use crate::engine::testing::{run, tensor};

    const NAN: f32 = f32::NAN;

    #[test]
    fn a_reduction_passes_over_nan() {
        let rows = tensor(&[3, 2], &[NAN, 1.0, 2.0, NAN, NAN, NAN]);
        assert_eq!(run([rows], |[x]| x.max(&[1])), tensor(&[3, 1], &[1.0, 2.0, f32::NEG_INFINITY]));
    }

    #[test]
    fn the_larger_of_two_is_never_nan() {
        let pair = [tensor(&[3], &[NAN, 1.0, NAN]), tensor(&[3], &[2.0, NAN, NAN])];
        assert_eq!(run(pair, |[a, b]| a.binary("Max", b)), tensor(&[3], &[2.0, 1.0, f32::MIN]));
    }
}
