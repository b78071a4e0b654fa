//! Which operations some variables depend on, and in which order those can run.

use std::collections::{BTreeMap, HashMap};

use nd_core::internal::list;
use nd_core::{Code, Error, Hint, Result, Setting};
use nd_model_io::samediff::{Graph, Variable};

use super::ops::Lowering;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mark {
    Unseen,
    /// Its inputs are still being visited.
    Entered,
    Placed,
}

/// The positions of the operations, each after all that it reads from.
pub(super) fn leading_to(graph: &Graph, outputs: &[&Variable]) -> Result<Vec<usize>> {
    let operations = graph.operations();
    let writers = writers(graph)?;
    let mut marks = vec![Mark::Unseen; operations.len()];
    let mut order = Vec::new();
    let mut in_cycle = None;

    // A stack of our own, since a chain may be longer than the thread's is deep.
    let last_writers = outputs.iter().filter_map(|output| writers.get(output.name()));
    for &last in last_writers {
        let mut path = Vec::new();
        let mut next = Some(last);
        loop {
            match next.map(|index| (index, marks[index])) {
                Some((index, Mark::Unseen)) => {
                    marks[index] = Mark::Entered;
                    path.push((index, operations[index].inputs().iter()));
                }
                Some((index, Mark::Entered)) => in_cycle = Some(index),
                Some((_, Mark::Placed)) | None => {}
            }

            let Some((index, inputs)) = path.last_mut() else { break };
            next = inputs.find_map(|name| writers.get(name.as_str()).copied());
            if next.is_none() {
                marks[*index] = Mark::Placed;
                order.push(*index);
                path.pop();
            }
        }
    }

    // A loop is a cycle too, but is better refused by the names of its operations.
    refuse_unsupported(graph, &order)?;
    if let Some(index) = in_cycle {
        let message = format!("operation {} depends on its own result", operations[index].name());
        return Err(Error::new(Code::Structure, message));
    }
    Ok(order)
}

/// The position of the operation that computes each variable.
fn writers(graph: &Graph) -> Result<HashMap<&str, usize>> {
    let mut writers = HashMap::new();
    for (index, operation) in graph.operations().iter().enumerate() {
        for name in operation.outputs() {
            if writers.insert(name.as_str(), index).is_some() {
                return Err(Error::new(Code::Structure, format!("{name} is computed twice")));
            }
        }
    }
    Ok(writers)
}

fn refuse_unsupported(graph: &Graph, needed: &[usize]) -> Result<()> {
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    for &index in needed {
        let type_name = graph.operations()[index].type_name();
        if Lowering::of(type_name).is_none() {
            *counts.entry(type_name).or_default() += 1;
        }
    }
    if counts.is_empty() {
        return Ok(());
    }

    let named = list(counts.iter().map(|(name, count)| format!("{name} ({count})")));
    let message = format!("the outputs depend on operations that nd lacks: {named}");
    let hint = Hint::new(Setting::Layer, "picks variables that need none of them");
    Err(Error::new(Code::Unsupported, message).with_hint(hint))
}
