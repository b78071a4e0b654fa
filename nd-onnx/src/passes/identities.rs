//! Lets a node name its result itself, where an `Identity` only renames it.

use std::collections::HashMap;
use std::mem;

use crate::proto::Graph;

pub(super) fn remove(graph: &mut Graph) {
    let reads = graph.read_counts();
    // Which node, and which of its outputs, has each name.
    let mut writers: HashMap<String, (usize, usize)> = HashMap::new();

    for node in mem::take(&mut graph.node) {
        if node.op_type == "Identity"
            && let ([input], [output]) = (node.input.as_slice(), node.output.as_slice())
            && reads.get(input) == Some(&1)
            && let Some(&(writer, slot)) = writers.get(input)
        {
            graph.node[writer].output[slot].clone_from(output);
            writers.insert(output.clone(), (writer, slot));
            continue;
        }
        for (slot, name) in node.output.iter().enumerate() {
            writers.insert(name.clone(), (graph.node.len(), slot));
        }
        graph.node.push(node);
    }
}

#[cfg(test)]
mod tests {
    use crate::passes::testing::{operators, optimized};

    #[test]
    fn the_last_node_takes_the_name_of_the_output() {
        let graph = optimized(|x| x.unary("Abs").unary("Identity"));
        assert_eq!(operators(&graph), ["Abs"]);
        assert_eq!(graph.node[0].output, ["output"]);
    }

    #[test]
    fn an_input_is_not_renamed() {
        assert_eq!(operators(&optimized(|x| x)), ["Identity"]);
    }
}
