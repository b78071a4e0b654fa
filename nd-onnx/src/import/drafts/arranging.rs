//! Moving a signal's values, with preprocessors and vertices, to where a layer needs them.

use nd_core::{Hint, Result, Setting};
use nd_model_io::internal::network::layers::reshaping::{
    Flatten, Permute, Reshape, Sides, Unflatten,
};
use nd_model_io::internal::network::layers::steps::{FoldTime, UnfoldTime};
use nd_model_io::internal::network::{Channels, Op};

use super::Drafts;
use crate::import::fault::refusal;
use crate::import::signal::{Axis, Factor, Signal, has_batch, is_fixed, side, stated_side};

impl Drafts {
    /// The same signal, stored with these axes. They must have all its factors.
    pub fn arrange(&mut self, mut signal: Signal, wanted: Vec<Axis>) -> Result<Signal> {
        if signal.stored[0] != wanted[0] {
            if is_folded(&signal.stored[0]) && self.is_batch_first() {
                signal = self.unfold(signal)?;
            }
            if is_folded(&wanted[0]) {
                signal = self.fold(signal, &wanted)?;
            }
        }
        self.rearrange(signal, wanted)
    }

    /// DL4J's preprocessors take the first side of the first input for the size of the batch.
    fn is_batch_first(&self) -> bool {
        has_batch(&self.sources[0].signal.stored[0])
    }

    /// Makes a row of each step of each example, which works for any number of steps.
    fn fold(&mut self, signal: Signal, wanted: &[Axis]) -> Result<Signal> {
        let lead = wanted[0].clone();
        let features = wanted[1..].concat();
        let sequences = vec![signal.batch(), features.clone(), lead[..lead.len() - 1].to_vec()];
        let signal = self.rearrange(signal, sequences)?;
        let rows =
            self.apply(signal, Op::FoldTime(FoldTime { sides: None, channels: Channels::First }));
        Ok(Signal { stored: vec![lead, features], ..rows })
    }

    fn unfold(&mut self, signal: Signal) -> Result<Signal> {
        let mut steps = signal.stored[0].clone();
        let features = signal.stored[1..].concat();
        let rows = self.reshape(signal, vec![steps.clone(), features.clone()])?;
        let batch = steps.split_off(steps.len() - 1);
        let sequences = self.apply(rows, Op::UnfoldTime(UnfoldTime::new(Channels::First)));
        Ok(Signal { stored: vec![batch, features, steps], ..sequences })
    }

    fn rearrange(&mut self, signal: Signal, wanted: Vec<Axis>) -> Result<Signal> {
        let flat = wanted.concat();
        let keeps_order = signal.stored.concat() == flat;
        // Images are reshaped by preprocessors that every release has, if their sides are known.
        let is_plain_reshape = keeps_order && wanted.len() > 3 && is_fixed(&wanted[1..].concat());
        if !is_plain_reshape && is_permutation(&signal.stored, &wanted) {
            return Ok(self.permute(signal, &wanted));
        }
        if keeps_order {
            return self.reshape(signal, wanted);
        }

        let mut pieces = pieces(&signal.stored, &wanted);
        let signal = self.reshape(signal, pieces.clone())?;
        let place = |piece: &Axis| flat.iter().position(|factor| piece.first() == Some(factor));
        pieces.sort_by_key(|piece| place(piece).unwrap_or(flat.len()));
        let signal = self.permute(signal, &pieces);
        self.reshape(signal, wanted)
    }

    /// Swaps two axes at a time, since DL4J takes gradients back by the same permutation.
    fn permute(&mut self, mut signal: Signal, wanted: &[Axis]) -> Signal {
        for (position, axis) in wanted.iter().enumerate() {
            let offset = signal.stored[position..].iter().position(|stored| stored == axis);
            if let Some(offset @ 1..) = offset {
                signal = self.swap(signal, position, position + offset);
            }
        }
        signal
    }

    fn swap(&mut self, mut signal: Signal, first: usize, second: usize) -> Signal {
        let rank = signal.stored.len();
        let has_sequences = rank == 3 && first == 1 && signal.stored[0] == signal.batch();
        signal.stored.swap(first, second);

        if has_sequences && self.is_batch_first() {
            // Either order swaps the axes. This one finds time where a mask is likely to have it.
            let is_input = signal.source < self.sources.len();
            let [from, to] = if is_input {
                [Channels::Last, Channels::First]
            } else {
                [Channels::First, Channels::Last]
            };
            let rows = self.apply(signal, Op::FoldTime(FoldTime { sides: None, channels: from }));
            return self.apply(rows, Op::UnfoldTime(UnfoldTime::new(to)));
        }
        let mut axes: Vec<_> = (0..rank).collect();
        axes.swap(first, second);
        self.apply(signal, Op::Permute(Permute { axes }))
    }

    /// For axes that have the factors in the order in which they are stored.
    fn reshape(&mut self, mut signal: Signal, wanted: Vec<Axis>) -> Result<Signal> {
        if signal.stored == wanted {
            return Ok(signal);
        }
        let keeps_rows = signal.stored[0] == wanted[0];
        let ops = match image_preprocessors(&signal.stored[1..], &wanted[1..]) {
            Some(ops) if keeps_rows => ops,
            _ => vec![Op::Reshape(self.any_reshape(&signal, &wanted)?)],
        };
        for op in ops {
            signal = self.apply(signal, op);
        }
        Ok(Signal { stored: wanted, ..signal })
    }

    fn any_reshape(&self, signal: &Signal, wanted: &[Axis]) -> Result<Reshape> {
        let sides: Vec<_> = wanted.iter().map(|axis| stated_side(axis)).collect();
        if sides.iter().filter(|side| side.is_none()).count() > 1 {
            let hint = Hint::new(Setting::InputShape, "fixes the sides");
            return Err(refusal("needs a reshape that keeps a symbolic side beside the batch")
                .with_hint(hint));
        }

        let keeps_examples = signal.stored[0] == signal.batch() && wanted[0] == signal.batch();
        let example = &signal.stored[1..];
        let can_go_before_a_layer = self.is_for_m2 && self.is_batch_first();
        if can_go_before_a_layer && keeps_examples && is_fixed(&example.concat()) {
            return Ok(Reshape::of_examples(sides_of(example), &sides_of(&wanted[1..])));
        }
        Ok(Reshape::of_batch(
            sides.iter().map(|side| side.map_or(-1, |side| side as i64)).collect(),
        ))
    }
}

/// Whether an axis has the batch once for each step.
fn is_folded(axis: &[Factor]) -> bool {
    axis.len() > 1 && has_batch(&axis[axis.len() - 1..])
}

fn is_permutation(a: &[Axis], b: &[Axis]) -> bool {
    a.len() == b.len() && a.iter().all(|axis| axis.is_empty() || b.contains(axis))
}

fn sides_of(axes: &[Axis]) -> Vec<usize> {
    axes.iter().map(|axis| side(axis)).collect()
}

/// The stored axes, cut wherever two neighbouring factors are none in a wanted axis.
fn pieces(stored: &[Axis], wanted: &[Axis]) -> Vec<Axis> {
    let stay_together = |&a: &Factor, &b: &Factor| {
        wanted.iter().any(|axis| axis.windows(2).any(|pair| pair == [a, b]))
    };
    let mut pieces = Vec::new();
    for axis in stored {
        if axis.is_empty() {
            pieces.push(Axis::new());
        }
        pieces.extend(axis.chunk_by(stay_together).map(<[_]>::to_vec));
    }
    pieces
}

/// What takes an example between a row, an image and a volume; `None` for any other shape.
fn image_preprocessors(from: &[Axis], to: &[Axis]) -> Option<Vec<Op>> {
    stated_side(&from.concat())?;
    let has_fixed_sides = is_fixed(&from.concat());

    let mut ops = Vec::new();
    match from.len() {
        1 => {}
        3 if !has_fixed_sides => ops.push(Op::Flatten(Flatten::new(None))),
        3 | 4 if has_fixed_sides => {
            ops.push(Op::Flatten(Flatten::new(Some(Sides::new(sides_of(from))))))
        }
        _ => return None,
    }
    match to.len() {
        1 => {}
        3 | 4 => {
            let sides = Some(Sides::new(sides_of(to)));
            ops.push(Op::Unflatten(Unflatten { sides, channels: Channels::First }));
        }
        _ => return None,
    }
    Some(ops)
}
