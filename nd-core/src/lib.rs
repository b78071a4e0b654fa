#![doc = include_str!("../README.md")]
//!
//! # From ND4J's operations to these
//!
//! | ND4J | For any element type | With `ndarray`, once the type is known |
//! | --- | --- | --- |
//! | `dup(order)`, `toOffsetZeroCopy` | [`ArrayView::pack`] | `as_standard_layout` |
//! | `toOffsetZeroCopyAnyOrder` | [`ArrayView::pack_any_order`] | `to_owned` |
//! | `reshape(order, ..)` | [`Array::reshape`] | `to_shape((shape, order))` |
//! | `permute`, `transpose` | [`ArrayView::permute`] | `permuted_axes`, `t` |
//! | `get(interval(..), ..)` | [`ArrayView::slice_axis`] | `slice(s![..])` |
//! | `concat` | [`Array::concatenate`] | `concatenate` |
//! | `castTo` | [`ArrayView::cast`] | `mapv` |
//! | `equalsWithEps` | [`compare`] | |
//! | `data()` | [`ArrayView::storage`] | `as_slice_memory_order` |
//! | `getFloatsAt`, `copyAtStride` | [`ArrayView::stepped`], [`ArrayViewMut::assign`] | `slice(s![a..b;step])`, `assign` |
//! | `assign(DataBuffer...)` | [`ArrayViewMut::fill_from`] | |
//! | `TimeSeriesUtils` | | [`time_series`] |

mod allocate;
mod array;
mod cast;
mod compare;
mod diagnostic;
mod dtype;
mod element;
#[doc(hidden)]
pub mod internal;
mod layout;
mod limits;
mod names;
mod options;
mod progress;
mod release;
mod scalar;
mod slice;
pub mod time_series;
mod wording;

pub use half;
pub use ndarray;
pub use ndarray::Order;

pub use crate::array::{Array, ArrayView, ArrayViewMut};
pub use crate::compare::{Comparison, Mismatch, Tolerance, compare};
pub use crate::diagnostic::{
    Code, Error, ErrorKind, Hint, Issue, Place, Report, Result, Saved, Setting, Severity, Verdict,
    Warning,
};
pub use crate::dtype::DType;
pub use crate::element::Element;
pub use crate::limits::{Limit, Limits};
pub use crate::options::{ReadOptions, WriteOptions};
pub use crate::progress::Progress;
pub use crate::release::{Release, ReleaseRange};
pub use crate::scalar::Scalar;
