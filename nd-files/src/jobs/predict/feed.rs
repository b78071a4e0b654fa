//! One input of a model, taken from a document some examples at a time.

use std::collections::VecDeque;

use nd_core::internal::{Buffer, Layout};
use nd_core::{Array, ArrayView, DType, Order, Place, Result};
use nd_io::Tensors;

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
    example_shape: Vec<usize>,
}

impl<'d> Feed<'d> {
    /// `batch_shapes` are those of the tensor's parts, if it is joined from batches.
    pub fn new(document: &'d Document, index: usize, batch_shapes: &[Vec<usize>]) -> Self {
        let shape = document.tensors()[index].shape().to_vec();
        let stretches = match batch_shapes {
            [] => stretches([&shape]),
            _ => stretches(batch_shapes),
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

    pub fn next_example_shape(&self) -> &[usize] {
        self.stretches.front().map_or(&[], |stretch| &stretch.example_shape)
    }

    /// The shape of what [`take`](Self::take) would give.
    pub fn next_shape(&self, examples: Option<usize>) -> Vec<usize> {
        match examples {
            Some(examples) => [&[examples], self.next_example_shape()].concat(),
            None => self.shape.clone(),
        }
    }

    /// Gives the values another shape, before any are taken.
    pub fn reshape(&mut self, shape: &[usize]) -> Result<()> {
        self.values = Values::Held(self.load()?.reshape(shape, Order::C)?);
        self.shape = shape.to_vec();
        self.stretches = stretches([&self.shape]);
        Ok(())
    }

    /// The next examples, which must be [alike](Self::alike_examples), or else the whole tensor.
    pub fn take(&mut self, examples: Option<usize>) -> Result<Array> {
        let Some(examples) = examples else {
            self.taken += self.remaining();
            return self.load();
        };

        let shape = self.next_shape(Some(examples));
        let padded = self.read(examples)?;
        self.taken += examples;
        if let Some(stretch) = self.stretches.front_mut() {
            stretch.examples -= examples;
            if stretch.examples == 0 {
                self.stretches.pop_front();
            }
        }
        cropped(padded, &shape)
    }

    /// Runs the checks at the end of the input, such as a checksum.
    pub fn finish(mut self) -> Result<()> {
        self.cursor.finish()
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

fn stretches<'s>(batch_shapes: impl IntoIterator<Item = &'s Vec<usize>>) -> VecDeque<Stretch> {
    let mut stretches = VecDeque::<Stretch>::new();
    for shape in batch_shapes {
        let Some((&examples @ 1.., example_shape)) = shape.split_first() else { continue };
        match stretches.back_mut() {
            Some(last) if last.example_shape == example_shape => last.examples += examples,
            _ => stretches.push_back(Stretch { examples, example_shape: example_shape.to_vec() }),
        }
    }
    stretches
}

fn byte_size(view: &ArrayView<'_>) -> u64 {
    view.len() as u64 * view.dtype().size() as u64
}

fn cropped(padded: Array, shape: &[usize]) -> Result<Array> {
    if padded.shape() == shape {
        return Ok(padded);
    }
    let mut view = padded.view();
    for (axis, &side) in shape.iter().enumerate() {
        view = view.slice_axis(axis, 0..side)?;
    }
    view.pack(Order::C)
}
