//! Local response normalization.

use nd_core::Result;
use rten::Value;
use rten_tensor::Tensor;
use rten_tensor::prelude::*;

use crate::engine::failure;
use crate::engine::kernel::{Binding, Kernel, Operands, sides};
use crate::engine::threads::Threads;
use crate::proto::Node;

struct LocalResponse {
    /// How many neighbouring channels count.
    size: usize,
    alpha: f32,
    beta: f32,
    bias: f32,
}

pub(super) fn bind(node: &Node) -> Result<Binding> {
    let size = node.size("size").filter(|&size| size > 0);
    let kernel = LocalResponse {
        size: size.ok_or_else(|| failure("it has no size"))?,
        alpha: node.float("alpha").unwrap_or(1e-4),
        beta: node.float("beta").unwrap_or(0.75),
        bias: node.float("bias").unwrap_or(1.0),
    };
    Ok(Binding::new(kernel, &node.input))
}

impl Kernel for LocalResponse {
    fn run(&self, operands: Operands<'_>, _: &Threads) -> Result<Vec<Value>> {
        let images = operands.floats(0)?;
        let [batch, channels, height, width] = sides(images.shape())?;
        let cells = images.to_slice();
        let area = height * width;
        let plane = |example: usize, channel: usize| {
            &cells[(example * channels + channel) * area..][..area]
        };

        let scale = self.alpha / self.size as f32;
        let mut normalized = Vec::with_capacity(cells.len());
        let mut squares = vec![0.0; area];
        for example in 0..batch {
            for channel in 0..channels {
                let first = channel.saturating_sub((self.size - 1) / 2);
                let last = (channel + self.size / 2).min(channels - 1);
                squares.fill(0.0);
                for neighbour in first..=last {
                    add_squares(&mut squares, plane(example, neighbour));
                }

                let divisors = squares.iter().map(|sum| (self.bias + scale * sum).powf(self.beta));
                let pairs = plane(example, channel).iter().zip(divisors);
                normalized.extend(pairs.map(|(x, divisor)| x / divisor));
            }
        }
        Ok(vec![Tensor::from_data(images.shape(), normalized).into()])
    }
}

fn add_squares(sums: &mut [f32], values: &[f32]) {
    for (sum, x) in sums.iter_mut().zip(values) {
        *sum += x * x;
    }
}

#[cfg(test)]
mod tests {
    use crate::engine::testing::{assert_close, run, tensor};

    #[test]
    fn the_window_of_channels_is_cut_at_both_ends() {
        let result = run([tensor(&[1, 3, 1, 1], &[1.0, 2.0, 3.0])], |[x]| {
            x.call("LRN").with("size", 3_usize).with("alpha", 3.0).with("beta", 1.0).value()
        });
        assert_close(&result, &tensor(&[1, 3, 1, 1], &[1.0 / 6.0, 2.0 / 15.0, 3.0 / 14.0]));
    }
}
