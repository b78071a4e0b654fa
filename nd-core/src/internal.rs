//! What the other nd crates need of this one. None of it is public API, and any release may
//! change it.
//!
//! This module only re-exports. Some of what is shared cannot be listed here, because it hangs on a
//! public type or has to lie at the crate's root. It is hidden from the documentation instead:
//!
//! - The constructors and builders of [`Error`](crate::Error), [`Warning`](crate::Warning),
//!   [`Hint`](crate::Hint), [`Place`](crate::Place), [`Report`](crate::Report),
//!   [`Saved`](crate::Saved) and [`ReleaseRange`](crate::ReleaseRange), in one `impl` block each.
//!   Every nd crate makes these values from their private fields, and callers only read them.
//! - The field of each array type, a [`Typed`], and the macros `typed!`, `match_typed!`,
//!   `map_typed!` and `with_element_type!`. They turn a run-time element type into generic code.
//! - The methods that lend an array's values as flat runs, in `array/flat.rs`.
//! - `Limits::check`, `Release::previous` and `Scalar::is_same_number`.

pub use crate::allocate::{fallibly, is_fallible, out_of_memory, reserve, roomy_vec, zeroed_vec};
pub use crate::cast::{Loss, cast_slice};
pub use crate::compare::Comparer;
pub use crate::element::{Convert, Family, Typed, TypedOf};
pub use crate::layout::Layout;
pub use crate::names::parse_name;
pub use crate::progress::report_progress;
pub use crate::slice::{Buffer, CHUNK_LEN, Slice, SliceMut};
pub use crate::wording::{counted, list, list_first};
