//! What `nd validate` prints.

use std::path::Path;

use nd_files::{Report, Verdict};
use serde_json::{Value, json};

use super::join;

pub fn report_json(path: &Path, report: &Report) -> Value {
    let mut json = json!(report);
    json["path"] = path.to_string_lossy().into();
    if let Some(obstacle) =
        report.issues().first().filter(|_| report.verdict() == Verdict::Unchecked)
    {
        json["error"] = obstacle.message().into();
        json["code"] = obstacle.code().name().into();
    }
    json
}

/// `12 checked: 10 valid, 2 invalid`
pub fn verdict_counts(verdicts: &[Verdict]) -> String {
    let counts = [Verdict::Valid, Verdict::Invalid, Verdict::Unchecked]
        .map(|verdict| (verdicts.iter().filter(|&&own| own == verdict).count(), verdict));
    let shown =
        counts.iter().filter(|(count, verdict)| *count > 0 || *verdict != Verdict::Unchecked);
    let shown = shown.map(|(count, verdict)| format!("{count} {verdict}"));
    format!("{} in all: {}", verdicts.len(), join(shown, ", "))
}
