//! The trait that every parser implements.

use nd_core::internal::{Layout, SliceMut};
use nd_core::{DType, ReleaseRange, Result};

/// A format's one parser: a file as a sequence of named tensors.
///
/// Describing calls only [`next`](Source::next). Loading and converting hand each tensor to a
/// [`Tensor`](crate::Tensor), which calls [`fill`](Source::fill).
pub trait Source {
    /// Checks the next tensor's header, after passing over any unread values.
    fn next(&mut self) -> Result<Option<TensorInfo>>;

    /// Reads the next `out.len()` stored values of the current tensor, in its element type.
    fn fill(&mut self, out: SliceMut<'_>) -> Result<()>;

    /// After the last tensor: checksums, trailing bytes, and checks across tensors.
    fn finish(&mut self) -> Result<()>;

    /// The DL4J releases that write what has been read so far; `None` for other people's formats.
    fn written_by(&self) -> Option<ReleaseRange> {
        None
    }
}

/// What is known of a tensor before its values are read.
#[derive(Clone, Debug, PartialEq)]
pub struct TensorInfo {
    /// The tensor's name within its file.
    pub name: String,
    /// The element type.
    pub dtype: DType,
    /// Where the elements lie among the stored values.
    pub layout: Layout,
    /// The number of stored values, which may be more than the elements.
    pub count: usize,
    /// Whether the bytes present justify allocating for `count` values before they are seen.
    pub is_backed: bool,
}

impl TensorInfo {
    /// A tensor that stores its elements and nothing else.
    pub fn new(name: impl Into<String>, dtype: DType, layout: Layout, is_backed: bool) -> Self {
        Self { name: name.into(), dtype, count: layout.len(), layout, is_backed }
    }

    /// The shape.
    pub fn shape(&self) -> &[usize] {
        self.layout.shape()
    }
}

impl Source for Box<dyn Source + '_> {
    fn next(&mut self) -> Result<Option<TensorInfo>> {
        (**self).next()
    }

    fn fill(&mut self, out: SliceMut<'_>) -> Result<()> {
        (**self).fill(out)
    }

    fn finish(&mut self) -> Result<()> {
        (**self).finish()
    }

    fn written_by(&self) -> Option<ReleaseRange> {
        (**self).written_by()
    }
}
