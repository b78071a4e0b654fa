//! The types of a picture's samples, with OpenCV's arithmetic on each.

use bytemuck::Pod;

/// One channel of one pixel.
pub(super) trait Sample: Pod + PartialEq + Into<f32> {
    /// A weight of interpolation, and a weighted sum of two samples.
    type Sum: Pod;

    /// The alpha of a pixel that hides what is behind it.
    const OPAQUE: f32;

    /// The brightness of a colour.
    fn grey(rgb: [Self; 3]) -> Self;

    /// The weight for a share from 0 to 1.
    fn weight(share: f32) -> Self::Sum;

    /// Interpolates within a row.
    fn across(pair: [Self; 2], weights: [Self::Sum; 2]) -> Self::Sum;

    /// Interpolates between two results of [`across`](Self::across).
    fn down(pair: [Self::Sum; 2], weights: [Self::Sum; 2]) -> Self;
}

/// The weights of BT.601, with 15 bits after the point.
fn whole_grey([red, green, blue]: [u32; 3]) -> u32 {
    (red * 9798 + green * 19235 + blue * 3735 + (1 << 14)) >> 15
}

/// Bytes are interpolated in fixed point, with 11 bits after the point.
impl Sample for u8 {
    type Sum = i32;

    const OPAQUE: f32 = 255.0;

    fn grey(rgb: [Self; 3]) -> Self {
        whole_grey(rgb.map(u32::from)) as Self
    }

    fn weight(share: f32) -> i32 {
        (share * 2048.0).round_ties_even() as i32
    }

    fn across([left, right]: [Self; 2], weights: [i32; 2]) -> i32 {
        i32::from(left) * weights[0] + i32::from(right) * weights[1]
    }

    fn down([upper, lower]: [i32; 2], weights: [i32; 2]) -> Self {
        // Of the 22 bits after the point, these shifts leave 2, and let 16-bit lanes do the work.
        let quarters = |sum: i32, weight: i32| ((sum >> 4) * weight) >> 16;
        ((quarters(upper, weights[0]) + quarters(lower, weights[1]) + 2) >> 2) as Self
    }
}

impl Sample for u16 {
    type Sum = f32;

    const OPAQUE: f32 = 65535.0;

    fn grey(rgb: [Self; 3]) -> Self {
        whole_grey(rgb.map(u32::from)) as Self
    }

    fn weight(share: f32) -> f32 {
        share
    }

    fn across(pair: [Self; 2], weights: [f32; 2]) -> f32 {
        f32::across(pair.map(f32::from), weights)
    }

    fn down(pair: [f32; 2], weights: [f32; 2]) -> Self {
        f32::down(pair, weights).round_ties_even() as Self
    }
}

impl Sample for f32 {
    type Sum = f32;

    const OPAQUE: f32 = 1.0;

    fn grey([red, green, blue]: [Self; 3]) -> Self {
        red * 0.299 + green * 0.587 + blue * 0.114
    }

    fn weight(share: f32) -> f32 {
        share
    }

    fn across([first, second]: [Self; 2], weights: [f32; 2]) -> f32 {
        first * weights[0] + second * weights[1]
    }

    fn down(pair: [f32; 2], weights: [f32; 2]) -> Self {
        Self::across(pair, weights)
    }
}
