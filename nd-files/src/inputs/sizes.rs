//! The sizes of picture that a model fits. Its file does not say which one it was trained on, and
//! pooling leaves several.

use std::fmt;

use nd_model_io::internal::network::Intake;
use nd_serde::internal::Size;

/// No model is searched for a longer side.
const LONGEST_SIDE: usize = 2048;
const MNIST_SIDE: usize = 28;
/// The sides of ImageNet's models, of CIFAR's pictures, and others that people choose, likeliest first.
const COMMON_SIDES: [usize; 9] = [224, 32, 299, 64, 128, 256, MNIST_SIDE, 100, 150];

/// Neither list is empty.
pub(super) struct FittingSizes {
    heights: Vec<usize>,
    widths: Vec<usize>,
}

impl FittingSizes {
    /// `None` if the model sets no bound.
    pub fn of(intake: Intake<'_>) -> Option<Self> {
        let heights = fitting_sides(|height| intake.fits([Some(height), None]));
        let widths = fitting_sides(|width| intake.fits([None, Some(width)]));
        if let (Some(heights), Some(widths)) = (heights, widths) {
            return Some(Self { heights, widths });
        }

        // Old models fix only the number of values that reach their first dense layer.
        let sides = fitting_sides(|side| intake.fits([Some(side), Some(side)]))?;
        Some(Self { heights: sides.clone(), widths: sides })
    }

    pub fn are_many(&self) -> bool {
        self.heights.len() > 1 || self.widths.len() > 1
    }

    pub fn likeliest(&self, channels: usize) -> Size {
        let likeliest = |sides: &[usize]| {
            let usual_for_grey = (channels == 1).then_some(&MNIST_SIDE);
            let common =
                usual_for_grey.into_iter().chain(&COMMON_SIDES).find(|side| sides.contains(side));
            let roundest = sides.iter().max_by_key(|side| side.trailing_zeros());
            common.or(roundest).copied().unwrap_or_default()
        };
        Size { height: likeliest(&self.heights), width: likeliest(&self.widths) }
    }
}

impl fmt::Display for FittingSizes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let size = |pick: fn(&[usize]) -> Option<&usize>| Size {
            height: pick(&self.heights).copied().unwrap_or_default(),
            width: pick(&self.widths).copied().unwrap_or_default(),
        };
        write!(f, "{} to {}", size(<[_]>::first), size(<[_]>::last))
    }
}

/// `None` if no side fits, or if there is no end to them.
fn fitting_sides(fits: impl Fn(usize) -> bool) -> Option<Vec<usize>> {
    if fits(2 * LONGEST_SIDE) {
        return None;
    }
    let shortest = (1..=LONGEST_SIDE).find(|&side| fits(side))?;
    Some((shortest..=LONGEST_SIDE).take_while(|&side| fits(side)).collect())
}
