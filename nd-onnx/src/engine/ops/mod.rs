//! The operators that we run ourselves, and why. All others go to rten as they are.

mod activation;
mod arithmetic;
mod convolution;
mod delegated;
mod extremes;
mod foreign;
pub(super) mod guard;
mod layout;
mod matmul;
mod normalization;
mod pooling;
mod positions;
mod product;
mod recurrent;
mod scan;
mod sign;
mod softmax;
mod upsampling;
mod volume;
mod window;

use nd_core::Result;

use self::arithmetic::Operation;
use super::constants::Constants;
use super::kernel::Binding;
use crate::proto::Node;

pub(super) fn bind(node: &Node, constants: &Constants) -> Result<Binding> {
    let binding = match node.op_type.as_str() {
        // rten lacks these, or the forms of them that DL4J has.
        "AveragePool" | "MaxPool" if !node.flag("ceil_mode") => Some(pooling::bind(node)?),
        "Conv" | "ConvTranspose" => Some(convolution::bind(node, constants)?),
        "LRN" => Some(normalization::bind(node)?),
        "LSTM" | "RNN" => recurrent::bind(node, constants)?,
        "Resize" => upsampling::bind(node, constants),
        "Scan" => Some(scan::bind(node, constants)?),
        "SpaceToDepth" => Some(layout::bind(node)?),

        // ONNX leaves open what these do with NaN, and rten's choice is not DL4J's.
        "Max" | "Min" | "ReduceMax" => Some(extremes::bind(node)?),

        // rten's are not what ONNX defines.
        "ArgMax" | "ArgMin" => positions::bind(node),
        "Sign" => Some(sign::bind(node)),

        // Some for the one reason, some for the other, and some for the next.
        "Clip" | "LeakyRelu" | "Relu" | "Selu" | "Sigmoid" | "Softplus" | "Tanh"
        | "ThresholdedRelu" => activation::bind(node),

        // Small models are made of these, and rten would take each to its threads and back.
        "Add" => Some(arithmetic::bind(Operation::Add, node, constants)?),
        "Sub" => Some(arithmetic::bind(Operation::Subtract, node, constants)?),
        "Mul" => Some(arithmetic::bind(Operation::Multiply, node, constants)?),
        "Div" => Some(arithmetic::bind(Operation::Divide, node, constants)?),

        // rten starts anew for each row, which takes most of the time where there are few classes.
        "Softmax" => softmax::bind(node),

        // These pack their weights once, and round one row as they do many.
        "Gemm" => product::bind(node, constants),
        "MatMul" => match product::bind(node, constants) {
            Some(packed) => Some(packed),
            None => Some(matmul::bind(node)?),
        },

        guard::OPERATOR => guard::bind(node),
        _ => None,
    };
    match binding {
        Some(binding) => Ok(binding),
        None => foreign::bind(node),
    }
}
