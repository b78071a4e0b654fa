//! What a person is told of a document first, in the terminal and on a page alike.

mod contents;
mod model;
mod onnx;
mod samediff;
mod training;

use serde_json::{Map, Value};

use crate::{Document, Kind};

/// A name and a line of text.
pub type Fact = (&'static str, String);

/// `details` are the keys of its description that depend on the kind.
pub fn facts(document: &Document, details: &Map<String, Value>) -> Vec<Fact> {
    let kind = match document.configuration() {
        Some(configuration) => format!("{} ({})", document.kind(), configuration.kind()),
        None => document.kind().to_string(),
    };
    let mut facts = vec![("kind", kind), ("format", document.format().to_string())];
    if let Some(range) = document.written_by() {
        facts.push(("written by", format!("DL4J {range}")));
    }

    facts.extend(contents::batch_facts(details));
    let classes = document.label_names().join(", ");
    if !classes.is_empty() {
        facts.push(("classes", classes));
    }
    let columns = document.column_names().join(", ");
    if !columns.is_empty() {
        facts.push(("columns", columns));
    }
    facts.extend(contents::vector_facts(document));
    if document.kind() == Kind::Normalizer
        && let Ok(normalizer) = document.normalizer()
    {
        facts.push(("normalizer", contents::describe_normalizer(&normalizer)));
    }

    if let Some(configuration) = document.configuration() {
        facts.extend(model::facts(document, configuration));
    }
    if let Some(Value::Object(strings)) = details.get("strings") {
        for (entry, string) in strings {
            let line = on_one_line(string.as_str().unwrap_or_default());
            facts.push(("string", format!("{entry}: {line}")));
        }
    }
    if let Some(graph) = document.samediff() {
        facts.extend(samediff::facts(graph));
    }
    if let Some(file) = document.onnx() {
        facts.extend(onnx::facts(file, details));
    }
    facts
}

/// For a string that was added to a model, such as a DataVec schema.
fn on_one_line(string: &str) -> String {
    const SHOWN: usize = 10_000;
    let line = string.split_whitespace().collect::<Vec<_>>().join(" ");
    let shown: String = line.chars().take(SHOWN).collect();
    if shown.len() < line.len() { format!("{shown}...") } else { shown }
}
