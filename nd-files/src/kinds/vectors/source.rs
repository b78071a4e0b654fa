//! The rows of word vectors as tensors.

use nd_core::internal::{Layout, Slice, SliceMut, cast_slice};
use nd_core::{Code, DType, Error, Order, Result};
use nd_io::{Source, TensorInfo};
use nd_word2vec::RowReader;

use super::summary::Summary;
use super::{IS_LABEL, VECTORS};

/// The matrix, and the marks if any word is a label.
pub(super) fn tensors(summary: &Summary) -> Result<Vec<TensorInfo>> {
    let matrix = Layout::packed(&[summary.words(), summary.dimensions], Order::C)?;
    let mut tensors = vec![TensorInfo::new(VECTORS, DType::F32, matrix, true)];
    if summary.has_labels() {
        let marks = Layout::packed(&[summary.words()], Order::C)?;
        tensors.push(TensorInfo::new(IS_LABEL, DType::Bool, marks, true));
    }
    Ok(tensors)
}

pub(super) struct Parser {
    rows: RowReader,
    tensors: std::vec::IntoIter<TensorInfo>,
    /// The row that is being given out.
    pending: Vec<f32>,
    is_label: Vec<bool>,
    /// How much of the row, or of the marks, has been given out.
    taken: usize,
}

impl Parser {
    pub fn new(rows: RowReader, summary: &Summary) -> Result<Self> {
        Ok(Self {
            rows,
            tensors: tensors(summary)?.into_iter(),
            pending: Vec::new(),
            is_label: summary.is_label.clone(),
            taken: 0,
        })
    }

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
