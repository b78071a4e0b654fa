//! What `DataSet` and `MultiDataSet` have in common, which is everything but their headers.

mod batch_outline;
mod batches;
mod encode;
mod join;
mod join_plan;
mod joined;
mod outline;
mod parser;
mod part;
mod serialized;
mod shares;
mod source;
pub(crate) mod verbs;

use nd_core::{Array, ArrayView, Code, Error, ReleaseRange, Result, Warning};

pub use self::batch_outline::BatchOutline;
pub use self::batches::{SplitMix64, check_batch_size, permutation};
pub use self::encode::encode_tensors;
pub use self::joined::{Batches, Joined};
pub use self::outline::recognize;
pub use self::part::{Arity, Part, Role};
pub use self::serialized::examples_of;
pub use self::source::ExamplesSource;
use crate::nd4j::Record;

/// The contents of a data set of either kind.
#[derive(Clone, Debug, Default)]
pub struct Examples {
    /// Which kind it is.
    pub arity: Arity,
    /// The inputs.
    pub features: Side,
    /// The outputs.
    pub labels: Side,
    /// Everything that is no array.
    pub extras: Extras,
    /// What was odd about the input.
    pub warnings: Vec<Warning>,
}

/// A `DataSet` or a `MultiDataSet`, each of which is a shell around [`Examples`].
#[doc(hidden)]
pub trait HoldsExamples {
    /// Wraps examples, whatever their arity.
    fn from_examples(examples: Examples) -> Self;

    /// The examples.
    fn examples(&self) -> &Examples;

    /// The examples, for changing.
    fn examples_mut(&mut self) -> &mut Examples;

    /// Gives up the examples.
    fn into_examples(self) -> Examples;
}

/// The features or the labels.
#[derive(Clone, Debug, Default)]
pub struct Side {
    /// One array for each input or output.
    pub arrays: Vec<Record>,
    /// Empty where the file has no list of masks, which differs on disk from a list of gaps.
    pub masks: Vec<Mask>,
}

/// One place in a list of masks.
#[derive(Clone, Debug)]
pub enum Mask {
    /// A mask.
    Present(Record),
    /// A gap in a list, with the placeholder that was read for it.
    Absent(Option<Record>),
}

/// Everything in a data set that is no array.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Extras {
    /// The labels have no array of their own.
    pub labels_are_features: bool,
    /// The names of the classes.
    pub label_names: Vec<String>,
    /// A Java stream with one entry per example.
    pub metadata: Option<Vec<u8>>,
    /// The Java stream that the label names were read from.
    pub stored_names: Option<Vec<u8>>,
    /// Bits of the flag byte that were set and mean nothing.
    pub idle_flags: u8,
    /// The file is from before 0.4.0, and has no flag byte.
    pub is_unflagged: bool,
    /// The releases that may have written the file.
    pub written_by: Option<ReleaseRange>,
}

impl Mask {
    /// The mask, unless this is a gap.
    pub fn view(&self) -> Option<ArrayView<'_>> {
        match self {
            Self::Present(mask) => Some(mask.view()),
            Self::Absent(_) => None,
        }
    }
}

impl Side {
    /// The values of one input or output.
    pub fn array(&self, index: usize) -> Option<ArrayView<'_>> {
        self.arrays.get(index).map(Record::view)
    }

    /// The mask of one input or output.
    pub fn mask(&self, index: usize) -> Option<ArrayView<'_>> {
        self.masks.get(index).and_then(Mask::view)
    }
}

impl Examples {
    /// A data set with no arrays.
    pub fn new(arity: Arity) -> Self {
        Self { arity, ..Self::default() }
    }

    /// The features or the labels.
    pub fn side(&self, role: Role) -> &Side {
        match role {
            Role::Features => &self.features,
            Role::Labels => &self.labels,
        }
    }

    /// The features or the labels, for changing.
    pub fn side_mut(&mut self, role: Role) -> &mut Side {
        match role {
            Role::Features => &mut self.features,
            Role::Labels => &mut self.labels,
        }
    }

    /// One array, if it is there.
    pub fn get(&self, part: Part) -> Option<ArrayView<'_>> {
        if part.is_mask {
            self.side(part.role).mask(part.index)
        } else if self.extras.labels_are_features {
            self.features.array(part.index)
        } else {
            self.side(part.role).array(part.index)
        }
    }

    /// Every array that is there, in the order of a file. Labels that are the features come twice.
    pub fn parts(&self) -> Vec<(Part, ArrayView<'_>)> {
        let longest_list = self.counts().into_iter().max().unwrap_or(0);
        Part::all([longest_list; 4]).filter_map(|part| Some((part, self.get(part)?))).collect()
    }

    fn counts(&self) -> part::Counts {
        let Self { features, labels, .. } = self;
        [features.arrays.len(), labels.arrays.len(), features.masks.len(), labels.masks.len()]
    }

    /// Puts a part in its place.
    ///
    /// # Errors
    ///
    /// Unless arrays come in order, and before their masks.
    pub fn insert(&mut self, part: Part, array: Array) -> Result<()> {
        let array_count = self.side(part.role).arrays.len();
        let mask_count = match self.arity {
            Arity::Single => 1,
            Arity::Multi => array_count,
        };

        let has_place =
            if part.is_mask { part.index < mask_count } else { part.index == array_count };
        if !has_place {
            return Err(no_place_for(part, self.arity, Code::Argument));
        }

        let side = self.side_mut(part.role);
        if part.is_mask {
            side.masks.resize(mask_count.max(side.masks.len()), Mask::Absent(None));
            side.masks[part.index] = Mask::Present(array.into());
        } else {
            side.arrays.push(array.into());
        }
        Ok(())
    }

    /// The number of examples.
    ///
    /// # Errors
    ///
    /// If the parts do not agree on it.
    pub fn count(&self) -> Result<usize> {
        let parts = self.parts();
        count_examples(parts.iter().map(|(part, array)| (part.name(self.arity), array.shape())))
    }

    /// The number of examples in the first array.
    pub fn len(&self) -> usize {
        self.parts().first().and_then(|(_, array)| array.shape().first().copied()).unwrap_or(0)
    }

    /// Whether the first array has no examples.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The releases that may have written the file.
    pub fn written_by(&self) -> Option<ReleaseRange> {
        self.extras.written_by.or_else(|| self.features.arrays.first()?.written_by())
    }

    /// A copy of each part, with its name.
    ///
    /// # Errors
    ///
    /// If there is no memory for them.
    pub fn to_named(&self) -> Result<Vec<(String, Array)>> {
        self.parts()
            .into_iter()
            .map(|(part, array)| Ok((part.name(self.arity), array.pack_any_order()?)))
            .collect()
    }
}

fn no_place_for(part: Part, arity: Arity, code: Code) -> Error {
    let name = part.name(arity);
    Error::new(code, format!("there is no place for {name}: an array before it is missing"))
}

/// The length of axis 0, on which the named shapes must agree.
fn count_examples<'s>(mut shapes: impl Iterator<Item = (String, &'s [usize])>) -> Result<usize> {
    let uncountable = |problem: String| {
        let message = format!("axis 0 must count the same examples everywhere: {problem}");
        Error::new(Code::Shape, message)
    };
    let Some((first_name, first_shape)) = shapes.next() else { return Ok(0) };

    for (name, shape) in shapes {
        if shape.first() != first_shape.first() {
            let problem =
                format!("{first_name} has the shape {first_shape:?}, but {name} has {shape:?}");
            return Err(uncountable(problem));
        }
    }
    first_shape.first().copied().ok_or_else(|| uncountable(format!("{first_name} is a scalar")))
}
