//! Drops the nodes and constants on which no output depends.

use std::collections::HashSet;
use std::mem;

use crate::proto::Graph;

pub(crate) fn remove(graph: &mut Graph) {
    let mut needed: HashSet<String> = graph.output.iter().map(|info| info.name.clone()).collect();
    for node in mem::take(&mut graph.node).into_iter().rev() {
        if node.output.iter().any(|name| needed.contains(name)) {
            needed.extend(node.reads().into_iter().map(str::to_owned));
            graph.node.push(node);
        }
    }
    graph.node.reverse();
    graph.initializer.retain(|tensor| needed.contains(&tensor.name));
}

#[cfg(test)]
mod tests {
    use crate::passes::testing::{operators, optimized};

    #[test]
    fn what_only_a_loop_reads_stays() {
        let graph = optimized(|x| {
            x.at_least(3.0);
            let outside = x.unary("Abs") * 2.0;
            x.graph.scan([x], &[x], |[state], _| [state + outside])
        });
        assert_eq!(operators(&graph), ["Abs", "Mul", "Scan"]);
        assert_eq!(graph.initializer.len(), 1);
    }
}
