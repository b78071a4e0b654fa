//! The window that a convolution or a pooling slides over its input.

use nd_core::Result;

use super::dims::least_cells;
use super::inputs::resized;
use super::source::Source;
use super::{Channels, Dims, Inputs};
use crate::json::invalid;

/// Each list has an entry for each spatial axis.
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

const MODES: [(&str, PaddingMode); 4] = [
    ("Truncate", PaddingMode::Explicit),
    ("Strict", PaddingMode::Explicit),
    ("Same", PaddingMode::Same),
    ("Causal", PaddingMode::Causal),
];

impl Window {
    pub(super) fn parse(source: Source<'_>, channels: Channels) -> Result<Self> {
        let rank = source.spatial_rank();
        let window = Self {
            kernel: source.per_axis("kernelSize", rank, None)?,
            stride: source.per_axis("stride", rank, Some(1))?,
            padding: source.per_axis("padding", rank, Some(0))?,
            dilation: source.per_axis("dilation", rank, Some(1))?,
            mode: source.choice("convolutionMode", "Truncate", &MODES)?,
            channels,
        };
        let steps = [&window.kernel, &window.stride, &window.dilation];
        if steps.iter().any(|sizes| sizes.contains(&0)) {
            return Err(invalid("a kernel, a stride or a dilation cannot be 0"));
        }
        Ok(window)
    }

    /// The number of spatial axes.
    pub fn rank(&self) -> usize {
        self.kernel.len()
    }

    /// The cells that the kernel spans along an axis.
    pub fn extent(&self, axis: usize) -> usize {
        (self.kernel[axis] - 1) * self.dilation[axis] + 1
    }

    /// The most cells that are added along an axis, at both ends together.
    pub fn most_padding(&self, axis: usize) -> usize {
        match self.mode {
            PaddingMode::Explicit => 2 * self.padding[axis],
            PaddingMode::Same | PaddingMode::Causal => self.extent(axis) - 1,
        }
    }

    /// Whether a window can lie wholly in the padding.
    pub(super) fn has_padding_beyond_kernel(&self) -> bool {
        let is_beyond = |axis: usize| self.padding[axis] >= self.extent(axis);
        self.mode == PaddingMode::Explicit && (0..self.rank()).any(is_beyond)
    }

    /// The shape after sliding over an input with this many channels, which it keeps.
    pub(super) fn slide(&self, inputs: Inputs<'_>, channels: Option<usize>) -> Result<Dims> {
        let input = inputs.fitting(&self.channels.any(channels, self.rank()))?;
        for (axis, side) in self.channels.space(&input).iter().enumerate() {
            let least = self.extent(axis).saturating_sub(self.most_padding(axis));
            let is_large_enough = side.is_none_or(|side| side >= least);
            inputs.require(is_large_enough, format_args!("sides of at least {least}"))?;
        }
        resized(&input, self.channels, |axis, side| {
            let room = side + self.most_padding(axis) as i128 - self.extent(axis) as i128;
            room / self.stride[axis] as i128 + 1
        })
    }

    /// The shape after a transposed convolution, with the input's channels.
    pub(super) fn spread(&self, inputs: Inputs<'_>, channels: usize) -> Result<Dims> {
        let input = inputs.fitting(&self.channels.any(Some(channels), self.rank()))?;
        resized(&input, self.channels, |axis, side| {
            let stride = self.stride[axis] as i128;
            match self.mode {
                PaddingMode::Explicit => {
                    (side - 1) * stride + self.extent(axis) as i128
                        - self.most_padding(axis) as i128
                }
                PaddingMode::Same | PaddingMode::Causal => side * stride,
            }
        })
    }

    /// The least number of cells in an input once it is padded.
    pub(super) fn padded_cells(&self, input: &Dims) -> usize {
        let mut padded = input.clone();
        for (axis, side) in self.channels.space(input).iter().enumerate() {
            let length = side.unwrap_or(1).saturating_add(self.most_padding(axis));
            padded[self.channels.time_axis() + axis] = Some(length);
        }
        least_cells(&padded)
    }
}
