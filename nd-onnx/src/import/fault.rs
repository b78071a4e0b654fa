//! The two ways in which a node can fail to become a layer.

use nd_core::{Code, Error};

/// DL4J's layers cannot do what the node does. `why` is the rest of a sentence about the node.
pub(super) fn refusal(why: impl Into<String>) -> Error {
    Error::new(Code::Unsupported, why)
}

/// The node is at odds with its operands, though other sizes of the inputs may suit it.
pub(super) fn misfit(message: impl Into<String>) -> Error {
    Error::new(Code::Shape, message)
}

pub(super) fn mixes_examples() -> Error {
    refusal("mixes the examples of a batch")
}
