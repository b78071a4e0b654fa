//! The facts of an ONNX file.

use nd_onnx::OnnxFile;
use nd_onnx::internal::outline::{Outline, Port};
use serde_json::{Map, Value};

use super::Fact;
use crate::wording::{grouped, port_shape};

pub(super) fn facts(file: &OnnxFile, details: &Map<String, Value>) -> Vec<Fact> {
    let outline = Outline::of(file);
    let mut facts = Vec::new();
    if !outline.producer.is_empty() {
        facts.push(("written by", outline.producer.to_owned()));
    }
    if let Some(opset) = outline.opset {
        facts.push(("opset", opset.to_string()));
    }
    facts.extend(outline.inputs.iter().map(|input| ("input", port(input))));
    facts.extend(outline.outputs.iter().map(|output| ("output", port(output))));
    if let Some(count) = details.get("parameters").and_then(Value::as_u64) {
        facts.push(("parameters", grouped(count as usize)));
    }
    facts.extend(outline.data_files.iter().map(|name| ("external data", name.clone())));
    facts
}

fn port(port: &Port<'_>) -> String {
    let name_and_type = format!("{} {}", port.name, port.type_name);
    match port_shape(port) {
        Some(shape) => format!("{name_and_type} {shape}"),
        None => name_and_type,
    }
}
