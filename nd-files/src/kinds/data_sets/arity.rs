//! Whether examples have one array on each side, or any number.

use nd_serde::internal::{Examples, Part};

use crate::{Format, Kind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Arity {
    /// DL4J's `DataSet`.
    Single,
    /// DL4J's `MultiDataSet`.
    Multi,
}

impl Arity {
    pub fn of_examples(examples: &Examples) -> Self {
        Self::of_flag(examples.is_multi)
    }

    /// `None` unless all the names are those of a data set's tensors, or all a multi-data set's.
    pub(super) fn of_names<'n>(names: impl Iterator<Item = &'n str>) -> Option<Self> {
        let mut arities = names.map(|name| Part::parse(name).map(|(_, flag)| Self::of_flag(flag)));
        let first = arities.next()??;
        arities.all(|arity| arity == Some(first)).then_some(first)
    }

    pub fn format(self) -> Format {
        match self {
            Self::Single => Format::DataSet,
            Self::Multi => Format::MultiDataSet,
        }
    }

    pub(super) fn kind(self) -> Kind {
        match self {
            Self::Single => Kind::DataSet,
            Self::Multi => Kind::MultiDataSet,
        }
    }

    /// From the flag that `nd_serde` has for it.
    pub(super) fn of_flag(flag: bool) -> Self {
        if flag { Self::Multi } else { Self::Single }
    }

    pub(super) fn flag(self) -> bool {
        self == Self::Multi
    }
}
