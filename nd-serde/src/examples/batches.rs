//! Taking some of a data set's examples.

use nd_core::ndarray::Axis;
use nd_core::{Array, ArrayView, Code, Error, Order, Result, map_typed};

use super::{Examples, Extras, Role};

impl Examples {
    /// A new data set with each array changed. Metadata is left behind, since it describes the old rows.
    pub fn map(&self, change: impl Fn(ArrayView<'_>) -> Result<Array>) -> Result<Self> {
        let Extras { labels_are_features, ref label_names, .. } = self.extras;
        let extras =
            Extras { labels_are_features, label_names: label_names.clone(), ..Extras::default() };
        let mut changed = Self { is_multi: self.is_multi, extras, ..Self::default() };
        for (part, array) in self.parts() {
            if part.is_mask || part.role == Role::Features || !labels_are_features {
                changed.insert(part, change(array)?)?;
            }
        }
        Ok(changed)
    }

    pub fn batches(&self, size: usize) -> Result<impl Iterator<Item = Result<Self>>> {
        if size == 0 {
            return Err(Error::new(Code::Argument, "a batch needs at least one example"));
        }
        let count = self.count()?;
        Ok((0..count).step_by(size).map(move |start| {
            self.map(|array| {
                array.slice_axis(0, start..count.min(start.saturating_add(size)))?.pack(Order::C)
            })
        }))
    }

    pub fn shuffled(&self, seed: u64) -> Result<Self> {
        // No bytes stand behind the number of examples that hold no values.
        if self.parts().iter().all(|(_, array)| array.is_empty()) {
            return self.map(|array| array.pack(Order::C));
        }
        let order = permutation(self.count()?, seed);
        self.map(|array| {
            Array(map_typed!(&array.0, array => array.select(Axis(0), &order)))
                .reshape(array.shape(), Order::C)
        })
    }
}

/// Fisher and Yates's shuffle on SplitMix64. No crate promises the same order in every version.
fn permutation(len: usize, mut state: u64) -> Vec<usize> {
    let mut order: Vec<_> = (0..len).collect();
    for last in (1..len).rev() {
        state = state.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (state ^ state >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        order.swap(last, ((u128::from(mixed ^ mixed >> 31) * (last as u128 + 1)) >> 64) as usize);
    }
    order
}
