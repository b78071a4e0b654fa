//! An array as an object in a Java stream, from every release.

use nd_core::internal::Layout;
use nd_core::{Code, Error, Limit, Order, Release, ReleaseRange, Result};
use nd_io::java::Item;
use nd_io::{Blob, Reader};

use super::buffer::{Mode, non_negative};
use super::header::{Contents, Header};
use super::parser::Records;
use super::record::Record;
use crate::codec::ARRAY;
use crate::shape_info::{strided_layout, unsigned_shape};

const PROXY: &str = "org.nd4j.linalg.api.ndarray.BaseNDArrayProxy";
const ARRAY_CLASS: &str = "org.nd4j.linalg.api.ndarray.BaseNDArray";

/// Whether a Java object is an ND4J array.
pub fn is_array(item: Item<'_>) -> bool {
    item.is_a(PROXY) || item.is_a(ARRAY_CLASS)
}

/// The error for a Java object that is not `what` was expected.
pub fn unexpected(item: Item<'_>, what: &str) -> Error {
    let class = item.class_name().unwrap_or("no object of a class");
    Error::new(Code::UnknownFormat, format!("expected a Java-serialized {what}, but found {class}"))
}

/// The array that a Java object stands for; `from` is the reader that its stream came from.
///
/// # Errors
///
/// If the object is no sound array.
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
