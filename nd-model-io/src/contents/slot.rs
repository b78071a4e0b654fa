//! One entry of a model zip, loaded or not.

use std::sync::Arc;

use nd_core::{Array, DType, Error, ErrorKind, Result};
use nd_io::zip::{Entry, Timestamp};
use nd_serde::nd4j::Record;

use crate::entry_names::{COEFFICIENTS, is_vector};
use crate::flat::PackedVector;

#[derive(Clone, Debug)]
pub(crate) struct Slot<'a> {
    pub name: String,
    pub modified: Timestamp,
    pub content: Content<'a>,
}

#[derive(Clone, Debug)]
pub(crate) enum Content<'a> {
    Packed(Entry<'a>),
    Bytes(Vec<u8>),
    /// Shared until it is changed, so that a clone of a model costs little.
    Vector(Arc<Record>),
    /// An entry that the weights do not depend on, and that could not be read.
    Damaged(Error),
}

impl<'a> Slot<'a> {
    pub fn undated(name: &str, content: Content<'a>) -> Self {
        Self { name: name.to_owned(), modified: Timestamp::default(), content }
    }

    pub fn of_entry(entry: &Entry<'a>) -> Self {
        Self {
            name: entry.name().to_owned(),
            modified: entry.modified(),
            content: Content::Packed(entry.clone()),
        }
    }

    /// The size of the contents, but for the header of a vector.
    pub fn size(&self) -> u64 {
        match &self.content {
            Content::Packed(entry) => entry.size(),
            Content::Bytes(bytes) => bytes.len() as u64,
            Content::Vector(record) => {
                let values = record.view();
                (values.len() * values.dtype().size()) as u64
            }
            Content::Damaged(_) => 0,
        }
    }

    /// Damage is an error only in the coefficients.
    pub fn load(&self, dtype: Option<DType>) -> Result<Slot<'static>> {
        let content = match self.content.load(dtype) {
            Ok(content) => content,
            Err(error) if self.name != COEFFICIENTS && is_damage(&error) => Content::Damaged(error),
            Err(error) => return Err(error),
        };
        Ok(Slot { name: self.name.clone(), modified: self.modified, content })
    }
}

fn is_damage(error: &Error) -> bool {
    matches!(error.kind(), ErrorKind::Malformed | ErrorKind::Unsupported)
}

impl<'a> Content<'a> {
    pub const EMPTY: Self = Self::Bytes(Vec::new());

    pub fn of_row(row: Array) -> Self {
        Self::Vector(Arc::new(row.into()))
    }

    pub fn as_packed(&self) -> Option<&Entry<'a>> {
        if let Self::Packed(entry) = self { Some(entry) } else { None }
    }

    fn load(&self, dtype: Option<DType>) -> Result<Content<'static>> {
        Ok(match self {
            Self::Packed(entry) if is_vector(entry.name()) => match PackedVector::open(entry)? {
                Some(vector) => Content::Vector(Arc::new(vector.load(dtype)?)),
                None => Content::EMPTY,
            },
            Self::Packed(entry) => Content::Bytes(entry.bytes()?),
            Self::Bytes(bytes) => Content::Bytes(bytes.clone()),
            Self::Vector(record) => Content::Vector(record.clone()),
            Self::Damaged(error) => Content::Damaged(error.clone()),
        })
    }
}
