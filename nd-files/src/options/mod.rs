//! The options that go down to the kinds of document.

mod convert;
mod evaluate;
mod open;
mod sequences;

pub use self::convert::ConvertOptions;
pub use self::evaluate::EvaluateOptions;
pub use self::open::OpenOptions;
pub use self::sequences::SequenceOptions;
