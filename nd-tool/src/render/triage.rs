//! A folder at a glance: one line for each file, and the counts at the end.

use std::collections::BTreeMap;
use std::path::Path;

use nd_files::internal::{layer_shape, variable_shape};
use nd_files::nd_core::internal::counted;
use nd_files::{Document, Error, ErrorKind, Warning};

use super::{grouped, join, table};

const TITLES: [&str; 7] =
    ["file", "kind", "written by", "input", "output", ">parameters", "warnings"];
/// Of more inputs or outputs, only this many shapes are shown.
const SHOWN_SHAPES: usize = 3;

/// What came of each file so far.
#[derive(Default)]
pub struct Triage {
    rows: Vec<Vec<String>>,
    kinds: BTreeMap<&'static str, usize>,
    other_kinds: usize,
    unread: usize,
    /// For each code, how many warnings have it.
    warnings: BTreeMap<&'static str, usize>,
}

/// What goes into a model and what comes out, or what stands for those in another file.
#[derive(Default)]
struct Signature {
    inputs: Vec<String>,
    outputs: Vec<String>,
    parameters: Option<usize>,
}

impl Triage {
    pub fn add(&mut self, path: &Path, document: &Document, warnings: &[Warning]) {
        *self.kinds.entry(document.kind().name()).or_default() += 1;
        for warning in warnings {
            *self.warnings.entry(warning.code().name()).or_default() += 1;
        }

        let signature = Signature::of(document);
        self.rows.push(vec![
            path.display().to_string(),
            document.kind().to_string(),
            document.written_by().map(|range| range.to_string()).unwrap_or_default(),
            abridged(&signature.inputs),
            abridged(&signature.outputs),
            signature.parameters.map(grouped).unwrap_or_default(),
            codes(warnings),
        ]);
    }

    pub fn add_failure(&mut self, path: &Path, error: &Error) {
        let kind = if let Some(kind) = error.other_kind() {
            self.other_kinds += 1;
            format!("other: {kind}")
        } else {
            self.unread += 1;
            match error.kind() {
                ErrorKind::Malformed | ErrorKind::Unsupported => {
                    format!("not read: {}", error.code())
                }
                _ => "not read".to_owned(),
            }
        };
        self.rows.push(vec![path.display().to_string(), kind]);
    }

    pub fn table(&self) -> String {
        table(&TITLES, self.rows.iter().cloned())
    }

    /// `4 in all: 3 model, 1 of another kind; 2 warnings: 2 non-finite`
    pub fn counts(&self) -> String {
        let rest = [("of another kind", self.other_kinds), ("not read", self.unread)];
        let kinds = self.kinds.iter().map(|(&kind, &count)| (kind, count)).chain(rest);
        let kinds =
            kinds.filter(|&(_, count)| count > 0).map(|(kind, count)| format!("{count} {kind}"));
        let files = format!("{} in all: {}", self.rows.len(), join(kinds, ", "));
        if self.warnings.is_empty() {
            return files;
        }

        let total = counted(self.warnings.values().sum::<usize>(), "warning");
        let codes = self.warnings.iter().map(|(code, count)| format!("{count} {code}"));
        format!("{files}; {total}: {}", join(codes, ", "))
    }
}

impl Signature {
    fn of(document: &Document) -> Self {
        if let Some(configuration) = document.configuration() {
            let output_shape = |name: &String| {
                let layer = configuration.layers().find(|layer| layer.name() == name);
                layer_shape(layer.and_then(|layer| layer.output_shape()))
            };
            return Self {
                inputs: configuration.inputs().map(|input| layer_shape(input.shape())).collect(),
                outputs: configuration.outputs().iter().map(output_shape).collect(),
                parameters: configuration.parameter_count(),
            };
        }
        if let Some(graph) = document.samediff() {
            return Self {
                inputs: graph.placeholders().map(variable_shape).collect(),
                outputs: Vec::new(),
                parameters: Some(graph.parameter_count()),
            };
        }

        let mut signature = Self::default();
        for tensor in document.tensors() {
            let shape = format!("{:?}", tensor.shape());
            match tensor.name() {
                name if name.contains("_mask") || name == "is_label" => {}
                name if name.starts_with("labels") => signature.outputs.push(shape),
                _ => signature.inputs.push(shape),
            }
        }
        signature
    }
}

fn abridged(shapes: &[String]) -> String {
    if shapes.len() <= SHOWN_SHAPES {
        return shapes.join(" ");
    }
    format!("{} and {} more", shapes[0], shapes.len() - 1)
}

/// `3: compatibility, lossy`
fn codes(warnings: &[Warning]) -> String {
    if warnings.is_empty() {
        return String::new();
    }
    let mut codes: Vec<_> = warnings.iter().map(|warning| warning.code().name()).collect();
    codes.sort_unstable();
    codes.dedup();
    format!("{}: {}", warnings.len(), codes.join(", "))
}
