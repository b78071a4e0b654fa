//! Word, paragraph and sequence vectors: the files of DL4J, word2vec, GloVe and gensim, and queries.
//!
//! ```
//! use nd_word2vec::{Embeddings, Format};
//!
//! let words = Embeddings::read("day 1 0\nnight 0.9 0.1\ncat 0 1\n".as_bytes())?;
//! assert_eq!(words.nearest("day", 1)?[0].word(), "night");
//!
//! let mut zip = Vec::new();
//! words.write(&mut zip, Format::Dl4jWord2Vec)?;
//! assert_eq!(Embeddings::read(zip.as_slice())?.vector("cat")?, [0.0, 1.0]);
//! # Ok::<(), nd_word2vec::Error>(())
//! ```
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

pub use nd_core::{Error, ReadOptions, Report, Result, Saved, Warning, WriteOptions, ndarray};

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
