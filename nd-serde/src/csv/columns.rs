//! Finding columns by name, index or range.

use std::collections::HashMap;
use std::fmt::Display;
use std::ops::RangeInclusive;

use nd_core::internal::list;
use nd_core::{Code, Error, Hint, Result, Setting};

/// A message lists no more items than this.
const LISTED: usize = 20;

/// A table's columns by name.
pub(super) struct ColumnIndex<'n> {
    names: &'n [String],
    width: usize,
    by_name: HashMap<&'n str, Vec<usize>>,
    by_lowercase_name: HashMap<String, Vec<usize>>,
}

impl<'n> ColumnIndex<'n> {
    pub fn new(names: &'n [String], width: usize) -> Self {
        let mut by_name = HashMap::<_, Vec<_>>::new();
        let mut by_lowercase_name = HashMap::<_, Vec<_>>::new();
        for (column, name) in names.iter().enumerate() {
            by_name.entry(name.as_str()).or_default().push(column);
            by_lowercase_name.entry(name.to_lowercase()).or_default().push(column);
        }
        Self { names, width, by_name, by_lowercase_name }
    }

    /// The columns that one name, index or range stands for.
    pub fn resolve(&self, wanted: &str) -> Result<RangeInclusive<usize>> {
        let wanted = wanted.trim();
        // A header that looks like a comment has lost its `#`.
        let named = self.named(wanted).or_else(|| self.named(wanted.strip_prefix("# ")?));
        match named {
            Some(&[column]) => Ok(column..=column),
            Some(columns) => {
                let columns = abridged(columns);
                let message =
                    format!("the columns {columns} are all named {wanted:?}; give an index");
                Err(Error::new(Code::Argument, message))
            }
            None => self.range(wanted).ok_or_else(|| self.unknown(wanted)),
        }
    }

    fn named(&self, name: &str) -> Option<&[usize]> {
        let exact = self.by_name.get(name);
        exact.or_else(|| self.by_lowercase_name.get(&name.to_lowercase())).map(Vec::as_slice)
    }

    fn range(&self, text: &str) -> Option<RangeInclusive<usize>> {
        if let Some(column) = self.index(text) {
            return Some(column..=column);
        }
        let (first, last) = text.split_once('-')?;
        let range = self.index(first)?..=self.index(last)?;
        (!range.is_empty()).then_some(range)
    }

    fn index(&self, text: &str) -> Option<usize> {
        let index: isize = text.parse().ok()?;
        let column = if index < 0 { self.width.checked_add_signed(index)? } else { index as usize };
        (column < self.width).then_some(column)
    }

    fn unknown(&self, wanted: &str) -> Error {
        let last = self.width - 1;
        if self.names.is_empty() {
            let message = format!(
                "there is no column {wanted:?}; the table has no header, and the indices 0 to {last}"
            );
            let hint = Hint::new(Setting::Header, "takes names that are numbers or follow a #");
            return Error::new(Code::Argument, message).with_hint(hint);
        }

        let names = abridged(self.names);
        let message = format!(
            "there is no column {wanted:?}; the table has {names}, or the indices 0 to {last}"
        );
        Error::new(Code::Argument, message)
    }
}

/// The first items of a list, and how many more there are.
pub(super) fn abridged(items: &[impl Display]) -> String {
    match items.split_at_checked(LISTED) {
        Some((listed, rest)) if !rest.is_empty() => {
            format!("{} and {} more", list(listed), rest.len())
        }
        _ => list(items),
    }
}
