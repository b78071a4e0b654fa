#![doc = include_str!("../README.md")]
//!
//! # Overview
//!
//! - A [`Blob`] is bytes that can be read anywhere. A [`Reader`] walks them, or a stream, and turns
//!   every shortfall into an error with its place.
//! - A format's one parser is a [`Source`]. Its writer drains a [`Tensor`] into a [`Writer`], which
//!   [`save`] or [`write()`] provides.
//! - Settings go down in a [`Context`] for reading, or a [`WriteContext`]. [`Findings`] come up.

// Nearly everything here fails in the same two ways: bad bytes, or the operating system.
#![allow(clippy::missing_errors_doc)]

mod blob;
mod context;
mod deflate;
mod destination;
pub mod digits;
mod endian;
mod findings;
mod folder;
pub mod java;
mod lines_ahead;
mod memory;
mod meter;
pub mod parallel;
mod reader;
mod save;
mod source;
mod stream;
mod tensor;
mod text;
mod unpack;
mod validate;
mod values;
mod writer;
pub mod zip;

pub use crate::blob::Blob;
pub use crate::context::{Context, WriteContext};
pub use crate::destination::{Destination, Existing};
pub use crate::endian::Endian;
pub use crate::findings::Findings;
pub use crate::folder::NewFolder;
pub use crate::lines_ahead::{LineSource, LinesAhead, ParsedLine};
pub use crate::memory::{Loaded, Views};
pub use crate::meter::Meter;
pub use crate::reader::Reader;
pub use crate::save::{NewFiles, save};
pub use crate::source::{Source, TensorInfo};
pub use crate::stream::{to_bytes, write, write_seeking};
pub use crate::tensor::{Tensor, Tensors};
pub use crate::text::{Charset, Lines};
pub use crate::unpack::has_gzip_name;
pub use crate::validate::{NonFinite, check_source, validate};
pub use crate::values::RawValues;
pub use crate::writer::Writer;
