//! Word vectors as a document: in their own formats, or as words beside a matrix in npz or safetensors.

mod diff;
mod source;
mod summary;

use std::sync::Arc;

use nd_core::internal::list;
use nd_core::ndarray::Ix2;
use nd_core::{Array, Code, DType, Error, Result, Warning};
use nd_io::{Findings, Tensors, Writer};
use nd_serde::internal::{npz_words, safetensors_words};
use nd_word2vec::{Embeddings, SaveOptions, internal};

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
        match &self.body {
            Body::Vectors(vectors) => vectors.load(),
            _ => self.embeddings_of_arrays().map(Arc::new).map_err(|error| error.at(&self.place)),
        }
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

    fn embeddings_of_arrays(&self) -> Result<Embeddings> {
        let Some(words) = self.stored_words()?.filter(|_| self.matrix().is_some()) else {
            let message = format!(
                "expected word vectors, but this is {}; an npz needs a matrix named vectors, and strings named words",
                self.format()
            );
            return Err(Error::new(Code::Unsupported, message));
        };
        let misfit = || {
            let message = format!(
                "{VECTORS} and {IS_LABEL} need a row for each of the {} words",
                words.len()
            );
            Error::new(Code::Shape, message)
        };

        let matrix = self.load_as(VECTORS, DType::F32)?.ok_or_else(misfit)?;
        let matrix = matrix.into_typed::<f32>()?.into_dimensionality::<Ix2>()?;
        let marks = self.label_marks()?.unwrap_or_else(|| vec![false; words.len()]);
        if matrix.nrows() != words.len() || marks.len() != words.len() {
            return Err(misfit());
        }

        let words = words.into_iter().zip(marks).collect();
        internal::load_parts(words, matrix, &self.options.vectors, &self.place, &self.cx)
    }

    fn label_marks(&self) -> Result<Option<Vec<bool>>> {
        let Some(marks) = self.load_as(IS_LABEL, DType::Bool)? else { return Ok(None) };
        Ok(Some(marks.into_typed::<bool>()?.into_iter().collect()))
    }

    fn load_as(&self, name: &str, dtype: DType) -> Result<Option<Array>> {
        let Some(index) = self.tensors().iter().position(|tensor| tensor.name() == name) else {
            return Ok(None);
        };
        let mut cursor = Cursor::new(self);
        let array =
            cursor.open(index)?.cast(Some(dtype)).audited(self.cx.findings()).into_array()?;
        cursor.finish()?;
        Ok(Some(array))
    }

    /// Applies a selection of words to a file that is not in a format of vectors.
    pub(crate) fn with_selected_words(self) -> Result<Self> {
        if !internal::is_selection(&self.options.vectors) {
            return Ok(self);
        }
        let vectors = Vectors::loaded(self.embeddings()?);

        let mut left_out = self.tensors_beside_vectors();
        left_out.extend(self.metadata()?.keys().map(|key| format!("the metadata {key:?}")));
        if !left_out.is_empty() {
            let message = format!("a selection of words leaves out {}", list(left_out));
            self.cx.findings().warn(Warning::new(Code::Lossy, self.place.clone(), message));
        }
        self.derived(Body::Vectors(Box::new(vectors)))
    }

    /// Whether this holds word vectors, and all of their tensors were asked for.
    pub(crate) fn has_words(&self) -> bool {
        if !self.options.tensors.is_empty() {
            return false;
        }
        matches!(self.body, Body::Vectors(_))
            || (self.matrix().is_some() && !matches!(self.stored_words(), Ok(None)))
    }

    /// The zip in which DL4J saves such vectors.
    pub(crate) fn zip_for_vectors(&self) -> Format {
        let has_labels = match &self.body {
            Body::Vectors(vectors) => vectors.has_labels(),
            // Marks that cannot be read will fail the conversion.
            _ => self
                .label_marks()
                .is_ok_and(|marks| marks.is_some_and(|marks| marks.contains(&true))),
        };
        if has_labels { Format::Dl4jParagraphVectors } else { Format::Dl4jWord2Vec }
    }

    pub(crate) fn matrix(&self) -> Option<&TensorSummary> {
        self.tensors().iter().find(|tensor| tensor.name() == VECTORS && tensor.shape().len() == 2)
    }

    fn tensors_beside_vectors(&self) -> Vec<String> {
        let names = self.tensors().iter().map(TensorSummary::name);
        names
            .filter(|name| ![VECTORS, IS_LABEL].contains(name))
            .map(|name| format!("the tensor {name}"))
            .collect()
    }

    /// The words of an npz or of safetensors.
    pub(crate) fn stored_words(&self) -> Result<Option<Vec<String>>> {
        match (&self.blob, self.format()) {
            (Some(blob), Format::Npz) => npz_words(blob),
            (Some(blob), Format::Safetensors) => safetensors_words(blob),
            _ => Ok(None),
        }
    }

    /// The words to write beside the tensors, if the format has a place for them.
    pub(crate) fn words_for(
        &self,
        format: Format,
        findings: &Findings,
    ) -> Result<Option<Vec<String>>> {
        if !self.options.tensors.is_empty() {
            return Ok(None);
        }
        if let Body::Vectors(vectors) = &self.body {
            vectors.warn_of_training(format, findings);
        }
        match &self.body {
            _ if ![Format::Npz, Format::Safetensors].contains(&format) => Ok(None),
            Body::Vectors(vectors) => vectors.words().map(Some),
            _ => self.stored_words(),
        }
    }

    pub(crate) fn write_vectors(
        &self,
        out: &mut Writer<'_>,
        format: Format,
        options: &ConvertOptions,
    ) -> Result<()> {
        let is_float32 = options.dtype.is_none_or(|dtype| dtype == DType::F32);
        let Some(target) = format.of_vectors().filter(|_| is_float32) else {
            let message =
                format!("{format} holds only float32; npz and safetensors hold other types");
            return Err(Error::new(Code::Unsupported, message));
        };
        let save =
            if options.escapes { SaveOptions::new().with_escaping() } else { SaveOptions::new() };

        if let Body::Vectors(vectors) = &self.body {
            let needs_no_change = self.warnings().is_empty() && options.write.release().is_none();
            if vectors.is_copy(target) && needs_no_change {
                return vectors.copy(out);
            }
            if target.is_flat() && vectors.is_flat() {
                return internal::encode_rows(vectors.rows()?, vectors.shape(), out, target, &save);
            }
        }

        let embeddings = self.embeddings()?;
        self.warn_of_losses(format, out.findings())?;
        for tensor in self.tensors_beside_vectors() {
            out.findings().caution(Code::Lossy, format!("{format} has no place for {tensor}"));
        }
        internal::encode(&embeddings, out, target, &save)
    }
}
