//! What `DataSet` and `MultiDataSet` have in common, which is everything but their headers.

#![allow(missing_docs, clippy::missing_errors_doc)]

mod batches;
mod encode;
mod join;
mod outline;
mod parser;
mod part;
pub(crate) mod verbs;

use nd_core::{Array, ArrayView, Code, Error, ReleaseRange, Result, Warning};

pub use self::encode::encode_tensors;
pub use self::join::Joined;
pub use self::outline::{Flavor, recognize};
pub use self::parser::ExamplesSource;
pub use self::part::{Part, Role};
use crate::nd4j::Record;

#[derive(Clone, Debug, Default)]
pub struct Examples {
    pub is_multi: bool,
    pub features: Side,
    pub labels: Side,
    pub extras: Extras,
    pub warnings: Vec<Warning>,
}

/// The features or the labels.
#[derive(Clone, Debug, Default)]
pub struct Side {
    pub arrays: Vec<Record>,
    /// Empty where the file has no list of masks, which differs on disk from a list of gaps.
    pub masks: Vec<Mask>,
}

#[derive(Clone, Debug)]
pub enum Mask {
    Present(Record),
    /// A gap in a list, with the placeholder that was read for it.
    Absent(Option<Record>),
}

/// Everything in a data set that is no array.
#[derive(Clone, Debug, Default)]
pub struct Extras {
    /// The labels have no array of their own.
    pub labels_are_features: bool,
    pub label_names: Vec<String>,
    /// A Java stream with one entry per example.
    pub metadata: Option<Vec<u8>>,
    /// The Java stream that the label names were read from.
    pub stored_names: Option<Vec<u8>>,
    /// Bits of the flag byte that were set and mean nothing.
    pub idle_flags: u8,
    /// The file is from before 0.4.0, and has no flag byte.
    pub is_unflagged: bool,
    pub written_by: Option<ReleaseRange>,
}

impl Mask {
    pub fn view(&self) -> Option<ArrayView<'_>> {
        if let Self::Present(mask) = self { Some(mask.view()) } else { None }
    }
}

impl Side {
    pub fn array(&self, index: usize) -> Option<ArrayView<'_>> {
        self.arrays.get(index).map(Record::view)
    }

    pub fn mask(&self, index: usize) -> Option<ArrayView<'_>> {
        self.masks.get(index).and_then(Mask::view)
    }
}

impl Examples {
    pub fn side(&self, role: Role) -> &Side {
        match role {
            Role::Features => &self.features,
            Role::Labels => &self.labels,
        }
    }

    pub fn side_mut(&mut self, role: Role) -> &mut Side {
        match role {
            Role::Features => &mut self.features,
            Role::Labels => &mut self.labels,
        }
    }

    pub fn get(&self, part: Part) -> Option<ArrayView<'_>> {
        match part {
            Part { is_mask: true, role, index } => self.side(role).mask(index),
            Part { index, .. } if self.extras.labels_are_features => self.features.array(index),
            Part { role, index, .. } => self.side(role).array(index),
        }
    }

    /// Every array that is there, in the order of a file. Labels that are the features come twice.
    pub fn parts(&self) -> Vec<(Part, ArrayView<'_>)> {
        let most = [&self.features, &self.labels]
            .map(|side| side.arrays.len().max(side.masks.len()))
            .into_iter()
            .max();
        Part::all([most.unwrap_or(0); 4]).filter_map(|part| Some((part, self.get(part)?))).collect()
    }

    /// Puts a part in its place. Arrays have to come in order, and before their masks.
    pub fn insert(&mut self, part: Part, array: Array) -> Result<()> {
        let (name, is_multi) = (part.name(self.is_multi), self.is_multi);
        let side = self.side_mut(part.role);
        let places = if is_multi { side.arrays.len() } else { 1 };
        match part {
            Part { is_mask: true, index, .. } if index < places => {
                side.masks.resize(places.max(side.masks.len()), Mask::Absent(None));
                side.masks[index] = Mask::Present(array.into());
            }
            Part { is_mask: false, index, .. } if index == side.arrays.len() => {
                side.arrays.push(array.into())
            }
            _ => {
                return Err(Error::new(
                    Code::Argument,
                    format!("there is no place for {name}: an array before it is missing"),
                ));
            }
        }
        Ok(())
    }

    /// The number of examples, on which all parts must agree.
    pub fn count(&self) -> Result<usize> {
        count_examples(
            self.parts().iter().map(|(part, array)| (part.name(self.is_multi), array.shape())),
        )
    }

    /// The number of examples in the first array.
    pub fn len(&self) -> usize {
        self.parts().first().and_then(|(_, array)| array.shape().first().copied()).unwrap_or(0)
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn written_by(&self) -> Option<ReleaseRange> {
        self.extras.written_by.or_else(|| self.features.arrays.first()?.written_by())
    }

    pub fn to_named(&self) -> Result<Vec<(String, Array)>> {
        self.parts()
            .into_iter()
            .map(|(part, array)| Ok((part.name(self.is_multi), array.pack_any_order()?)))
            .collect()
    }
}

pub(crate) fn count_examples<'s>(
    mut shapes: impl Iterator<Item = (String, &'s [usize])>,
) -> Result<usize> {
    let Some((first_name, first)) = shapes.next() else { return Ok(0) };
    let problem = match shapes.find(|(_, shape)| shape.first() != first.first()) {
        None if let Some(&count) = first.first() => return Ok(count),
        None => format!("{first_name} is a scalar"),
        Some((name, shape)) => {
            format!("{first_name} has the shape {first:?}, but {name} has {shape:?}")
        }
    };
    Err(Error::new(
        Code::Shape,
        format!("axis 0 must count the same examples everywhere: {problem}"),
    ))
}
