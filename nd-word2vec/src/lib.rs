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
mod files;
mod format;
mod huffman;
mod input;
#[cfg(feature = "mmap")]
mod mapped;
mod options;
mod query;
mod reader;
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
#[doc(hidden)]
pub use crate::input::Input;
#[cfg(feature = "mmap")]
pub use crate::mapped::MappedEmbeddings;
pub use crate::options::{LoadOptions, Only, SaveOptions};
pub use crate::query::{Neighbor, Query};
pub use crate::reader::{Row, RowReader};
pub use crate::word::Word;
pub use crate::writer::RowWriter;
