//! Operators of other people's graphs that rten lacks: `Dropout`, `Mish`, and `RNN` in all its forms.

use nd_core::Result;
use nd_core::ndarray::{Array2, Array3, Array4, ArrayView, Axis, Dimension, s};
use rten::Value;
use rten_tensor::prelude::*;
use rten_tensor::{Tensor, TensorView};

use super::delegated::Delegated;
use crate::engine::failure;
use crate::engine::kernel::{Binding, Kernel, Operands};
use crate::engine::threads::Threads;
use crate::proto::Node;

struct Mish;

/// One entry for each direction.
struct SimpleRnn(Vec<Direction>);

struct Direction {
    is_reversed: bool,
    activation: fn(f32) -> f32,
}

/// Any other node goes to rten.
pub(super) fn bind(node: &Node) -> Result<Binding> {
    match node.op_type.as_str() {
        "Dropout" if !node.input.is_empty() => {
            let input = node.input[..1].to_vec();
            bind(&Node { op_type: "Identity".into(), input, attribute: Vec::new(), ..node.clone() })
        }
        "Mish" => Ok(Binding::new(Mish, &node.input)),
        "RNN" => Ok(Binding::new(SimpleRnn::of(node)?, &node.input)),
        _ => Ok(Binding::new(Delegated::new(node)?, &node.input)),
    }
}

impl Kernel for Mish {
    fn run(&self, mut operands: Operands<'_>, _: &Threads) -> Result<Vec<Value>> {
        let mut tensor = operands.take_floats(0)?;
        tensor.apply(|&x| x * x.exp().ln_1p().tanh());
        Ok(vec![tensor.into()])
    }
}

impl SimpleRnn {
    fn of(node: &Node) -> Result<Self> {
        let has_lengths = node.input.get(4).is_some_and(|name| !name.is_empty());
        if has_lengths || node.float("clip").is_some() || node.flag("layout") {
            return Err(failure("it has lengths, a clip or the batch first"));
        }
        let reversals: &[bool] = match node.text("direction") {
            Some("bidirectional") => &[false, true],
            Some("reverse") => &[true],
            _ => &[false],
        };

        let mut directions = Vec::new();
        for (index, &is_reversed) in reversals.iter().enumerate() {
            let activation: fn(f32) -> f32 =
                match node.texts("activations").get(index).map(String::as_str) {
                    None | Some("Tanh") => f32::tanh,
                    Some("Relu") => |x| if x < 0.0 { 0.0 } else { x },
                    Some("Sigmoid") => |x| (1.0 + (-x).exp()).recip(),
                    Some(name) => return Err(failure(format!("it has the activation {name}"))),
                };
            directions.push(Direction { is_reversed, activation });
        }
        Ok(Self(directions))
    }
}

impl Kernel for SimpleRnn {
    fn run(&self, operands: Operands<'_>, _: &Threads) -> Result<Vec<Value>> {
        let sequences: Array3<f32> = owned(&operands.floats(0)?)?;
        let input: Array3<f32> = owned(&operands.floats(1)?)?;
        let feedback: Array3<f32> = owned(&operands.floats(2)?)?;
        let (steps, batch, features) = sequences.dim();
        let (count, size) = (self.0.len(), feedback.dim().2);

        let biases = operands.optional_floats(3)?.as_ref().map(owned).transpose()?;
        let biases = biases.unwrap_or_else(|| Array2::zeros((count, 2 * size)));
        let states = operands.optional_floats(5)?.as_ref().map(owned).transpose()?;
        let mut states = states.unwrap_or_else(|| Array3::zeros((count, batch, size)));
        let shapes = (input.dim(), feedback.dim(), biases.dim(), states.dim());
        if shapes
            != (
                (count, size, features),
                (count, size, size),
                (count, 2 * size),
                (count, batch, size),
            )
        {
            return Err(failure("its operands do not fit each other"));
        }

        let mut outputs = Array4::zeros((steps, count, batch, size));
        for (index, direction) in self.0.iter().enumerate() {
            let bias = &biases.slice(s![index, ..size]) + &biases.slice(s![index, size..]);
            let mut state = states.index_axis_mut(Axis(0), index);
            for turn in 0..steps {
                let step = if direction.is_reversed { steps - 1 - turn } else { turn };
                let projected =
                    sequences.index_axis(Axis(0), step).dot(&input.index_axis(Axis(0), index).t());
                let sum = projected + state.dot(&feedback.index_axis(Axis(0), index).t()) + &bias;
                state.assign(&sum.mapv_into(direction.activation));
                outputs.slice_mut(s![step, index, .., ..]).assign(&state);
            }
        }
        Ok(vec![value(&outputs.view()), value(&states.view())])
    }
}

fn owned<D: Dimension>(tensor: &TensorView<'_>) -> Result<nd_core::ndarray::Array<f32, D>> {
    let array = nd_core::ndarray::ArrayD::from_shape_vec(tensor.shape(), tensor.to_vec());
    array.and_then(|array| array.into_dimensionality()).map_err(failure)
}

fn value<D: Dimension>(array: &ArrayView<'_, f32, D>) -> Value {
    Tensor::from_data(array.shape(), array.iter().copied().collect::<Vec<_>>()).into()
}
