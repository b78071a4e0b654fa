//! How the kernel of a convolution or a pooling slides along each axis.

use std::ops::Range;

use nd_core::Result;

use crate::engine::failure;
use crate::proto::Node;

/// A window's movement along one axis.
#[derive(Clone, Copy)]
pub(super) struct Slide {
    pub taps: usize,
    pub stride: usize,
    pub dilation: usize,
    /// The cells added before and after the input. `None` is as many as keep its size.
    padding: Option<[usize; 2]>,
}

/// One slide for each spatial axis.
pub(super) fn slides(node: &Node) -> Result<Vec<Slide>> {
    let taps = node.sizes("kernel_shape").ok_or_else(|| failure("it has no kernel"))?;
    let rank = taps.len();
    let strides = node.sizes("strides").unwrap_or_else(|| vec![1; rank]);
    let dilations = node.sizes("dilations").unwrap_or_else(|| vec![1; rank]);
    let pads = node.sizes("pads").unwrap_or_else(|| vec![0; 2 * rank]);

    let is_sound = |sizes: &[usize]| sizes.len() == rank && !sizes.contains(&0);
    if !is_sound(&taps) || !is_sound(&strides) || !is_sound(&dilations) || pads.len() != 2 * rank {
        return Err(failure("its kernel, strides, dilations and padding do not fit each other"));
    }
    let is_explicit = match node.text("auto_pad") {
        None | Some("NOTSET" | "VALID") => true,
        Some("SAME_UPPER") => false,
        Some(mode) => return Err(failure(format!("it pads as {mode}"))),
    };

    let slide = |axis: usize| Slide {
        taps: taps[axis],
        stride: strides[axis],
        dilation: dilations[axis],
        padding: is_explicit.then(|| [pads[axis], pads[rank + axis]]),
    };
    Ok((0..rank).map(slide).collect())
}

impl Slide {
    /// The cells from the first tap to the last.
    pub fn extent(self) -> usize {
        (self.taps - 1) * self.dilation + 1
    }

    pub fn padding(self, side: usize) -> [usize; 2] {
        self.padding.unwrap_or_else(|| {
            let last_start = side.saturating_sub(1) / self.stride * self.stride;
            let total = (last_start + self.extent()).saturating_sub(side);
            [total / 2, total - total / 2]
        })
    }

    /// Whether the side is whole strides, and each window stays within its own.
    pub fn tiles(self, side: usize) -> bool {
        self.padding(side) == [0, 0]
            && self.extent() <= self.stride
            && side.is_multiple_of(self.stride)
    }

    /// How many places the window takes along a side.
    pub fn places(self, side: usize) -> Result<usize> {
        let [before, after] = self.padding(side);
        let slack = (before + side + after).checked_sub(self.extent());
        let slack = slack.ok_or_else(|| failure(format!("its kernel exceeds a side of {side}")))?;
        Ok(slack / self.stride + 1)
    }

    /// For each tap that ever meets the input, where it does.
    pub fn contacts(self, side: usize) -> Result<Vec<Contact>> {
        let places = self.places(side)?;
        let [before, _] = self.padding(side);

        let mut contacts = Vec::new();
        for tap in 0..self.taps {
            let offset = tap * self.dilation;
            let first = before.saturating_sub(offset).div_ceil(self.stride);
            let end = (before + side).saturating_sub(offset).div_ceil(self.stride).min(places);
            if first < end {
                let first_cell = first * self.stride + offset - before;
                contacts.push(Contact { tap, places: first..end, first_cell });
            }
        }
        Ok(contacts)
    }
}

/// The places of the window at which one tap lies on the input, and not on its padding.
pub(super) struct Contact {
    pub tap: usize,
    pub places: Range<usize>,
    /// The cell under the tap at the first of these places.
    pub first_cell: usize,
}

impl Contact {
    /// Each place, with the cell under the tap.
    pub fn cells(&self, stride: usize) -> impl Iterator<Item = (usize, usize)> {
        self.places.clone().zip((self.first_cell..).step_by(stride))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_odd_cell_of_automatic_padding_goes_to_the_end() {
        let slide = Slide { taps: 3, stride: 2, dilation: 1, padding: None };
        assert_eq!(slide.padding(4), [0, 1]);
        assert_eq!(slide.padding(5), [1, 1]);
        assert_eq!(slide.places(5).unwrap(), 3);
    }

    #[test]
    fn taps_skip_the_padding() {
        let slide = Slide { taps: 2, stride: 2, dilation: 3, padding: Some([1, 2]) };
        let contacts = slide.contacts(5).unwrap();
        let cells: Vec<Vec<_>> = contacts.iter().map(|tap| tap.cells(2).collect()).collect();
        assert_eq!(cells, [[(1, 1), (2, 3)], [(0, 2), (1, 4)]]);
    }
}
