use std::fmt;
use std::path::Path;
use std::sync::Arc;

/// Where something was found, as far as that is known.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Place {
    path: Option<Arc<Path>>,
    entry: Option<Arc<str>>,
    offset: Option<u64>,
    line: Option<u64>,
    column: Option<u64>,
}

impl Place {
    /// The file, unless the data came from a stream.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// The entry of a zip.
    pub fn entry(&self) -> Option<&str> {
        self.entry.as_deref()
    }

    /// The byte offset from 0. Inside an entry or other packed data, it counts unpacked bytes.
    pub fn offset(&self) -> Option<u64> {
        self.offset
    }

    /// The line of a text, from 1.
    pub fn line(&self) -> Option<u64> {
        self.line
    }

    /// The column from 1: a cell in a table, otherwise a character.
    pub fn column(&self) -> Option<u64> {
        self.column
    }

    /// Takes what this place does not say from the one around it.
    pub(crate) fn within(&mut self, outer: &Self) {
        if self.path.is_some() && self.path != outer.path {
            return;
        }
        if self.offset.is_none()
            && self.line.is_none()
            && (self.entry.is_none() || self.entry == outer.entry)
        {
            (self.offset, self.line, self.column) = (outer.offset, outer.line, outer.column);
        }
        self.path.clone_from(&outer.path);
        self.entry = self.entry.take().or_else(|| outer.entry.clone());
    }

    /// Writes `place: message`, or the message alone where nothing is known.
    pub(crate) fn introduce(&self, message: &str, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if *self == Self::default() { f.write_str(message) } else { write!(f, "{self}: {message}") }
    }
}

#[doc(hidden)]
#[allow(clippy::return_self_not_must_use)]
impl Place {
    pub fn file(path: &Path) -> Self {
        Self { path: Some(path.into()), ..Self::default() }
    }

    pub fn in_entry(&self, entry: &str) -> Self {
        Self { path: self.path.clone(), entry: Some(entry.into()), ..Self::default() }
    }

    pub fn at_offset(&self, offset: u64) -> Self {
        Self { offset: Some(offset), line: None, column: None, ..self.clone() }
    }

    /// What this says beyond the file of `outer`.
    pub fn below(&self, outer: &Self) -> Self {
        let path = self.path.clone().filter(|_| self.path != outer.path);
        Self { path, ..self.clone() }
    }

    pub fn whole(&self) -> Self {
        Self { offset: None, line: None, column: None, ..self.clone() }
    }

    pub fn at_line(&self, line: u64) -> Self {
        Self { offset: None, line: Some(line), column: None, ..self.clone() }
    }

    pub fn at_column(&self, column: u64) -> Self {
        Self { column: Some(column), ..self.clone() }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = [
            self.path.as_ref().map(|path| path.display().to_string()),
            self.entry.as_ref().map(|entry| format!("entry {entry}")),
            self.offset.map(|offset| format!("byte {offset}")),
            self.line.map(|line| format!("line {line}")),
            self.column.map(|column| format!("column {column}")),
        ];
        f.write_str(&crate::internal::list(parts.into_iter().flatten()))
    }
}
