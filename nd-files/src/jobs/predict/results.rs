//! The outputs of a prediction, which grow batch by batch in temporary files.

use std::io::{self, Read, Seek, Write};

use nd_core::internal::{Buffer, Layout, SliceMut};
use nd_core::{Array, ArrayView, ArrayViewMut, Code, DType, Error, Order, Result};
use nd_io::{Blob, Context, Findings, Reader, Source, TensorInfo};
use tempfile::SpooledTempFile;

use super::padding::corner;
use crate::document::Content;
use crate::{Document, Format, Kind};

/// An output of fewer bytes needs no file.
const KEPT_IN_MEMORY: usize = 1 << 20;

#[derive(Default)]
pub(super) struct Results(Vec<Output>);

/// Batches of one element type in `c` order, one after the other.
struct Output {
    dtype: DType,
    values: SpooledTempFile,
    /// Batches in a row whose examples have one shape count as one.
    batch_shapes: Vec<Vec<usize>>,
}

impl Results {
    /// Adds one batch of each output.
    pub fn push<'a>(
        &mut self,
        batches: impl IntoIterator<Item: Into<ArrayView<'a>>>,
    ) -> Result<()> {
        for (index, batch) in batches.into_iter().enumerate() {
            let batch = batch.into();
            if index == self.0.len() {
                self.0.push(Output::new(batch.dtype()));
            }
            self.0[index].push(&batch)?;
        }
        Ok(())
    }

    /// The document's warnings are those in `findings`.
    pub fn into_document(self, findings: &Findings) -> Result<Document> {
        self.into_named((0_usize..).map(|index| format!("output_{index}")), findings)
    }

    /// Like [`into_document`](Self::into_document), with other names.
    pub fn into_named(
        self,
        names: impl Iterator<Item = String>,
        findings: &Findings,
    ) -> Result<Document> {
        let mut tensors = Vec::new();
        for (output, name) in self.0.into_iter().zip(names) {
            if output.batch_shapes.len() > 1 {
                let message =
                    format!("{name} has sequences of several lengths; zeros pad the shorter ones");
                findings.caution(Code::Compatibility, message);
            }
            tensors.push(output.padded()?.into_tensor(name)?);
        }

        let document = Document::in_memory(Spooled(tensors), Format::Npz)?;
        document.cx.findings().warn_all(findings.warnings());
        Ok(document)
    }
}

impl Output {
    fn new(dtype: DType) -> Self {
        Self { dtype, values: SpooledTempFile::new(KEPT_IN_MEMORY), batch_shapes: Vec::new() }
    }

    fn push(&mut self, batch: &ArrayView<'_>) -> Result<()> {
        if self
            .batch_shapes
            .first()
            .is_some_and(|first| first.is_empty() || first.len() != batch.rank())
        {
            let message = "an output has no axis of examples, so the results of several batches cannot be joined";
            return Err(Error::new(Code::Unsupported, message));
        }
        batch.for_each_chunk(Order::C, &mut |chunk| {
            self.values.write_all(chunk.as_bytes()).map_err(in_temporary_file)
        })?;

        match (self.batch_shapes.last_mut().map(Vec::as_mut_slice), batch.shape()) {
            (Some([examples, sides @ ..]), [added, added_sides @ ..]) if sides == added_sides => {
                *examples += added;
            }
            _ => self.batch_shapes.push(batch.shape().to_vec()),
        }
        Ok(())
    }

    /// The same examples, with zeros after each that is shorter than the longest.
    fn padded(mut self) -> Result<Self> {
        let [first, _, ..] = &self.batch_shapes[..] else { return Ok(self) };
        let longest = |axis: usize| self.batch_shapes.iter().map(|shape| shape[axis]).max();
        let mut padded_shape: Vec<_> = (0..first.len()).filter_map(longest).collect();
        padded_shape[0] = 1;

        let mut padded = Self::new(self.dtype);
        self.values.rewind().map_err(in_temporary_file)?;
        for shape in &self.batch_shapes {
            let example_shape = [&[1], &shape[1..]].concat();
            for _ in 0..shape[0] {
                let example = read_array(&mut self.values, self.dtype, &example_shape)?;
                padded.push(&with_zeros(&example, &padded_shape)?.view())?;
            }
        }
        Ok(padded)
    }

    fn into_tensor(mut self, name: String) -> Result<(TensorInfo, Blob<'static>)> {
        let layout = Layout::packed(&self.batch_shapes[0], Order::C)?;
        self.values.rewind().map_err(in_temporary_file)?;
        let blob = Blob::seekable(self.values, &Context::default())?;
        Ok((TensorInfo::new(name, self.dtype, layout, true), blob))
    }
}

fn read_array(values: &mut impl Read, dtype: DType, shape: &[usize]) -> Result<Array> {
    let layout = Layout::packed(shape, Order::C)?;
    let mut cells = Buffer::zeros(dtype, layout.len())?;
    fill(cells.as_slice_mut(), |bytes| values.read_exact(bytes).map_err(in_temporary_file))?;
    layout.array(cells)
}

fn with_zeros(example: &Array, padded_shape: &[usize]) -> Result<Array> {
    let mut padded = Array::zeros(example.dtype(), padded_shape, Order::C)?;
    corner(padded.view_mut(), example.shape(), ArrayViewMut::slice_axis)?.assign(example)?;
    Ok(padded)
}

/// Booleans cannot be lent as bytes, so theirs pass through a buffer.
fn fill(values: SliceMut<'_>, read: impl FnOnce(&mut [u8]) -> Result<()>) -> Result<()> {
    let booleans = match values.into_bytes() {
        Ok(bytes) => return read(bytes),
        Err(booleans) => booleans,
    };
    let mut bytes = vec![0; booleans.len()];
    read(&mut bytes)?;
    for (boolean, byte) in booleans.iter_mut().zip(bytes) {
        *boolean = byte != 0;
    }
    Ok(())
}

fn in_temporary_file(cause: io::Error) -> Error {
    Error::from(cause).about("the results cannot be kept in a temporary file")
}

/// The finished outputs, as a document's content.
#[derive(Debug)]
struct Spooled(Vec<(TensorInfo, Blob<'static>)>);

impl Content for Spooled {
    fn kind(&self) -> Kind {
        Kind::Arrays
    }

    fn source(&self) -> Result<Box<dyn Source>> {
        Ok(Box::new(SpooledSource { waiting: self.0.clone().into_iter(), current: None }))
    }
}

struct SpooledSource {
    waiting: std::vec::IntoIter<(TensorInfo, Blob<'static>)>,
    current: Option<Reader<'static>>,
}

impl Source for SpooledSource {
    fn next(&mut self) -> Result<Option<TensorInfo>> {
        let Some((info, blob)) = self.waiting.next() else { return Ok(None) };
        self.current = Some(blob.reader());
        Ok(Some(info))
    }

    fn fill(&mut self, out: SliceMut<'_>) -> Result<()> {
        match &mut self.current {
            Some(reader) => fill(out, |bytes| reader.fill(bytes, "the results")),
            None => Ok(()),
        }
    }

    fn finish(&mut self) -> Result<()> {
        Ok(())
    }
}
