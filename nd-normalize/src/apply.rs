//! Applying a normalizer to whole data sets, and to their first input or output alone.

use nd_core::internal::counted;
use nd_core::{ArrayViewMut, Code, Error, Result};
use nd_serde::internal::{Examples, HoldsExamples, Mask, Role, Side};

use crate::arithmetic::Direction;
use crate::{DataSet, Kind, Method, MultiDataSet, Normalizer, Scaling};

/// A [`DataSet`] or a [`MultiDataSet`].
pub trait Batch: Sealed {}

pub trait Sealed: HoldsExamples {}

impl Batch for DataSet {}
impl Sealed for DataSet {}

impl Batch for MultiDataSet {}
impl Sealed for MultiDataSet {}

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
        check_count(self, role, 1)?;
        if let Some(scaling) = required_scaling(self, role, 0)? {
            scaling.apply(direction, data, None)?;
        }
        Ok(())
    }

    fn apply(&self, direction: Direction, examples: &mut Examples) -> Result<()> {
        self.check_fits(examples)?;

        // DL4J would normalize the one array twice.
        if self.has_labels() && examples.extras.labels_are_features {
            examples.extras.labels_are_features = false;
            examples.labels.arrays.clone_from(&examples.features.arrays);
        }

        for role in Role::BOTH {
            let Side { arrays, masks } = examples.side_mut(role);
            for (index, array) in arrays.iter_mut().enumerate() {
                if let Some(scaling) = self.scaling(role, index) {
                    let mask = masks.get(index).and_then(Mask::view);
                    scaling.apply(direction, array.view_mut(), mask.as_ref())?;
                }
            }
        }
        Ok(())
    }

    /// Checks every array before the first is changed.
    fn check_fits(&self, examples: &Examples) -> Result<()> {
        check_count(self, Role::Features, examples.features.arrays.len())?;
        if !examples.labels.arrays.is_empty() {
            check_count(self, Role::Labels, examples.labels.arrays.len())?;
        }

        for (part, array) in examples.parts() {
            if !part.is_mask
                && let Some(scaling) = required_scaling(self, part.role, part.index)?
            {
                let mask = examples.get(part.to_mask());
                scaling
                    .check(array.dtype(), array.shape(), mask.as_ref())
                    .map_err(|error| error.about(part.name(examples.arity)))?;
            }
        }
        Ok(())
    }
}

/// Checks that a normalizer can be applied to this many inputs or outputs.
///
/// # Errors
///
/// If it is for another number, or only Java can apply it.
pub fn check_count(normalizer: &Normalizer, role: Role, count: usize) -> Result<()> {
    if let Some((class, _)) = normalizer.custom() {
        let message = format!("only the Java class behind {class} can apply this normalizer");
        return Err(Error::new(Code::Unsupported, message));
    }

    let indices = normalizer.scalings[role as usize].iter().map(|(index, _)| *index);
    let Some(last_index) = indices.max() else { return Ok(()) };
    let expected = last_index + 1;
    let leaves_the_rest_alone = normalizer.kind() == Kind::Hybrid && count > expected;
    if count == expected || leaves_the_rest_alone {
        return Ok(());
    }

    let arrays = counted(expected, "array");
    let message =
        format!("the normalizer is for {arrays} of {}, but the data has {count}", role.name());
    Err(Error::new(Code::Mismatch, message))
}

/// What a normalizer does to one input or output; `None` if it leaves that alone.
///
/// # Errors
///
/// If the array has a strategy and no statistics.
pub fn required_scaling(
    normalizer: &Normalizer,
    role: Role,
    index: usize,
) -> Result<Option<&Scaling>> {
    let scaling = normalizer.scaling(role, index);
    if scaling.is_none()
        && let Some(scheme) = normalizer.scheme()
        && scheme.strategy(role, index).method != Method::None
    {
        let message = format!("the normalizer was not fitted for {}", scheme.name(role, index));
        return Err(Error::new(Code::Mismatch, message));
    }
    Ok(scaling)
}
