//! What operations say about their work: errors, warnings, and the places that they point to.

mod code;
mod error;
mod hint;
mod place;
mod report;
mod warning;

pub use self::code::{Code, ErrorKind};
pub use self::error::{Error, Result};
pub use self::hint::{Hint, Setting};
pub use self::place::Place;
pub use self::report::{Issue, Report, Severity, Verdict};
pub use self::warning::{Saved, Warning};
