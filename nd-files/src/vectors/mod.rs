//! Word vectors as a document: in their own formats, or as words beside a matrix in npz or safetensors.

mod diff;
mod source;
mod summary;

use std::sync::Arc;

use nd_core::ndarray::Ix2;
use nd_core::{Code, DType, Error, Result};
use nd_io::{Context, Tensors, Writer};
use nd_serde::internal;
use nd_word2vec::{Embeddings, SaveOptions};

pub(crate) use self::diff::compare_by_word;
pub(crate) use self::source::Vectors;
pub use self::summary::VectorLengths;
use crate::document::{Body, Cursor};
use crate::{ConvertOptions, Document, Format, TensorSummary};

pub(crate) const VECTORS: &str = "vectors";
pub(crate) const IS_LABEL: &str = "is_label";

impl Document {
    /// Loads the word vectors that this holds.
    ///
    /// # Errors
    ///
    /// If it holds none, or they cannot be read.
    pub fn embeddings(&self) -> Result<Arc<Embeddings>> {
        if let Body::Vectors(vectors) = &self.body {
            return vectors.load();
        }
        let load = || {
            let words = self.stored_words()?.filter(|_| self.matrix().is_some()).ok_or_else(|| {
                let message = format!("expected word vectors, but this is {}; an npz needs a matrix named vectors, and strings named words", self.format());
                Error::new(Code::Unsupported, message)
            })?;
            let position = |name| self.tensors().iter().position(|tensor| tensor.name() == name);
            let mut cursor = Cursor::new(self);
            let mut take = |name, dtype| {
                position(name)
                    .map(|index| {
                        cursor.open(index)?.cast(Some(dtype)).audited(&self.cx).into_array()
                    })
                    .transpose()
            };
            let matrix = take(VECTORS, DType::F32)?
                .map(|array| array.into_typed::<f32>())
                .transpose()?
                .and_then(|matrix| matrix.into_dimensionality::<Ix2>().ok());
            let marks =
                take(IS_LABEL, DType::Bool)?.map(|array| array.into_typed::<bool>()).transpose()?;
            let marks: Vec<_> =
                marks.map_or_else(|| vec![false; words.len()], |marks| marks.into_iter().collect());
            let matrix = matrix
                .filter(|matrix| matrix.nrows() == words.len() && marks.len() == words.len())
                .ok_or_else(|| {
                    Error::new(
                        Code::Shape,
                        format!(
                            "{VECTORS} and {IS_LABEL} need a row for each of the {} words",
                            words.len()
                        ),
                    )
                })?;
            cursor.finish()?;
            nd_word2vec::internal::load_parts(
                words.into_iter().zip(marks).collect(),
                matrix,
                &self.options.vectors,
                &self.place,
                &self.cx,
            )
        };
        load().map(Arc::new).map_err(|error| error.at(&self.place))
    }

    /// The first few words and labels of word vectors.
    #[doc(hidden)]
    pub fn first_words(&self) -> &[String] {
        if let Body::Vectors(vectors) = &self.body { &vectors.summary.first_words } else { &[] }
    }

    /// How long the vectors are, if this holds word vectors.
    #[doc(hidden)]
    pub fn vector_lengths(&self) -> Option<VectorLengths> {
        if let Body::Vectors(vectors) = &self.body { Some(vectors.summary.lengths) } else { None }
    }

    /// Applies a selection of words to a file that is not in a format of vectors.
    pub(crate) fn with_selected_words(self) -> Result<Self> {
        if !nd_word2vec::internal::is_selection(&self.options.vectors) {
            return Ok(self);
        }
        self.derived(Body::Vectors(Box::new(Vectors::loaded(self.embeddings()?))))
    }

    /// Whether this holds word vectors, and all of their tensors were asked for.
    pub(crate) fn has_words(&self) -> bool {
        self.options.tensors.is_empty()
            && (matches!(self.body, Body::Vectors(_))
                || (self.matrix().is_some() && !matches!(self.stored_words(), Ok(None))))
    }

    pub(crate) fn matrix(&self) -> Option<&TensorSummary> {
        self.tensors().iter().find(|tensor| tensor.name() == VECTORS && tensor.shape().len() == 2)
    }

    fn stored_words(&self) -> Result<Option<Vec<String>>> {
        match (&self.blob, self.format()) {
            (Some(blob), Format::Npz) => internal::npz_words(blob),
            (Some(blob), Format::Safetensors) => internal::safetensors_words(blob),
            _ => Ok(None),
        }
    }

    /// The words to write beside the tensors, if the format has a place for them.
    pub(crate) fn words_for(&self, format: Format, cx: &Context) -> Result<Option<Vec<String>>> {
        match &self.body {
            _ if !self.options.tensors.is_empty() => Ok(None),
            _ if ![Format::Npz, Format::Safetensors].contains(&format) => {
                if self.has_words() {
                    cx.caution(Code::Lossy, format!("{format} has no place for the words"));
                }
                Ok(None)
            }
            Body::Vectors(vectors) => {
                vectors.warn_of_training(format, cx);
                vectors.words().map(Some)
            }
            _ => self.stored_words(),
        }
    }

    pub(crate) fn write_vectors(
        &self,
        out: &mut Writer<'_>,
        format: Format,
        options: &ConvertOptions,
    ) -> Result<()> {
        let target = format
            .of_vectors()
            .filter(|_| options.dtype.is_none_or(|dtype| dtype == DType::F32))
            .ok_or_else(|| {
                Error::new(
                    Code::Unsupported,
                    format!("{format} holds only float32; npz and safetensors hold other types"),
                )
            })?;
        let save =
            if options.escapes { SaveOptions::new().with_escaping() } else { SaveOptions::new() };
        match &self.body {
            Body::Vectors(vectors)
                if vectors.is_copy(target)
                    && self.warnings().is_empty()
                    && options.write.release().is_none() =>
            {
                vectors.copy(out)
            }
            Body::Vectors(vectors) if target.is_flat() && vectors.is_flat() => {
                nd_word2vec::internal::encode_rows(
                    vectors.rows()?,
                    vectors.shape(),
                    out,
                    target,
                    &save,
                )
            }
            _ => nd_word2vec::internal::encode(&*self.embeddings()?, out, target, &save),
        }
    }
}
