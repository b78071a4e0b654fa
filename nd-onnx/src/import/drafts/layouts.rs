//! The arrangements that DL4J's families of layers work on.

use std::iter;

use nd_core::Result;
use nd_model_io::internal::network::layers::wrappers::{Wrapper, Wrapping};
use nd_model_io::internal::network::{Channels, Op};

use super::Drafts;
use crate::import::fault::{mixes_examples, refusal};
use crate::import::signal::{Axis, Factor, Signal, has_batch};

/// An order in which to store the axes of a signal.
#[derive(Clone)]
pub(in crate::import) struct Order {
    /// The axis of the examples; `None` for a hidden batch alone.
    pub lead: Option<usize>,
    pub rest: Vec<usize>,
}

/// A signal whose features are stored where a layer for rows can get at them.
pub(in crate::import) struct Features {
    pub signal: Signal,
    pub position: usize,
}

impl Order {
    /// What convolutions take: the examples, the channels and then the spatial axes.
    pub fn channels_first(rank: usize) -> Self {
        Self { lead: Some(0), rest: (1..rank).collect() }
    }

    /// The order in which a signal is stored already, if that has a place for each needed axis.
    pub fn of(signal: &Signal, needed: &[usize]) -> Option<Self> {
        let lead = signal.batch_axis().or_else(|| {
            let steps = signal.stored[0].split_last().map_or(&[][..], |(_, steps)| steps);
            signal.axes.iter().position(|axis| !axis.is_empty() && axis == steps)
        });
        if signal.stored[0] != signal.lead(lead.map_or(&[], |lead| &signal.axes[lead])) {
            return None;
        }

        let mut rest = Vec::new();
        for stored in &signal.stored[1..] {
            let mut candidates = needed.iter().copied().chain((0..signal.rank()).rev());
            let is_free = |axis: &usize| Some(*axis) != lead && !rest.contains(axis);
            let axis = candidates.find(|axis| signal.axes[*axis] == *stored && is_free(axis))?;
            rest.push(axis);
        }
        let has_all = needed.iter().all(|axis| Some(*axis) == lead || rest.contains(axis));
        (has_all && !rest.is_empty()).then_some(Self { lead, rest })
    }

    /// The batch, and then the needed axes as ONNX has them.
    pub fn plain(signal: &Signal, needed: &[usize]) -> Self {
        let lead = signal.batch_axis();
        Self { lead, rest: needed.iter().copied().filter(|&axis| Some(axis) != lead).collect() }
    }
}

impl Features {
    /// The operation of a layer for rows, at every step if these are sequences.
    pub fn for_each_row(&self, op: Op) -> Op {
        if self.signal.stored.len() != 3 {
            return op;
        }
        let channels = if self.position == 1 { Channels::First } else { Channels::Last };
        Op::Wrapper(Wrapper {
            wrapping: Wrapping::TimeDistributed(channels),
            inner: Box::new(op.into()),
        })
    }
}

impl Drafts {
    /// The order must have every axis that is longer than 1.
    pub fn in_order(&mut self, signal: Signal, order: &Order) -> Result<Signal> {
        if signal.batch_axis().is_some_and(|axis| Some(axis) != order.lead) {
            return Err(mixes_examples());
        }
        let mut wanted = vec![signal.lead(order.lead.map_or(&[], |lead| &signal.axes[lead]))];
        wanted.extend(order.rest.iter().map(|&axis| signal.axes[axis].clone()));
        if order.rest.is_empty() {
            wanted.push(Axis::new());
        }
        self.arrange(signal, wanted)
    }

    /// As rows, or as sequences if the signal has other factors too.
    pub fn with_features(&mut self, signal: Signal, features: &[Factor]) -> Result<Features> {
        if has_batch(features) {
            return Err(mixes_examples());
        }
        let steps = signal.others(features);
        let is_row_or_sequence =
            signal.stored.len() == 2 || (signal.stored.len() == 3 && !steps.is_empty());
        if is_row_or_sequence && let Some(position) = position_of(&signal, features, 1, &[]) {
            return Ok(Features { signal, position });
        }

        let mut wanted = vec![signal.batch(), features.to_vec()];
        if !steps.is_empty() {
            wanted.push(steps);
        }
        Ok(Features { signal: self.arrange(signal, wanted)?, position: 1 })
    }

    /// The same for a layer that also takes the channels of images and volumes.
    pub fn with_channels(&mut self, signal: Signal, channels: &[Factor]) -> Result<Features> {
        if has_cells(&signal) && signal.stored.len() > 3 && signal.stored[1] == channels {
            return Ok(Features { signal, position: 1 });
        }
        self.with_features(signal, channels)
    }

    /// With these axes among the spatial ones, whose stored positions it gives too.
    pub fn with_space(&mut self, signal: Signal, axes: &[usize]) -> Result<(Signal, Vec<usize>)> {
        let space: Vec<Axis> = axes.iter().map(|&axis| signal.axes[axis].clone()).collect();
        if has_batch(&space.concat()) {
            return Err(mixes_examples());
        }
        if space.len() > 3 {
            return Err(refusal("works along more than three axes"));
        }

        let mut positions = Vec::new();
        for axis in &space {
            positions.extend(position_of(&signal, axis, 2, &positions));
        }
        if has_cells(&signal) && positions.len() == space.len() {
            return Ok((signal, positions));
        }
        let positions = (2..2 + space.len()).collect();
        let wanted = [vec![signal.batch(), signal.others(&space.concat())], space].concat();
        Ok((self.arrange(signal, wanted)?, positions))
    }

    /// As `[batch, features, steps]`, with these factors for the steps.
    pub fn with_steps(&mut self, signal: Signal, steps: &[Factor]) -> Result<Signal> {
        if has_batch(steps) {
            return Err(mixes_examples());
        }
        if has_cells(&signal) && signal.stored[2..].iter().eq(iter::once(steps)) {
            return Ok(signal);
        }
        let wanted = vec![signal.batch(), signal.others(steps), steps.to_vec()];
        self.arrange(signal, wanted)
    }
}

/// Whether it is stored as a batch of sequences, images or volumes.
fn has_cells(signal: &Signal) -> bool {
    (3..=5).contains(&signal.stored.len()) && has_batch(&signal.stored[0])
}

/// Where these factors are stored as an axis, from `first` on and at no position that is taken.
fn position_of(
    signal: &Signal,
    factors: &[Factor],
    first: usize,
    taken: &[usize],
) -> Option<usize> {
    let mut positions = first..signal.stored.len();
    positions.find(|position| signal.stored[*position] == factors && !taken.contains(position))
}
