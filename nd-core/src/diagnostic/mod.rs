//! What operations say about their work: errors, warnings, and the places that they point to.

mod code;
mod error;
mod place;
mod warning;

pub use self::code::{Code, ErrorKind};
pub use self::error::{Error, Result};
pub use self::place::Place;
pub use self::warning::{Saved, Warning};
