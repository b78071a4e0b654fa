//! The examples as the tensors of one data set, of which only a few examples are held at a time.

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::thread::available_parallelism;
use std::vec;

use nd_core::internal::{Layout, SliceMut};
use nd_core::{Array, Code, Error, Order, Result};
use nd_io::parallel::Pipeline;
use nd_io::{Loaded, Source, TensorInfo};
use nd_serde::internal::{Arity, Part};

use super::reader::{ExampleReader, FEATURES};

/// The values that are read at once, unless that would leave cores without an example.
const CHUNK_VALUES: usize = 2 << 20;
const MOST_CHUNK_EXAMPLES: usize = 256;

pub(super) struct ExampleSource {
    reader: Arc<dyn ExampleReader>,
    order: Arc<[usize]>,
    waiting: vec::IntoIter<(Part, Vec<usize>)>,
    /// The current part, with the shape of one example.
    current: Option<(Part, Vec<usize>)>,
    /// The first that has not been asked for.
    next_example: usize,
    ahead: Pipeline<Result<Array>>,
    /// The examples that have been read, and how many of their values are left.
    chunk: Loaded,
    unread: usize,
}

impl ExampleSource {
    pub fn new(reader: Arc<dyn ExampleReader>, order: Arc<[usize]>) -> Self {
        Self {
            waiting: reader.example_shapes(&order).into_iter(),
            reader,
            order,
            current: None,
            next_example: 0,
            ahead: Pipeline::default(),
            chunk: Loaded::default(),
            unread: 0,
        }
    }

    /// The chunk after it is read meanwhile. Only one is, so that warnings keep their order.
    fn take_next_chunk(&mut self) -> Result<()> {
        self.chunk = Loaded::default();
        if self.next_example == 0 {
            self.ask_for_chunk();
        }
        let Some(chunk) = self.ahead.pop().transpose()? else {
            let message = "the examples have fewer values than were asked for";
            return Err(Error::new(Code::Shape, message));
        };
        self.ask_for_chunk();

        self.unread = chunk.len();
        self.chunk = Loaded::new([(String::new(), chunk)], None);
        self.chunk.next()?;
        Ok(())
    }

    fn ask_for_chunk(&mut self) {
        let remaining = &self.order[self.next_example..];
        let Some((part, shape)) = self.current.clone().filter(|_| !remaining.is_empty()) else {
            return;
        };
        if part == FEATURES && self.next_example == 0 {
            self.reader.files().begin_progress();
        }

        let example_values: usize = shape.iter().product();
        let examples = remaining[..chunk_examples(example_values).min(remaining.len())].to_vec();
        self.next_example += examples.len();
        let reader = self.reader.clone();
        let bytes = (examples.len() * reader.dtype().size()).saturating_mul(example_values);
        self.ahead.push(bytes as u64, move || reader.read(part, &shape, &examples));
    }
}

fn chunk_examples(example_values: usize) -> usize {
    let cores = available_parallelism().map_or(1, NonZeroUsize::get);
    (CHUNK_VALUES / example_values.max(1)).min(MOST_CHUNK_EXAMPLES).max(cores)
}

impl Source for ExampleSource {
    fn next(&mut self) -> Result<Option<TensorInfo>> {
        self.current = self.waiting.next();
        self.next_example = 0;
        self.ahead = Pipeline::default();
        self.unread = 0;

        let Some((part, shape)) = &self.current else { return Ok(None) };
        let layout = Layout::packed(&[&[self.order.len()], &shape[..]].concat(), Order::C)?;
        Ok(Some(TensorInfo::new(part.name(Arity::Single), self.reader.dtype(), layout, false)))
    }

    fn fill(&mut self, mut out: SliceMut<'_>) -> Result<()> {
        let mut start = 0;
        while start < out.len() {
            if self.unread == 0 {
                self.take_next_chunk()?;
            }

            let taken = self.unread.min(out.len() - start);
            self.chunk.fill(out.range(start..start + taken))?;
            self.unread -= taken;
            start += taken;
        }
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        Ok(())
    }
}
