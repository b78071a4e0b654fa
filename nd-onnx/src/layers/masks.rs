//! Masks on their way through a graph. Their shapes have been checked.

use nd_model_io::internal::network::{Channels, PaddingMode, Passage, Span, Window};

use super::layer::{Layer, Mask};
use super::reshaping::reshaped;
use super::vertices::part_of;
use super::window::Padding;
use crate::graph::Value;

impl<'g> Layer<'g, '_> {
    /// The mask of one input, if the unit reads it.
    pub(super) fn mask_of(&self, slot: usize) -> Option<Mask<'g>> {
        if let Some(input) = self.unit.mask_source() {
            return self.scope.masks.get(input).copied();
        }
        let reading = self.unit.mask_reading(self.rank())?;
        let arriving = self.inputs[slot].mask.filter(|_| reading.takes_arriving);
        self.inputs[0].imposed_mask.or(arriving)
    }

    /// The mask that the unit reads, in a shape that broadcasts against its values of this rank.
    pub(super) fn mask_beside(&self, rank: usize) -> Option<Value<'g>> {
        let span = self.unit.mask_reading(self.rank())?.span;
        Some(beside(self.mask_of(0)?, span, rank))
    }

    /// The unit's output, multiplied by its mask if it is such a unit.
    pub(super) fn masked(&self, output: Value<'g>, rank: usize) -> Value<'g> {
        match self.unit.mask_reading(self.rank()) {
            Some(reading) if reading.multiplies => output.times(self.mask_beside(rank)),
            _ => output,
        }
    }

    /// The mask that the unit passes on.
    pub(super) fn passed_mask(&self) -> Option<Mask<'g>> {
        let all_masks = || self.inputs.iter().map(|input| Some(input.mask?.value())).collect();
        let passage = self.unit.mask_passage(self.rank());
        if let Passage::OfInput(name) = passage {
            return self.scope.masks.get(name).copied();
        }

        let mask = self.inputs[0].mask?;
        let with_value = |value| Mask::new(value, mask.rank());
        Some(match passage {
            Passage::Ended | Passage::OfInput(_) => return None,
            Passage::Pooled(window) if window.rank() == 1 => {
                with_value(pool_steps(mask.value(), window))
            }
            Passage::Pooled(window) if mask.rank() == 4 => {
                with_value(pool_pixels(mask.value(), window))
            }
            Passage::Flattened if mask.rank() > 2 => Mask::new(mask.value().reshape(&[0, 1]), 2),
            Passage::Kept | Passage::Pooled(_) | Passage::Flattened => mask,
            Passage::Folded { rank } => folded(mask, rank),
            Passage::Unfolded => {
                let graph = self.graph();
                let shape = graph.concat(0, &[graph.ints(&[-1]), self.scope.first_input.side(0)]);
                Mask::new(mask.value().binary("Reshape", shape).transpose(&[1, 0]), 2)
            }
            Passage::United => {
                let masks: Option<Vec<_>> = all_masks();
                with_value(masks?.into_iter().reduce(|any, mask| any.binary("Max", mask))?)
            }
            Passage::Stacked => with_value(self.graph().concat(0, &all_masks()?)),
            Passage::Unstacked(unstack) => with_value(part_of(mask.value(), unstack)),
            Passage::Reshaped { shape, order } => {
                Mask::new(reshaped(mask.value(), mask.rank(), &shape, order), shape.len())
            }
        })
    }
}

/// The mask in a shape that broadcasts against values of this rank.
pub(crate) fn beside(mask: Mask<'_>, span: Span, rank: usize) -> Value<'_> {
    match span {
        Span::Step(channels) | Span::StepOrCell(channels) if mask.rank() < rank => {
            mask.value().unsqueeze(&[channels.axis(rank)])
        }
        Span::Row if mask.rank() < rank => mask.value().unsqueeze(&(2..rank).collect::<Vec<_>>()),
        Span::Pixel(Channels::Last) => {
            let axes: Vec<_> = [0].into_iter().chain(2..rank).chain([1]).collect();
            mask.value().transpose(&axes)
        }
        _ => mask.value(),
    }
}

/// Makes step `t` of example `n` row `t * N + n`.
pub(super) fn folded(mask: Mask<'_>, rank: usize) -> Mask<'_> {
    let shape = [vec![-1], vec![1; rank - 1]].concat();
    Mask::new(mask.value().transpose(&[1, 0]).reshape(&shape), rank)
}

fn keeps_sides(window: &Window) -> bool {
    window.mode != PaddingMode::Explicit && window.stride.iter().all(|&stride| stride == 1)
}

/// From `[N, T]`.
fn pool_steps<'g>(mask: Value<'g>, window: &Window) -> Value<'g> {
    if keeps_sides(window) {
        return mask;
    }
    pool(mask.unsqueeze(&[1]), window).squeeze(&[1])
}

/// A side of 1 stands for the whole axis, and stays 1. Only a run shows which sides those are.
fn pool_pixels<'g>(mask: Value<'g>, window: &Window) -> Value<'g> {
    if keeps_sides(window) {
        return mask;
    }
    let graph = mask.graph;
    let is_whole_axis = mask.unary("Shape").slice(0, 2..4).binary("Equal", graph.ints(&[1]));
    let extents = graph.ints(&[window.extent(0) as i64, window.extent(1) as i64]);
    let room_for_a_window = is_whole_axis.select(extents, graph.ints(&[1, 1]));
    let pooled = pool(mask.binary("Expand", room_for_a_window), window);

    let ends = is_whole_axis.select(graph.ints(&[1, 1]), graph.ints(&[Value::END; 2]));
    graph.call("Slice", &[pooled, graph.ints(&[0, 0]), ends, graph.ints(&[2, 3])]).value()
}

/// DL4J centres the mask's window, even where the layer's own looks only back.
fn pool<'g>(mask: Value<'g>, window: &Window) -> Value<'g> {
    let mode = if window.mode == PaddingMode::Causal { PaddingMode::Same } else { window.mode };
    let window = Window { mode, ..window.clone() };
    let padding = Padding::for_sides(&window, &vec![None; window.rank()]);
    padding.describe_kernel(padding.apply(mask, 0.0).call("MaxPool")).value()
}
