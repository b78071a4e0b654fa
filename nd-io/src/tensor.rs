//! A tensor on its way from a parser or from memory to a writer.

use std::fmt;

use nd_core::internal::{Buffer, CHUNK_LEN, Layout, Loss, Slice, cast_slice};
use nd_core::{Array, ArrayView, Code, DType, Order, Result};

use crate::{Findings, Source, TensorInfo};

type Visit<'v> = &'v mut dyn FnMut(Slice<'_>) -> Result<()>;

/// A tensor whose values can be taken once, from memory or straight from a parser.
///
/// Writers take this and not an array, so that each serves both saving and constant-memory conversion.
pub struct Tensor<'a> {
    info: TensorInfo,
    values: Values<'a>,
    /// The type that values are delivered in.
    dtype: DType,
    /// Who hears of what the cast to `dtype` loses.
    auditor: Option<Findings>,
}

/// Several tensors, all announced before the first is taken, for formats that hold more than one.
pub trait Tensors {
    /// Each tensor, with the type that it will be delivered in.
    fn list(&self) -> &[TensorInfo];

    /// The tensor at this position of the list. Taking them in order is cheapest.
    fn open(&mut self, index: usize) -> Result<Tensor<'_>>;
}

enum Values<'a> {
    Memory(ArrayView<'a>),
    Parser(&'a mut dyn Source),
}

impl<'a> Tensor<'a> {
    /// A tensor in memory.
    pub fn of_view(name: &str, view: ArrayView<'a>) -> Result<Self> {
        let info = TensorInfo::new(name, view.dtype(), Layout::of(&view)?, true);
        Ok(Self { dtype: info.dtype, info, values: Values::Memory(view), auditor: None })
    }

    /// The tensor that `source` has just announced.
    pub fn of_source(info: TensorInfo, source: &'a mut dyn Source) -> Self {
        Self { dtype: info.dtype, info, values: Values::Parser(source), auditor: None }
    }

    /// Delivers the values in another type, if one is given.
    #[must_use]
    pub fn cast(self, dtype: Option<DType>) -> Self {
        Self { dtype: dtype.unwrap_or(self.dtype), ..self }
    }

    /// Warns `findings` if the cast changes any value.
    #[must_use]
    pub fn audited(self, findings: &Findings) -> Self {
        Self { auditor: Some(findings.clone()), ..self }
    }

    /// The name.
    pub fn name(&self) -> &str {
        &self.info.name
    }

    /// The type that values are delivered in.
    pub fn dtype(&self) -> DType {
        self.dtype
    }

    /// The shape.
    pub fn shape(&self) -> &[usize] {
        self.info.shape()
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.info.layout.len()
    }

    /// The bytes of all elements, in the type that they are delivered in.
    pub fn size(&self) -> u64 {
        self.len() as u64 * self.dtype.size() as u64
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The gapless layout in which the elements come most cheaply.
    pub fn layout(&self) -> Result<Layout> {
        let stored = &self.info.layout;
        if stored.is_dense() { Ok(stored.clone()) } else { Layout::packed(self.shape(), Order::C) }
    }

    /// Lends the elements in logical order, the last index changing fastest.
    pub fn for_each_row_major(self, visit: Visit<'_>) -> Result<()> {
        let layout = Layout::packed(self.shape(), Order::C)?;
        self.for_each(&layout, visit)
    }

    /// Lends the elements in whatever order is cheapest.
    pub fn for_each_unordered(self, visit: Visit<'_>) -> Result<()> {
        let layout = self.layout()?;
        self.for_each(&layout, visit)
    }

    /// Lends the elements in the order that a gapless `layout` of this shape stores them.
    ///
    /// A parser's values stream if they are stored so; otherwise the tensor is held in memory.
    pub fn for_each(self, layout: &Layout, visit: Visit<'_>) -> Result<()> {
        let Self { info, values, dtype, auditor } = self;
        let mut scratch = None;
        if dtype != info.dtype {
            scratch = Some(Buffer::scratch(dtype, layout.len())?);
        }
        let mut loss = Loss::default();
        let visit: Visit<'_> = &mut |chunk| {
            let Some(cast) = &mut scratch else { return visit(chunk) };
            loss += cast_slice(chunk, cast.as_slice_mut().range(0..chunk.len()));
            visit(cast.as_slice().range(0..chunk.len()))
        };

        let mut visit_view = |view: ArrayView<'_>| {
            view.permute(&layout.slowest_first())?.for_each_chunk(Order::C, visit)
        };
        match values {
            Values::Memory(view) => visit_view(view)?,
            Values::Parser(source) if info.layout == *layout => {
                stream(source, info.dtype, layout.len(), visit)?;
            }
            Values::Parser(source) => {
                let (stored, _) = read_stored(source, &info, info.dtype)?;
                visit_view(info.layout.view(stored.as_slice())?)?;
            }
        }
        audit(auditor.as_ref(), &info, dtype, loss);
        Ok(())
    }

    /// All the stored values, and where the elements lie among them.
    pub fn into_stored(self) -> Result<(Layout, Buffer)> {
        let Values::Parser(source) = self.values else { return self.into_packed() };
        let (values, loss) = read_stored(source, &self.info, self.dtype)?;
        audit(self.auditor.as_ref(), &self.info, self.dtype, loss);
        Ok((self.info.layout, values))
    }

    /// Copies the elements into a buffer without gaps.
    fn into_packed(self) -> Result<(Layout, Buffer)> {
        let layout = self.layout()?;
        let mut values = Buffer::zeros(self.dtype, layout.len())?;

        let mut start = 0;
        self.for_each(&layout, &mut |chunk| {
            let end = start + chunk.len();
            cast_slice(chunk, values.as_slice_mut().range(start..end));
            start = end;
            Ok(())
        })?;
        Ok((layout, values))
    }

    /// The tensor as an array.
    pub fn into_array(self) -> Result<Array> {
        let (layout, values) = self.into_stored()?;
        layout.array(values)
    }

    /// Reads every stored value and keeps none, so that the parser checks them all.
    pub fn check(self) -> Result<()> {
        self.for_each_stored(&mut |_| Ok(()))
    }

    /// Lends every stored value, uncast and in constant memory, whatever the layout.
    pub fn for_each_stored(self, visit: Visit<'_>) -> Result<()> {
        match self.values {
            Values::Memory(view) => view.for_each_chunk(Order::C, visit),
            Values::Parser(source) => stream(source, self.info.dtype, self.info.count, visit),
        }
    }
}

fn stream(source: &mut dyn Source, dtype: DType, count: usize, visit: Visit<'_>) -> Result<()> {
    let mut scratch = Buffer::scratch(dtype, count)?;
    for start in (0..count).step_by(CHUNK_LEN) {
        let len = CHUNK_LEN.min(count - start);
        source.fill(scratch.as_slice_mut().range(0..len))?;
        visit(scratch.as_slice().range(0..len))?;
    }
    Ok(())
}

/// Allocates once where the bytes present justify it, and otherwise grows with the data.
fn read_stored(source: &mut dyn Source, info: &TensorInfo, dtype: DType) -> Result<(Buffer, Loss)> {
    let mut values = Buffer::zeros(dtype, if info.is_backed { info.count } else { 0 })?;
    let mut loss = Loss::default();
    if info.is_backed && dtype == info.dtype {
        source.fill(values.as_slice_mut())?;
        return Ok((values, loss));
    }

    let mut start = 0;
    stream(source, info.dtype, info.count, &mut |chunk| {
        let end = start + chunk.len();
        values.grow(end.saturating_sub(values.len()))?;
        loss += cast_slice(chunk, values.as_slice_mut().range(start..end));
        start = end;
        Ok(())
    })?;
    Ok((values, loss))
}

fn audit(auditor: Option<&Findings>, info: &TensorInfo, dtype: DType, loss: Loss) {
    if let Some(findings) = auditor
        && let Some(lost) = loss.describe(info.dtype, dtype)
    {
        findings.caution(Code::Lossy, format!("{}: {lost}", info.name));
    }
}

impl fmt::Debug for Tensor<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Tensor").field("info", &self.info).finish_non_exhaustive()
    }
}
