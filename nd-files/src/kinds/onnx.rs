//! An ONNX file, whose tensors are its initializers.

use nd_core::{Code, Error, Result};
use nd_io::{Source, Writer};
use nd_model_io::internal::network::{Dims, Intake};
use nd_onnx::OnnxFile;
use nd_onnx::internal::outline::{Operation, Outline, Port, Side};
use serde_json::{Value, json};

use super::File;
use crate::conversion::Conversion;
use crate::document::{Attached, Attachment, Content, Details};
use crate::{ConvertOptions, Document, Format, Kind};

#[derive(Debug)]
struct Onnx {
    file: OnnxFile,
    input_shapes: Vec<Option<Dims>>,
}

pub(crate) fn shows(head: &[u8]) -> bool {
    nd_onnx::internal::has_signature(head)
}

pub(crate) fn open(file: &File<'_>) -> Result<Box<dyn Content>> {
    let file = nd_onnx::internal::open(&file.blob)?;
    Ok(Box::new(Onnx { input_shapes: nd_onnx::internal::input_shapes(&file), file }))
}

impl Document {
    /// The graph, if this is an ONNX file.
    pub fn onnx(&self) -> Option<&OnnxFile> {
        self.content_as::<Onnx>().map(|content| &content.file)
    }

    /// What each input takes, if this is an ONNX file.
    pub(crate) fn onnx_intakes(&self) -> Option<Vec<Intake<'_>>> {
        let shapes = self.content_as::<Onnx>()?.input_shapes.iter();
        Some(shapes.map(|shape| Intake::of_shape(shape.as_ref())).collect())
    }
}

/// Writes an ONNX file as ONNX.
pub(super) fn copy(conversion: &Conversion<'_>, out: &mut Writer<'_>) -> Result<()> {
    if conversion.is_copy() {
        return conversion.copy(out);
    }
    let message = "nd copies an ONNX file that has no external data, but does not write it anew";
    Err(Error::new(Code::Unsupported, message).at(&conversion.document.place))
}

/// Writes the model that computes what the graph does, once that is proven.
#[cfg(feature = "predict")]
pub(super) fn write_model(
    file: &OnnxFile,
    options: &ConvertOptions,
    out: &mut Writer<'_>,
) -> Result<()> {
    use nd_model_io::internal::ModelExt;

    let import = options.import.clone().unwrap_or_default().with_release(options.write.release());
    let imported = file.import_with(&import)?;
    let configuration = imported.model().configuration();
    out.findings().changed(format!(
        "made a {} of {}, whose outputs on seeded inputs differ from the graph's by at most {:.1e}",
        configuration.kind(),
        nd_core::internal::counted(configuration.layers().len(), "layer"),
        imported.difference()
    ));
    out.findings().warn_all(imported.warnings().iter().cloned());

    let mut model = imported.into_model();
    if let Some(normalizer) = &options.normalizer {
        model.set_normalizer(normalizer)?;
    }
    if let Some(dtype) = options.dtype {
        model.cast(dtype)?;
    }
    model.encode(out)
}

#[cfg(not(feature = "predict"))]
pub(super) fn write_model(_: &OnnxFile, _: &ConvertOptions, _: &mut Writer<'_>) -> Result<()> {
    let message = "making a model of an ONNX graph needs the feature `predict`, which proves it";
    Err(Error::new(Code::Unsupported, message))
}

impl Content for Onnx {
    fn kind(&self) -> Kind {
        Kind::Onnx
    }

    fn source(&self) -> Result<Box<dyn Source>> {
        Ok(nd_onnx::internal::source(&self.file))
    }

    fn describe(&self, document: &Document, details: &mut Details) -> Result<()> {
        let outline = Outline::of(&self.file);
        let weights = document.tensors().iter().filter(|tensor| tensor.dtype().is_float());
        let metadata = outline.metadata.iter().map(|&(key, value)| (key, Value::from(value)));

        details.set("ir_version", outline.ir_version);
        details.set("opset", outline.opset);
        details.set("producer", outline.producer);
        details.set("metadata", metadata.collect::<Value>());
        details.set("external_data", outline.data_files);
        details.set("parameters", weights.map(|tensor| tensor.info.count).sum::<usize>());
        details.set("inputs", outline.inputs.iter().map(describe_port).collect::<Value>());
        details.set("outputs", outline.outputs.iter().map(describe_port).collect::<Value>());
        let operations = outline.operations.iter().map(describe_operation);
        details.set("operations", operations.collect::<Value>());
        Ok(())
    }

    fn attachments(&self) -> Result<Vec<Attached>> {
        Ok(vec![Attachment::Graph.with_bytes(nd_onnx::internal::graph_bytes(&self.file))])
    }

    fn usual_format(&self) -> Option<Format> {
        Some(Format::Model)
    }

    fn is_verbatim(&self) -> bool {
        Outline::of(&self.file).data_files.is_empty()
    }
}

fn describe_port(port: &Port<'_>) -> Value {
    let side = |side: &Side<'_>| match *side {
        Side::Fixed(len) => json!(len),
        Side::Symbolic(name) => json!(name),
    };
    let shape = port.shape.as_ref().map(|sides| sides.iter().map(side).collect::<Value>());
    json!({ "name": port.name, "dtype": port.type_name, "shape": shape })
}

fn describe_operation(operation: &Operation<'_>) -> Value {
    json!({
        "name": operation.name,
        "type": operation.operator,
        "inputs": operation.inputs,
        "outputs": operation.outputs,
    })
}
