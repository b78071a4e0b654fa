//! Convolutions in one to three dimensions: plain, depthwise, separable and transposed.

use nd_core::Result;
use nd_model_io::internal::network::{PaddingMode, Window};

use super::Lowering::One;
use super::{Family, window};
use crate::graph::Value;
use crate::layers::{convolve, spread};
use crate::proto;
use crate::samediff::side::{self, Side};
use crate::samediff::step::{self, Step, out_of_range};
use crate::samediff::tensor::Tensor;

pub(super) const OPS: Family = &[
    ("conv1d", One(|step| Convolution::new(step, 1)?.run(Convolution::plain))),
    ("conv2d", One(|step| Convolution::new(step, 2)?.run(Convolution::plain))),
    ("conv3dnew", One(|step| Convolution::new(step, 3)?.run(Convolution::plain))),
    ("depthwise_conv2d", One(|step| Convolution::new(step, 2)?.run(Convolution::separable))),
    ("sconv2d", One(|step| Convolution::new(step, 2)?.run(Convolution::separable))),
    ("deconv2d", One(|step| Convolution::new(step, 2)?.run(Convolution::transposed))),
];

struct Convolution<'s, 'g> {
    step: &'s Step<'g>,
    window: Window,
    has_channels_last: bool,
    /// The order that puts the weights' outputs first, then their inputs, and then the kernel.
    weight_axes: Vec<usize>,
}

impl<'s, 'g> Convolution<'s, 'g> {
    fn new(step: &'s Step<'g>, rank: usize) -> Result<Self> {
        let mut arguments = step.integers().to_vec();
        // Up to 1.0.0-beta5, `conv1d` has no dilation.
        if rank == 1 && arguments.len() == 5 {
            arguments.insert(3, 1);
        }
        let after_mode = |index: usize| arguments.get(4 * rank + 1 + index).copied().unwrap_or(0);

        let weight_axes: Vec<usize> = match after_mode(1) {
            0 => [rank + 1, rank].into_iter().chain(0..rank).collect(),
            1 => (0..rank + 2).collect(),
            2 => [0, rank + 1].into_iter().chain(1..=rank).collect(),
            format => return Err(out_of_range(format, "a format of weights")),
        };
        let weights = step.input_of_rank(1, rank + 2)?;
        let mut kernel = Vec::new();
        for (&axis, &stated) in weight_axes[2..].iter().zip(&arguments) {
            let taps = step.fixed(weights.shape[axis])?;
            if stated > 0 && stated != taps as i64 {
                return Err(step.misfit(format!("its kernel has {stated} taps, and not {taps}")));
            }
            kernel.push(step::size(taps as i64, 1, "a kernel")?);
        }
        kernel.resize(rank, 1);

        let window = window::parse(&arguments, kernel)?;
        Ok(Self { step, window, has_channels_last: after_mode(0) != 0, weight_axes })
    }

    fn run(&self, kind: fn(&Self, &Tensor<'g>) -> Result<Tensor<'g>>) -> Result<Tensor<'g>> {
        let rank = self.window.rank();
        window::with_channels_first(self.step, rank, self.has_channels_last, |x| kind(self, x))
    }

    fn plain(&self, x: &Tensor<'g>) -> Result<Tensor<'g>> {
        let weights = self.step.transposed(1, &self.weight_axes)?;
        self.apply(x, &weights, &self.window, 1, self.step.inputs.get(2))
    }

    /// The third input is the pointwise weights if it has their rank. The bias comes last.
    fn separable(&self, x: &Tensor<'g>) -> Result<Tensor<'g>> {
        let step = self.step;
        if step.inputs.get(2).is_none_or(|third| third.rank() != 4) {
            return self.depthwise(x, step.inputs.get(2));
        }
        let weights = step.transposed(2, &self.weight_axes)?;
        step.agree_all(&weights.shape[2..], &[Side::ONE; 2])?;
        let pointwise = window::parse(&[1, 1, 1, 1, 0, 0, 1, 1, 0], vec![1, 1])?;
        self.apply(&self.depthwise(x, None)?, &weights, &pointwise, 1, step.inputs.get(3))
    }

    fn depthwise(&self, x: &Tensor<'g>, bias: Option<&Tensor<'g>>) -> Result<Tensor<'g>> {
        let mut axes = self.weight_axes.clone();
        axes.swap(0, 1);
        let weights = self.step.transposed(1, &axes)?;
        let groups = self.step.fixed(weights.shape[0])?;
        let kernel = &self.window.kernel;
        let grouped = weights.with(
            weights.value.reshape(&[&[-1, 1], proto::ints(kernel).as_slice()].concat()),
            [&[side::cells(&weights.shape[..2]), Side::ONE], &weights.shape[2..]].concat(),
        );
        if self.window.mode != PaddingMode::Causal {
            return self.apply(x, &grouped, &self.window, groups, bias);
        }

        // ND4J sizes the result as for a causal window, but leaves the padding that is stated at
        // the start, so that the rest goes to the end.
        let ends = |axis: usize| {
            let before = self.window.padding[axis] as i64;
            [before, self.window.most_padding(axis) as i64 - before]
        };
        let grown =
            |axis: usize| x.shape[axis + 2].plus(Side::Fixed(self.window.most_padding(axis)));
        let padded = x.with(
            x.value.pad(&[[0, 0], [0, 0], ends(0), ends(1)], 0.0),
            vec![x.shape[0], x.shape[1], grown(0), grown(1)],
        );
        let unpadded =
            Window { mode: PaddingMode::Explicit, padding: vec![0; 2], ..self.window.clone() };
        self.apply(&padded, &grouped, &unpadded, groups, bias)
    }

    /// The weights are in ONNX's order.
    fn apply(
        &self,
        x: &Tensor<'g>,
        weights: &Tensor<'g>,
        window: &Window,
        groups: usize,
        bias: Option<&Tensor<'g>>,
    ) -> Result<Tensor<'g>> {
        let step = self.step;
        step.works_along(step.agree(x.shape[1], weights.shape[1].times(Side::Fixed(groups)))?);
        let shape = window::slid(step, window, x, weights.shape[0])?;
        let bias = bias.map(|bias| self.vector(bias, shape[1])).transpose()?;
        let padding = window::padding(window, x);
        Ok(Tensor::of_floats(convolve(x.value, weights.floats(), bias, &padding, groups), shape))
    }

    fn vector(&self, bias: &Tensor<'g>, length: Side) -> Result<Value<'g>> {
        self.step.agree(side::cells(&bias.shape), length)?;
        Ok(if bias.rank() == 1 { bias.floats() } else { bias.floats().reshape(&[-1]) })
    }

    /// Its weights have the inputs where the others' have the outputs.
    fn transposed(&self, x: &Tensor<'g>) -> Result<Tensor<'g>> {
        let step = self.step;
        let weights = step.transposed(1, &self.weight_axes)?;
        step.works_along(step.agree(x.shape[1], weights.shape[0])?);
        let shape = window::spread(step, &self.window, x, weights.shape[1])?;

        let result = Tensor::of_floats(spread(x.value, weights.floats(), &self.window), shape);
        let bias = (step.inputs.len() > 2).then(|| step.along(2, &result, 1)).transpose()?;
        Ok(Tensor::of_floats(result.value.plus(bias), result.shape))
    }
}
