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
    let class = item.class_name().unwrap_or("no object of a class");
    Error::new(Code::UnknownFormat, format!("expected a Java-serialized {what}, but found {class}"))
}

/// The array that an object stands for; `from` is the reader that its stream came from.
#[doc(hidden)]
pub fn record_of(item: Item<'_>, from: &Reader<'_>) -> Result<Record> {
    read_record(item, from).map_err(|error| error.at(from.origin()))
}

fn read_record(array: Item<'_>, from: &Reader<'_>) -> Result<Record> {
    if !is_array(array) {
        return Err(unexpected(array, "ND4J array"));
    }
    if array.class_name().is_some_and(|class| class.contains("Complex")) {
        return Err(Error::new(Code::Unsupported, "complex arrays are not supported"));
    }

    let buffer = array.field("data");
    let block = buffer.unwrap_or(array).block().ok_or_else(|| missing("data"))?;
    let blob = Blob::memory(block, from.cx()).named(from.origin().clone());
    let mut records = Records::new(blob.reader());
    let info = records.begin_with(ARRAY, |reader| {
        if array.is_a(PROXY) {
            header_of_proxy(array, block, reader)
        } else if buffer.is_some() {
            header_of_2015(array, reader)
        } else {
            let written_by = ReleaseRange::new(Release::Rc3_9, Release::Rc3_10);
            Ok(Header { written_by, ..Header::read(reader)? })
        }
    })?;

    // The bytes in the stream are no whole record, so this one is written anew.
    Ok(records.take(info, None)?.with_compression(None))
}

/// From 0.4.0 on, a stand-in has the shape and the order as fields, and writes the buffer.
fn header_of_proxy(proxy: Item<'_>, block: &[u8], reader: &mut Reader<'_>) -> Result<Header> {
    let ordering = proxy.field("arrayOrdering").and_then(Item::integer);
    let order = Order::column_major(ordering == Some(b'f'.into()));
    let shape = unsigned_shape(&per_axis(proxy, "arrayShape", reader)?)?;
    let layout = Layout::packed(&shape, order)?;

    let written_by = Mode::starting(block)
        .map_or(ReleaseRange::ANY, Mode::written_by)
        .narrow(ReleaseRange::since(Release::V0_4_0));
    Ok(Header::new(layout, Contents::read(reader)?, written_by))
}

/// Up to 0.4-rc3.8, the array has its layout and its buffer as fields.
fn header_of_2015(array: Item<'_>, reader: &mut Reader<'_>) -> Result<Header> {
    let shape = per_axis(array, "shape", reader)?;
    let strides = per_axis(array, "stride", reader)?;
    let layout = strided_layout(&shape, &strides)?;
    let stored_offset = array.field("offset").and_then(Item::integer).unwrap_or(0);
    let offset = non_negative(stored_offset, "the offset")?;

    let contents = Contents::read_2015(reader)?;
    Ok(Header { offset, ..Header::new(layout, contents, ReleaseRange::until(Release::Rc3_8)) })
}

/// A field that has an integer for each axis.
fn per_axis(array: Item<'_>, field: &str, reader: &Reader<'_>) -> Result<Vec<i64>> {
    let integers = array.field(field).and_then(Item::integers).ok_or_else(|| missing(field))?;
    reader.cx().limits().check(Limit::Rank, integers.len() as u64, "the rank")?;
    Ok(integers)
}

fn missing(field: &str) -> Error {
    Error::new(Code::Structure, format!("a serialized array has no {field}"))
}

/// The data set that an object is, if it is one.
#[doc(hidden)]
pub fn examples_of(item: Item<'_>, from: &Reader<'_>) -> Result<Option<Examples>> {
    let is_multi = item.is_a(MULTI_DATA_SET);
    if !is_multi && !item.is_a(DATA_SET) {
        return Ok(None);
    }

    let mut examples = Examples {
        is_multi,
        features: side_of(item, "features", from)?,
        labels: side_of(item, "labels", from)?,
        ..Examples::default()
    };
    if let (Some(labels), Some(features)) = (item.field("labels"), item.field("features"))
        && !is_multi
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
fn side_of(data_set: Item<'_>, name: &str, from: &Reader<'_>) -> Result<Side> {
    let is_multi = data_set.is_a(MULTI_DATA_SET);
    let arrays_in = |field: &str| match data_set.field(field) {
        Some(arrays) if is_multi => arrays.elements(),
        Some(array) => vec![array],
        None => Vec::new(),
    };
    let mask_field = if is_multi { format!("{name}MaskArrays") } else { format!("{name}Mask") };

    let mut side = Side { arrays: Vec::new(), masks: Vec::new() };
    for array in arrays_in(name) {
        side.arrays.push(record_of(array, from)?);
    }
    for mask in arrays_in(&mask_field) {
        let mask =
            if mask.is_null() { Mask::Absent(None) } else { Mask::Present(record_of(mask, from)?) };
        side.masks.push(mask);
    }
    Ok(side)
}

pub(crate) fn texts(list: Item<'_>) -> Vec<String> {
    list.elements().into_iter().map(|name| name.text().unwrap_or_default().to_owned()).collect()
}
