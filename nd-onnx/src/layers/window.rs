//! How a kernel's input is padded, in each of DL4J's convolution modes.

use nd_model_io::internal::network::{PaddingMode, Window};

use super::layer::Layer;
use crate::graph::{Call, Value};

pub(crate) struct Padding<'w> {
    pub window: &'w Window,
    /// The cells before and after each axis; `None` if they depend on a side that is symbolic.
    amounts: Option<Vec<[i64; 2]>>,
}

impl<'w> Padding<'w> {
    pub fn new(layer: &Layer<'_, '_>, window: &'w Window) -> Self {
        Self::for_sides(window, window.channels.space(layer.dims()))
    }

    /// For an input with these spatial sides.
    pub fn for_sides(window: &'w Window, sides: &[Option<usize>]) -> Self {
        let ends = |(axis, side): (usize, &Option<usize>)| {
            let most = window.most_padding(axis) as i64;
            let stride = window.stride[axis] as i64;
            match window.mode {
                PaddingMode::Explicit => Some(halves(most)),
                PaddingMode::Causal => Some([most, 0]),
                PaddingMode::Same if stride == 1 => Some(halves(most)),
                PaddingMode::Same => side.map(|side| halves(most - (side as i64 - 1) % stride)),
            }
        };
        Self { window, amounts: sides.iter().enumerate().map(ends).collect() }
    }

    pub fn is_dilated(&self) -> bool {
        self.window.dilation.iter().any(|&dilation| dilation > 1)
    }

    /// Whether an operator's own attributes can say it, in the forms that all engines take.
    pub fn is_plain(&self) -> bool {
        let kernel = self.window.kernel.iter();
        match &self.amounts {
            Some(amounts) => (kernel.zip(amounts))
                .all(|(&taps, ends)| ends.iter().all(|cells| (0..taps as i64).contains(cells))),
            None => {
                !self.is_dilated()
                    && kernel.zip(&self.window.stride).all(|(taps, stride)| taps >= stride)
            }
        }
    }

    /// Adds the kernel and its strides, for an input that has been [padded](Self::apply).
    pub fn describe_kernel<'g>(&self, call: Call<'g>) -> Call<'g> {
        let Window { kernel, stride, dilation, .. } = self.window;
        let call = call.with("kernel_shape", kernel.as_slice()).with("strides", stride.as_slice());
        if self.is_dilated() { call.with("dilations", dilation.as_slice()) } else { call }
    }

    /// Adds the padding too, which must be [plain](Self::is_plain).
    pub fn describe<'g>(&self, call: Call<'g>) -> Call<'g> {
        let call = self.describe_kernel(call);
        match &self.amounts {
            Some(amounts) => call.with("pads", starts_then_ends(amounts).as_slice()),
            None => call.with("auto_pad", "SAME_UPPER"),
        }
    }

    /// Pads an input whose channels are first.
    pub fn apply<'g>(&self, x: Value<'g>, fill: f64) -> Value<'g> {
        if let Some(amounts) = &self.amounts {
            return x.pad(&[&[[0; 2]; 2], amounts.as_slice()].concat(), fill);
        }
        let int = |value: usize| x.graph.ints(&[value as i64]);
        let none = x.graph.ints(&[0, 0]);
        let mut starts = vec![none];
        let mut ends = vec![none];
        for (axis, &stride) in self.window.stride.iter().enumerate() {
            let unused = (x.side(axis + 2) - int(1)).binary("Mod", int(stride));
            let total = int(self.window.extent(axis) - 1) - unused;
            let start = total / int(2);
            starts.push(start);
            ends.push(total - start);
        }
        x.pad_by(x.graph.concat(0, &[starts, ends].concat()), fill)
    }
}

/// The odd cell goes to the end, also where cells are taken away.
pub(super) fn halves(total: i64) -> [i64; 2] {
    [total / 2, total - total / 2]
}

/// ONNX's order. Negative amounts count as 0.
pub(super) fn starts_then_ends(amounts: &[[i64; 2]]) -> Vec<usize> {
    let starts = amounts.iter().map(|[start, _]| start);
    let ends = amounts.iter().map(|[_, end]| end);
    starts.chain(ends).map(|&cells| cells.max(0) as usize).collect()
}
