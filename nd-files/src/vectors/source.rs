//! The rows of word vectors as tensors.

use std::sync::Arc;

use nd_core::internal::{Layout, Slice, SliceMut, cast_slice};
use nd_core::{Code, DType, Error, Order, Result};
use nd_io::{Context, Source, TensorInfo, Writer};
use nd_word2vec::{Embeddings, Input, LoadOptions, RowReader};

use super::{IS_LABEL, VECTORS};
use crate::{Format, OpenOptions};

const FIRST_WORDS: usize = 8;

/// Word vectors whose rows have been counted.
#[derive(Debug)]
pub(crate) struct Vectors {
    origin: Origin,
    preloaded: Option<Arc<Embeddings>>,
    pub shape: (usize, usize),
    pub first_words: Vec<String>,
    is_label: Vec<bool>,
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
            let loaded = Self::loaded(Embeddings::of_input(input, &options.vectors)?.into());
            return Ok(Self { origin, preloaded: Some(loaded.load()?), ..loaded });
        }
        let (mut rows, mut first_words, mut is_label) =
            (RowReader::of_input(input, &options.vectors)?, Vec::new(), Vec::new());
        while let Some(row) = rows.next_row()? {
            first_words.extend((is_label.len() < FIRST_WORDS).then(|| row.word().to_owned()));
            is_label.push(row.is_label());
        }
        let shape = (is_label.len(), rows.dimensions().unwrap_or(0));
        Ok(Self { origin, preloaded: None, shape, first_words, is_label })
    }

    pub fn loaded(embeddings: Arc<Embeddings>) -> Self {
        let words = embeddings.words();
        Self {
            shape: (embeddings.len(), embeddings.dimensions()),
            first_words: words
                .iter()
                .take(FIRST_WORDS)
                .map(|word| word.text().to_owned())
                .collect(),
            is_label: words.iter().map(|word| word.is_label()).collect(),
            origin: Origin::Memory(embeddings),
            preloaded: None,
        }
    }

    pub fn load(&self) -> Result<Arc<Embeddings>> {
        match (&self.origin, &self.preloaded) {
            (Origin::Memory(embeddings), _) | (_, Some(embeddings)) => Ok(embeddings.clone()),
            (Origin::File(input, options), None) => {
                Embeddings::of_input(input, options).map(Arc::new)
            }
        }
    }

    pub fn rows(&self) -> Result<RowReader> {
        match &self.origin {
            Origin::File(input, options) => RowReader::of_input(input, options),
            Origin::Memory(embeddings) => Ok(RowReader::of_embeddings(embeddings.clone())),
        }
    }

    pub fn words(&self) -> Result<Vec<String>> {
        let mut rows = self.rows()?;
        std::iter::from_fn(|| {
            rows.next_row().map(|row| row.map(|row| row.word().to_owned())).transpose()
        })
        .collect()
    }

    /// Whether the rows are all that the file holds.
    pub fn is_flat(&self) -> bool {
        matches!(&self.origin, Origin::File(input, _) if input.format().is_flat())
    }

    pub fn warn_of_training(&self, format: Format, cx: &Context) {
        if matches!(&self.origin, Origin::File(input, _) if !input.format().is_flat() && input.format() != nd_word2vec::Format::Dl4jParagraphText)
        {
            cx.caution(
                Code::Lossy,
                format!("{format} has no place for the counts, or for what further training needs"),
            );
        }
    }

    pub fn is_copy(&self, target: nd_word2vec::Format) -> bool {
        matches!(&self.origin, Origin::File(input, options) if input.format() == target && !options.is_selection())
    }

    /// Checks what lies beside the rows, and then copies the bytes.
    pub fn copy(&self, out: &mut Writer<'_>) -> Result<()> {
        let Origin::File(input, _) = &self.origin else { return Ok(()) };
        input.check_entries().and_then(|()| out.put_all(&mut input.reader()?))
    }

    pub fn source(&self) -> Result<impl Source + use<>> {
        let (words, dimensions) = self.shape;
        let mut tensors = vec![TensorInfo::new(
            VECTORS,
            DType::F32,
            Layout::packed(&[words, dimensions], Order::C)?,
            true,
        )];
        if self.is_label.contains(&true) {
            tensors.push(TensorInfo::new(
                IS_LABEL,
                DType::Bool,
                Layout::packed(&[words], Order::C)?,
                true,
            ));
        }
        Ok(Parser {
            rows: self.rows()?,
            tensors: tensors.into_iter(),
            pending: Vec::new(),
            is_label: self.is_label.clone(),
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

impl Source for Parser {
    fn next(&mut self) -> Result<Option<TensorInfo>> {
        self.taken = 0;
        Ok(self.tensors.next())
    }

    fn fill(&mut self, mut out: SliceMut<'_>) -> Result<()> {
        if out.dtype() == DType::Bool {
            self.taken += out.len();
            cast_slice(Slice::new(&self.is_label[self.taken - out.len()..self.taken]), out);
            return Ok(());
        }
        let mut filled = 0;
        while filled < out.len() {
            if self.taken == self.pending.len() {
                let row = self
                    .rows
                    .next_row()?
                    .ok_or_else(|| Error::new(Code::Io, "the file changed while it was read"))?;
                row.vector().clone_into(&mut self.pending);
                self.taken = 0;
            }
            let len = (self.pending.len() - self.taken).min(out.len() - filled);
            cast_slice(
                Slice::new(&self.pending[self.taken..][..len]),
                out.range(filled..filled + len),
            );
            (self.taken, filled) = (self.taken + len, filled + len);
        }
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        Ok(())
    }
}
