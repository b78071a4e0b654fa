//! Optimizing a formula, for the passes' tests.

use crate::graph::{Graph, Value};
use crate::loan::Loans;
use crate::proto;

pub(super) fn optimized(formula: impl FnOnce(Value<'_>) -> Value<'_>) -> proto::Graph {
    let builder = Graph::default();
    builder.output("output", formula(builder.input("input", Vec::new())), Vec::new());

    let mut graph = builder.finish(String::new());
    super::optimize(&mut graph, &mut Loans::new());
    graph
}

pub(super) fn operators(graph: &proto::Graph) -> Vec<&str> {
    graph.node.iter().map(|node| node.op_type.as_str()).collect()
}
