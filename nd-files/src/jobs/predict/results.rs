//! The outputs of a prediction, which grow batch by batch in temporary files.

use std::io::{self, Read, Seek, Write};

use nd_core::internal::{Layout, SliceMut, zeroed_vec};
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

/// Batches of `float32` in `c` order, one after the other.
struct Output {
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
            if index == self.0.len() {
                self.0.push(Output::new());
            }
            self.0[index].push(&batch.into())?;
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
    fn new() -> Self {
        Self { values: SpooledTempFile::new(KEPT_IN_MEMORY), batch_shapes: Vec::new() }
    }

    fn push(&mut self, batch: &ArrayView<'_>) -> Result<()> {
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

        let mut padded = Self::new();
        self.values.rewind().map_err(in_temporary_file)?;
        for shape in &self.batch_shapes {
            let example_shape = [&[1], &shape[1..]].concat();
            for _ in 0..shape[0] {
                let example = read_array(&mut self.values, &example_shape)?;
                padded.push(&with_zeros(&example, &padded_shape)?.view())?;
            }
        }
        Ok(padded)
    }

    fn into_tensor(mut self, name: String) -> Result<(TensorInfo, Blob<'static>)> {
        let layout = Layout::packed(&self.batch_shapes[0], Order::C)?;
        self.values.rewind().map_err(in_temporary_file)?;
        let blob = Blob::seekable(self.values, &Context::default())?;
        Ok((TensorInfo::new(name, DType::F32, layout, true), blob))
    }
}

fn read_array(values: &mut impl Read, shape: &[usize]) -> Result<Array> {
    let mut cells = zeroed_vec::<f32>(shape.iter().product())?;
    values.read_exact(bytes_of(SliceMut::new(&mut cells))).map_err(in_temporary_file)?;
    Ok(nd_core::ndarray::ArrayD::from_shape_vec(shape, cells)?.into())
}

fn with_zeros(example: &Array, padded_shape: &[usize]) -> Result<Array> {
    let mut padded = Array::zeros(DType::F32, padded_shape, Order::C)?;
    corner(padded.view_mut(), example.shape(), ArrayViewMut::slice_axis)?.assign(example)?;
    Ok(padded)
}

/// Only booleans, which no output is, cannot be lent as bytes.
fn bytes_of(values: SliceMut<'_>) -> &mut [u8] {
    values.into_bytes().unwrap_or_default()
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
            Some(reader) => reader.fill(bytes_of(out), "the results"),
            None => Ok(()),
        }
    }

    fn finish(&mut self) -> Result<()> {
        Ok(())
    }
}
