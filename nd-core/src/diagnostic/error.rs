//! The error type, and its conversions.

use std::sync::Arc;
use std::{fmt, io};

use super::hint::with_hints;
use crate::{Code, ErrorKind, Hint, Place};

/// The result of anything in nd that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The one error type of all nd crates. It prints as `place: cause`, and then its hints.
#[derive(Clone)]
pub struct Error(Box<Details>);

#[derive(Clone)]
struct Details {
    code: Code,
    message: String,
    place: Place,
    hints: Vec<Hint>,
    io: Option<Arc<io::Error>>,
    other_kind: Option<&'static str>,
}

impl Error {
    /// The broad class of the failure.
    pub fn kind(&self) -> ErrorKind {
        self.0.code.kind()
    }

    /// The specific cause.
    pub fn code(&self) -> Code {
        self.0.code
    }

    /// The cause in words, without the place and the hints.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The file, the entry, and the offset or line.
    pub fn place(&self) -> &Place {
        &self.0.place
    }

    /// The options that would settle it, if there are any.
    pub fn hints(&self) -> &[Hint] {
        &self.0.hints
    }

    /// What the operating system reported, if the error began there.
    pub fn io_error(&self) -> Option<&io::Error> {
        self.0.io.as_deref()
    }
}

/// For the nd crates, which make errors. Callers only read them.
#[doc(hidden)]
impl Error {
    /// An error that has no place yet.
    #[cold]
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self(Box::new(Details {
            code,
            message: message.into(),
            place: Place::default(),
            hints: Vec::new(),
            io: None,
            other_kind: None,
        }))
    }

    /// Adds an option that would settle it.
    #[must_use]
    pub fn with_hint(mut self, hint: Hint) -> Self {
        self.0.hints.push(hint);
        self
    }

    /// Says that the file shows no damage, but is something else, such as "a PDF document".
    #[must_use]
    pub fn of_other_kind(mut self, kind: &'static str) -> Self {
        self.0.other_kind = Some(kind);
        self
    }

    /// What [`of_other_kind`](Self::of_other_kind) said.
    pub fn other_kind(&self) -> Option<&'static str> {
        self.0.other_kind
    }

    /// The same error with its hints in the message, as a front end words them.
    #[must_use]
    pub fn worded(&self, word: impl Fn(&Hint) -> String) -> Self {
        let mut worded = self.clone();
        worded.0.message = with_hints(self.message(), self.hints(), word);
        worded.0.hints.clear();
        worded
    }

    /// Adds the parts of `place` that the error does not have yet.
    #[must_use]
    pub fn at(mut self, place: &Place) -> Self {
        self.0.place.within(place);
        self
    }

    /// Puts `subject: ` before the message.
    #[must_use]
    pub fn about(mut self, subject: impl fmt::Display) -> Self {
        self.0.message = format!("{subject}: {}", self.0.message);
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = with_hints(self.message(), self.hints(), Hint::to_string);
        self.0.place.introduce(&text, f)
    }
}

/// As readable as `Display`, because this is what `unwrap` and `main` print.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self} [{}]", self.0.code)
    }
}

impl std::error::Error for Error {}

/// An [`Error`] that travelled through a `Read` or `Write` comes out as it went in.
impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        match error.downcast() {
            Ok(original) => original,
            Err(error) => {
                let mut wrapped = Self::new(Code::Io, error.to_string());
                wrapped.0.io = Some(Arc::new(error));
                wrapped
            }
        }
    }
}

impl From<Error> for io::Error {
    fn from(error: Error) -> Self {
        let kind = match error.kind() {
            ErrorKind::Malformed => io::ErrorKind::InvalidData,
            _ => error.io_error().map_or(io::ErrorKind::Other, io::Error::kind),
        };
        Self::new(kind, error)
    }
}

/// Lets `?` cover `ndarray`'s own steps, such as `into_dimensionality`.
impl From<ndarray::ShapeError> for Error {
    fn from(error: ndarray::ShapeError) -> Self {
        Self::new(Code::Argument, error.to_string())
    }
}
