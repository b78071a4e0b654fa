//! Warnings, and what a save says of its work.

use std::fmt;

use super::hint::with_hints;
use crate::{Code, Error, Hint, Place};

/// Something worth knowing that did not stop the work. It prints like an [`Error`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Warning {
    code: Code,
    message: String,
    place: Place,
    hints: Vec<Hint>,
}

impl Warning {
    /// The specific cause.
    pub fn code(&self) -> Code {
        self.code
    }

    /// The cause in words, without the place and the hints.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The file, the entry, and the offset or line.
    pub fn place(&self) -> &Place {
        &self.place
    }

    /// The options that would settle it, if there are any.
    pub fn hints(&self) -> &[Hint] {
        &self.hints
    }
}

/// For the nd crates, which make warnings. Callers only read them.
#[doc(hidden)]
impl Warning {
    /// A warning without hints.
    pub fn new(code: Code, place: Place, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), place, hints: Vec::new() }
    }

    /// Adds an option that would settle it.
    #[must_use]
    pub fn with_hint(mut self, hint: Hint) -> Self {
        self.hints.push(hint);
        self
    }

    /// The same warning with its hints in the message, as a front end words them.
    #[must_use]
    pub fn worded(&self, word: impl Fn(&Hint) -> String) -> Self {
        Self::new(self.code, self.place.clone(), with_hints(&self.message, &self.hints, word))
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.place.introduce(&with_hints(&self.message, &self.hints, Hint::to_string), f)
    }
}

/// For a failure that the work can survive.
impl From<Error> for Warning {
    fn from(error: Error) -> Self {
        let warning = Self::new(error.code(), error.place().clone(), error.message());
        Self { hints: error.hints().to_vec(), ..warning }
    }
}

/// For a caller that will not tolerate the warning.
impl From<Warning> for Error {
    fn from(warning: Warning) -> Self {
        let mut error = Self::new(warning.code, warning.message).at(&warning.place);
        for hint in warning.hints {
            error = error.with_hint(hint);
        }
        error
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

/// For the nd crates, which make these accounts. Callers only read them.
#[doc(hidden)]
impl Saved {
    /// The account of an output of `bytes` bytes.
    pub fn new(bytes: u64, changes: Vec<String>, warnings: Vec<Warning>) -> Self {
        Self { bytes, changes, warnings }
    }
}
