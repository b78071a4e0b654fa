//! What the arity of a data set means for a document, and how the names of tensors show it.

use nd_serde::internal::{Arity, Part};

use crate::{Format, Kind};

pub(crate) fn format_of(arity: Arity) -> Format {
    match arity {
        Arity::Single => Format::DataSet,
        Arity::Multi => Format::MultiDataSet,
    }
}

pub(super) fn kind_of(arity: Arity) -> Kind {
    match arity {
        Arity::Single => Kind::DataSet,
        Arity::Multi => Kind::MultiDataSet,
    }
}

/// `None` unless all the names are those of a data set's tensors, or all a multi-data set's.
pub(super) fn arity_of_names<'n>(names: impl Iterator<Item = &'n str>) -> Option<Arity> {
    let mut arities = names.map(|name| Part::parse(name).map(|(_, arity)| arity));
    let first = arities.next()??;
    arities.all(|arity| arity == Some(first)).then_some(first)
}
