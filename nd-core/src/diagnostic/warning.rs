use std::fmt;

use crate::{Code, Error, Place};

/// Something worth knowing that did not stop the work. It prints as `place: message`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Warning {
    code: Code,
    message: String,
    place: Place,
}

impl Warning {
    #[doc(hidden)]
    pub fn new(code: Code, place: Place, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), place }
    }

    /// The specific cause.
    pub fn code(&self) -> Code {
        self.code
    }

    /// The cause in words, without the place.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The file, the entry, and the offset or line.
    pub fn place(&self) -> &Place {
        &self.place
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.place.introduce(&self.message, f)
    }
}

/// For a failure that the work can survive.
impl From<Error> for Warning {
    fn from(error: Error) -> Self {
        Self::new(error.code(), error.place().clone(), error.message())
    }
}

/// For a caller that will not tolerate the warning.
impl From<Warning> for Error {
    fn from(warning: Warning) -> Self {
        Self::new(warning.code, warning.message).at(&warning.place)
    }
}

/// What a save or a write did.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Saved {
    bytes: u64,
    changes: Vec<String>,
    warnings: Vec<Warning>,
}

impl Saved {
    #[doc(hidden)]
    pub fn new(bytes: u64, changes: Vec<String>, warnings: Vec<Warning>) -> Self {
        Self { bytes, changes, warnings }
    }

    /// The size of the output.
    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    /// Each change that was made on purpose to suit the output's format or release, in words.
    pub fn changes(&self) -> &[String] {
        &self.changes
    }

    /// What was lost on the way, or may trouble a reader of the output.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }
}
