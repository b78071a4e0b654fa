//! What the other nd crates need of this one. None of it is public API.

#![allow(missing_docs, clippy::missing_errors_doc)]

mod allocate;
mod cast;
mod layout;
mod slice;
mod typed;

use std::fmt::Display;

pub use self::allocate::{fallibly, is_fallible, out_of_memory, reserve, roomy_vec, zeroed_vec};
pub use self::cast::{Loss, cast_slice};
pub use self::layout::Layout;
pub use self::slice::{Buffer, CHUNK_LEN, Slice, SliceMut};
pub use self::typed::{Family, Typed, TypedOf};
pub use crate::compare::Comparer;
pub use crate::element::Convert;
use crate::{Code, Error, Result};

/// Finds the choice that prints as `name`, in any letter case.
pub fn parse_name<T: Copy + Display>(what: &str, name: &str, choices: &[T]) -> Result<T> {
    let found = choices.iter().find(|choice| choice.to_string().eq_ignore_ascii_case(name.trim()));
    found.copied().ok_or_else(|| {
        Error::new(
            Code::Argument,
            format!("unknown {what} {name:?}; choose from {}", list(choices)),
        )
    })
}

/// The items, joined by commas.
pub fn list(items: impl IntoIterator<Item: Display>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

/// "1 value" or "3 values".
pub fn counted(count: impl Display, noun: &str) -> String {
    let count = count.to_string();
    format!("{count} {noun}{}", if count == "1" { "" } else { "s" })
}
