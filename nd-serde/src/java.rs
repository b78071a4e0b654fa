//! Arrays that went through Java's `ObjectOutputStream`, from every release. Read only.
//!
//! The stream is parsed as data: no class is loaded and nothing is run. For a serialized data set,
//! use [`dataset::load`](crate::dataset::load) or [`multi_dataset::load`](crate::multi_dataset::load).

use nd_core::internal::Layout;
use nd_core::{Code, Error, Limit, Order, Release, ReleaseRange, Result};
use nd_io::java::{Graph, Item};
use nd_io::{Blob, Loaded, Reader};

use crate::examples::{Examples, Mask, Side};
use crate::internal::ARRAY;
use crate::nd4j::Record;
use crate::nd4j::buffer::{Mode, non_negative};
use crate::nd4j::header::{Contents, Header};
use crate::nd4j::parser::Records;
use crate::shape_info::{strided_layout, unsigned_shape};

crate::verbs::reading_verbs!("java", delimited open);

const PROXY: &str = "org.nd4j.linalg.api.ndarray.BaseNDArrayProxy";
const ARRAY_CLASS: &str = "org.nd4j.linalg.api.ndarray.BaseNDArray";
const DATA_SET: &str = "org.nd4j.linalg.dataset.DataSet";
const MULTI_DATA_SET: &str = "org.nd4j.linalg.dataset.MultiDataSet";

fn open(mut reader: Reader<'_>) -> Result<Loaded> {
    let graph = Graph::read(&mut reader)?;
    graph.declare(&reader);
    let record = record_of(graph.root(), &reader)?;
    let written_by = record.written_by();
    Ok(Loaded::new([(ARRAY.to_owned(), record.into_array())], written_by))
}

#[doc(hidden)]
pub fn is_array(item: Item<'_>) -> bool {
    item.is_a(PROXY) || item.is_a(ARRAY_CLASS)
}

/// The error for an object that is not `what` was expected.
#[doc(hidden)]
pub fn unexpected(item: Item<'_>, what: &str) -> Error {
    let found = item.class_name().unwrap_or("no object of a class");
    Error::new(Code::UnknownFormat, format!("expected a Java-serialized {what}, but found {found}"))
}

/// The array that an object stands for; `from` is the reader that its stream came from.
#[doc(hidden)]
pub fn record_of(item: Item<'_>, from: &Reader<'_>) -> Result<Record> {
    let read = || {
        if item.class_name().is_some_and(|class| class.contains("Complex")) {
            return Err(Error::new(Code::Unsupported, "complex arrays are not supported"));
        }
        let missing =
            |field: &str| Error::new(Code::Structure, format!("a serialized array has no {field}"));
        let integers = |field: &str| {
            let integers =
                item.field(field).and_then(Item::integers).ok_or_else(|| missing(field))?;
            from.cx()
                .limits()
                .check(Limit::Rank, integers.len() as u64, "the rank")
                .map(|()| integers)
        };
        let block = item.field("data").unwrap_or(item).block().ok_or_else(|| missing("data"))?;
        let mut records =
            Records::new(Blob::memory(block, from.cx()).named(from.origin().clone()).reader());
        let info = records.begin_with(ARRAY, |reader| {
            if item.is_a(PROXY) {
                let order = Order::column_major(
                    item.field("arrayOrdering").and_then(Item::integer) == Some(b'f'.into()),
                );
                let layout = Layout::packed(&unsigned_shape(&integers("arrayShape")?)?, order)?;
                let written_by = Mode::starting(block)
                    .map_or(ReleaseRange::ANY, Mode::written_by)
                    .narrow(ReleaseRange::since(Release::V0_4_0));
                Ok(Header::new(layout, Contents::read(reader)?, written_by))
            } else if item.field("data").is_some() {
                let layout = strided_layout(&integers("shape")?, &integers("stride")?)?;
                let offset = non_negative(
                    item.field("offset").and_then(Item::integer).unwrap_or(0),
                    "the offset",
                )?;
                Ok(Header {
                    offset,
                    ..Header::new(
                        layout,
                        Contents::read_2015(reader)?,
                        ReleaseRange::until(Release::Rc3_8),
                    )
                })
            } else {
                Ok(Header {
                    written_by: ReleaseRange::new(Release::Rc3_9, Release::Rc3_10),
                    ..Header::read(reader)?
                })
            }
        })?;
        // The bytes in the stream are no whole record, so this one is written anew.
        Ok(records.take(info, None)?.with_compression(None))
    };
    if is_array(item) { read() } else { Err(unexpected(item, "ND4J array")) }
        .map_err(|error| error.at(from.origin()))
}

/// The data set that an object is, if it is one.
#[doc(hidden)]
pub fn examples_of(item: Item<'_>, from: &Reader<'_>) -> Result<Option<Examples>> {
    let is_multi = item.is_a(MULTI_DATA_SET);
    if !is_multi && !item.is_a(DATA_SET) {
        return Ok(None);
    }
    let members = |field: &str| {
        item.field(field)
            .map_or_else(Vec::new, |found| if is_multi { found.elements() } else { vec![found] })
    };
    let side = |name: &str| -> Result<Side> {
        let mask = |mask: Item<'_>| {
            if mask.is_null() {
                Ok(Mask::Absent(None))
            } else {
                record_of(mask, from).map(Mask::Present)
            }
        };
        Ok(Side {
            arrays: members(name)
                .into_iter()
                .map(|array| record_of(array, from))
                .collect::<Result<_>>()?,
            masks: members(&format!("{name}Mask{}", if is_multi { "Arrays" } else { "" }))
                .into_iter()
                .map(mask)
                .collect::<Result<_>>()?,
        })
    };
    let mut examples = Examples {
        is_multi,
        features: side("features")?,
        labels: side("labels")?,
        ..Examples::default()
    };
    if !is_multi
        && item
            .field("labels")
            .zip(item.field("features"))
            .is_some_and(|(labels, features)| labels.is_same_object(features))
    {
        (examples.labels.arrays, examples.extras.labels_are_features) = (Vec::new(), true);
    }
    examples.extras.label_names = item.field("labelNames").map(texts).unwrap_or_default();
    if item.field("exampleMetaData").is_some_and(|list| !list.elements().is_empty()) {
        from.warn(Code::Lossy, "the example metadata of a Java-serialized data set is left out");
    }
    Ok(Some(examples))
}

pub(crate) fn texts(list: Item<'_>) -> Vec<String> {
    list.elements().into_iter().map(|name| name.text().unwrap_or_default().to_owned()).collect()
}
