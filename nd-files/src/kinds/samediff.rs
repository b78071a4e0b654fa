//! A SameDiff graph, whose tensors are its trainable variables and its constants.

use std::collections::HashSet;
use std::fmt;

use nd_core::{Place, Result};
use nd_io::{Blob, Context, Findings, Source};
use nd_model_io::internal::samediff::{self, Part, SameDiffFile};
use nd_model_io::samediff::{Graph, Operation, Property, Variable, VariableKind};
use serde_json::{Map, Value, json};

use super::File;
use crate::document::{Attached, Attachment, Content, Details};
use crate::{Document, Format, Kind};

#[derive(Debug)]
struct SameDiff {
    file: SameDiffFile<'static>,
    /// The values that count as tensors.
    parts: Vec<Part>,
    trainable: HashSet<String>,
}

pub(crate) fn shows(blob: &Blob<'_>, _head: &[u8]) -> bool {
    samediff::has_root(blob)
}

pub(crate) fn open(file: &File<'_>) -> Result<Box<dyn Content>> {
    let mut parts = vec![Part::Weights];
    if file.options.has_updater {
        parts.push(Part::UpdaterState);
    }
    if file.options.is_selection() {
        parts.push(Part::Others);
    }

    let file = SameDiffFile::open(&file.blob)?;
    let trainable = file
        .graph()
        .variables()
        .iter()
        .filter(|variable| variable.kind() == VariableKind::Trainable)
        .map(|variable| variable.name().to_owned())
        .collect();
    Ok(Box::new(SameDiff { file, parts, trainable }))
}

impl Document {
    /// The graph, if this is a SameDiff file.
    pub fn samediff(&self) -> Option<&Graph> {
        self.content_as::<SameDiff>().map(|content| content.file.graph())
    }

    /// The graph with its weights, if this is a SameDiff file.
    pub(crate) fn samediff_for_inference(&self) -> Result<Option<nd_model_io::samediff::SameDiff>> {
        let Some(content) = self.content_as::<SameDiff>() else { return Ok(None) };
        self.rewind_progress();
        samediff::load_for_inference(&content.file).map(Some)
    }
}

impl Content for SameDiff {
    fn kind(&self) -> Kind {
        Kind::SameDiff
    }

    fn source(&self) -> Result<Box<dyn Source>> {
        Ok(Box::new(self.file.source(&self.parts)))
    }

    fn audit(&self, _place: &Place, _cx: &Context) -> Result<()> {
        self.file.audit()
    }

    fn describe(&self, _document: &Document, details: &mut Details) -> Result<()> {
        let graph = self.file.graph();
        let variables: Value = graph.variables().iter().map(describe_variable).collect();
        let placeholders: Value = graph.placeholders().map(describe_variable).collect();
        let operations: Value = graph.operations().iter().map(describe_operation).collect();
        details.set("parameters", graph.parameter_count());
        details.set("variables", variables);
        details.set("placeholders", placeholders);
        details.set("operations", operations);
        details.set("outputs", graph.outputs().ok());
        details.set("losses", graph.losses());

        let training = graph.training();
        let settings =
            training.and_then(|training| serde_json::from_str::<Value>(training.json()).ok());
        details.set("training", settings);
        let updater = training
            .filter(|_| graph.has_updater())
            .map(|training| json!({ "types": Vec::from_iter(training.updater()) }));
        details.set("updater", updater);
        Ok(())
    }

    fn attachments(&self) -> Result<Vec<Attached>> {
        let graph = self.file.graph();
        let placeholders: Vec<_> = graph
            .placeholders()
            .map(|variable| (variable.name(), variable.type_name(), variable.shape()))
            .collect();
        let operations: Vec<_> = graph.operations().iter().map(computation).collect();
        let structure = (placeholders, operations, graph.losses(), graph.training());
        let mut attachments = vec![Attachment::Graph.with_value(&structure)];

        if graph.has_updater() && !self.parts.contains(&Part::UpdaterState) {
            attachments.push(Attachment::UpdaterState.unspelled());
        }
        for variable in graph.variables() {
            if let Some(strings) = variable.strings() {
                attachments
                    .push(Attachment::Strings(variable.name().to_owned()).with_value(&strings));
            }
        }
        Ok(attachments)
    }

    fn warn_of_losses(&self, _format: Format, findings: &Findings) {
        if let Some(warning) = self.file.warning_of_other_values() {
            findings.warn(warning);
        }
    }

    fn usual_format(&self) -> Option<Format> {
        Some(Format::SameDiff)
    }

    fn is_trained(&self, tensor: &str) -> bool {
        self.trainable.contains(tensor)
    }
}

fn describe_variable(variable: &Variable) -> Value {
    let mut json = json!({
        "name": variable.name(),
        "kind": variable.kind().to_string(),
        "dtype": variable.type_name(),
        "shape": variable.shape(),
    });
    if let Some(strings) = variable.strings() {
        json["strings"] = strings.into_iter().map(String::from_utf8_lossy).collect();
    }
    json
}

/// An operation without its properties, of which each release saves others.
fn computation(operation: &Operation) -> impl fmt::Debug {
    let wiring = (operation.inputs(), operation.outputs());
    (operation.name(), operation.type_name(), wiring, operation.arguments())
}

fn describe_operation(operation: &Operation) -> Value {
    let arguments = operation.arguments();
    let properties = operation.properties();
    let properties: Map<_, _> =
        properties.map(|(name, property)| (name.to_owned(), describe_property(property))).collect();
    json!({
        "name": operation.name(),
        "type": operation.type_name(),
        "inputs": operation.inputs(),
        "outputs": operation.outputs(),
        "arguments": {
            "integers": arguments.integers(),
            "floats": arguments.floats(),
            "booleans": arguments.booleans(),
            "types": arguments.types(),
            "strings": arguments.strings(),
            "dimensions": arguments.dimensions(),
            "scalar": arguments.scalar(),
        },
        "properties": properties,
    })
}

fn describe_property(property: &Property) -> Value {
    match property {
        Property::Integers(values) => json!(values),
        Property::Floats(values) => json!(values),
        Property::Booleans(values) => json!(values),
        Property::Strings(values) => json!(values),
        _ => json!([property.to_string()]),
    }
}
