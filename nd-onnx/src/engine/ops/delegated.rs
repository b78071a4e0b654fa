//! Any operator that rten has, run as a model of one node.
//!
//! All operands are that model's inputs, so no weight is encoded or copied.

use nd_core::Result;
use prost::Message;
use rten::{ModelOptions, Value};

use crate::engine::failure;
use crate::engine::kernel::{Kernel, Operands};
use crate::engine::threads::Threads;
use crate::proto::{self, Graph, Node, ValueInfo};

pub(super) struct Delegated(rten::Model);

impl Delegated {
    pub fn new(node: &Node) -> Result<Self> {
        // A node may read one tensor twice, but a model's inputs must differ.
        let mut node = Node { name: node.op_type.clone(), ..node.clone() };
        let graph = Graph {
            input: number(&mut node.input, "operand"),
            output: number(&mut node.output, "result"),
            node: vec![node],
            ..Graph::default()
        };

        let model = proto::Model {
            ir_version: proto::IR_VERSION,
            graph: Some(graph),
            opset_import: vec![proto::OperatorSet { version: proto::OPSET }],
            ..proto::Model::default()
        };
        let mut loader = ModelOptions::with_all_ops();
        loader.enable_optimization(false).load(model.encode_to_vec()).map(Self).map_err(failure)
    }
}

/// Names the tensors that are present by their position, and declares them with no type.
fn number(names: &mut [String], role: &str) -> Vec<ValueInfo> {
    let mut declared = Vec::new();
    for (index, name) in names.iter_mut().enumerate() {
        if !name.is_empty() {
            *name = format!("{role}_{index}");
            declared.push(ValueInfo { name: name.clone(), ..ValueInfo::default() });
        }
    }
    declared
}

impl Kernel for Delegated {
    fn run(&self, operands: Operands<'_>, threads: &Threads) -> Result<Vec<Value>> {
        let Self(model) = self;
        let present = operands.0.into_iter().flatten();
        let inputs = model.input_ids().iter().copied().zip(present).collect();
        model.run(inputs, model.output_ids(), Some(threads.run_options())).map_err(failure)
    }
}

#[cfg(test)]
mod tests {
    use crate::engine::testing::{run, tensor, try_run};
    use crate::proto;

    #[test]
    fn integers_and_booleans_pass_between_nodes() {
        let result = run([tensor(&[3], &[2.0, 0.0, 1.0])], |[x]| {
            let shuffled = x.gather(0, x.cast(proto::INT64));
            let is_less = shuffled.binary("Less", x);
            x.graph.call("Where", &[is_less, shuffled, x]).value()
        });
        assert_eq!(result, tensor(&[3], &[1.0, 0.0, 0.0]));
    }

    #[test]
    fn an_unknown_operator_is_named() {
        let error = try_run([tensor(&[1], &[0.0])], |[x]| x.unary("Frobnicate")).unwrap_err();
        assert!(error.message().contains("Frobnicate"), "{error}");
    }
}
