//! What each unit does with a mask, as DL4J has it from 1.0.0-beta7 on.
//!
//! A mask reaches a unit in two ways. A features mask *arrives* beside the unit's input, and is
//! passed on. A labels mask, or one that a wrapper makes, is *imposed* on one unit, in place of the
//! other. Some units, such as an LSTM, read only a mask that is imposed.

mod given;
mod passed;
mod trace;

use nd_core::Order;

pub use self::given::Masks;
pub use self::trace::{OLD_RELEASES_DIFFER, Review};
use super::dims::{agree, fit};
use super::layers::attention::Queries;
use super::layers::dense::DenseKind;
use super::layers::recurrent::Cell;
use super::layers::steps::Steps;
use super::layers::vertices::Unstack;
use super::layers::wrappers::{Wrapper, Wrapping};
use super::{Channels, Dims, Network, Op, Unit, Window};

/// How a unit uses a mask.
#[derive(Clone, Copy, Debug)]
pub struct Reading {
    pub span: Span,
    /// Whether the output is multiplied by the mask. If not, the unit's formula reads it beside the input.
    pub multiplies: bool,
    /// Whether the mask that arrives counts, and not only one that is imposed.
    pub takes_arriving: bool,
}

/// What one value of a mask stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Span {
    /// `[N, 1]`
    Row,
    /// The same, or the shape of the values.
    RowOrCell,
    /// `[N, T]`
    Step(Channels),
    /// The same, or the shape of the values.
    StepOrCell(Channels),
    /// `[N, 1, H, W]`, whatever the format of the images. A side of 1 stands for the whole axis.
    Pixel(Channels),
}

/// The mask that a unit passes on.
#[derive(Clone, Debug)]
pub enum Passage<'u> {
    /// That of its first input.
    Kept,
    /// None at all.
    Ended,
    /// The maximum within each window.
    Pooled(&'u Window),
    /// From `[N, T]` to a row for each step, with this many axes.
    Folded {
        rank: usize,
    },
    /// The reverse.
    Unfolded,
    /// From `[N, 1, 1, 1]` to `[N, 1]`.
    Flattened,
    /// What any of its inputs keeps. An input without a mask keeps everything.
    United,
    Stacked,
    Unstacked(&'u Unstack),
    /// That of the network's input of this name.
    OfInput(&'u str),
    /// One side may be -1, to take what is left.
    Reshaped {
        shape: Vec<i64>,
        order: Order,
    },
}

impl Span {
    /// The shape of a mask for values of the shape `values`, in the form that has the fewest cells.
    pub fn mask_for(self, values: &Dims) -> Dims {
        match self {
            Self::Row | Self::RowOrCell => vec![values[0], Some(1)],
            Self::Step(channels) | Self::StepOrCell(channels) => {
                vec![values[0], values[channels.time_axis()]]
            }
            Self::Pixel(channels) => [&[values[0], Some(1)], channels.space(values)].concat(),
        }
    }

    fn fits(self, mask: &Dims, values: &Dims) -> bool {
        match self {
            Self::Row | Self::Step(_) => fit(mask, &self.mask_for(values)),
            Self::RowOrCell | Self::StepOrCell(_) => {
                fit(mask, &self.mask_for(values)) || fit(mask, values)
            }
            Self::Pixel(channels) => {
                let space = channels.space(values).iter().copied();
                let whole = Channels::First.dims(values[0], channels.count(values), space);
                let spans = |axis: usize| mask[axis] == Some(1) || agree(mask[axis], whole[axis]);
                mask.len() == whole.len() && agree(mask[0], whole[0]) && (1..mask.len()).all(spans)
            }
        }
    }
}

impl Reading {
    fn multiplying(span: Span) -> Self {
        Self { span, multiplies: true, takes_arriving: true }
    }

    fn in_formula(span: Span) -> Self {
        Self { span, multiplies: false, takes_arriving: true }
    }

    fn only_if_imposed(self) -> Self {
        Self { takes_arriving: false, ..self }
    }
}

impl Unit {
    /// How it uses a mask beside an input of this rank. A wrapper leaves that to the unit within.
    pub fn mask_reading(&self, rank: usize) -> Option<Reading> {
        let plain_steps = Span::Step(Channels::First);
        Some(match &self.op {
            Op::Dense(dense) => match dense.kind {
                DenseKind::OverTime(channels) => {
                    Reading::multiplying(Span::StepOrCell(channels)).only_if_imposed()
                }
                DenseKind::AutoEncoder { .. } => return None,
                _ if self.is_output_layer() => Reading::multiplying(Span::RowOrCell),
                _ => Reading::multiplying(Span::Row),
            },
            Op::Multiply(_) => Reading::multiplying(Span::Row),
            Op::Embedding(embedding) => {
                Reading::multiplying(embedding.sequence.map_or(Span::Row, Span::Step))
            }
            Op::Activate(_) => Reading::multiplying(match (self.class.as_str(), rank) {
                ("LossLayer", _) | ("DropoutLayer" | "MaskLayer", 2) => Span::Row,
                ("MaskLayer", 3) => plain_steps,
                ("MaskLayer", 4..) => Span::Pixel(Channels::First),
                _ => return None,
            }),
            Op::Convolution(_) | Op::Pooling(_) => {
                let window = self.window().filter(|window| window.rank() == 1)?;
                Reading::multiplying(Span::Step(window.channels)).only_if_imposed()
            }
            Op::GlobalPooling(pooling) => {
                // DL4J takes the channels to be first, and fails where they are not.
                let pools_second_axis = pooling.axes(rank).first() == Some(&1);
                let channels = if pools_second_axis { Channels::Last } else { Channels::First };
                let span = if rank == 3 { Span::Step(channels) } else { Span::Pixel(channels) };
                Reading::in_formula(span)
            }
            Op::Recurrent(layer) => {
                let reading = Reading::in_formula(Span::Step(layer.channels));
                let is_lstm = matches!(layer.cell, Cell::Lstm | Cell::Graves);
                if is_lstm { reading.only_if_imposed() } else { reading }
            }
            Op::Attention(_) | Op::RecurrentAttention(_) => Reading::in_formula(plain_steps),
            _ => return None,
        })
    }

    /// The network's input whose mask it reads, whatever arrives.
    pub fn mask_source(&self) -> Option<&str> {
        match &self.op {
            Op::LastStep(vertex) => vertex.masked_input.as_deref(),
            Op::ReverseTime(vertex) => vertex.masked_input.as_deref(),
            _ => None,
        }
    }

    /// What it passes on beside an input of this rank. A wrapper or a chain leaves that to its units.
    pub fn mask_passage(&self, rank: usize) -> Passage<'_> {
        if let Some(window) = self.window() {
            return Passage::Pooled(window);
        }
        match &self.op {
            Op::Dense(dense) if matches!(dense.kind, DenseKind::OverTime(_)) => Passage::Ended,
            Op::Activate(layer) if layer.layout.is_some() => Passage::Ended,
            Op::Attention(layer) if matches!(layer.queries, Queries::Learned(_)) => Passage::Ended,
            Op::GlobalPooling(_) | Op::LastStep(_) => Passage::Ended,
            Op::Merge(_) if self.class == "StackVertex" => Passage::Stacked,
            Op::Merge(_) | Op::Combine(_) => Passage::United,
            Op::Unstack(unstack) => Passage::Unstacked(unstack),
            Op::Repeat(repeat) => match &repeat.steps {
                Steps::OfInput(name) => Passage::OfInput(name),
                Steps::Fixed(_) => Passage::Kept,
            },
            Op::FoldTime(fold) => {
                Passage::Folded { rank: if fold.sides.is_some() { 4 } else { 2 } }
            }
            Op::UnfoldTime(_) if rank != 3 => Passage::Unfolded,
            Op::Flatten(_) if rank != 3 => Passage::Flattened,
            Op::Reshape(reshape) => match reshape.mask_shape(rank) {
                Some(shape) => Passage::Reshaped { shape, order: reshape.order },
                None => Passage::Kept,
            },
            _ => Passage::Kept,
        }
    }

    /// Whether DL4J can compute a loss from it.
    pub fn is_output_layer(&self) -> bool {
        self.class.ends_with("OutputLayer") || self.class.ends_with("LossLayer")
    }

    /// Whether a chain that ends in it gives it the labels mask. DL4J looks through one wrapper only.
    pub fn is_output_of_chain(&self) -> bool {
        let is_looked_through = self.class == "FrozenLayerWithBackprop";
        self.nested().nth(usize::from(is_looked_through)).is_some_and(Self::is_output_layer)
    }

    /// The window that it slides over sequences or images. No mask follows one over volumes.
    fn window(&self) -> Option<&Window> {
        let window = match &self.op {
            Op::Convolution(convolution) => &convolution.window,
            Op::Pooling(pooling) => &pooling.window,
            _ => return None,
        };
        (window.rank() < 3).then_some(window)
    }
}

impl Network {
    /// Whether the rows of this input are sequences of indices.
    pub fn embeds_sequences_of(&self, input: &String) -> bool {
        let mut readers = self.nodes.iter().filter(|node| node.inputs.contains(input));
        readers.any(
            |node| matches!(&node.unit.core().op, Op::Embedding(layer) if layer.sequence.is_some()),
        )
    }
}

impl Wrapper {
    /// Whether a `TimeDistributed` passes on the mask that arrives beside an input of this rank.
    pub fn passes_mask_over_time(&self, rank: usize) -> bool {
        let ends_it = |wrapping| matches!(wrapping, Wrapping::LastStep | Wrapping::MaskZero { .. });
        !self.inner.wrappings().any(ends_it)
            && !matches!(self.inner.core().mask_passage(rank - 1), Passage::Ended)
    }
}
