//! Convolutions, plain and transposed. rten's go up to two dimensions.

use nd_core::Result;

use super::delegated::Delegated;
use super::volume;
use crate::engine::constants::Constants;
use crate::engine::kernel::Binding;
use crate::proto::Node;

pub(super) fn bind(node: &Node, constants: &Constants) -> Result<Binding> {
    let mut node = node.clone();
    if let Some(weights) = node.input.get(1).and_then(|name| constants.get(name)) {
        adapt(&mut node, &weights.shape());
    }

    if node.sizes("kernel_shape").is_some_and(|kernel| kernel.len() == 3) {
        return volume::bind(&node);
    }
    Ok(Binding::new(Delegated::new(&node)?, &node.input))
}

fn adapt(node: &mut Node, weights: &[usize]) {
    let [outputs, _, kernel @ ..] = weights else { return };

    // ONNX lets the weights show the kernel's shape, but rten needs it stated.
    node.set("kernel_shape", kernel);

    // rten would take this for a product of one row, whose rounding depends on the number of
    // threads. A dilation leads it elsewhere, and means nothing to a kernel of one tap.
    if *outputs == 1 && kernel.iter().all(|&taps| taps == 1) {
        node.set("dilations", vec![2; kernel.len()].as_slice());
    }
}

#[cfg(test)]
mod tests {
    use rten_tensor::prelude::*;

    use crate::engine::testing::{run, varied, weight};

    #[test]
    fn one_pointwise_channel_gives_the_same_bits_alone() {
        let both = varied(&[2, 40, 1, 1]);
        let first = both.slice_axis(0, 0..1).to_tensor();
        let [alone, beside_another] = [first, both].map(|weights| {
            run([varied(&[1, 40, 15, 20])], |[x]| {
                x.binary("Conv", weight(x.graph, &weights)).slice(1, 0..1)
            })
        });
        assert_eq!(alone, beside_another);
    }
}
