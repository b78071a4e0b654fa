//! The names of an output's classes or columns, which are numbers until someone gives others.

use nd_core::internal::{counted, list_first};
use nd_core::{Code, Error, Result};

/// A message lists no more names than this.
pub(crate) const SHOWN_NAMES: usize = 12;

/// Empty while not even their number is known.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Names(pub Vec<String>);

impl Names {
    pub fn numbered(count: usize) -> Self {
        Self((0..count).map(|index| index.to_string()).collect())
    }

    pub fn are_given(&self) -> bool {
        self.0.iter().enumerate().any(|(index, name)| name.parse() != Ok(index))
    }

    /// Fails unless there are this many, or it is still open how many.
    pub fn check_count(&self, count: usize) -> Result<()> {
        if self.0.is_empty() || self.0.len() == count {
            return Ok(());
        }
        let known = counted(self.0.len(), "column");
        Err(Error::new(Code::Mismatch, format!("scores of {known} cannot take {count}")))
    }

    pub fn fix_count(&mut self, count: usize) {
        if self.0.is_empty() {
            *self = Self::numbered(count);
        }
    }

    pub fn check_joins(&self, addition: &Self) -> Result<()> {
        if addition.0.is_empty() {
            return Ok(());
        }
        self.check_count(addition.0.len())?;

        if self.are_given() && addition.are_given() && self != addition {
            let message = format!(
                "the names so far were {}, but these are {}",
                list_first(SHOWN_NAMES, &self.0),
                list_first(SHOWN_NAMES, &addition.0)
            );
            return Err(Error::new(Code::Mismatch, message));
        }
        Ok(())
    }

    pub fn merge(&mut self, addition: &Self) {
        if self.0.is_empty() || addition.are_given() {
            self.clone_from(addition);
        }
    }
}
