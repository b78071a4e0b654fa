//! The sizes of picture that a model fits. Its file does not say which one it was trained on, and
//! pooling leaves several.

use std::fmt;
use std::ops::RangeInclusive;

use nd_model_io::internal::network::{Intake, fitting_lengths};
use nd_serde::internal::Size;

const MNIST_SIDE: usize = 28;
/// The sides of ImageNet's models, of CIFAR's pictures, and others that people choose, likeliest first.
const COMMON_SIDES: [usize; 9] = [224, 32, 299, 64, 128, 256, MNIST_SIDE, 100, 150];

pub(super) struct FittingSizes {
    heights: RangeInclusive<usize>,
    widths: RangeInclusive<usize>,
}

impl FittingSizes {
    /// `None` if the model sets no bound.
    pub fn of(intake: Intake<'_>) -> Option<Self> {
        let lengths = fitting_lengths(2, |sides| intake.fits([sides[0], sides[1]]))?;
        let [heights, widths] = lengths.try_into().ok()?;
        Some(Self { heights, widths })
    }

    pub fn are_many(&self) -> bool {
        self.smallest() != self.largest()
    }

    pub fn likeliest(&self, channels: usize) -> Size {
        let likeliest = |sides: &RangeInclusive<usize>| {
            let usual_for_grey = (channels == 1).then_some(MNIST_SIDE);
            let common =
                usual_for_grey.into_iter().chain(COMMON_SIDES).find(|side| sides.contains(side));
            let roundest = sides.clone().max_by_key(|side| side.trailing_zeros());
            common.or(roundest).unwrap_or(*sides.start())
        };
        Size { height: likeliest(&self.heights), width: likeliest(&self.widths) }
    }

    fn smallest(&self) -> Size {
        Size { height: *self.heights.start(), width: *self.widths.start() }
    }

    fn largest(&self) -> Size {
        Size { height: *self.heights.end(), width: *self.widths.end() }
    }
}

impl fmt::Display for FittingSizes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} to {}", self.smallest(), self.largest())
    }
}
