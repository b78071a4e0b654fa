use std::sync::Arc;
use std::{fmt, io};

use crate::{Code, ErrorKind, Place};

/// The result of anything in nd that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The one error type of all nd crates. It prints as `place: cause`.
///
/// Where an option would help, the message spells it as the `nd` command does; the library's
/// options have the same names (`--written-by` is `with_written_by`).
#[derive(Clone)]
pub struct Error(Box<Details>);

#[derive(Clone)]
struct Details {
    code: Code,
    message: String,
    place: Place,
    io: Option<Arc<io::Error>>,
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

    /// The cause in words, without the place.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The file, the entry, and the offset or line.
    pub fn place(&self) -> &Place {
        &self.0.place
    }

    /// What the operating system reported, if the error began there.
    pub fn io_error(&self) -> Option<&io::Error> {
        self.0.io.as_deref()
    }
}

#[doc(hidden)]
impl Error {
    #[cold]
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self(Box::new(Details { code, message: message.into(), place: Place::default(), io: None }))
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
        self.0.place.introduce(&self.0.message, f)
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
        error.downcast().unwrap_or_else(|error| {
            let mut wrapped = Self::new(Code::Io, error.to_string());
            wrapped.0.io = Some(Arc::new(error));
            wrapped
        })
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
