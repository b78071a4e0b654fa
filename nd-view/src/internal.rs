//! What nd's own front ends need beyond the public API. None of it is covered by any promise.

#![allow(clippy::missing_errors_doc)]

use nd_files::Result;
pub use nd_files::internal::digest::{Digest, DigestOptions, Subject};

use crate::Page;

/// The page of a digest that a front end has made in its own way.
pub fn page_of(digest: Digest) -> Result<Page> {
    Page::of(digest)
}
