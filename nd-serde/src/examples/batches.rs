//! Taking some of a data set's examples.

use nd_core::ndarray::Axis;
use nd_core::{Array, ArrayView, Code, Error, Order, Result, map_typed};

use super::{Examples, Extras, Role};

impl Examples {
    /// A new data set with each array changed. Metadata is left behind, since it describes the old rows.
    ///
    /// # Errors
    ///
    /// If `change` fails.
    pub fn map(&self, change: impl Fn(ArrayView<'_>) -> Result<Array>) -> Result<Self> {
        let extras = Extras {
            labels_are_features: self.extras.labels_are_features,
            label_names: self.extras.label_names.clone(),
            ..Extras::default()
        };
        let mut changed = Self { extras, ..Self::new(self.arity) };

        for (part, array) in self.parts() {
            let is_repeat =
                self.extras.labels_are_features && part.role == Role::Labels && !part.is_mask;
            if !is_repeat {
                changed.insert(part, change(array)?)?;
            }
        }
        Ok(changed)
    }

    pub(crate) fn batches(&self, size: usize) -> Result<impl Iterator<Item = Result<Self>>> {
        check_batch_size(size)?;
        let count = self.count()?;
        Ok((0..count).step_by(size).map(move |start| {
            let end = count.min(start.saturating_add(size));
            self.map(|array| array.slice_axis(0, start..end)?.pack(Order::C))
        }))
    }

    pub(crate) fn shuffled(&self, seed: u64) -> Result<Self> {
        // No bytes stand behind the number of examples that hold no values.
        if self.parts().iter().all(|(_, array)| array.is_empty()) {
            return self.map(|array| array.pack(Order::C));
        }

        let order = permutation(self.count()?, seed);
        self.map(|array| {
            let selected = Array(map_typed!(&array.0, array => array.select(Axis(0), &order)));
            selected.reshape(array.shape(), Order::C)
        })
    }
}

/// Checks the number of examples that batches are to have.
///
/// # Errors
///
/// If it is 0.
pub fn check_batch_size(size: usize) -> Result<()> {
    if size == 0 {
        return Err(Error::new(Code::Argument, "a batch needs at least one example"));
    }
    Ok(())
}

/// Fisher and Yates's shuffle. No crate promises the same order in every version.
pub fn permutation(len: usize, seed: u64) -> Vec<usize> {
    let mut random = SplitMix64(seed);
    let mut order: Vec<_> = (0..len).collect();
    for last in (1..len).rev() {
        order.swap(last, random.below(last + 1));
    }
    order
}

/// Steele, Lea and Flood's generator of random numbers.
#[derive(Debug)]
pub struct SplitMix64(pub u64);

impl SplitMix64 {
    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        mixed ^ (mixed >> 31)
    }

    /// A number from 0 up to the bound, which is left out.
    pub fn below(&mut self, bound: usize) -> usize {
        let scaled = u128::from(self.next()) * bound as u128;
        (scaled >> u64::BITS) as usize
    }
}
