//! What a validation concludes.

use std::fmt;
use std::path::Path;

use super::hint::with_hints;
use crate::wording::list;
use crate::{Code, DType, Error, ErrorKind, Hint, Place, Warning};

/// What a validation concluded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Verdict {
    /// Everything was checked, and at most warnings came of it.
    Valid,
    /// The file is damaged, of no known format, or breaks a rule that the caller set.
    Invalid,
    /// Nothing wrong was found, but the check could not be finished: the file could not be read,
    /// reached a limit, or uses something that nd does not support.
    Unchecked,
}

/// How much an [`Issue`] weighs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Severity {
    /// It keeps the file from being valid.
    Error,
    /// It is worth knowing.
    Warning,
}

/// One finding of a validation. It prints as `severity[code]: place: message`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Issue {
    severity: Severity,
    /// Whether this ended the check without showing a fault.
    is_obstacle: bool,
    /// What the file is, if it is sound but none of ours.
    other_kind: Option<&'static str>,
    finding: Warning,
}

/// The result of validating one file.
///
/// Rules of the caller's own are added afterwards:
///
/// ```
/// use nd_core::{Code, DType, Report};
///
/// fn admits(upload: Report) -> bool {
///     upload.require_dtypes(&[DType::F32]).deny(Code::JavaObject).is_valid()
/// }
/// ```
///
/// With the feature `serde`, it serializes to the JSON that the command prints for a validation.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Report {
    format: Option<&'static str>,
    place: Place,
    issues: Vec<Issue>,
    /// Each element type in the file, with the first tensor that has it.
    dtypes: Vec<(DType, String)>,
}

impl Report {
    /// The conclusion.
    pub fn verdict(&self) -> Verdict {
        if self.errors().any(|error| !error.is_obstacle) {
            Verdict::Invalid
        } else if self.errors().next().is_some() {
            Verdict::Unchecked
        } else {
            Verdict::Valid
        }
    }

    /// Whether the verdict is [`Verdict::Valid`].
    pub fn is_valid(&self) -> bool {
        self.verdict() == Verdict::Valid
    }

    /// The name of the format that the file was checked as; `None` if it has none that nd knows.
    pub fn format(&self) -> Option<&str> {
        self.format
    }

    /// The file, unless the data came from a stream.
    pub fn path(&self) -> Option<&Path> {
        self.place.path()
    }

    /// The errors, and then the warnings.
    pub fn issues(&self) -> &[Issue] {
        &self.issues
    }

    /// Makes the warnings of one code errors.
    pub fn deny(self, code: Code) -> Self {
        self.deny_where(|candidate| candidate == code)
    }

    /// Makes all warnings errors.
    pub fn deny_warnings(self) -> Self {
        self.deny_where(|_| true)
    }

    /// Adds an error for each other element type in the file. An empty list allows any.
    pub fn require_dtypes(mut self, allowed: &[DType]) -> Self {
        if allowed.is_empty() {
            return self;
        }

        for (dtype, tensor) in &self.dtypes {
            if !allowed.contains(dtype) {
                let message = format!("{tensor} is {dtype}, but must be one of: {}", list(allowed));
                let error = Error::new(Code::DType, message).at(&self.place);
                self.issues.push(Issue::of_error(error));
            }
        }
        self.sorted()
    }

    fn errors(&self) -> impl Iterator<Item = &Issue> {
        self.issues.iter().filter(|issue| issue.severity == Severity::Error)
    }

    fn deny_where(mut self, is_denied: impl Fn(Code) -> bool) -> Self {
        for issue in self.issues.iter_mut().filter(|issue| is_denied(issue.code())) {
            issue.severity = Severity::Error;
        }
        self.sorted()
    }

    fn sorted(mut self) -> Self {
        self.issues.sort_by_key(|issue| issue.severity != Severity::Error);
        self
    }
}

/// For the nd crates, which make reports. Callers only read them.
#[doc(hidden)]
impl Report {
    /// What the file is, if no format was asked for and its only fault is to be none of ours.
    pub fn other_kind(&self) -> Option<&'static str> {
        let mut errors = self.errors();
        match (errors.next(), errors.next(), self.format) {
            (Some(only), None, None) => only.other_kind,
            _ => None,
        }
    }

    /// The same report with its hints in the messages, as a front end words them.
    pub fn worded(mut self, word: impl Fn(&Hint) -> String) -> Self {
        for issue in &mut self.issues {
            issue.finding = issue.finding.worded(&word);
        }
        self
    }

    /// Gathers the findings, each once. `dtypes` has each element type with its first tensor.
    pub fn new(
        format: Option<&'static str>,
        place: Place,
        errors: Vec<Error>,
        warnings: Vec<Warning>,
        dtypes: Vec<(DType, String)>,
    ) -> Self {
        let errors = errors.into_iter().map(Issue::of_error);
        let warnings = warnings.into_iter().map(Issue::of_warning);

        let mut issues = Vec::<Issue>::new();
        for issue in errors.chain(warnings) {
            if !issues.iter().any(|earlier| earlier.finding == issue.finding) {
                issues.push(issue);
            }
        }
        Self { format, place, issues, dtypes }.sorted()
    }
}

impl Issue {
    /// Whether it keeps the file from being valid.
    pub fn severity(&self) -> Severity {
        self.severity
    }

    /// The specific cause.
    pub fn code(&self) -> Code {
        self.finding.code()
    }

    /// The cause in words, without the place and the hints.
    pub fn message(&self) -> &str {
        self.finding.message()
    }

    /// The file, the entry, and the offset or line.
    pub fn place(&self) -> &Place {
        self.finding.place()
    }

    /// The options that would settle it, if there are any.
    pub fn hints(&self) -> &[Hint] {
        self.finding.hints()
    }

    fn of_error(error: Error) -> Self {
        Self {
            severity: Severity::Error,
            is_obstacle: error.kind() != ErrorKind::Malformed,
            other_kind: error.other_kind(),
            finding: error.into(),
        }
    }

    /// Damage that loading survives with a warning still makes a file invalid.
    fn of_warning(finding: Warning) -> Self {
        let severity = if finding.code().is_damage() { Severity::Error } else { Severity::Warning };
        Self { severity, is_obstacle: false, other_kind: None, finding }
    }

    fn message_with_hints(&self) -> String {
        with_hints(self.message(), self.hints(), Hint::to_string)
    }

    fn show(&self, place: &Place, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}[{}]: ", self.severity, self.code())?;
        place.introduce(&self.message_with_hints(), f)
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Valid => "valid",
            Self::Invalid => "invalid",
            Self::Unchecked => "could not be checked",
        })
    }
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Error => "error",
            Self::Warning => "warning",
        })
    }
}

impl fmt::Display for Issue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.show(self.place(), f)
    }
}

/// A line for the verdict, and an indented one for each issue.
impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let conclusion = match (self.other_kind(), self.format) {
            (Some(kind), _) => format!("another kind of file ({kind})"),
            (None, Some(format)) => format!("{} ({format})", self.verdict()),
            (None, None) => self.verdict().to_string(),
        };
        let first_line = fmt::from_fn(|f| self.place.introduce(&conclusion, f));
        f.write_str(&on_one_line(first_line))?;

        for issue in &self.issues {
            let place = issue.place().below(&self.place);
            let line = fmt::from_fn(|f| issue.show(&place, f));
            write!(f, "\n  {}", on_one_line(line))?;
        }
        Ok(())
    }
}

/// A name from the file must not be able to pose as a line of the report.
fn on_one_line(text: impl fmt::Display) -> String {
    text.to_string().replace('\n', "\\n")
}

#[cfg(feature = "serde")]
mod json {
    use serde::ser::{Serialize, SerializeStruct, Serializer};

    use super::{Issue, Report, Verdict};

    impl Serialize for Report {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            let is_checked = self.verdict() != Verdict::Unchecked;
            let mut object = serializer.serialize_struct("Report", 4)?;
            object.serialize_field("path", &self.path().map(|path| path.to_string_lossy()))?;
            object.serialize_field("format", &self.format)?;
            object.serialize_field("valid", &is_checked.then(|| self.is_valid()))?;
            object.serialize_field("issues", &self.issues)?;
            object.end()
        }
    }

    impl Serialize for Issue {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            let place = self.place();
            let mut object = serializer.serialize_struct("Issue", 8)?;
            object.serialize_field("severity", &self.severity.to_string())?;
            object.serialize_field("code", self.code().name())?;
            object.serialize_field("message", &self.message_with_hints())?;
            object.serialize_field("path", &place.path().map(|path| path.to_string_lossy()))?;
            object.serialize_field("entry", &place.entry())?;
            object.serialize_field("offset", &place.offset())?;
            object.serialize_field("line", &place.line())?;
            object.serialize_field("column", &place.column())?;
            object.end()
        }
    }
}
