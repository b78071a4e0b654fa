//! A batch without its values.

use nd_core::internal::Layout;
use nd_core::{Order, ReleaseRange, Result};
use nd_io::{Source, TensorInfo};

use super::{ExamplesSource, Extras};

/// A batch without its values.
#[derive(Clone, Debug, PartialEq)]
pub struct BatchOutline {
    /// The header of each part.
    pub tensors: Vec<TensorInfo>,
    /// What follows the arrays.
    pub extras: Extras,
    /// The releases that may have written it.
    pub written_by: Option<ReleaseRange>,
}

impl BatchOutline {
    /// Reads a saved data set, and skips its values.
    ///
    /// # Errors
    ///
    /// If it is not sound.
    pub fn of_examples(mut source: ExamplesSource<'_>) -> Result<Self> {
        let outline = Self::of_arrays(&mut source)?;
        Ok(Self { extras: source.extras().clone(), ..outline })
    }

    /// For a batch that has nothing beside its arrays.
    pub(crate) fn of_arrays(source: &mut dyn Source) -> Result<Self> {
        let mut tensors = Vec::new();
        while let Some(info) = source.next()? {
            tensors.push(info);
        }
        source.finish()?;
        Ok(Self { tensors, extras: Extras::default(), written_by: source.written_by() })
    }

    /// Whether another batch differs from this one only in the number of its examples.
    pub(crate) fn is_continued_by(&self, next: &Self) -> bool {
        let are_alike = |(tensor, later): (&TensorInfo, &TensorInfo)| {
            let sides = tensor.shape().get(1..);
            tensor.name == later.name && sides.is_some() && sides == later.shape().get(1..)
        };
        self.tensors.len() == next.tensors.len()
            && self.tensors.iter().zip(&next.tensors).all(are_alike)
    }

    /// Adds the examples of a batch that [continues](Self::is_continued_by) this one.
    pub(crate) fn append(&mut self, next: &Self) -> Result<()> {
        for (tensor, later) in self.tensors.iter_mut().zip(&next.tensors) {
            let mut shape = tensor.shape().to_vec();
            shape[0] = shape[0].saturating_add(later.shape()[0]);
            let layout = Layout::packed(&shape, Order::C)?;
            *tensor = TensorInfo::new(tensor.name.clone(), tensor.dtype, layout, false);
        }
        Ok(())
    }
}
