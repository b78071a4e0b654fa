//! DataVec's reports on pictures, and how close ours must come to them.

use nd_core::Array;
use serde_json::Value;

use crate::tensors_in;

/// In grey levels. OpenCV rounds 16 bits in two ways, by whether it halves a picture.
pub const ALLOWED_DIFFERENCE: f64 = 1.0;

/// What `NativeImageLoader` was asked for.
#[derive(Clone, Copy, Debug)]
pub struct Request {
    /// The number of rows.
    pub height: usize,
    /// The number of columns.
    pub width: usize,
    /// The number of channels.
    pub channels: usize,
    /// Whether they are the last axis.
    pub has_channels_last: bool,
}

/// Each request with its answer, whose name is one such as `5x7x3 last`.
pub fn requests(report: &Value) -> Vec<(Request, Array)> {
    let parse = |name: &str| {
        let sides = name.trim_end_matches(" last").split('x').map(|side| side.parse().unwrap());
        let [height, width, channels] = sides.collect::<Vec<_>>().try_into().unwrap();
        Request { height, width, channels, has_channels_last: name.ends_with(" last") }
    };
    let requests: Vec<_> =
        tensors_in(report).into_iter().map(|(name, array)| (parse(&name), array)).collect();
    assert!(!requests.is_empty(), "the report has no arrays");
    requests
}

/// Between two arrays of one shape.
pub fn largest_difference(ours: &Array, theirs: &Array) -> f64 {
    let pairs = ours.view().scalars().zip(theirs.view().scalars());
    pairs.map(|(ours, theirs)| (ours.to_f64() - theirs.to_f64()).abs()).fold(0.0, f64::max)
}
