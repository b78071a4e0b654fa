//! From each layer, vertex and preprocessor to ONNX's operators.
//!
//! Each family has a module of the same name in `nd-model-io`, which has checked the shapes and
//! settled what differs between releases. What is left here is the formula.

mod activation;
mod attention;
mod capsules;
mod convolution;
mod dense;
mod elementwise;
mod embedding;
mod layer;
mod locally_connected;
mod masks;
mod normalization;
mod pooling;
mod recurrent;
mod reshaping;
mod resizing;
mod steps;
mod vertices;
mod window;
mod wrappers;
mod yolo;

use nd_core::Result;
use nd_model_io::internal::network::{Dims, Inputs, Op};

pub(crate) use self::activation::{activate, floored};
pub(crate) use self::convolution::{convolve, spread};
use self::layer::unsupported;
pub(crate) use self::layer::{Flow, Layer, Mask, Scope, Target};
pub(crate) use self::masks::beside;
pub(crate) use self::pooling::pool;
pub(crate) use self::window::Padding;
use crate::graph::Value;

impl<'g> Layer<'g, '_> {
    /// Adds the unit to the graph.
    pub fn lower(&self) -> Result<Flow<'g>> {
        let shapes: Vec<_> = self.inputs.iter().map(|input| input.dims.clone()).collect();
        let dims =
            self.unit.output(Inputs { shapes: &shapes, network: &self.scope.input_shapes })?;

        let value = match &self.unit.op {
            Op::Dense(op) => dense::dense(self, op)?,
            Op::OneClass(op) => dense::one_class(self, op)?,
            Op::Variational(op) => dense::variational(self, op)?,
            Op::Embedding(op) => embedding::embedding(self, op)?,
            Op::Activate(op) => elementwise::activation(self, op),
            Op::Multiply(op) => elementwise::multiply(self, op)?,
            Op::PRelu(_) => elementwise::prelu(self)?,
            Op::Convolution(op) => convolution::convolution(self, op)?,
            Op::LocallyConnected(op) => locally_connected::locally_connected(self, op)?,
            Op::Pooling(op) => pooling::sliding(self, op)?,
            Op::GlobalPooling(op) => pooling::global(self, op),
            Op::Pad(op) => resizing::pad(self, op),
            Op::Upsample(op) => resizing::upsample(self, op)?,
            Op::SpaceToDepth(op) => resizing::space_to_depth(self, op)?,
            Op::SpaceToBatch(op) => resizing::space_to_batch(self, op)?,
            Op::BatchNorm(op) => normalization::batch(self, op)?,
            Op::LocalResponse(op) => normalization::local_response(self, op)?,
            Op::L2Normalize(op) => normalization::l2(self, op),
            Op::Recurrent(op) => return recurrent::recurrent(self, op, dims),
            Op::Attention(op) => attention::attention(self, op)?,
            Op::RecurrentAttention(op) => attention::recurrent(self, op)?,
            Op::PrimaryCapsules(op) => capsules::primary(self, op)?,
            Op::Capsules(op) => capsules::routed(self, op)?,
            Op::CapsuleStrength(_) => capsules::strength(self),
            Op::Yolo(op) => yolo::yolo(self, op)?,
            Op::Wrapper(op) => return wrappers::wrap(self, op, dims),
            Op::Merge(op) => vertices::merge(self, op),
            Op::Combine(op) => vertices::combine(*op, &self.values()),
            Op::Subset(op) => vertices::subset(self, op),
            Op::Unstack(op) => vertices::part_of(self.x(), op),
            Op::Affine(op) => vertices::affine(self, op),
            Op::L2Distance(_) => vertices::l2_distance(self),
            Op::LastStep(_) => steps::last(self),
            Op::ReverseTime(_) => steps::reverse(self),
            Op::Repeat(op) => steps::repeat(self, op),
            Op::FoldTime(op) => steps::fold(self, op, &dims),
            Op::UnfoldTime(op) => steps::unfold(self, op),
            Op::Flatten(op) => reshaping::flatten(self, op),
            Op::Unflatten(_) => reshaping::unflatten(self, &dims),
            Op::Reshape(op) => reshaping::reshape(self, op),
            Op::Permute(op) => self.x().transpose(&op.axes),
            Op::Chain(op) => return reshaping::chain(self, op, dims),
            Op::Custom(op) => return Err(unsupported(format!("it {}", op.obstacle()))),
        };
        Ok(self.result(value, dims))
    }

    /// The unit's output with its masks, from what its formula gives.
    fn result(&self, value: Value<'g>, dims: Dims) -> Flow<'g> {
        let output = Flow::new(self.masked(value, dims.len()), dims);
        Flow { mask: self.passed_mask(), imposed_mask: self.inputs[0].imposed_mask, ..output }
    }
}
