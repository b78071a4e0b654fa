//! The options that go down to the kinds of document.

mod convert;
mod open;

pub use self::convert::ConvertOptions;
pub use self::open::OpenOptions;
