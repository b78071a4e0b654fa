//! The file, entry and position that a message points to.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use crate::wording::list;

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
        let is_in_another_file = self.path.is_some() && self.path != outer.path;
        if is_in_another_file {
            return;
        }

        let has_position = self.offset.is_some() || self.line.is_some();
        let is_in_another_entry = self.entry.is_some() && self.entry != outer.entry;
        if !has_position && !is_in_another_entry {
            self.offset = outer.offset;
            self.line = outer.line;
            self.column = outer.column;
        }

        self.path.clone_from(&outer.path);
        if self.entry.is_none() {
            self.entry.clone_from(&outer.entry);
        }
    }

    /// Writes `place: message`, or the message alone where nothing is known.
    pub(crate) fn introduce(&self, message: &str, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if *self == Self::default() { f.write_str(message) } else { write!(f, "{self}: {message}") }
    }
}

/// For the nd crates, which make places. Callers only read them.
#[doc(hidden)]
#[allow(clippy::return_self_not_must_use)]
impl Place {
    /// A whole file.
    pub fn file(path: &Path) -> Self {
        Self { path: Some(path.into()), ..Self::default() }
    }

    /// A whole entry of the zip at this place.
    pub fn in_entry(&self, entry: &str) -> Self {
        Self { path: self.path.clone(), entry: Some(entry.into()), ..Self::default() }
    }

    /// A byte of this file or entry.
    pub fn at_offset(&self, offset: u64) -> Self {
        Self { offset: Some(offset), line: None, column: None, ..self.clone() }
    }

    /// What this says beyond the file of `outer`.
    pub fn below(&self, outer: &Self) -> Self {
        let path = self.path.clone().filter(|_| self.path != outer.path);
        Self { path, ..self.clone() }
    }

    /// This file or entry, without a position in it.
    pub fn whole(&self) -> Self {
        Self { offset: None, line: None, column: None, ..self.clone() }
    }

    /// A line of this file or entry.
    pub fn at_line(&self, line: u64) -> Self {
        Self { offset: None, line: Some(line), column: None, ..self.clone() }
    }

    /// A column of this line.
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
        f.write_str(&list(parts.into_iter().flatten()))
    }
}
