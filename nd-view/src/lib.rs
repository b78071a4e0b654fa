#![doc = include_str!("../README.md")]

mod assets;
mod diagram;
#[doc(hidden)]
pub mod internal;
mod layout;
mod page;
mod render;
mod shares;
mod snippets;
mod wording;

pub use nd_files::{self, Error, OpenOptions, Report, Result, Saved, nd_core, ndarray};

pub use crate::page::Page;
