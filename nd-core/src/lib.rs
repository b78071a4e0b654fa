//! Arrays whose element type is known only at run time, and the values that all nd crates share.
//!
//! A file decides whether its numbers are `f32`, `i64` or `bool`, so readers return an [`Array`].
//! It wraps an [`ndarray`] array, and going either way copies nothing:
//!
//! ```
//! use nd_core::{Array, DType, Order, ndarray::array};
//!
//! let matrix = Array::from(array![[1.0_f32, 2.0, 3.0], [4.0, 5.0, 6.0]]);
//! assert_eq!((matrix.dtype(), matrix.shape()), (DType::F32, &[2, 3][..]));
//!
//! let by_columns = matrix.view().pack(Order::F)?;
//! assert_eq!(by_columns.strides(), [1, 2]);
//! assert_eq!(by_columns.typed::<f32>()?[[1, 0]], 4.0);
//! # Ok::<(), nd_core::Error>(())
//! ```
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

mod array;
mod compare;
mod diagnostic;
mod dtype;
mod element;
#[doc(hidden)]
pub mod internal;
mod limits;
mod options;
mod progress;
mod release;
mod scalar;
pub mod time_series;

pub use half;
pub use ndarray;
pub use ndarray::Order;

pub use crate::array::{Array, ArrayView, ArrayViewMut};
pub use crate::compare::{Comparison, Mismatch, Tolerance, compare};
pub use crate::diagnostic::{
    Code, Error, ErrorKind, Issue, Place, Report, Result, Saved, Severity, Verdict, Warning,
};
pub use crate::dtype::DType;
pub use crate::element::Element;
pub use crate::limits::{Limit, Limits};
pub use crate::options::{ReadOptions, WriteOptions};
pub use crate::progress::Progress;
pub use crate::release::{Release, ReleaseRange};
pub use crate::scalar::Scalar;
