//! Activations that rten lacks or in which it would turn NaN into a number, and the commonest others.

use nd_core::Result;
use rten::Value;
use rten_simd::SimdUnaryOp;
use rten_tensor::Tensor;
use rten_tensor::prelude::*;
use rten_vecmath::{Sigmoid, Tanh};

use crate::engine::kernel::{Binding, Kernel, Operands};
use crate::engine::threads::Threads;
use crate::proto::Node;

enum Activation {
    Relu,
    LeakyRelu {
        slope: f32,
    },
    Sigmoid,
    Tanh,
    /// The bounds are operands.
    Clip,
    Softplus,
    Selu {
        alpha: f32,
        gamma: f32,
    },
    ThresholdedRelu {
        threshold: f32,
    },
}

pub(super) fn bind(node: &Node) -> Option<Binding> {
    let activation = match node.op_type.as_str() {
        "Relu" => Activation::Relu,
        "LeakyRelu" => Activation::LeakyRelu { slope: node.float("alpha").unwrap_or(0.01) },
        "Sigmoid" => Activation::Sigmoid,
        "Tanh" => Activation::Tanh,
        "Clip" => Activation::Clip,
        "Softplus" => Activation::Softplus,
        "Selu" => Activation::Selu {
            alpha: node.float("alpha").unwrap_or(1.673_263_2),
            gamma: node.float("gamma").unwrap_or(1.050_701),
        },
        "ThresholdedRelu" => {
            Activation::ThresholdedRelu { threshold: node.float("alpha").unwrap_or(1.0) }
        }
        _ => return None,
    };
    Some(Binding::new(activation, &node.input))
}

impl Kernel for Activation {
    fn run(&self, mut operands: Operands<'_>, _: &Threads) -> Result<Vec<Value>> {
        let mut tensor = operands.take_floats(0)?;
        match *self {
            Self::Relu => tensor.apply(|&x| at_least(x, 0.0)),
            Self::LeakyRelu { slope } => tensor.apply(|&x| if x < 0.0 { slope * x } else { x }),
            Self::Sigmoid => tensor = vectorized(tensor, &Sigmoid {}),
            Self::Tanh => tensor = vectorized(tensor, &Tanh {}),
            Self::Clip => {
                let low = bound(&operands, 1)?.unwrap_or(f32::NEG_INFINITY);
                let high = bound(&operands, 2)?.unwrap_or(f32::INFINITY);
                tensor.apply(|&x| at_most(at_least(x, low), high));
            }
            Self::Softplus => tensor.apply(|&x| at_least(x, 0.0) + (-x.abs()).exp().ln_1p()),
            Self::Selu { alpha, gamma } => {
                tensor.apply(|&x| gamma * if x > 0.0 { x } else { alpha * x.exp_m1() });
            }
            // DL4J's gives 0 for NaN.
            Self::ThresholdedRelu { threshold } => {
                tensor.apply(|&x| if x > threshold { x } else { 0.0 });
            }
        }
        Ok(vec![tensor.into()])
    }

    fn is_light(&self) -> bool {
        true
    }
}

fn vectorized(tensor: Tensor, function: &impl SimdUnaryOp<f32>) -> Tensor {
    let shape = tensor.shape().to_vec();
    let mut values = tensor.into_data();
    function.map_mut(&mut values);
    Tensor::from_data(shape.as_slice(), values)
}

fn bound(operands: &Operands<'_>, index: usize) -> Result<Option<f32>> {
    Ok(operands.optional_floats(index)?.and_then(|tensor| tensor.item().copied()))
}

/// Unlike `f32::max`, this keeps NaN.
fn at_least(x: f32, low: f32) -> f32 {
    if x < low { low } else { x }
}

fn at_most(x: f32, high: f32) -> f32 {
    if x > high { high } else { x }
}

#[cfg(test)]
mod tests {
    use crate::engine::testing::{assert_close, run, tensor};

    #[test]
    fn clipping_keeps_nan() {
        let result = run([tensor(&[4], &[f32::NAN, -3.0, 0.5, 3.0])], |[x]| x.clip(-1.0, 1.0));
        assert_close(&result, &tensor(&[4], &[f32::NAN, -1.0, 0.5, 1.0]));
    }

    #[test]
    fn softplus_does_not_overflow() {
        let result = run([tensor(&[3], &[-200.0, 0.0, 200.0])], |[x]| x.unary("Softplus"));
        assert_close(&result, &tensor(&[3], &[0.0, 2_f32.ln(), 200.0]));
    }
}
