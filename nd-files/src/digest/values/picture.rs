//! Values as the levels of a small picture.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use nd_core::ndarray::{ArrayRef3, s};
use serde::{Serialize, Serializer};

/// A longer side is thinned out.
const LONGEST_SIDE: usize = 96;

/// A byte for each value: up to 254 across a range, and 255 if it is not finite. It serializes as Base64.
#[derive(Debug)]
pub struct Levels(pub Vec<u8>);

impl Levels {
    pub(super) fn of(values: &[f64], (low, high): (f64, f64)) -> Self {
        // Halves cannot overflow when they are subtracted.
        let share = |value: f64| (value / 2.0 - low / 2.0) / (high / 2.0 - low / 2.0);
        let level = |&value: &f64| {
            if value.is_finite() { (254.0 * share(value)).round() as u8 } else { u8::MAX }
        };
        Self(values.iter().map(level).collect())
    }
}

impl Serialize for Levels {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&STANDARD.encode(&self.0))
    }
}

/// A picture whose own smallest value is black, and whose largest is white.
#[derive(Debug, Serialize)]
pub struct Picture {
    pub width: usize,
    pub height: usize,
    /// 1 for gray, or 3 for red, green and blue.
    pub channels: usize,
    /// Pixel by pixel.
    pub levels: Levels,
}

impl Picture {
    /// Of channels, rows and columns. Three channels are blue, green and red, as DL4J loads
    /// pictures. Of any other number, the first is shown.
    pub(crate) fn of(values: &ArrayRef3<f64>) -> Self {
        let (channels, height, width) = values.dim();
        let step = height.max(width).div_ceil(LONGEST_SIDE).max(1) as isize;
        let shown_channels = if channels == 3 { 3 } else { channels.min(1) };
        let shown = values.slice(s![..shown_channels;-1, ..;step, ..;step]);

        let (channels, height, width) = shown.dim();
        let pixels: Vec<_> = shown.permuted_axes([1, 2, 0]).iter().copied().collect();
        Self { width, height, channels, levels: Levels::of(&pixels, finite_range(&pixels)) }
    }
}

/// From 0 to 0 if no value is finite.
pub(super) fn finite_range(values: &[f64]) -> (f64, f64) {
    let finite = || values.iter().copied().filter(|value| value.is_finite());
    finite().reduce(f64::min).zip(finite().reduce(f64::max)).unwrap_or_default()
}
