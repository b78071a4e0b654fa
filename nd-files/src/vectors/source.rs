//! The rows of word vectors as tensors.

use std::sync::Arc;

use nd_core::internal::{Layout, Slice, SliceMut, cast_slice};
use nd_core::{Code, DType, Error, Order, Place, Result};
use nd_io::{Findings, Source, TensorInfo, Writer};
use nd_word2vec::internal::{self, Input};
use nd_word2vec::{Embeddings, LoadOptions, RowReader};

use super::summary::Summary;
use super::{IS_LABEL, VECTORS};
use crate::{Format, OpenOptions};

/// Word vectors whose rows have been counted.
#[derive(Debug)]
pub(crate) struct Vectors {
    origin: Origin,
    preloaded: Option<Arc<Embeddings>>,
    dimensions: usize,
    pub summary: Summary,
}

#[derive(Debug)]
enum Origin {
    File(Input, Box<LoadOptions>),
    Memory(Arc<Embeddings>),
}

impl Vectors {
    pub fn open(input: &Input, options: &OpenOptions) -> Result<Self> {
        let origin = Origin::File(input.clone(), options.vectors.clone().into());
        if options.preloads {
            let embeddings = Arc::new(internal::load(input, &options.vectors)?);
            // A query has no use for the lengths, which would cost another pass over the values.
            let mut summary = Summary::default();
            for word in embeddings.words() {
                summary.add_word(word.text(), word.is_label());
            }
            let dimensions = embeddings.dimensions();
            return Ok(Self { origin, preloaded: Some(embeddings), dimensions, summary });
        }

        let mut rows = internal::read_rows(input, &options.vectors)?;
        let mut summary = Summary::default();
        while let Some(row) = rows.next_row()? {
            summary.add_word(row.word(), row.is_label());
            summary.add_vector(row.vector());
        }
        Ok(Self { origin, preloaded: None, dimensions: rows.dimensions().unwrap_or(0), summary })
    }

    pub fn loaded(embeddings: Arc<Embeddings>) -> Self {
        let mut summary = Summary::default();
        for (word, vector) in embeddings.words().iter().zip(embeddings.vectors().rows()) {
            summary.add_word(word.text(), word.is_label());
            summary.add_vector(vector.as_slice().unwrap_or_default());
        }
        let dimensions = embeddings.dimensions();
        Self { origin: Origin::Memory(embeddings), preloaded: None, dimensions, summary }
    }

    /// The number of words, and the length of their vectors.
    pub fn shape(&self) -> (usize, usize) {
        (self.summary.is_label.len(), self.dimensions)
    }

    pub fn has_labels(&self) -> bool {
        self.summary.is_label.contains(&true)
    }

    pub fn load(&self) -> Result<Arc<Embeddings>> {
        match (&self.origin, &self.preloaded) {
            (Origin::Memory(embeddings), _) | (_, Some(embeddings)) => Ok(embeddings.clone()),
            (Origin::File(input, options), None) => internal::load(input, options).map(Arc::new),
        }
    }

    pub fn rows(&self) -> Result<RowReader> {
        match &self.origin {
            Origin::File(input, options) => internal::read_rows(input, options),
            Origin::Memory(embeddings) => Ok(internal::rows_of(embeddings.clone())),
        }
    }

    pub fn words(&self) -> Result<Vec<String>> {
        let mut rows = self.rows()?;
        let mut words = Vec::new();
        while let Some(row) = rows.next_row()? {
            words.push(row.word().to_owned());
        }
        Ok(words)
    }

    /// Whether the rows are all that the file holds.
    pub fn is_flat(&self) -> bool {
        matches!(&self.origin, Origin::File(input, _) if input.format().is_flat())
    }

    pub fn warn_of_non_finite(&self, place: &Place, findings: &Findings) {
        self.summary.non_finite.warn(place, findings);
    }

    pub fn warn_of_training(&self, format: Format, findings: &Findings) {
        let Origin::File(input, _) = &self.origin else { return };
        if !input.format().is_flat() && input.format() != nd_word2vec::Format::Dl4jParagraphText {
            let message =
                format!("{format} has no place for the counts, or for what further training needs");
            findings.caution(Code::Lossy, message);
        }
    }

    pub fn is_copy(&self, target: nd_word2vec::Format) -> bool {
        let Origin::File(input, options) = &self.origin else { return false };
        input.format() == target && !internal::is_selection(options)
    }

    /// Checks what lies beside the rows, and then copies the bytes.
    pub fn copy(&self, out: &mut Writer<'_>) -> Result<()> {
        let Origin::File(input, _) = &self.origin else { return Ok(()) };
        input.check_entries()?;
        out.put_all(&mut input.reader()?)
    }

    pub fn source(&self) -> Result<impl Source + use<>> {
        let (words, dimensions) = self.shape();
        let matrix = Layout::packed(&[words, dimensions], Order::C)?;
        let mut tensors = vec![TensorInfo::new(VECTORS, DType::F32, matrix, true)];
        if self.has_labels() {
            let marks = Layout::packed(&[words], Order::C)?;
            tensors.push(TensorInfo::new(IS_LABEL, DType::Bool, marks, true));
        }

        Ok(Parser {
            rows: self.rows()?,
            tensors: tensors.into_iter(),
            pending: Vec::new(),
            is_label: self.summary.is_label.clone(),
            taken: 0,
        })
    }
}

struct Parser {
    rows: RowReader,
    tensors: std::vec::IntoIter<TensorInfo>,
    /// The row that is being given out.
    pending: Vec<f32>,
    is_label: Vec<bool>,
    /// How much of the row, or of the marks, has been given out.
    taken: usize,
}

impl Parser {
    fn fill_marks(&mut self, out: SliceMut<'_>) {
        let marks = &self.is_label[self.taken..][..out.len()];
        self.taken += marks.len();
        cast_slice(Slice::new(marks), out);
    }

    fn fill_values(&mut self, mut out: SliceMut<'_>) -> Result<()> {
        let mut filled = 0;
        while filled < out.len() {
            if self.taken == self.pending.len() {
                let Some(row) = self.rows.next_row()? else {
                    return Err(Error::new(Code::Io, "the file changed while it was read"));
                };
                row.vector().clone_into(&mut self.pending);
                self.taken = 0;
            }

            let len = (self.pending.len() - self.taken).min(out.len() - filled);
            let values = &self.pending[self.taken..][..len];
            cast_slice(Slice::new(values), out.range(filled..filled + len));
            self.taken += len;
            filled += len;
        }
        Ok(())
    }
}

impl Source for Parser {
    fn next(&mut self) -> Result<Option<TensorInfo>> {
        self.taken = 0;
        Ok(self.tensors.next())
    }

    fn fill(&mut self, out: SliceMut<'_>) -> Result<()> {
        if out.dtype() == DType::Bool {
            self.fill_marks(out);
            return Ok(());
        }
        self.fill_values(out)
    }

    fn finish(&mut self) -> Result<()> {
        Ok(())
    }
}
