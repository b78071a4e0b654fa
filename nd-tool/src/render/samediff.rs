//! The table of a SameDiff graph's operations.

use nd_files::nd_model_io::samediff::Graph;

use super::table;

pub(super) fn operations(graph: &Graph) -> Option<String> {
    if graph.operations().is_empty() {
        return None;
    }
    let rows = graph.operations().iter().map(|operation| {
        vec![
            operation.name().into(),
            operation.type_name().into(),
            operation.inputs().join(", "),
            operation.outputs().join(", "),
            operation.arguments().to_string(),
        ]
    });
    Some(table(&["operation", "type", "inputs", "outputs", "arguments"], rows))
}
