//! What `nd validate` prints.

use std::fmt;
use std::path::Path;

use nd_files::{Report, Verdict, internal};
use serde_json::Value;

pub fn report_json(path: &Path, report: &Report) -> Value {
    let mut json = internal::report_json(report);
    json["path"] = path.to_string_lossy().into();
    json
}

/// How many files came to each end.
#[derive(Default)]
pub struct VerdictCounts {
    valid: usize,
    invalid: usize,
    other_kinds: usize,
    unchecked: usize,
}

impl VerdictCounts {
    pub fn add(&mut self, report: &Report) {
        match report.verdict() {
            _ if report.other_kind().is_some() => self.other_kinds += 1,
            Verdict::Valid => self.valid += 1,
            Verdict::Invalid => self.invalid += 1,
            Verdict::Unchecked => self.unchecked += 1,
        }
    }
}

/// `12 in all: 10 valid, 2 invalid`
impl fmt::Display for VerdictCounts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { valid, invalid, other_kinds, unchecked } = *self;
        write!(f, "{} in all: {valid} valid", valid + invalid + other_kinds + unchecked)?;
        if invalid > 0 || other_kinds == 0 {
            write!(f, ", {invalid} invalid")?;
        }
        if other_kinds > 0 {
            write!(f, ", {other_kinds} of another kind")?;
        }
        if unchecked > 0 {
            write!(f, ", {unchecked} {}", Verdict::Unchecked)?;
        }
        Ok(())
    }
}
