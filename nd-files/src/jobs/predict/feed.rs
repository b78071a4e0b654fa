//! One input of a model, taken from a document some examples at a time.

use std::collections::VecDeque;

use std::sync::Arc;

use nd_core::internal::{Buffer, Layout};
use nd_core::{Array, ArrayView, DType, Order, Place, Result};
use nd_io::Tensors;
use nd_serde::internal::BatchOutline;

use super::padding::corner;
use crate::Document;
use crate::document::Cursor;

pub(super) struct Feed<'d> {
    document: &'d Document,
    /// The tensor's position in the document's list.
    index: usize,
    cursor: Cursor<'d>,
    shape: Vec<usize>,
    values: Values,
    taken: usize,
    stretches: VecDeque<Stretch>,
}

enum Values {
    Unopened,
    /// The cursor's parser has the next example next.
    Streamed,
    /// An example's values are spread over the file, as in `f` order.
    Held(Array),
}

/// Examples in a row that have one shape. Joining batches may have padded them beyond it.
struct Stretch {
    examples: usize,
    /// `None` for batches that lack this mask, so that joining them made one up.
    example_shape: Option<Vec<usize>>,
}

impl<'d> Feed<'d> {
    /// `batches` are empty unless the document is joined from some.
    pub fn new(document: &'d Document, index: usize, batches: &[Arc<BatchOutline>]) -> Self {
        let tensor = &document.tensors()[index];
        let shape = tensor.shape().to_vec();
        let stretches = match batches {
            [] => merged(Stretch::of_shape(&shape)),
            _ => merged(batches.iter().filter_map(|batch| Stretch::in_batch(batch, tensor.name()))),
        };
        let cursor = Cursor::new(document);
        Self { document, index, cursor, shape, values: Values::Unopened, taken: 0, stretches }
    }

    pub fn place(&self) -> &Place {
        &self.document.place
    }

    /// Of the whole tensor.
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    pub fn remaining(&self) -> usize {
        self.shape.first().map_or(0, |examples| examples - self.taken)
    }

    /// How many of the next examples have one shape.
    pub fn alike_examples(&self) -> usize {
        self.stretches.front().map_or(0, |stretch| stretch.examples)
    }

    /// False for a mask that none of the batches has.
    pub fn has_stored_values(&self) -> bool {
        self.stretches.iter().any(|stretch| stretch.example_shape.is_some())
    }

    /// The shape of what [`take`](Self::take) would give.
    pub fn next_shape(&self, examples: Option<usize>) -> Option<Vec<usize>> {
        let Some(examples) = examples else { return Some(self.shape.clone()) };
        let example_shape = self.stretches.front()?.example_shape.as_deref()?;
        Some([&[examples], example_shape].concat())
    }

    /// Gives the values another shape, before any are taken.
    pub fn reshape(&mut self, shape: &[usize]) -> Result<()> {
        self.values = Values::Held(self.load()?.reshape(shape, Order::C)?);
        self.shape = shape.to_vec();
        self.stretches = merged(Stretch::of_shape(shape));
        Ok(())
    }

    /// The next examples, which must be [alike](Self::alike_examples), or else the whole tensor.
    ///
    /// `None` if their batches lack this mask.
    pub fn take(&mut self, examples: Option<usize>) -> Result<Option<Array>> {
        let Some(examples) = examples else {
            self.taken += self.remaining();
            return self.load().map(Some);
        };

        let shape = self.next_shape(Some(examples));
        let padded = self.read(examples)?;
        self.taken += examples;
        if self.document.batch_count().is_some() {
            self.report_share_taken()?;
        }
        if let Some(stretch) = self.stretches.front_mut() {
            stretch.examples -= examples;
            if stretch.examples == 0 {
                self.stretches.pop_front();
            }
        }
        shape.map(|shape| cropped(padded, &shape)).transpose()
    }

    /// Runs the checks at the end of the input, such as a checksum.
    pub fn finish(mut self) -> Result<()> {
        self.cursor.finish()
    }

    /// Each part of joined batches passes over all their files, so the bytes read overstate the progress.
    fn report_share_taken(&self) -> Result<()> {
        let tensors = self.cursor.list().iter();
        let total =
            tensors.map(|info| info.layout.len() as f64 * info.dtype.size() as f64).sum::<f64>();
        let meter = self.document.cx.meter();
        meter.begin(total as u64);
        meter.advance((total * self.taken as f64 / self.shape[0] as f64) as u64)
    }

    fn load(&mut self) -> Result<Array> {
        match &self.values {
            Values::Held(array) => Ok(array.clone()),
            Values::Unopened | Values::Streamed => self.cursor.open(self.index)?.into_array(),
        }
    }

    fn read(&mut self, examples: usize) -> Result<Array> {
        if let Values::Unopened = self.values {
            self.values = self.open()?;
        }
        if let Values::Held(array) = &self.values {
            let batch = array.view().slice_axis(0, self.taken..self.taken + examples)?;
            self.document.cx.meter().advance(byte_size(&batch))?;
            return batch.pack(Order::C);
        }

        let layout = Layout::packed(&[&[examples], &self.shape[1..]].concat(), Order::C)?;
        let mut values = Buffer::zeros(self.dtype(), layout.len())?;
        self.cursor.fill(values.as_slice_mut())?;
        layout.array(values)
    }

    fn open(&mut self) -> Result<Values> {
        if self.cursor.list()[self.index].layout == Layout::packed(&self.shape, Order::C)? {
            self.cursor.seek(self.index)?;
            return Ok(Values::Streamed);
        }

        let array = self.load()?;
        // The file has been read, so the progress starts again for the longer work of running.
        self.document.cx.meter().begin(byte_size(&array.view()));
        Ok(Values::Held(array))
    }

    fn dtype(&self) -> DType {
        self.cursor.list()[self.index].dtype
    }
}

impl Stretch {
    /// `None` if there are no examples.
    fn of_shape(shape: &[usize]) -> Option<Self> {
        let (&examples @ 1.., example_shape) = shape.split_first()? else { return None };
        Some(Self { examples, example_shape: Some(example_shape.to_vec()) })
    }

    /// A batch's share of the tensor of this name.
    fn in_batch(batch: &BatchOutline, name: &str) -> Option<Self> {
        if let Some(tensor) = batch.tensors.iter().find(|tensor| tensor.name == name) {
            return Self::of_shape(tensor.shape());
        }
        let another = Self::of_shape(batch.tensors.first()?.shape())?;
        Some(Self { example_shape: None, ..another })
    }
}

/// Makes one of the neighbours that have the same shape.
fn merged(stretches: impl IntoIterator<Item = Stretch>) -> VecDeque<Stretch> {
    let mut merged = VecDeque::<Stretch>::new();
    for stretch in stretches {
        match merged.back_mut() {
            Some(last) if last.example_shape == stretch.example_shape => {
                last.examples += stretch.examples;
            }
            _ => merged.push_back(stretch),
        }
    }
    merged
}

fn byte_size(view: &ArrayView<'_>) -> u64 {
    view.len() as u64 * view.dtype().size() as u64
}

fn cropped(padded: Array, shape: &[usize]) -> Result<Array> {
    if padded.shape() == shape {
        return Ok(padded);
    }
    corner(padded.view(), shape, ArrayView::slice_axis)?.pack(Order::C)
}
