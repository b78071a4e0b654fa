//! The families of layers, vertices and preprocessors, and the one table of their operations.
//!
//! A family's module has all that is known of it: its settings, its parameters, its shapes, and what
//! differs between releases. `nd-onnx` has a module of the same name that computes it.

pub mod attention;
pub mod capsules;
pub mod convolution;
pub mod custom;
pub mod dense;
pub mod elementwise;
pub mod embedding;
pub mod locally_connected;
pub mod normalization;
pub mod pooling;
pub mod recurrent;
pub mod reshaping;
pub mod resizing;
pub mod steps;
pub mod vertices;
pub mod wrappers;
pub mod yolo;

use nd_core::Result;

use self::custom::Custom;
use super::operation::{Operation, TurningPoint};
use super::source::Source;
use super::{Activation, Conversion, Dims, Inputs, Sign, Spec};

/// Makes [`Op`], and passes each call on it to the [`Operation`] that it holds.
macro_rules! operations {
    ($($variant:ident($operation:ty),)*) => {
        /// What a unit does, with DL4J's defaults filled in.
        #[derive(Clone, Debug)]
        pub enum Op {
            $($variant($operation),)*
        }

        impl Op {
            pub(crate) fn signs() -> impl Iterator<Item = &'static Sign> {
                [$(<$operation>::SIGNS),*].into_iter().flatten()
            }

            fn parse_known(source: Source<'_>) -> Result<Option<Self>> {
                $(if let Some(operation) = <$operation>::parse(source)? {
                    return Ok(Some(Self::$variant(operation)));
                })*
                Ok(None)
            }

            pub(super) fn parameters(&self) -> Vec<Spec> {
                match self { $(Self::$variant(op) => op.parameters(),)* }
            }

            pub(super) fn expects(&self, slot: usize, after: Option<Dims>) -> Option<Dims> {
                match self { $(Self::$variant(op) => op.expects(slot, after),)* }
            }

            pub(super) fn check(&self) -> Result<()> {
                match self { $(Self::$variant(op) => op.check(),)* }
            }

            pub(super) fn output(&self, inputs: Inputs<'_>) -> Result<Dims> {
                match self { $(Self::$variant(op) => op.output(inputs),)* }
            }

            pub(super) fn activations(&self) -> Vec<&Activation> {
                match self { $(Self::$variant(op) => op.activations(),)* }
            }

            pub(super) fn working_cells(&self, inputs: Inputs<'_>) -> usize {
                match self { $(Self::$variant(op) => op.working_cells(inputs),)* }
            }

            pub(super) fn mixes_examples(&self, inputs: Inputs<'_>) -> bool {
                match self { $(Self::$variant(op) => op.mixes_examples(inputs),)* }
            }

            pub(super) fn turning_point(&self, rank: Option<usize>) -> Option<TurningPoint> {
                match self { $(Self::$variant(op) => op.turning_point(rank),)* }
            }

            pub(super) fn convert(&self, conversion: &mut Conversion<'_>) {
                match self { $(Self::$variant(op) => op.convert(conversion),)* }
            }
        }
    };
}

operations! {
    Dense(dense::Dense),
    OneClass(dense::OneClass),
    Variational(dense::Variational),
    Embedding(embedding::Embedding),
    Activate(elementwise::Activate),
    Multiply(elementwise::Multiply),
    PRelu(elementwise::PRelu),
    Convolution(convolution::Convolution),
    LocallyConnected(locally_connected::LocallyConnected),
    Pooling(pooling::Pooling),
    GlobalPooling(pooling::GlobalPooling),
    Pad(resizing::Pad),
    Upsample(resizing::Upsample),
    SpaceToDepth(resizing::SpaceToDepth),
    SpaceToBatch(resizing::SpaceToBatch),
    BatchNorm(normalization::BatchNorm),
    LocalResponse(normalization::LocalResponse),
    L2Normalize(normalization::L2Normalize),
    Recurrent(recurrent::Recurrent),
    Attention(attention::Attention),
    RecurrentAttention(attention::RecurrentAttention),
    PrimaryCapsules(capsules::PrimaryCapsules),
    Capsules(capsules::Capsules),
    CapsuleStrength(capsules::CapsuleStrength),
    Yolo(yolo::Yolo),
    Wrapper(wrappers::Wrapper),
    Merge(vertices::Merge),
    Combine(vertices::Combine),
    Subset(vertices::Subset),
    Unstack(vertices::Unstack),
    Affine(vertices::Affine),
    L2Distance(vertices::L2Distance),
    LastStep(steps::LastStep),
    ReverseTime(steps::ReverseTime),
    Repeat(steps::Repeat),
    FoldTime(steps::FoldTime),
    UnfoldTime(steps::UnfoldTime),
    Flatten(reshaping::Flatten),
    Unflatten(reshaping::Unflatten),
    Reshape(reshaping::Reshape),
    Permute(reshaping::Permute),
    Chain(reshaping::Chain),
    Custom(custom::Custom),
}

impl Op {
    /// A class that no family knows, or whose settings it cannot read, is [`Custom`] if it can be.
    pub(super) fn parse(source: Source<'_>) -> Result<Self> {
        match Self::parse_known(source) {
            Ok(Some(op)) => Ok(op),
            Ok(None) => Custom::unknown(source).map(Self::Custom),
            Err(fault) => Custom::unreadable(source, fault).map(Self::Custom),
        }
    }
}
