//! A tensor of the ONNX graph, as another arrangement of what a node of the network gives.
//!
//! Exporters transpose and reshape far more than DL4J's layers need. So these operators only
//! regroup the factors of a shape here, and values move when a layer needs them elsewhere.

/// How far a size holds for other inputs than those that the graph is tried with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Extent {
    Fixed,
    Open,
    /// Open, but weights fix the length of the axis that it is part of.
    Pinned,
    Batch,
}

/// A factor of an axis' length. Its `id` tells it from the others of its signal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Factor {
    id: usize,
    pub size: usize,
    pub extent: Extent,
}

/// The factors of an axis, the slowest first. An axis whose length is always 1 has none.
pub(super) type Axis = Vec<Factor>;

pub(super) fn side(axis: &[Factor]) -> usize {
    axis.iter().fold(1, |side, factor| side.saturating_mul(factor.size))
}

pub(super) fn has_batch(axis: &[Factor]) -> bool {
    axis.iter().any(|factor| factor.extent == Extent::Batch)
}

pub(super) fn is_fixed(axis: &[Factor]) -> bool {
    axis.iter().all(|factor| factor.extent == Extent::Fixed)
}

/// The length, if a configuration can state it.
pub(super) fn stated_side(axis: &[Factor]) -> Option<usize> {
    let is_stated = |factor: &Factor| matches!(factor.extent, Extent::Fixed | Extent::Pinned);
    axis.iter().all(is_stated).then(|| side(axis))
}

#[derive(Clone, Debug)]
pub(super) struct Signal {
    /// The draft that gives the values.
    pub source: usize,
    /// The axes of that draft's output.
    pub stored: Vec<Axis>,
    /// The axes that ONNX sees. They have the same factors, except that a batch of one is left
    /// out: nothing tells it from other axes of length 1 until a layer needs it.
    pub axes: Vec<Axis>,
}

impl Signal {
    pub fn of_input(source: usize, sides: &[(usize, Extent)]) -> Self {
        let mut signal = Self { source, stored: Vec::new(), axes: Vec::new() };
        for &(size, extent) in sides {
            let axis = signal.new_axis(size, extent);
            let is_hidden = extent == Extent::Batch && size == 1;
            signal.axes.push(if is_hidden { Axis::new() } else { axis.clone() });
            signal.stored.push(axis);
        }
        signal
    }

    pub fn rank(&self) -> usize {
        self.axes.len()
    }

    pub fn shape(&self) -> Vec<usize> {
        self.axes.iter().map(|axis| side(axis)).collect()
    }

    /// An axis of the batch alone.
    pub fn batch(&self) -> Axis {
        self.factors().filter(|factor| factor.extent == Extent::Batch).collect()
    }

    /// The axis that has the batch, unless that is hidden.
    pub fn batch_axis(&self) -> Option<usize> {
        self.axes.iter().position(|axis| has_batch(axis))
    }

    /// The factors beside the batch and these, in the order in which they are stored.
    pub fn others(&self, excluded: &[Factor]) -> Axis {
        let is_other =
            |factor: &Factor| factor.extent != Extent::Batch && !excluded.contains(factor);
        self.factors().filter(is_other).collect()
    }

    /// How DL4J stores an axis whose indices a layer takes for its examples: the batch comes last.
    pub fn lead(&self, axis: &[Factor]) -> Axis {
        let steps = axis.iter().copied().filter(|factor| factor.extent != Extent::Batch);
        steps.chain(self.batch()).collect()
    }

    /// An axis that this signal does not have yet.
    pub fn new_axis(&self, size: usize, extent: Extent) -> Axis {
        if size == 1 && extent == Extent::Fixed {
            return Axis::new();
        }
        vec![Factor { id: self.next_id(), size, extent }]
    }

    /// Gives an axis another length, which varies if the old one did.
    pub fn resize(&mut self, axis: usize, position: usize, size: usize) {
        let extent = if is_fixed(&self.axes[axis]) { Extent::Fixed } else { Extent::Open };
        self.replace(axis, position, size, extent);
    }

    /// Replaces an axis that is stored at `position`.
    pub fn replace(&mut self, axis: usize, position: usize, size: usize, extent: Extent) {
        self.axes[axis] = self.new_axis(size, extent);
        self.stored[position] = self.axes[axis].clone();
    }

    /// For a layer whose output lacks the stored axis at this position.
    pub fn collapse(&mut self, position: usize) {
        let lost = self.stored.remove(position);
        for axis in &mut self.axes {
            axis.retain(|factor| !lost.contains(factor));
        }
    }

    /// Notes that weights fix the length of an axis.
    pub fn pin(&mut self, axis: usize) {
        let factors = self.axes[axis].iter().copied();
        let open: Axis = factors.filter(|factor| factor.extent == Extent::Open).collect();
        let extent = if open.len() == 1 { Extent::Fixed } else { Extent::Pinned };
        for factor in open {
            let is_unit = factor.size == 1 && extent == Extent::Fixed;
            let pinned = (!is_unit).then_some(Factor { extent, ..factor });
            self.substitute(factor, pinned.as_slice());
        }
    }

    /// The same values in this shape, if that needs no more than splitting factors.
    pub fn regrouped(&self, shape: &[usize]) -> Option<Self> {
        let mut signal = self.clone();
        let mut waiting: Axis = self.axes.concat().into_iter().rev().collect();
        let mut axes = Vec::new();
        for &length in shape {
            let mut axis = Axis::new();
            if length == 1 {
                axis.extend(waiting.pop_if(|factor| factor.size == 1));
            }
            while side(&axis) < length {
                let missing = length / side(&axis);
                let factor = waiting.pop()?;
                if missing.is_multiple_of(factor.size) {
                    axis.push(factor);
                } else {
                    let [outer, inner] = signal.split(factor, missing)?;
                    axis.push(outer);
                    waiting.push(inner);
                }
            }
            axes.push(axis);
        }

        // What is left has the length 1, but only for the inputs that are being tried.
        if !waiting.is_empty() {
            axes.last_mut()?.extend(waiting.into_iter().rev());
        }
        Some(Self { axes, ..signal })
    }

    fn split(&mut self, factor: Factor, outer_size: usize) -> Option<[Factor; 2]> {
        if factor.extent == Extent::Batch || !factor.size.is_multiple_of(outer_size) {
            return None;
        }
        let inner =
            Factor { id: self.next_id(), size: factor.size / outer_size, extent: Extent::Fixed };
        let halves = [Factor { size: outer_size, ..factor }, inner];
        self.substitute(factor, &halves);
        Some(halves)
    }

    fn substitute(&mut self, old: Factor, new: &[Factor]) {
        for axis in self.stored.iter_mut().chain(&mut self.axes) {
            if let Some(index) = axis.iter().position(|&factor| factor == old) {
                axis.splice(index..=index, new.iter().copied());
            }
        }
    }

    fn factors(&self) -> impl Iterator<Item = Factor> {
        self.stored.iter().flatten().copied()
    }

    fn next_id(&self) -> usize {
        let ids = self.stored.iter().chain(&self.axes).flatten().map(|factor| factor.id);
        ids.max().map_or(0, |id| id + 1)
    }
}

#[cfg(test)]
mod tests {
    use super::Extent::{Batch, Fixed};
    use super::*;

    fn sizes(axes: &[Axis]) -> Vec<Vec<usize>> {
        axes.iter().map(|axis| axis.iter().map(|factor| factor.size).collect()).collect()
    }

    #[test]
    fn a_reshape_splits_and_joins_factors() {
        let signal = Signal::of_input(0, &[(2, Batch), (12, Fixed), (5, Fixed)]);
        let reshaped = signal.regrouped(&[6, 1, 20]).unwrap();
        assert_eq!(sizes(&reshaped.axes), [vec![2, 3], vec![], vec![4, 5]]);
        assert_eq!(sizes(&reshaped.stored), [vec![2], vec![3, 4], vec![5]]);
        assert!(signal.regrouped(&[2, 5, 12]).is_none());
    }

    #[test]
    fn a_batch_is_never_split_and_one_of_one_is_hidden() {
        assert!(Signal::of_input(0, &[(4, Batch), (3, Fixed)]).regrouped(&[2, 6]).is_none());
        assert_eq!(Signal::of_input(0, &[(1, Batch), (3, Fixed)]).batch_axis(), None);
    }
}
