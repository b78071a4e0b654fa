//! From each layer, vertex and preprocessor to ONNX's operators, a family in each module.

mod activation;
mod attention;
mod capsules;
mod convolution;
mod flat;
mod layer;
mod locally_connected;
mod normalization;
mod pooling;
mod preprocessors;
mod recurrent;
mod resizing;
mod vertices;
mod window;
mod wrappers;
mod yolo;

use nd_core::Result;
use nd_model_io::network::{Op, SameDiff};

use self::layer::unsupported;
pub(crate) use self::layer::{Flow, Layer, Scope, Shown};
use crate::graph::Value;

impl<'g> Layer<'g, '_> {
    /// Adds the unit to the graph.
    pub fn lower(&self) -> Result<Flow<'g>> {
        let x = self.x();
        let value = match &self.unit.op {
            Op::Dense(dense) => flat::dense(self, dense),
            &Op::Embedding { has_bias, sequence, .. } => flat::embedding(self, has_bias, sequence),
            Op::Multiply { .. } => flat::multiply(self),
            Op::PRelu { .. } => flat::prelu(self),
            Op::Ocnn { .. } => flat::one_class(self),
            Op::Vae(vae) => flat::variational(self, vae),
            &Op::Elementwise { channels, .. } => flat::elementwise(self, channels),
            Op::Convolution(layer) => convolution::convolution(self, layer),
            Op::Pooling { method, window, counts_padding } => {
                pooling::sliding(self, *method, window, *counts_padding)
            }
            Op::GlobalPooling { method, axes, collapses } => {
                pooling::global(self, *method, axes, *collapses)
            }
            Op::Pad { amounts, channels } => resizing::pad(self, amounts, *channels),
            Op::Upsample { factors, channels } => resizing::upsample(self, factors, *channels),
            &Op::SpaceToDepth { block, channels } => {
                resizing::space_to_depth(self, block, channels)
            }
            Op::SpaceToBatch { blocks, padding, channels } => {
                resizing::space_to_batch(self, blocks, padding, *channels)
            }
            Op::BatchNorm(norm) => normalization::batch(self, norm),
            &Op::LocalResponse { k, n, alpha, beta, channels } => {
                normalization::local_response(self, [k, n, alpha, beta], channels)
            }
            Op::Recurrent(layer) => return recurrent::recurrent(self, layer),
            &Op::Repeat { times, channels, .. } => vertices::repeat(self, times, channels),
            Op::Yolo { priors, channels } => yolo::yolo(self, priors, *channels),
            Op::Wrapper(wrapper, inner) => return wrappers::wrap(self, *wrapper, inner),
            Op::SameDiff(layer) => self.lower_same_diff(layer),
            &Op::Merge { axis } => vertices::merge(self, axis),
            &Op::Combine(how) => vertices::elementwise(self, how),
            &Op::Subset { first, last } => vertices::subset(self, first, last),
            Op::Stack => vertices::merge(self, 0),
            &Op::Unstack { part, parts } => vertices::unstack(self, part, parts),
            &Op::Affine { scale, shift } => {
                Ok(if shift == 0.0 { x * scale } else { x * scale + shift })
            }
            Op::L2Normalize { axes, epsilon } => vertices::l2_normalize(self, axes, *epsilon),
            Op::L2Distance => vertices::l2_distance(self),
            Op::Reshape { shape, order } => preprocessors::reshape(self, shape, *order),
            Op::LastStep => self.checked().map(|x| x.last(2)),
            Op::DuplicateOverTime { input } => vertices::duplicate_over_time(self, input),
            Op::ReverseTime => self.of_rank(3).map(|x| x.reverse(2)),
            Op::Flatten { sides, moves_channels_last, .. } => {
                return preprocessors::flatten(self, sides, *moves_channels_last);
            }
            Op::Unflatten { sides, channels } => {
                return preprocessors::unflatten(self, sides, *channels);
            }
            Op::FoldTime { sides, channels } => preprocessors::fold_time(self, sides, *channels),
            Op::UnfoldTime { channels, .. } => {
                return Ok(preprocessors::unfold_time(self, *channels));
            }
            Op::Permute { axes } => preprocessors::permute(self, axes),
            Op::Chain(units) => {
                let first = self.inputs[0].clone();
                return units.iter().try_fold(first, |flow, unit| self.nested(unit, flow).lower());
            }
            Op::Unknown { .. } => Err(unsupported("its class is not known")),
        };
        self.flow(value?)
    }

    fn lower_same_diff(&self, layer: &SameDiff) -> Result<Value<'g>> {
        match layer.builtin.as_str() {
            "SelfAttentionLayer" | "LearnedSelfAttentionLayer" | "AttentionVertex" => {
                attention::attention(self, layer)
            }
            "RecurrentAttentionLayer" => attention::recurrent(self, layer),
            "LocallyConnected1D" | "LocallyConnected2D" => {
                locally_connected::locally_connected(self, layer)
            }
            "PrimaryCapsules" => capsules::primary(self, layer),
            "CapsuleLayer" => capsules::routed(self, layer),
            "CapsuleStrengthLayer" => self.of_rank(3).map(|x| x.norm(&[2]).squeeze(&[2])),
            _ => Err(unsupported("what it computes is defined in Java")),
        }
    }
}
