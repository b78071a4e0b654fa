//! Delimited text: CSV, TSV, `numpy.savetxt` and `Nd4j.writeNumpy`.
//!
//! A table is read as people and spreadsheets save it. The delimiter, the decimal mark and the
//! header are worked out. Below the header, every line of the table's width is a record. Only what
//! cannot be one is passed over, and a [`TableSummary`] says what that was. Whatever could be read
//! in two ways is an error that names the [`TableOptions`] setting.
//!
//! ```
//! use nd_serde::{csv, ndarray::array};
//!
//! let text = "Measurements\r\n\r\nlength;width\r\n5,1;3,5\r\n7;3,2\r\n";
//! assert_eq!(csv::read(text.as_bytes())?, array![[5.1, 3.5], [7.0, 3.2]].into());
//! # Ok::<(), nd_serde::Error>(())
//! ```
//!
//! The result has rank 2. It is `float64`, unless that would round integers that `int64` or
//! `uint64` can hold. Floats are written with the digits that read back exactly as `float64`.

// `dialect` decides how a text is laid out, from a `sample` of it. `records` then reads it row by
// row: once for the `survey` that checks every cell, and again for the `values`.
pub(crate) mod arriving;
mod cell;
mod classes;
mod columns;
pub(crate) mod dataset;
mod decimal;
mod delimiters;
mod dialect;
pub(crate) mod encode;
mod evidence;
mod first_row;
mod glance;
mod header;
pub(crate) mod labelled;
mod lines;
pub(crate) mod options;
mod outline;
mod records;
mod row;
mod rows;
pub(crate) mod sample;
pub(crate) mod sequence;
mod summary;
mod survey;
pub(crate) mod table;
mod values;

use std::io::Read;
use std::path::Path;

use nd_core::{Array, DType, Report, Result};
use nd_io::{Blob, Context};

pub use self::dataset::{Labels, load_dataset, load_dataset_with, read_dataset, read_dataset_with};
pub use self::decimal::DecimalMark;
pub use self::options::{Header, TableOptions};
pub use self::summary::{ColumnSummary, ColumnType, TableSummary};
use self::table::Table;
use crate::verbs::take_only_array;

crate::verbs::writing_verbs!(|out, tensor| encode::encode_table(out, tensor, b',', DType::F64));

/// Loads a table of numbers.
///
/// # Errors
///
/// If the file cannot be read, a cell is empty or no number, rows differ in length, or the text can
/// be read in two ways.
pub fn load(path: impl AsRef<Path>) -> Result<Array> {
    load_with(path, &TableOptions::new())
}

/// Like [`load`], with options.
///
/// # Errors
///
/// As for [`load`].
pub fn load_with(path: impl AsRef<Path>, options: &TableOptions) -> Result<Array> {
    take(&Blob::open(path.as_ref(), &Context::reading(&options.read))?, options)
}

/// Reads a stream to its end as a table of numbers.
///
/// # Errors
///
/// As for [`load`].
pub fn read(stream: impl Read) -> Result<Array> {
    read_with(stream, &TableOptions::new())
}

/// Like [`read`], with options.
///
/// # Errors
///
/// As for [`load`].
pub fn read_with(mut stream: impl Read, options: &TableOptions) -> Result<Array> {
    take(&Blob::spool(&mut stream, &Context::reading(&options.read))?, options)
}

/// Checks every cell of a table of numbers, with the parser that [`load`] uses.
pub fn validate(path: impl AsRef<Path>) -> Report {
    validate_with(path, &TableOptions::new())
}

/// Like [`validate`], with options such as the delimiter and the encoding.
pub fn validate_with(path: impl AsRef<Path>, options: &TableOptions) -> Report {
    nd_io::validate("csv", path.as_ref(), &options.read, |blob| {
        nd_io::check_source(&mut Table::open(blob, options)?.source()?, blob.cx())
    })
}

fn take(blob: &Blob<'_>, options: &TableOptions) -> Result<Array> {
    // A bare array fails on a warning, and a table's advice is no reason to fail.
    Table::open_without_advice(blob, options)
        .and_then(|table| take_only_array(table.source()?, &options.read, blob.cx()))
        .map_err(|error| error.at(blob.place()))
}
