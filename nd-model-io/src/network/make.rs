//! Putting a network together that no file has described, with the meaning that 1.0.0-M2.1 gives it.

use nd_core::{Order, Release};

use super::layers::convolution::{Convolution, ConvolutionKind};
use super::layers::normalization::{BatchNorm, L2Normalize, Spread};
use super::layers::pooling::{Method, Pooling};
use super::layers::reshaping::{Flatten, Reshape, Sides};
use super::layers::steps::{Repeat, Steps, UnfoldTime};
use super::layers::vertices::Merge;
use super::transposition::Crossing;
use super::{Activation, Channels, Network, NetworkKind, Node, Op, Unit, Window};

impl Network {
    /// Every node must follow its inputs. In a chain each has the one before it for its input.
    pub fn new(
        kind: NetworkKind,
        inputs: Vec<String>,
        outputs: Vec<String>,
        mut nodes: Vec<Node>,
    ) -> Self {
        for (position, node) in nodes.iter_mut().enumerate() {
            node.position = position;
        }
        let written_by = Release::LATEST.into();
        Self { kind, inputs, outputs, nodes, is_order_inferred: false, written_by }
    }
}

impl Node {
    pub fn new(name: String, inputs: Vec<String>, unit: Unit) -> Self {
        Self {
            name,
            inputs,
            position: 0,
            adapters: Vec::new(),
            unit,
            label: None,
            variables: Vec::new(),
            rates: None,
            crossing: Crossing::default(),
        }
    }
}

impl From<Op> for Unit {
    /// It has no class until it is written.
    fn from(op: Op) -> Self {
        Self { is_implied: false, ..Self::implied("", op) }
    }
}

impl Convolution {
    /// With no bias and no activation.
    pub fn new(kind: ConvolutionKind, inputs: usize, outputs: usize, window: Window) -> Self {
        let has_kernel_first = match kind {
            ConvolutionKind::Plain => window.rank() == 1,
            ConvolutionKind::Transposed => window.rank() == 3,
            ConvolutionKind::Depthwise { .. } => true,
            ConvolutionKind::Separable { .. } => false,
        };
        Self {
            kind,
            inputs,
            outputs,
            has_bias: false,
            window,
            activation: Activation::Identity,
            activates_channels_first: false,
            has_kernel_first,
        }
    }
}

impl Pooling {
    /// Its padding does not count.
    pub fn new(method: Method, window: Window) -> Self {
        Self {
            method,
            window,
            counts_padding: false,
            has_stray_stride: false,
            skips_channels: false,
        }
    }
}

impl BatchNorm {
    /// For rows, and for images with their channels first.
    pub fn new(size: usize, epsilon: f64, decay: f64) -> Self {
        Self {
            size,
            epsilon,
            stored_epsilon: None,
            decay,
            locked: None,
            spread: Some(Spread::Variance),
            channels: Channels::First,
            takes_sequences_for_an_image: true,
        }
    }
}

impl L2Normalize {
    /// Over all of each example.
    pub fn new(epsilon: f64) -> Self {
        Self { stated_axes: Vec::new(), epsilon }
    }
}

impl Merge {
    pub const CHANNELS: Self = Self { stated_axis: 1, is_stack: false };
    pub const STACK: Self = Self { stated_axis: 0, is_stack: true };
}

impl Sides {
    /// The channels, and then two or three spatial sides.
    pub fn new(sides: Vec<usize>) -> Self {
        Self(sides)
    }
}

impl Flatten {
    /// Without sides, it takes images of any size.
    pub fn new(sides: Option<Sides>) -> Self {
        Self { sides, channels: Channels::First, goes_by_sides: true, moves_channels_last: false }
    }
}

impl Reshape {
    /// The vertex, whose shape has the batch too.
    pub fn of_batch(shape: Vec<i64>) -> Self {
        Self {
            shape,
            order: Order::C,
            keeps_batch: false,
            example_sides: Vec::new(),
            stated_mask_shape: Vec::new(),
        }
    }

    /// The preprocessor, which takes each example from one shape to another.
    pub fn of_examples(from: Vec<usize>, to: &[usize]) -> Self {
        let shape = [-1].into_iter().chain(to.iter().map(|&side| side as i64)).collect();
        Self { keeps_batch: true, example_sides: from, ..Self::of_batch(shape) }
    }
}

impl Repeat {
    /// Its result has the channels first.
    pub fn new(steps: Steps, width: usize) -> Self {
        Self { steps, channels: Channels::First, width: Some(width) }
    }
}

impl UnfoldTime {
    pub fn new(channels: Channels) -> Self {
        Self { sides: None, channels, makes_one_example: false, has_minibatches: true }
    }
}
