//! Convolutions, plain and transposed. rten's go up to two dimensions.

use nd_core::Result;

use super::delegated::Delegated;
use super::volume;
use crate::engine::constants::Constants;
use crate::engine::kernel::Binding;
use crate::proto::{Attribute, Node};

pub(super) fn bind(node: &Node, constants: &Constants) -> Result<Binding> {
    let node = with_kernel_shape(node, constants);
    if node.sizes("kernel_shape").is_some_and(|kernel| kernel.len() == 3) {
        return volume::bind(&node);
    }
    Ok(Binding::new(Delegated::new(&node)?, &node.input))
}

/// ONNX lets the weights show the kernel's shape, but rten needs it stated.
fn with_kernel_shape(node: &Node, constants: &Constants) -> Node {
    let mut node = node.clone();
    if node.sizes("kernel_shape").is_none()
        && let Some(weights) = node.input.get(1).and_then(|name| constants.get(name))
        && let Some(kernel) = weights.shape().get(2..)
    {
        node.attribute.push(Attribute { name: "kernel_shape".into(), ..kernel.into() });
    }
    node
}
