#![doc = include_str!("../README.md")]
//!
//! # Overview
//!
//! [`Embeddings`] holds a whole file. [`RowReader`] and [`RowWriter`] pass one word at a time, and
//! `MappedEmbeddings` queries a word2vec binary where it lies.

mod archive;
mod codec;
mod detect;
mod embeddings;
mod extras;
mod fields;
mod fingerprints;
mod format;
mod huffman;
mod input;
#[doc(hidden)]
pub mod internal;
mod lines;
mod load;
#[cfg(feature = "mmap")]
mod mapped;
mod options;
mod original;
mod query;
mod reader;
mod save;
mod spelling;
mod suggest;
mod validate;
mod vocabulary;
mod word;
mod writer;

pub use nd_core::{
    self, Array, ArrayView, ArrayViewMut, Code, DType, Error, ErrorKind, Limit, Limits, Order,
    Progress, ReadOptions, Release, Report, Result, Saved, Warning, WriteOptions, half, ndarray,
};

pub use crate::embeddings::Embeddings;
pub use crate::format::Format;
#[cfg(feature = "mmap")]
pub use crate::mapped::MappedEmbeddings;
pub use crate::options::{LoadOptions, SaveOptions};
pub use crate::query::{Neighbor, Query};
pub use crate::reader::{Row, RowReader};
pub use crate::word::{Only, Word};
pub use crate::writer::RowWriter;
