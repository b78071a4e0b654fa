//! A data set as an object in a Java stream.

use nd_core::{Code, DType, Result};
use nd_io::Reader;
use nd_io::java::{Graph, Item};

use super::{Arity, Examples, Mask, Role, Side};
use crate::nd4j::serialized::{record_of, unexpected};

const DATA_SET: &str = "org.nd4j.linalg.dataset.DataSet";
const MULTI_DATA_SET: &str = "org.nd4j.linalg.dataset.MultiDataSet";

/// Reads a stream that holds one data set of this kind.
pub(super) fn read(
    reader: &mut Reader<'_>,
    arity: Arity,
    dtype: Option<DType>,
) -> Result<Examples> {
    let graph = Graph::read(reader)?;
    graph.declare(reader);

    let examples = match examples_of(graph.root(), reader)? {
        Some(examples) if examples.arity == arity => examples,
        _ => return Err(unexpected(graph.root(), arity.class_name())),
    };
    reader.finish()?;

    match dtype {
        Some(dtype) => examples.map(|array| array.cast(dtype)),
        None => Ok(examples),
    }
}

/// The data set that a Java object is, if it is one; `from` is the reader that its stream came from.
///
/// # Errors
///
/// If one of its arrays is not sound.
pub fn examples_of(item: Item<'_>, from: &Reader<'_>) -> Result<Option<Examples>> {
    let arity = if item.is_a(MULTI_DATA_SET) {
        Arity::Multi
    } else if item.is_a(DATA_SET) {
        Arity::Single
    } else {
        return Ok(None);
    };

    let mut examples = Examples {
        features: side_of(item, arity, Role::Features, from)?,
        labels: side_of(item, arity, Role::Labels, from)?,
        ..Examples::new(arity)
    };
    if arity == Arity::Single
        && let Some(features) = item.field("features")
        && let Some(labels) = item.field("labels")
        && labels.is_same_object(features)
    {
        examples.labels.arrays.clear();
        examples.extras.labels_are_features = true;
    }

    examples.extras.label_names = item.field("labelNames").map(texts).unwrap_or_default();
    if item.field("exampleMetaData").is_some_and(|list| !list.elements().is_empty()) {
        from.warn(Code::Lossy, "the example metadata of a Java-serialized data set is left out");
    }
    Ok(Some(examples))
}

/// The features or the labels of a data set, with their masks.
fn side_of(data_set: Item<'_>, arity: Arity, role: Role, from: &Reader<'_>) -> Result<Side> {
    let arrays_in = |field: &str| match data_set.field(field) {
        Some(arrays) if arity == Arity::Multi => arrays.elements(),
        Some(array) => vec![array],
        None => Vec::new(),
    };
    let mask_field = match arity {
        Arity::Single => format!("{}Mask", role.name()),
        Arity::Multi => format!("{}MaskArrays", role.name()),
    };

    let mut side = Side::default();
    for array in arrays_in(role.name()) {
        side.arrays.push(record_of(array, from)?);
    }
    for mask in arrays_in(&mask_field) {
        let mask =
            if mask.is_null() { Mask::Absent(None) } else { Mask::Present(record_of(mask, from)?) };
        side.masks.push(mask);
    }
    Ok(side)
}

/// The strings of a Java list.
pub(super) fn texts(list: Item<'_>) -> Vec<String> {
    list.elements().into_iter().map(|name| name.text().unwrap_or_default().to_owned()).collect()
}
