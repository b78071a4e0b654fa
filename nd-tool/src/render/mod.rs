//! Results as text for people, and as JSON for programs.

#[cfg(feature = "predict")]
mod answers;
mod columns;
mod diff;
mod inspect;
mod mermaid;
mod model;
mod onnx;
mod report;
mod samediff;
#[cfg(feature = "predict")]
mod scores;
mod triage;
mod values;

use std::fmt::{Display, Write};

use comfy_table::{CellAlignment, Table, presets};
use nd_files::internal::{brief, grouped, join};

#[cfg(feature = "predict")]
pub use self::answers::{AnswerLayout, Example, answer_json, values_json};
pub use self::diff::diff_text;
pub use self::inspect::Inspection;
pub use self::mermaid::{mermaid, samediff_mermaid};
pub use self::report::{VerdictCounts, report_json};
#[cfg(feature = "predict")]
pub use self::scores::scores_text;
pub use self::triage::Triage;
#[cfg(feature = "predict")]
pub use self::values::abridged;

/// Escapes what a terminal would act on, since names come from strangers' files.
///
/// The escape is JSON's, so JSON stays JSON.
pub fn printable(text: impl Display) -> String {
    let mut shown = String::new();
    for symbol in text.to_string().chars() {
        let reorders_text = matches!(symbol, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}');
        if symbol.is_control() || reorders_text {
            // Writing to a string cannot fail.
            let _ = write!(shown, "\\u{:04x}", u32::from(symbol));
        } else {
            shown.push(symbol);
        }
    }
    shown
}

/// Like [`printable`], for a text that may have lines and tabs.
pub fn printable_lines(text: &str) -> String {
    let line = |line: &str| line.split(['\t', '\r']).map(printable).collect::<Vec<_>>().join("\t");
    text.lines().map(line).collect::<Vec<_>>().join("\n")
}

/// Aligned columns, indented by two spaces. A title that starts with `>` is set flush right.
fn table(titles: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let mut table = Table::new();
    table.load_style(presets::NOTHING);
    if !titles.is_empty() {
        table.set_header(titles.iter().map(|title| title.trim_start_matches('>')));
    }
    table.add_rows(rows.into_iter().map(|row| row.into_iter().map(printable)));
    for (index, column) in table.column_iter_mut().enumerate() {
        column.set_padding((2, 0));
        if titles.get(index).is_some_and(|title| title.starts_with('>')) {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    table.trim_fmt()
}
