//! The nodes of an ONNX graph as a table.

use nd_files::nd_onnx::OnnxFile;
use nd_files::nd_onnx::internal::outline::Outline;

use super::table;

pub(super) fn operations(file: &OnnxFile) -> Option<String> {
    let operations = Outline::of(file).operations;
    let rows = operations.iter().map(|operation| {
        vec![
            operation.name.into(),
            operation.operator.into(),
            operation.inputs.join(", "),
            operation.outputs.join(", "),
        ]
    });
    (!operations.is_empty()).then(|| table(&["operation", "type", "inputs", "outputs"], rows))
}
