//! What an operation has to tell its caller, gathered while it runs.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use nd_core::{Code, DType, Error, Place, Report, Result, Saved, Warning};

/// A file with a fault in every row should not cost a warning for each.
const MAX_WARNINGS: usize = 100;

/// The warnings, changes and faults of one operation. Clones add to the same lists.
///
/// They only go up to the caller: no step decides anything by what has been found so far.
#[derive(Clone, Debug, Default)]
pub struct Findings(Arc<Mutex<Lists>>);

#[derive(Debug, Default)]
struct Lists {
    warnings: Vec<Warning>,
    warnings_left_out: u64,
    changes: Vec<String>,
    faults: Vec<Error>,
    /// Each element type, with the first tensor that has it.
    dtypes: Vec<(DType, String)>,
}

impl Findings {
    /// Records a warning, once however often the input is passed over.
    pub fn warn(&self, warning: Warning) {
        let mut lists = self.lists();
        if lists.warnings.contains(&warning) {
            return;
        }
        // The first of each code is always kept, since a caller may deny that code.
        let is_first = || lists.warnings.iter().all(|earlier| earlier.code() != warning.code());
        if lists.warnings.len() < MAX_WARNINGS || is_first() {
            lists.warnings.push(warning);
        } else {
            lists.warnings_left_out += 1;
        }
    }

    /// Records several warnings.
    pub fn warn_all(&self, warnings: impl IntoIterator<Item = Warning>) {
        for warning in warnings {
            self.warn(warning);
        }
    }

    /// Records a warning about the operation as a whole.
    pub fn caution(&self, code: Code, message: impl Into<String>) {
        self.warn(Warning::new(code, Place::default(), message));
    }

    /// Records a change that was made on purpose.
    pub fn changed(&self, change: impl Into<String>) {
        let change = change.into();
        let mut lists = self.lists();
        if lists.changes.last() != Some(&change) {
            lists.changes.push(change);
        }
    }

    /// Records the failure of one part of a validation, which goes on with the others.
    pub fn fault(&self, outcome: Result<()>) {
        let mut lists = self.lists();
        if let Err(fault) = outcome
            && lists.faults.len() < MAX_WARNINGS
        {
            lists.faults.push(fault);
        }
    }

    /// Records an element type for the report of a validation.
    pub fn saw_tensor(&self, name: &str, dtype: DType) {
        let dtypes = &mut self.lists().dtypes;
        if dtypes.iter().all(|(seen, _)| *seen != dtype) {
            dtypes.push((dtype, name.to_owned()));
        }
    }

    /// The warnings so far.
    pub fn warnings(&self) -> Vec<Warning> {
        let lists = self.lists();
        let mut warnings = lists.warnings.clone();
        if lists.warnings_left_out > 0 {
            let message = format!("{} more warnings are left out", lists.warnings_left_out);
            warnings.push(Warning::new(Code::Limit, Place::default(), message));
        }
        warnings
    }

    /// Turns the first doubt about the data into an error, for a result that cannot carry warnings.
    ///
    /// That DL4J would stumble, or that something beside the values was left behind, is no such doubt.
    pub fn deny_warnings(&self) -> Result<()> {
        let is_doubt =
            |warning: &Warning| !matches!(warning.code(), Code::Compatibility | Code::Lossy);
        match self.warnings().into_iter().find(is_doubt) {
            Some(doubt) => Err(doubt.into()),
            None => Ok(()),
        }
    }

    /// Ends the validation of the file at `place`.
    pub fn report(
        &self,
        format: Option<&'static str>,
        place: Place,
        outcome: Result<()>,
    ) -> Report {
        self.fault(outcome);
        let warnings = self.warnings();
        let lists = self.lists();
        let errors = lists.faults.iter().map(|fault| fault.clone().at(&place)).collect();
        Report::new(format, place, errors, warnings, lists.dtypes.clone())
    }

    /// Ends a save of this many bytes.
    pub(crate) fn saved(&self, bytes: u64) -> Saved {
        let changes = self.lists().changes.clone();
        Saved::new(bytes, changes, self.warnings())
    }

    fn lists(&self) -> MutexGuard<'_, Lists> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
