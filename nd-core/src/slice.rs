//! Flat runs of values of any element type: what readers fill and writers drain.

#![allow(clippy::missing_errors_doc, reason = "only the nd crates see these items")]

use std::marker::PhantomData;
use std::ops::Range;

use crate::allocate::{reserve, zeroed_vec};
use crate::element::{Convert, Family, Typed};
use crate::{DType, Element, Result, Scalar, map_typed, match_typed, typed, with_element_type};

/// How many values a streaming step handles: few enough to stay in the processor's cache.
pub const CHUNK_LEN: usize = 1 << 15;

type Shared<'a, T> = &'a [T];
type Exclusive<'a, T> = &'a mut [T];

/// A `&[T]` whose element type is a run-time value.
#[derive(Clone, Copy, Debug)]
pub struct Slice<'a>(pub typed!(Shared<'a>));

/// A `&mut [T]` whose element type is a run-time value.
#[derive(Debug)]
pub struct SliceMut<'a>(pub typed!(Exclusive<'a>));

/// A `Vec<T>` whose element type is a run-time value.
#[derive(Clone, Debug)]
pub struct Buffer(pub typed!(Vec));

struct Slices<'a>(PhantomData<&'a ()>);
struct SlicesMut<'a>(PhantomData<&'a ()>);
struct Vecs;

impl<'a> Family for Slices<'a> {
    type Of<T: Element> = &'a [T];
}

impl<'a> Family for SlicesMut<'a> {
    type Of<T: Element> = &'a mut [T];
}

impl Family for Vecs {
    type Of<T: Element> = Vec<T>;
}

impl<'a> Slice<'a> {
    /// Hides the element type.
    pub fn new<T: Element>(values: &'a [T]) -> Self {
        Self(T::erase::<Slices<'a>>(values))
    }

    /// The values, if they are of type `T`.
    pub fn typed<T: Element>(self) -> Option<&'a [T]> {
        T::recover::<Slices<'a>>(self.0)
    }

    /// The element type.
    pub fn dtype(self) -> DType {
        self.0.dtype()
    }

    /// The number of values.
    pub fn len(self) -> usize {
        match_typed!(self.0, values => values.len())
    }

    /// Whether there are no values.
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// The values in `range`, which must lie inside.
    #[must_use]
    pub fn range(self, range: Range<usize>) -> Self {
        Self(map_typed!(self.0, values => &values[range]))
    }

    /// The values in runs of at most [`CHUNK_LEN`].
    pub fn chunks(self) -> impl Iterator<Item = Self> {
        let len = self.len();
        (0..len).step_by(CHUNK_LEN).map(move |start| self.range(start..len.min(start + CHUNK_LEN)))
    }

    /// The values' bytes, in this machine's order.
    pub fn as_bytes(self) -> &'a [u8] {
        match_typed!(self.0, values => bytemuck::cast_slice(values))
    }

    /// The nearest `f64` to each value.
    pub fn to_f64s(self) -> Vec<f64> {
        match_typed!(self.0, values => {
            values.iter().map(|value| value.to_scalar().to_f64()).collect()
        })
    }

    /// Each value, exactly.
    pub fn to_scalars(self) -> Vec<Scalar> {
        match_typed!(self.0, values => values.iter().map(|value| value.to_scalar()).collect())
    }
}

impl<'a> SliceMut<'a> {
    /// Hides the element type.
    pub fn new<T: Element>(values: &'a mut [T]) -> Self {
        Self(T::erase::<SlicesMut<'a>>(values))
    }

    /// The element type.
    pub fn dtype(&self) -> DType {
        self.0.dtype()
    }

    /// The number of values.
    pub fn len(&self) -> usize {
        self.as_slice().len()
    }

    /// Whether there are no values.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Borrows the values.
    pub fn as_slice(&self) -> Slice<'_> {
        Slice(map_typed!(&self.0, values => &**values))
    }

    /// The values in `range`, which must lie inside.
    pub fn range(&mut self, range: Range<usize>) -> SliceMut<'_> {
        SliceMut(map_typed!(&mut self.0, values => &mut values[range]))
    }

    /// Like [`range`](Self::range), for the whole lifetime.
    #[must_use]
    pub fn into_range(self, range: Range<usize>) -> Self {
        Self(map_typed!(self.0, values => &mut values[range]))
    }

    /// Sets each value in turn, cast from what `next` gives.
    pub fn fill_with(self, mut next: impl FnMut() -> Result<Scalar>) -> Result<()> {
        match_typed!(self.0, values => {
            for value in values {
                *value = Convert::from_scalar(next()?);
            }
        });
        Ok(())
    }

    /// The values' bytes, or the values themselves for `bool`, where not every byte is a value.
    pub fn into_bytes(self) -> Result<&'a mut [u8], &'a mut [bool]> {
        match self.0 {
            Typed::Bool(values) => Err(values),
            Typed::U8(values) => Ok(values),
            Typed::I8(values) => Ok(bytemuck::cast_slice_mut(values)),
            Typed::I16(values) => Ok(bytemuck::cast_slice_mut(values)),
            Typed::I32(values) => Ok(bytemuck::cast_slice_mut(values)),
            Typed::I64(values) => Ok(bytemuck::cast_slice_mut(values)),
            Typed::U16(values) => Ok(bytemuck::cast_slice_mut(values)),
            Typed::U32(values) => Ok(bytemuck::cast_slice_mut(values)),
            Typed::U64(values) => Ok(bytemuck::cast_slice_mut(values)),
            Typed::F16(values) => Ok(bytemuck::cast_slice_mut(values)),
            Typed::BF16(values) => Ok(bytemuck::cast_slice_mut(values)),
            Typed::F32(values) => Ok(bytemuck::cast_slice_mut(values)),
            Typed::F64(values) => Ok(bytemuck::cast_slice_mut(values)),
        }
    }
}

impl Buffer {
    /// Hides the element type.
    pub fn new<T: Element>(values: Vec<T>) -> Self {
        Self(T::erase::<Vecs>(values))
    }

    /// Allocates `len` zeros.
    pub fn zeros(dtype: DType, len: usize) -> Result<Self> {
        with_element_type!(dtype, T => zeroed_vec::<T>(len).map(Self::new))
    }

    /// Casts each value to `dtype`.
    pub fn of_scalars(dtype: DType, values: &[Scalar]) -> Self {
        with_element_type!(dtype, T => {
            Self::new(values.iter().map(|&value| T::from_scalar(value)).collect())
        })
    }

    /// Room for one streaming step over `len` values.
    pub fn scratch(dtype: DType, len: usize) -> Result<Self> {
        Self::zeros(dtype, len.min(CHUNK_LEN))
    }

    /// The element type.
    pub fn dtype(&self) -> DType {
        self.0.dtype()
    }

    /// The number of values.
    pub fn len(&self) -> usize {
        self.as_slice().len()
    }

    /// Whether there are no values.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Borrows the values.
    pub fn as_slice(&self) -> Slice<'_> {
        Slice(map_typed!(&self.0, values => values.as_slice()))
    }

    /// Borrows the values for changing.
    pub fn as_slice_mut(&mut self) -> SliceMut<'_> {
        SliceMut(map_typed!(&mut self.0, values => values.as_mut_slice()))
    }

    /// Appends `additional` zeros.
    pub fn grow(&mut self, additional: usize) -> Result<()> {
        match_typed!(&mut self.0, values => grow(values, additional))
    }
}

fn grow<T: Element>(values: &mut Vec<T>, additional: usize) -> Result<()> {
    reserve(values, additional)?;
    values.resize(values.len() + additional, T::default());
    Ok(())
}
