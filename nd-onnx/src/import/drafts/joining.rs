//! Combining and concatenating signals, which have to be stored alike for that.

use nd_core::Result;
use nd_model_io::internal::network::Op;
use nd_model_io::internal::network::layers::vertices::{Combine, Merge};

use super::{Drafts, Order};
use crate::import::fault::{misfit, mixes_examples};
use crate::import::signal::{Extent, Signal, has_batch, is_fixed, side};

impl Drafts {
    /// Broadcasts as ONNX does. There must be at least one signal.
    pub fn combine(&mut self, how: Combine, mut signals: Vec<Signal>) -> Result<Signal> {
        let rank = signals.iter().map(Signal::rank).max().unwrap_or(0);
        for signal in &mut signals {
            signal.axes.splice(..0, vec![Vec::new(); rank - signal.rank()]);
        }
        check_shapes(&signals, |_, a, b| a == b || a == 1 || b == 1)?;

        let order = common_order(&signals, None);
        let signals = self.all_in_order(signals, &order)?;
        let mut result = signals[0].clone();
        for (position, &axis) in (1..).zip(&order.rest) {
            let longest = signals
                .iter()
                .map(|signal| &signal.axes[axis])
                .max_by_key(|axis| (side(axis), axis.len()));
            if let Some(longest) =
                longest.filter(|longest| side(longest) > side(&result.axes[axis]))
            {
                let extent = if is_fixed(longest) { Extent::Fixed } else { Extent::Open };
                result.replace(axis, position, side(longest), extent);
            }
        }
        result.source = self.add(sources(&signals), Op::Combine(how));
        Ok(result)
    }

    /// There must be at least one signal, and it must have the axis.
    pub fn concatenate(&mut self, axis: usize, mut signals: Vec<Signal>) -> Result<Signal> {
        if signals.len() == 1 {
            return Ok(signals.remove(0));
        }
        check_shapes(&signals, |at, a, b| a == b || at == axis)?;
        let sides = signals.iter().map(|signal| side(&signal.axes[axis]));
        let length = sides.fold(0, usize::saturating_add);
        let is_fixed = signals.iter().all(|signal| is_fixed(&signal.axes[axis]));

        let mut order = common_order(&signals, Some(axis));
        if order.lead == Some(axis) {
            return self.stack(axis, signals, &order);
        }
        // Only the second axis is one that every release merges along.
        order.rest.retain(|&other| other != axis);
        order.rest.insert(0, axis);

        let signals = self.all_in_order(signals, &order)?;
        let mut result = signals[0].clone();
        result.replace(axis, 1, length, if is_fixed { Extent::Fixed } else { Extent::Open });
        result.source = self.add(sources(&signals), Op::Merge(Merge::CHANNELS));
        Ok(result)
    }

    /// Puts the batches one after the other.
    fn stack(&mut self, axis: usize, signals: Vec<Signal>, order: &Order) -> Result<Signal> {
        let signals = self.all_in_order(signals, order)?;
        let mut result = signals[0].clone();
        if result.stored[0] != result.axes[axis] {
            return Err(mixes_examples());
        }
        let parts = result.new_axis(signals.len(), Extent::Fixed);
        result.axes[axis].splice(..0, parts.clone());
        result.stored[0].splice(..0, parts);
        result.source = self.add(sources(&signals), Op::Merge(Merge::STACK));
        Ok(result)
    }

    fn all_in_order(&mut self, signals: Vec<Signal>, order: &Order) -> Result<Vec<Signal>> {
        // How often each example comes, and where among its steps the batch lies.
        let rows = |signal: &Signal| {
            let lead = order.lead.map_or(&[][..], |lead| &signal.axes[lead]);
            let batch = lead.iter().position(|factor| has_batch(&[*factor])).unwrap_or(0);
            (side(lead), side(&lead[..batch]), signal.batch_axis())
        };
        if signals.iter().any(|signal| rows(signal) != rows(&signals[0])) {
            return Err(mixes_examples());
        }
        signals.into_iter().map(|signal| self.in_order(signal, order)).collect()
    }
}

/// `agree` gets an axis, and the sides that two signals have along it.
fn check_shapes(signals: &[Signal], agree: impl Fn(usize, usize, usize) -> bool) -> Result<()> {
    let mut longest = signals[0].shape();
    for shape in signals.iter().map(Signal::shape) {
        let mut pairs = longest.iter().zip(&shape).enumerate();
        if shape.len() != longest.len() || !pairs.all(|(axis, (&a, &b))| agree(axis, a, b)) {
            return Err(misfit(format!("its operands have the shapes {longest:?} and {shape:?}")));
        }
        longest = longest.iter().zip(shape).map(|(&a, b)| a.max(b)).collect();
    }
    Ok(())
}

/// An order with a place for each axis that any signal has, and one that some have already if it can be.
fn common_order(signals: &[Signal], joined_axis: Option<usize>) -> Order {
    let is_needed = |&axis: &usize| {
        Some(axis) == joined_axis || signals.iter().any(|signal| !signal.axes[axis].is_empty())
    };
    let needed: Vec<_> = (0..signals[0].rank()).filter(is_needed).collect();
    let present = signals.iter().find_map(|signal| Order::of(signal, &needed));
    present.unwrap_or_else(|| Order::plain(&signals[0], &needed))
}

fn sources(signals: &[Signal]) -> Vec<usize> {
    signals.iter().map(|signal| signal.source).collect()
}
