//! What each layer, vertex and preprocessor does, with DL4J's defaults filled in.

use nd_core::Order;
use serde_json::Value;

use super::{Activation, Unit};

/// Where the channels of a sequence, an image or a volume lie.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Channels {
    First,
    Last,
}

#[derive(Clone, Debug)]
pub enum Op {
    Dense(Dense),
    Embedding {
        vocabulary: usize,
        size: usize,
        has_bias: bool,
        sequence: Option<Channels>,
    },
    /// `ElementWiseMultiplicationLayer`
    Multiply {
        size: usize,
    },
    PRelu {
        shape: Vec<usize>,
        shared_axes: Vec<usize>,
    },
    Ocnn {
        inputs: usize,
        hidden: usize,
    },
    Vae(Vae),
    /// Only the activation, if any; a softmax runs over the `channels` where they are given.
    Elementwise {
        rank: Option<usize>,
        channels: Option<Channels>,
    },
    Convolution(Convolution),
    Pooling {
        method: Pooling,
        window: Window,
        counts_padding: bool,
    },
    GlobalPooling {
        method: Pooling,
        axes: Vec<usize>,
        collapses: bool,
    },
    /// Cells to add at the start and the end of each spatial axis; negative to crop.
    Pad {
        amounts: Vec<[i64; 2]>,
        channels: Channels,
    },
    Upsample {
        factors: Vec<usize>,
        channels: Channels,
    },
    SpaceToDepth {
        block: usize,
        channels: Channels,
    },
    SpaceToBatch {
        blocks: Vec<usize>,
        padding: Vec<usize>,
        channels: Channels,
    },
    BatchNorm(BatchNorm),
    LocalResponse {
        k: f64,
        n: f64,
        alpha: f64,
        beta: f64,
        channels: Channels,
    },
    Recurrent(Recurrent),
    Repeat {
        times: usize,
        size: usize,
        channels: Channels,
    },
    Yolo {
        /// The width and the height of each box, in cells.
        priors: Vec<[f32; 2]>,
        channels: Channels,
    },
    Wrapper(Wrapper, Box<Unit>),
    SameDiff(SameDiff),

    Merge {
        axis: usize,
    },
    Combine(Combine),
    Subset {
        first: usize,
        last: usize,
    },
    Stack,
    Unstack {
        part: usize,
        parts: usize,
    },
    Affine {
        scale: f64,
        shift: f64,
    },
    L2Normalize {
        axes: Vec<usize>,
        epsilon: f64,
    },
    L2Distance,
    /// The shape includes the batch, and may have one -1.
    Reshape {
        shape: Vec<i64>,
        order: Order,
    },
    LastStep,
    DuplicateOverTime {
        input: String,
    },
    ReverseTime,

    /// `sides` are the channels and then the spatial sides, or empty if unstated.
    Flatten {
        sides: Vec<usize>,
        channels: Channels,
        moves_channels_last: bool,
    },
    Unflatten {
        sides: Vec<usize>,
        channels: Channels,
    },
    /// Folds time into the batch; each row becomes an image if `sides` are given.
    FoldTime {
        sides: Vec<usize>,
        channels: Channels,
    },
    UnfoldTime {
        sides: Vec<usize>,
        channels: Channels,
    },
    /// The axes include the batch.
    Permute {
        axes: Vec<usize>,
    },
    Chain(Vec<Unit>),

    /// A user's class, or one of DL4J's that no longer exists.
    Unknown {
        class: String,
    },
}

#[derive(Clone, Debug)]
pub struct Dense {
    pub inputs: usize,
    pub outputs: usize,
    pub has_bias: bool,
    pub kind: DenseKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DenseKind {
    Plain,
    LayerNorm,
    OverTime(Channels),
    CenterLoss,
    /// Up to 0.7.0 the visible bias is not saved.
    AutoEncoder {
        has_visible_bias: bool,
    },
}

#[derive(Clone, Debug)]
pub struct Vae {
    pub inputs: usize,
    pub latent: usize,
    pub encoder: Vec<usize>,
    pub decoder: Vec<usize>,
    /// The number of parameters of the reconstruction's distribution.
    pub reconstruction: usize,
    pub latent_activation: Activation,
}

#[derive(Clone, Debug)]
pub struct Window {
    pub kernel: Vec<usize>,
    pub stride: Vec<usize>,
    pub padding: Vec<usize>,
    pub dilation: Vec<usize>,
    pub mode: PaddingMode,
    pub channels: Channels,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PaddingMode {
    Explicit,
    Same,
    Causal,
}

#[derive(Clone, Debug)]
pub struct Convolution {
    pub kind: ConvolutionKind,
    pub inputs: usize,
    pub outputs: usize,
    pub has_bias: bool,
    pub window: Window,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ConvolutionKind {
    Plain,
    Transposed,
    /// Up to 1.0.0-beta2 the kernel's axes come last.
    Depthwise {
        multiplier: usize,
        has_kernel_last: bool,
    },
    Separable {
        multiplier: usize,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pooling {
    Max,
    Average,
    Sum,
    Norm(f64),
}

#[derive(Clone, Debug)]
pub struct BatchNorm {
    pub size: usize,
    pub epsilon: f64,
    /// `gamma` and `beta`, where they are not learned.
    pub locked: Option<(f64, f64)>,
    /// The name of the fourth vector; `None` up to 0.5.0, which saves no statistics.
    pub spread: Option<&'static str>,
    pub channels: Channels,
}

#[derive(Clone, Debug)]
pub struct Recurrent {
    pub cell: Cell,
    pub inputs: usize,
    pub outputs: usize,
    pub gate: Activation,
    pub channels: Channels,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cell {
    Simple { has_layer_norm: bool },
    Lstm,
    Graves,
    GravesBidirectional,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Wrapper {
    /// `has_state` says whether the inner layer's updater still keeps its state.
    Frozen {
        has_state: bool,
    },
    Bidirectional(Option<Combine>),
    LastStep,
    MaskZero(f64),
    TimeDistributed(Channels),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Combine {
    Add,
    Subtract,
    Product,
    Average,
    Max,
}

/// A layer or vertex that lists its own parameters, and whose class says the rest.
#[derive(Clone, Debug)]
pub struct SameDiff {
    /// Each parameter's name, shape, and whether it is a bias.
    pub parameters: Vec<(String, Vec<usize>, bool)>,
    /// The simple name of a class of DL4J's own; empty for a user's.
    pub builtin: String,
    pub settings: Value,
}
