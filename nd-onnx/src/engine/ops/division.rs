//! `Div` that divides. For a divisor of one value rten multiplies by the reciprocal, which rounds
//! otherwise, so an example would give other bits alone than in a batch.

use nd_core::Result;
use rten::Value;
use rten_tensor::prelude::*;

use super::delegated::Delegated;
use crate::engine::kernel::{Binding, Kernel, Operands};
use crate::engine::threads::Threads;
use crate::proto::Node;

struct Division(Delegated);

pub(super) fn bind(node: &Node) -> Result<Binding> {
    Ok(Binding::new(Division(Delegated::new(node)?), &node.input))
}

impl Kernel for Division {
    fn run(&self, mut operands: Operands<'_>, threads: &Threads) -> Result<Vec<Value>> {
        let Some(divisor) = only_divisor(&operands) else { return self.0.run(operands, threads) };
        let mut quotients = operands.take_floats(0)?;
        quotients.apply(|x| x / divisor);
        Ok(vec![quotients.into()])
    }
}

/// The divisor, if it is one float and leaves the dividend's shape as it is.
fn only_divisor(operands: &Operands<'_>) -> Option<f32> {
    let dividend = operands.floats(0).ok()?;
    let divisor = operands.floats(1).ok()?;
    divisor.item().copied().filter(|_| divisor.ndim() <= dividend.ndim())
}

#[cfg(test)]
mod tests {
    use crate::engine::testing::{run, tensor};

    #[test]
    fn a_number_divided_by_itself_is_one() {
        assert_eq!(run([tensor(&[2], &[41.0, 82.0])], |[x]| x / 41.0), tensor(&[2], &[1.0, 2.0]));
    }
}
