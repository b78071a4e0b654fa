//! Arrays in memory, standing in for a parser or for a file's worth of tensors.

use std::collections::VecDeque;

use nd_core::internal::{Layout, SliceMut, cast_slice};
use nd_core::{Array, ArrayView, Code, Error, Order, ReleaseRange, Result};

use crate::{Source, Tensor, TensorInfo, Tensors};

/// A [`Source`] over loaded arrays, for formats that cannot be parsed as a stream.
#[derive(Debug, Default)]
pub struct Loaded {
    waiting: VecDeque<(String, Array)>,
    current: Option<Array>,
    position: usize,
    written_by: Option<ReleaseRange>,
}

impl Loaded {
    /// Serves the arrays in this order.
    pub fn new(
        arrays: impl IntoIterator<Item = (String, Array)>,
        written_by: Option<ReleaseRange>,
    ) -> Self {
        Self { waiting: arrays.into_iter().collect(), written_by, ..Self::default() }
    }
}

impl Source for Loaded {
    fn next(&mut self) -> Result<Option<TensorInfo>> {
        let Some((name, mut array)) = self.waiting.pop_front() else { return Ok(None) };
        let has_gaps = array.view().storage_slice().is_none();
        let runs_backwards = array.strides().iter().any(|&stride| stride < 0);
        if has_gaps || runs_backwards {
            array = array.view().pack(Order::C)?;
        }
        let info = TensorInfo::new(name, array.dtype(), Layout::of(&array.view())?, true);
        self.current = Some(array);
        self.position = 0;
        Ok(Some(info))
    }

    fn fill(&mut self, out: SliceMut<'_>) -> Result<()> {
        let range = self.position..self.position + out.len();
        self.position = range.end;

        let values = self.current.as_ref().and_then(|array| array.view().storage_slice());
        if let Some(values) = values
            && range.end <= values.len()
        {
            cast_slice(values.range(range), out);
        } else if !out.is_empty() {
            return Err(Error::new(Code::Shape, "the array has fewer values than were asked for"));
        }
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        Ok(())
    }

    fn written_by(&self) -> Option<ReleaseRange> {
        self.written_by
    }
}

/// [`Tensors`] over borrowed arrays.
#[derive(Debug)]
pub struct Views<'a> {
    list: Vec<TensorInfo>,
    views: Vec<ArrayView<'a>>,
}

impl<'a> Views<'a> {
    /// Names each view.
    pub fn new(
        named: impl IntoIterator<Item = (impl AsRef<str>, impl Into<ArrayView<'a>>)>,
    ) -> Result<Self> {
        let mut all = Self { list: Vec::new(), views: Vec::new() };
        for (name, view) in named {
            let view = view.into();
            all.list.push(TensorInfo::new(name.as_ref(), view.dtype(), Layout::of(&view)?, true));
            all.views.push(view);
        }
        Ok(all)
    }
}

impl Tensors for Views<'_> {
    fn list(&self) -> &[TensorInfo] {
        &self.list
    }

    fn open(&mut self, index: usize) -> Result<Tensor<'_>> {
        Tensor::of_view(&self.list[index].name, self.views[index].view())
    }
}
