//! Keeping messages short.

use std::fmt::Display;

use nd_core::internal::list;

/// The first `shown` items, and how many follow: `a, b and 3 more`.
pub(crate) fn abridged(items: &[impl Display], shown: usize) -> String {
    match items.split_at_checked(shown) {
        Some((named, rest @ [_, ..])) => format!("{} and {} more", list(named), rest.len()),
        _ => list(items),
    }
}
