//! Applying a normalizer to whole data sets, and to their first input or output alone.

use nd_core::internal::counted;
use nd_core::{ArrayViewMut, Code, Error, Result};
use nd_serde::internal::{Examples, Mask, Part, Role, Side};

use crate::arithmetic::Direction;
use crate::{DataSet, Kind, Method, MultiDataSet, Normalizer, Scaling};

/// A [`DataSet`] or a [`MultiDataSet`].
pub trait Batch: Sealed {}

pub trait Sealed {
    fn examples(&self) -> &Examples;
    fn examples_mut(&mut self) -> &mut Examples;
}

macro_rules! batches {
    ($($set:ty),*) => {$(
        impl Batch for $set {}

        impl Sealed for $set {
            fn examples(&self) -> &Examples {
                &self.0
            }

            fn examples_mut(&mut self) -> &mut Examples {
                &mut self.0
            }
        }
    )*};
}

batches!(DataSet, MultiDataSet);

impl Normalizer {
    /// Normalizes a data set in place: its features, and its labels if they were fitted.
    ///
    /// Steps of a sequence that its mask leaves out become 0.
    ///
    /// # Errors
    ///
    /// If an array has no floats or another number of features, the number of arrays is not the
    /// normalizer's, or the normalizer is [`Kind::Custom`]. Nothing is changed then.
    pub fn transform(&self, data: &mut impl Batch) -> Result<()> {
        self.apply(Direction::Transform, data.examples_mut())
    }

    /// Undoes [`transform`](Self::transform), up to rounding.
    ///
    /// # Errors
    ///
    /// As for [`transform`](Self::transform).
    pub fn revert(&self, data: &mut impl Batch) -> Result<()> {
        self.apply(Direction::Revert, data.examples_mut())
    }

    /// Normalizes bare features in place. A single row needs no allocation.
    ///
    /// # Errors
    ///
    /// As for [`transform`](Self::transform). With several inputs, use [`input`](Self::input).
    pub fn transform_features<'a>(&self, features: impl Into<ArrayViewMut<'a>>) -> Result<()> {
        self.apply_bare(Direction::Transform, Role::Features, features.into())
    }

    /// Undoes [`transform_features`](Self::transform_features).
    ///
    /// # Errors
    ///
    /// As for [`transform_features`](Self::transform_features).
    pub fn revert_features<'a>(&self, features: impl Into<ArrayViewMut<'a>>) -> Result<()> {
        self.apply_bare(Direction::Revert, Role::Features, features.into())
    }

    /// Normalizes bare labels in place, if labels were fitted.
    ///
    /// # Errors
    ///
    /// As for [`transform`](Self::transform). With several outputs, use [`output`](Self::output).
    pub fn transform_labels<'a>(&self, labels: impl Into<ArrayViewMut<'a>>) -> Result<()> {
        self.apply_bare(Direction::Transform, Role::Labels, labels.into())
    }

    /// Brings predictions back to the units of the original labels, if labels were fitted.
    ///
    /// # Errors
    ///
    /// As for [`transform_labels`](Self::transform_labels).
    pub fn revert_labels<'a>(&self, predictions: impl Into<ArrayViewMut<'a>>) -> Result<()> {
        self.apply_bare(Direction::Revert, Role::Labels, predictions.into())
    }

    fn apply_bare(&self, direction: Direction, role: Role, data: ArrayViewMut<'_>) -> Result<()> {
        self.check_count(role, 1)?;
        self.required(role, 0)?.map_or(Ok(()), |scaling| scaling.apply(direction, data, None))
    }

    fn apply(&self, direction: Direction, examples: &mut Examples) -> Result<()> {
        self.check_count(Role::Features, examples.features.arrays.len())?;
        if !examples.labels.arrays.is_empty() {
            self.check_count(Role::Labels, examples.labels.arrays.len())?;
        }
        for (part, array) in examples.parts().into_iter().filter(|(part, _)| !part.is_mask) {
            if let Some(scaling) = self.required(part.role, part.index)? {
                let mask = examples.get(Part { is_mask: true, ..part });
                scaling
                    .check(array.dtype(), array.shape(), mask.as_ref())
                    .map_err(|error| error.about(part.name(examples.is_multi)))?;
            }
        }
        // DL4J would normalize the one array twice.
        if self.has_labels() && std::mem::take(&mut examples.extras.labels_are_features) {
            examples.labels.arrays.clone_from(&examples.features.arrays);
        }
        for role in Role::BOTH {
            let Side { arrays, masks } = examples.side_mut(role);
            for (index, array) in arrays.iter_mut().enumerate() {
                if let Some(scaling) = self.scaling(role, index) {
                    scaling.apply(
                        direction,
                        array.view_mut(),
                        masks.get(index).and_then(Mask::view).as_ref(),
                    )?;
                }
            }
        }
        Ok(())
    }

    /// Checks that the normalizer is for this many inputs or outputs.
    #[doc(hidden)]
    pub fn check_count(&self, role: Role, found: usize) -> Result<()> {
        if let Some((class, _)) = self.custom() {
            return Err(Error::new(
                Code::Unsupported,
                format!("only the Java class behind {class} can apply this normalizer"),
            ));
        }
        let expected =
            self.scalings[role as usize].iter().map(|(index, _)| index + 1).max().unwrap_or(0);
        if found == expected || expected == 0 || (found > expected && self.kind() == Kind::Hybrid) {
            return Ok(());
        }
        let message = format!(
            "the normalizer is for {} of {}, but the data has {found}",
            counted(expected, "array"),
            role.name()
        );
        Err(Error::new(Code::Mismatch, message))
    }

    /// Like `scaling`, but an array with a strategy and no statistics is an error.
    #[doc(hidden)]
    pub fn required(&self, role: Role, index: usize) -> Result<Option<&Scaling>> {
        match (self.scaling(role, index), self.scheme()) {
            (None, Some(scheme)) if scheme.strategy(role, index).method != Method::None => {
                Err(Error::new(
                    Code::Mismatch,
                    format!("the normalizer was not fitted for {}", scheme.name(role, index)),
                ))
            }
            (scaling, _) => Ok(scaling),
        }
    }
}
