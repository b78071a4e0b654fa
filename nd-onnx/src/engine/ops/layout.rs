//! `SpaceToDepth`, which moves each block of an image into the channels.

use nd_core::Result;
use rten::Value;
use rten_tensor::prelude::*;

use crate::engine::failure;
use crate::engine::kernel::{Binding, Kernel, Operands, sides};
use crate::engine::threads::Threads;
use crate::proto::Node;

struct SpaceToDepth {
    block: usize,
}

pub(super) fn bind(node: &Node) -> Result<Binding> {
    let block = node.size("blocksize").filter(|&block| block > 0);
    let block = block.ok_or_else(|| failure("it has no size of block"))?;
    Ok(Binding::new(SpaceToDepth { block }, &node.input))
}

impl Kernel for SpaceToDepth {
    fn run(&self, operands: Operands<'_>, _: &Threads) -> Result<Vec<Value>> {
        let images = operands.floats(0)?;
        let block = self.block;
        let [batch, channels, height, width] = sides(images.shape())?;
        if !height.is_multiple_of(block) || !width.is_multiple_of(block) {
            return Err(failure(format!("{height} x {width} is not whole blocks of {block}")));
        }

        let (rows, columns) = (height / block, width / block);
        let blocks = images.reshaped([batch, channels, rows, block, columns, block]);
        let moved = blocks.permuted([0, 3, 5, 1, 2, 4]);
        Ok(vec![moved.to_shape([batch, block * block * channels, rows, columns]).into()])
    }
}

#[cfg(test)]
mod tests {
    use crate::engine::testing::{run, tensor};

    #[test]
    fn the_place_in_the_block_comes_before_the_channel() {
        let image = tensor(&[1, 2, 2, 2], &[0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]);
        let result = run([image], |[x]| x.call("SpaceToDepth").with("blocksize", 2_usize).value());
        assert_eq!(result, tensor(&[1, 8, 1, 1], &[0.0, 4.0, 1.0, 5.0, 2.0, 6.0, 3.0, 7.0]));
    }
}
