//! A convolution's weights, from ONNX's order to DL4J's.

use nd_core::Result;
use nd_core::internal::zeroed_vec;
use nd_core::ndarray::{ArrayD, Axis};
use nd_model_io::internal::network::Op;
use nd_model_io::internal::network::layers::convolution::Convolution;

use crate::import::call::Call;
use crate::import::constant::Weights;
use crate::import::drafts::Drafts;
use crate::import::fault::misfit;
use crate::import::signal::Signal;

/// Weights as ONNX has them, whose first axis is in groups.
pub(super) struct Kernels {
    pub weights: Weights,
    pub bias: Option<Weights>,
    pub shape: Vec<usize>,
    pub groups: usize,
}

impl Kernels {
    /// Without the bias.
    pub fn of(call: &Call<'_>) -> Result<Self> {
        let weights = call.constant(1)?;
        let shape = weights.shape().to_vec();
        let groups = call.node.size("group").unwrap_or(1);
        if shape.len() < 3 || shape.contains(&0) || groups == 0 || !shape[0].is_multiple_of(groups)
        {
            return Err(misfit(format!("{shape:?} are no weights for {groups} groups")));
        }
        Ok(Self { weights: weights.into(), bias: None, shape, groups })
    }

    /// The same with one group, and zeros between the channels that were in different ones.
    pub fn ungrouped(self) -> Self {
        let Self { weights, bias, mut shape, groups } = self;
        if groups == 1 {
            return Self { weights, bias, shape, groups };
        }
        let (rows, columns) = (shape[0] / groups, shape[1]);
        shape[1] *= groups;

        let whole_shape = shape.clone();
        let weights = weights.map(move |grouped| {
            let zeros = zeroed_vec(grouped.len().saturating_mul(groups))?;
            let mut whole = ArrayD::from_shape_vec(whole_shape, zeros)?;
            let blocks = whole
                .axis_chunks_iter_mut(Axis(0), rows)
                .zip(grouped.axis_chunks_iter(Axis(0), rows));
            for (group, (mut block, kernels)) in blocks.enumerate() {
                block
                    .slice_axis_mut(Axis(1), (group * columns..(group + 1) * columns).into())
                    .assign(&kernels);
            }
            Ok(whole)
        });
        Self { weights, bias, shape, groups: 1 }
    }

    /// Adds the layer that has these weights. The caller notes the change of shape.
    pub fn apply(
        self,
        drafts: &mut Drafts,
        signal: Signal,
        mut convolution: Convolution,
    ) -> Signal {
        let layout = convolution.kernel_layout();
        let permuted_shape = layout.axes.iter().map(|&axis| layout.stored_shape[axis]).collect();
        let mut way_back: Vec<_> = (0..layout.axes.len()).collect();
        way_back.sort_by_key(|&axis| layout.axes[axis]);

        convolution.has_bias = self.bias.is_some();
        let mut parameters = vec![("W", self.weights.reshaped(permuted_shape).permuted(way_back))];
        parameters.extend(self.bias.map(|bias| ("b", bias)));
        drafts.apply_layer(signal, Op::Convolution(convolution), parameters)
    }
}
