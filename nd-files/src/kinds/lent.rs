//! Arrays that a front end owns, and that a document only looks at.

use std::fmt::Debug;
use std::sync::Arc;

use nd_core::internal::{Layout, SliceMut, cast_slice};
use nd_core::{Array, ArrayView, Code, Error, Order, Result};
use nd_io::{Source, TensorInfo};

use crate::Kind;
use crate::document::Content;

/// The owner of some named arrays.
pub trait Lender: Debug + Send + Sync {
    /// One array with its name; `None` after the last.
    fn array(&self, index: usize) -> Option<(&str, ArrayView<'_>)>;
}

#[derive(Debug)]
pub(crate) struct LentArrays {
    pub lender: Arc<dyn Lender>,
    pub kind: Kind,
}

impl Content for LentArrays {
    fn kind(&self) -> Kind {
        self.kind
    }

    fn source(&self) -> Result<Box<dyn Source>> {
        Ok(source_of(self.lender.clone()))
    }

    fn lent(&self, position: usize) -> Option<ArrayView<'_>> {
        self.lender.array(position).map(|(_, view)| view)
    }
}

/// Serves the arrays from where they lie. Only one that has gaps or runs backwards is copied.
pub(crate) fn source_of(lender: Arc<dyn Lender>) -> Box<dyn Source> {
    Box::new(Borrower { lender, announced: 0, position: 0, packed: None })
}

struct Borrower {
    lender: Arc<dyn Lender>,
    announced: usize,
    /// How many values of the current array have been served.
    position: usize,
    packed: Option<Array>,
}

impl Source for Borrower {
    fn next(&mut self) -> Result<Option<TensorInfo>> {
        let Some((name, view)) = self.lender.array(self.announced) else { return Ok(None) };
        self.announced += 1;
        self.position = 0;
        self.packed = None;
        Ok(Some(TensorInfo::new(name, view.dtype(), Layout::of(&view)?, true)))
    }

    fn fill(&mut self, out: SliceMut<'_>) -> Result<()> {
        let too_few = || Error::new(Code::Shape, "the array has fewer values than were asked for");
        let current = self.announced.checked_sub(1).and_then(|index| self.lender.array(index));
        let (_, view) = current.ok_or_else(too_few)?;

        if self.packed.is_none() && !lies_as_announced(&view) {
            self.packed = Some(view.pack(Order::C)?);
        }
        let stored = self.packed.as_ref().map_or(view, Array::view);

        let range = self.position..self.position + out.len();
        let values = stored.storage_slice().filter(|values| range.end <= values.len());
        self.position = range.end;
        cast_slice(values.ok_or_else(too_few)?.range(range), out);
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        Ok(())
    }
}

/// Whether the memory has the [layout](Layout::of) that a reader of the values is told of.
fn lies_as_announced(view: &ArrayView<'_>) -> bool {
    let mut axes = view.strides().iter().zip(view.shape());
    let runs_backwards = axes.any(|(&stride, &side)| stride < 0 && side > 1);
    view.storage_slice().is_some() && !runs_backwards
}
