//! Tests through the crate's interface.

#![allow(clippy::unwrap_used)]

mod bad_input;
mod formats;
mod odd_words;
mod queries;

use nd_word2vec::{Embeddings, Format, Word};

fn read(text: impl AsRef<[u8]>) -> Embeddings {
    Embeddings::read(text.as_ref()).unwrap()
}

fn written(embeddings: &Embeddings, format: Format) -> Vec<u8> {
    let mut bytes = Vec::new();
    embeddings.write(&mut bytes, format).unwrap();
    bytes
}

fn texts(embeddings: &Embeddings) -> Vec<&str> {
    embeddings.words().iter().map(Word::text).collect()
}
