//! From each of ONNX's operators to DL4J's layers, vertices and preprocessors.

mod activation;
mod arithmetic;
mod convolution;
mod dense;
mod joining;
mod kernels;
mod normalization;
mod pooling;
mod recurrent;
mod reduction;
mod resizing;
mod scaling;
mod selection;
mod sliding;
mod views;

use nd_core::Result;

use super::call::{Call, Value};
use super::fault::refusal;
use super::rolling::ROLLED;
use super::signal::Signal;
use super::spelling::Formula;

#[derive(Clone, Copy)]
pub(super) enum Rule {
    One(fn(&mut Call<'_>) -> Result<Signal>),
    /// It may give fewer values than the node has results.
    Many(fn(&mut Call<'_>) -> Result<Vec<Value>>),
}

impl Rule {
    pub fn apply(self, call: &mut Call<'_>) -> Result<Vec<Value>> {
        match self {
            Self::One(draft) => Ok(vec![Value::Signal(draft(call)?)]),
            Self::Many(draft) => draft(call),
        }
    }
}

/// The rule for an operator, and the slots of its operands that have to be constants.
pub(super) fn rule(operator: &str) -> Result<(Rule, &'static [usize])> {
    use Rule::{Many, One};

    Ok(match operator {
        "Gemm" | "MatMul" => (One(dense::product), &[1, 2]),
        "Conv" => (One(convolution::plain), &[1, 2]),
        "ConvTranspose" => (One(convolution::transposed), &[1, 2]),
        "AveragePool" | "MaxPool" => (One(pooling::sliding), &[]),
        "GlobalAveragePool" | "GlobalMaxPool" => (One(reduction::global_pooling), &[]),
        "ReduceMax" | "ReduceMean" | "ReduceSum" => (One(reduction::along_axes), &[1]),
        "BatchNormalization" => (One(normalization::batch), &[1, 2, 3, 4]),
        "LRN" => (One(normalization::local_response), &[]),
        "Pad" => (One(resizing::pad), &[1, 2, 3]),
        "Resize" => (One(resizing::upsample), &[2, 3]),
        "SpaceToDepth" => (One(resizing::space_to_depth), &[]),
        "Expand" | "Tile" => (One(resizing::repeat), &[1]),
        "LSTM" | "RNN" => (Many(recurrent::layer), &[1, 2, 3, 4, 5, 6, 7]),
        ROLLED => (Many(recurrent::rolled), &[1, 2, 3, 4, 5, 6]),

        "Abs" | "Elu" | "LeakyRelu" | "Mish" | "Relu" | "Selu" | "Sigmoid" | "Softplus"
        | "Softsign" | "Swish" | "Tanh" | "ThresholdedRelu" => (One(activation::named), &[]),
        "Erf" | "Gelu" | "HardSigmoid" | "HardSwish" => (One(activation::composed), &[]),
        "Clip" => (One(activation::clip), &[1, 2]),
        "PRelu" => (One(activation::prelu), &[1]),
        "Softmax" => (One(activation::softmax), &[]),
        "Dropout" => (One(activation::dropout), &[1, 2]),

        "Add" | "Mul" | "Sub" => (One(arithmetic::binary), &[]),
        "Div" => (One(arithmetic::binary), &[1]),
        "Max" | "Min" => (One(arithmetic::extreme), &[]),
        "Mean" | "Sum" => (One(arithmetic::total), &[]),
        "Neg" => (One(arithmetic::negation), &[]),
        "Pow" => (One(arithmetic::power), &[1]),

        "Concat" => (Many(joining::concatenate), &[]),
        "Gather" => (Many(selection::gather), &[]),
        "Slice" => (Many(selection::slice), &[1, 2, 3, 4]),
        "Split" => (Many(selection::split), &[1]),
        "Identity" => (Many(views::identity), &[]),
        "Cast" | "CastLike" => (One(views::cast), &[]),
        "Flatten" => (One(views::flatten), &[]),
        "Reshape" => (One(views::reshape), &[1]),
        "Squeeze" => (One(views::squeeze), &[1]),
        "Transpose" => (One(views::transpose), &[]),
        "Unsqueeze" => (One(views::unsqueeze), &[1]),

        "LogSoftmax" => return Err(refusal("has no layer, so end the network in a softmax")),
        _ => return Err(refusal("")),
    })
}

pub(super) fn formula(formula: Formula, call: &mut Call<'_>) -> Result<Signal> {
    match formula {
        Formula::Activation(activation) => {
            let signal = call.signal(0)?;
            Ok(call.drafts.activate(signal, activation))
        }
        Formula::Normalization { floor } => normalization::l2(call, floor),
        Formula::Distance => reduction::distance(call),
    }
}
