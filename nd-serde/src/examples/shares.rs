//! Reading the batches' shares of the joined parts.

use std::ops::Range;
use std::sync::Arc;

use nd_core::internal::{Buffer, Layout, cast_slice};
use nd_core::{Code, Error, Order, Result};
use nd_io::{Source, Tensor, TensorInfo};

use super::join_plan::Plan;
use super::{Batches, Part};

pub(super) struct ShareReader {
    pub batches: Arc<dyn Batches>,
    pub plan: Plan,
}

impl ShareReader {
    /// For each of some parts in their order, the shares of a run of batches end to end.
    pub fn read_run(&self, run: Range<usize>, parts: &[Part]) -> Result<Vec<Buffer>> {
        let names: Vec<_> = parts.iter().map(|part| part.name(self.plan.arity)).collect();
        let empty = |part| Buffer::zeros(self.plan.joined[part].dtype, 0);
        let mut all_values = parts.iter().map(empty).collect::<Result<Vec<_>>>()?;

        for batch in run {
            let mut source = self.batches.open(batch)?;
            for ((&part, name), values) in parts.iter().zip(&names).zip(&mut all_values) {
                let share = self.read_share(batch, &mut *source, part, name);
                append(values, share.map_err(|error| error.at(&self.batches.place(batch)))?)?;
            }
        }
        Ok(all_values)
    }

    /// In `C` order. The source has not passed the part yet.
    fn read_share(
        &self,
        batch: usize,
        source: &mut dyn Source,
        part: Part,
        name: &str,
    ) -> Result<Buffer> {
        let Some(planned) = self.plan.batches[batch].get(&part) else {
            return self.plan.share(batch, part, None);
        };
        let is_as_planned =
            |info: &TensorInfo| info.dtype == planned.dtype && info.shape() == planned.shape;
        let Some(info) = find(source, name)?.filter(is_as_planned) else {
            return Err(Error::new(Code::Io, "the file changed while it was read"));
        };

        let (layout, stored) = Tensor::of_source(info, source).into_stored()?;
        let needs_padding = planned.shape[1..] != self.plan.joined[&part].shape[1..];
        let is_packed =
            stored.len() == layout.len() && layout == Layout::packed(&planned.shape, Order::C)?;
        if is_packed && !needs_padding {
            return Ok(stored);
        }
        self.plan.share(batch, part, Some(layout.view(stored.as_slice())?))
    }
}

fn find(source: &mut dyn Source, name: &str) -> Result<Option<TensorInfo>> {
    while let Some(info) = source.next()? {
        if info.name == name {
            return Ok(Some(info));
        }
    }
    Ok(None)
}

/// Copies nothing where there are no values yet.
pub(super) fn append(values: &mut Buffer, more: Buffer) -> Result<()> {
    if values.is_empty() {
        *values = more;
        return Ok(());
    }
    let start = values.len();
    values.grow(more.len())?;
    cast_slice(more.as_slice(), values.as_slice_mut().range(start..start + more.len()));
    Ok(())
}
