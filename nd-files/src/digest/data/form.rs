//! What the shape of an array suggests about its examples.

use nd_serde::internal::Role;

/// An example is held in memory, so a larger one is only tallied.
const LARGEST_EXAMPLE: usize = 1 << 23;
/// A row is taken for a square picture from this side on.
const SMALLEST_FLAT_SIDE: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Look {
    Row,
    Sequence,
    /// Of a volume, the slices lie one below the other.
    Picture {
        width: usize,
    },
}

/// An example has a value for each channel at each position: a step, a pixel, or the only one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Form {
    pub look: Look,
    pub channels: usize,
    pub positions: usize,
    pub has_channels_last: bool,
}

impl Form {
    /// `None` if there are no examples, or they are empty or huge.
    pub fn of(shape: &[usize], role: Role, mask: Option<&Mask>) -> Option<Self> {
        let rows = Self::of_rows(shape)?;
        let form = |look, channels: usize, has_channels_last| Self {
            look,
            channels,
            positions: rows.channels / channels,
            has_channels_last,
        };
        let is_color = |side: usize| side == 1 || side == 3;

        Some(match shape[1..] {
            [len] if role == Role::Features && is_flat_picture(len) => {
                form(Look::Picture { width: len.isqrt() }, 1, false)
            }
            [] | [_] => rows,
            [steps, channels]
                if steps != channels && mask.is_some_and(|mask| mask.steps == steps) =>
            {
                form(Look::Sequence, channels, true)
            }
            [channels, _] => form(Look::Sequence, channels, false),
            [first, .., width, channels] if is_color(channels) && !is_color(first) => {
                form(Look::Picture { width }, channels, true)
            }
            [channels, .., width] => form(Look::Picture { width }, channels, false),
        })
    }

    /// Takes each example for one row, whatever its shape.
    pub fn of_rows(shape: &[usize]) -> Option<Self> {
        let (&examples, sides) = shape.split_first()?;
        let channels = sides.iter().product();
        let form = Self { look: Look::Row, channels, positions: 1, has_channels_last: false };
        (examples > 0 && (1..=LARGEST_EXAMPLE).contains(&channels)).then_some(form)
    }

    pub fn len(self) -> usize {
        self.channels * self.positions
    }

    /// Where a value lies in an example.
    pub fn index(self, channel: usize, position: usize) -> usize {
        if self.has_channels_last {
            position * self.channels + channel
        } else {
            channel * self.positions + position
        }
    }
}

fn is_flat_picture(len: usize) -> bool {
    let side = len.isqrt();
    side >= SMALLEST_FLAT_SIDE && side * side == len
}

/// Which steps of each example are there.
#[derive(Debug)]
pub(super) struct Mask {
    pub steps: usize,
    is_present: Vec<bool>,
}

impl Mask {
    pub fn new(shape: &[usize]) -> Self {
        Self { steps: shape.iter().skip(1).product(), is_present: Vec::new() }
    }

    pub fn add(&mut self, values: &[f64]) {
        self.is_present.extend(values.iter().map(|&value| value != 0.0));
    }

    pub fn of_example(&self, example: usize) -> Option<&[bool]> {
        self.is_present.chunks(self.steps.max(1)).nth(example)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shape_suggests_a_look() {
        let read = |shape: &[usize], mask: Option<&Mask>| {
            Form::of(shape, Role::Features, mask).map(|form| (form.look, form.channels))
        };
        assert_eq!(read(&[5, 100], None), Some((Look::Row, 100)));
        assert_eq!(read(&[5, 784], None), Some((Look::Picture { width: 28 }, 1)));
        assert_eq!(read(&[5, 3, 8, 6], None), Some((Look::Picture { width: 6 }, 3)));
        assert_eq!(read(&[5, 8, 6, 3], None), Some((Look::Picture { width: 6 }, 3)));
        assert_eq!(read(&[5, 2, 9], None), Some((Look::Sequence, 2)));
        assert_eq!(read(&[5, 9, 2], Some(&Mask::new(&[5, 9]))), Some((Look::Sequence, 2)));
        assert_eq!(read(&[5, 0], None), None);
    }
}
