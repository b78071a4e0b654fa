//! Which variables are a graph's results. DL4J does not save that, so it follows from the wiring.

use std::collections::{HashMap, HashSet};

use nd_core::internal::list_first;
use nd_core::{Code, Error, Hint, Result, Setting};

use super::graph::{Graph, Operation, Variable};

/// ND4J's losses, each with the position of the predictions among its inputs.
const LOSSES: [(&str, usize); 15] = [
    ("absolute_difference_loss", 0),
    ("cosine_distance_loss", 0),
    ("ctc_loss", 1),
    ("hinge_loss", 0),
    ("huber_loss", 0),
    ("l2_loss", 0),
    ("log_loss", 0),
    ("log_poisson_loss", 0),
    ("mean_pairwssqerr_loss", 0),
    ("mean_sqerr_loss", 0),
    ("sigm_cross_entropy_loss", 0),
    ("softmax_cross_entropy_loss", 0),
    ("softmax_cross_entropy_loss_with_logits", 0),
    ("sparse_softmax_cross_entropy_loss_with_logits", 1),
    ("weighted_cross_entropy_with_logits", 1),
];

/// A loss that is written out compares the predictions themselves only in these.
const DIFFERENCES: [&str; 3] = ["subtract", "reversesubtract", "squaredsubtract"];

/// They give a value only because every operation must.
const WITHOUT_RESULT: [&str; 2] = ["noop", "Assert"];

const SHOWN_CANDIDATES: usize = 20;

type Names<'g> = HashSet<&'g str>;

/// For each variable, the positions of some operations.
type Links<'g> = HashMap<&'g str, Vec<usize>>;

struct Wiring<'g> {
    graph: &'g Graph,
    readers: Links<'g>,
    writers: Links<'g>,
}

impl Graph {
    /// The names of the graph's results: those that the file records, or else the variables that
    /// nothing but a loss uses, in the order of their operations.
    ///
    /// # Errors
    ///
    /// If there are none, or it is unclear where the network ends and a loss that is written out
    /// begins. The error lists the candidates.
    pub fn outputs(&self) -> Result<Vec<&str>> {
        choose(self)
    }

    /// The placeholders that the outputs depend on, or all if those are unclear.
    pub(crate) fn inputs(&self) -> Vec<&Variable> {
        let mut placeholders = self.placeholders_in_order();
        if let Ok(outputs) = self.outputs() {
            let needed = Wiring::of(self).upstream(outputs);
            placeholders.retain(|variable| needed.contains(variable.name()));
        }
        placeholders
    }
}

fn choose(graph: &Graph) -> Result<Vec<&str>> {
    if !graph.recorded_outputs.is_empty() {
        return Ok(names(&graph.recorded_outputs).collect());
    }

    let wiring = Wiring::of(graph);
    let losses = wiring.losses();
    let labels = wiring.labels(&losses);
    let for_training = wiring.downstream(losses.iter().chain(&labels).copied());
    let ends = wiring.ends(&for_training);

    if !ends.is_empty() && ends.iter().all(|end| wiring.is_surely_a_result(end, &for_training)) {
        return Ok(ends);
    }
    Err(ambiguous(graph, &ends, &losses))
}

impl<'g> Wiring<'g> {
    fn of(graph: &'g Graph) -> Self {
        Self {
            graph,
            readers: links(graph, Operation::inputs),
            writers: links(graph, Operation::outputs),
        }
    }

    fn losses(&self) -> Names<'g> {
        let operations = self.graph.operations.iter().filter(|operation| is_loss(operation));
        let results = operations.flat_map(|operation| names(&operation.outputs));
        results.chain(names(&self.graph.losses)).collect()
    }

    /// The placeholders that training calls labels, and those that reach a loss past all weights.
    fn labels(&self, losses: &Names<'g>) -> Names<'g> {
        let trainable: Names<'g> = self.graph.trainables().map(Variable::name).collect();
        let mut of_network = Vec::new();
        for operation in &self.graph.operations {
            if is_loss(operation) {
                of_network.extend(predictions(operation));
            } else if names(&operation.inputs).any(|input| trainable.contains(input)) {
                of_network.extend(names(&operation.inputs));
            }
        }
        let before_network = self.upstream(of_network);
        let before_loss = self.upstream(losses.iter().copied());

        let placeholders = self.graph.placeholders().map(Variable::name);
        let unweighted = placeholders
            .filter(|name| before_loss.contains(name) && !before_network.contains(name));
        let stated = self.graph.training.iter().flat_map(|training| names(&training.labels));
        unweighted.chain(stated).collect()
    }

    /// The results that nothing reads, except for training.
    fn ends(&self, for_training: &Names<'g>) -> Vec<&'g str> {
        let operations = &self.graph.operations;
        let awaited: Names<'g> =
            operations.iter().flat_map(|operation| names(&operation.awaits)).collect();

        let mut ends = Vec::new();
        for operation in operations {
            let is_for_order_only = WITHOUT_RESULT.contains(&operation.type_name())
                || awaited.contains(operation.name());
            let is_read = names(&operation.outputs).any(|name| self.readers.contains_key(name));
            for name in names(&operation.outputs).filter(|name| !for_training.contains(name)) {
                let is_end = if self.readers.contains_key(name) {
                    self.readers_of(name).all(|reader| is_among(reader, for_training))
                        && !self.readers_of(name).all(|reader| only_weighs(reader, name))
                } else {
                    // Such as the last state of an LSTM whose sequence goes on.
                    let is_by_product = is_read;
                    !is_by_product && !is_for_order_only && !awaited.contains(name)
                };
                if is_end {
                    ends.push(name);
                }
            }
        }

        // Beside results that follow from the inputs, any other is a penalty or a leftover.
        let from_inputs = self.downstream(self.graph.placeholders().map(Variable::name));
        if ends.iter().any(|end| from_inputs.contains(end)) {
            ends.retain(|end| from_inputs.contains(end));
        }
        ends
    }

    /// What a loss that is written out reads may already be a part of it, such as a logarithm.
    fn is_surely_a_result(&self, end: &str, for_training: &Names<'g>) -> bool {
        let compares = |reader: &Operation| {
            DIFFERENCES.contains(&reader.type_name())
                && names(&reader.inputs).take(2).any(|input| for_training.contains(input))
        };
        !self.readers.contains_key(end)
            || self.readers_of(end).any(|reader| is_loss(reader) || compares(reader))
    }

    fn readers_of(&self, name: &str) -> impl Iterator<Item = &'g Operation> {
        self.readers.get(name).into_iter().flatten().map(|&reader| &self.graph.operations[reader])
    }

    /// These variables, and all that depend on them.
    fn downstream(&self, starts: impl IntoIterator<Item = &'g str>) -> Names<'g> {
        self.reach(starts.into_iter().collect(), &self.readers, Operation::outputs)
    }

    /// These variables, and all that they depend on.
    fn upstream(&self, starts: impl IntoIterator<Item = &'g str>) -> Names<'g> {
        self.reach(starts.into_iter().collect(), &self.writers, Operation::inputs)
    }

    fn reach(
        &self,
        mut waiting: Vec<&'g str>,
        links: &Links<'g>,
        beyond: fn(&Operation) -> &[String],
    ) -> Names<'g> {
        let mut reached = Names::new();
        let mut crossed = HashSet::new();
        while let Some(name) = waiting.pop() {
            if !reached.insert(name) {
                continue;
            }
            for &position in links.get(name).into_iter().flatten() {
                if crossed.insert(position) {
                    waiting.extend(names(beyond(&self.graph.operations[position])));
                }
            }
        }
        reached
    }
}

fn links(graph: &Graph, variables_of: fn(&Operation) -> &[String]) -> Links<'_> {
    let mut links = Links::new();
    for (position, operation) in graph.operations.iter().enumerate() {
        for name in names(variables_of(operation)) {
            links.entry(name).or_default().push(position);
        }
    }
    links
}

fn names(strings: &[String]) -> impl DoubleEndedIterator<Item = &str> {
    strings.iter().map(String::as_str)
}

fn is_loss(operation: &Operation) -> bool {
    predictions(operation).is_some()
}

/// What a loss judges.
fn predictions(operation: &Operation) -> Option<&str> {
    let &(_, position) = LOSSES.iter().find(|(name, _)| *name == operation.type_name)?;
    operation.inputs.get(position).map(String::as_str)
}

/// Whether the operation is a loss that has the variable for its weights or its labels.
fn only_weighs(operation: &Operation, name: &str) -> bool {
    predictions(operation).is_some_and(|predictions| predictions != name)
}

fn is_among(operation: &Operation, variables: &Names<'_>) -> bool {
    names(&operation.outputs).next().is_none_or(|output| variables.contains(output))
}

/// Lists the likeliest first: the ends, and then the other results from the last to the first.
fn ambiguous(graph: &Graph, ends: &[&str], losses: &Names<'_>) -> Error {
    let results = graph.operations.iter().flat_map(|operation| names(&operation.outputs)).rev();
    let mut listed = Names::new();
    let candidates = ends.iter().copied().chain(results.filter(|name| !losses.contains(name)));
    let candidates = list_first(SHOWN_CANDIDATES, candidates.filter(|name| listed.insert(name)));

    let message = if candidates.is_empty() {
        "the graph has no outputs, since it computes nothing or only a loss".to_owned()
    } else {
        format!(
            "the graph does not show which variables are its outputs; the candidates are {candidates}"
        )
    };
    Error::new(Code::Ambiguous, message).with_hint(Hint::new(Setting::Layer, "names them"))
}

#[cfg(test)]
mod tests {
    use nd_core::{Release, ReleaseRange};

    use super::*;
    use crate::samediff::array::Elements;
    use crate::samediff::{Arguments, VariableKind};

    /// Each step is `OUTPUTS = TYPE INPUTS`. `x` and `y` are placeholders, and `w` is trainable.
    fn outputs_of(steps: &[&str]) -> String {
        let words = |text: &str| text.split(' ').map(str::to_owned).collect::<Vec<_>>();
        let operation = |step: &&str| {
            let (outputs, call) = step.split_once(" = ").unwrap();
            let (type_name, inputs) = call.split_once(' ').unwrap();
            Operation {
                name: outputs.into(),
                type_name: type_name.into(),
                inputs: words(inputs),
                outputs: words(outputs),
                arguments: Arguments::default(),
                properties: Vec::new(),
                awaits: Vec::new(),
            }
        };
        let variable = |name: &str| Variable {
            name: name.into(),
            kind: if name == "w" { VariableKind::Trainable } else { VariableKind::Placeholder },
            elements: Elements::Unstated,
            shape: None,
            array: None,
        };
        let graph = Graph {
            variables: ["x", "y", "w"].map(variable).into(),
            operations: steps.iter().map(operation).collect(),
            recorded_outputs: Vec::new(),
            losses: words("loss"),
            training: None,
            updater_state: Vec::new(),
            sequence_items: Vec::new(),
            written_by: ReleaseRange::since(Release::M2),
        };
        graph.outputs().map_or_else(|error| error.message().to_owned(), |names| names.join(" "))
    }

    #[test]
    fn what_nothing_reads_is_an_output_unless_it_is_a_by_product() {
        let steps = ["all last = lstmLayer x w", "left = tanh all", "right = add all y"];
        assert_eq!(outputs_of(&steps), "left right");
    }

    #[test]
    fn the_logits_are_the_output_only_if_no_softmax_reads_them() {
        let steps = [
            "logits = matmul x w",
            "classes = onehot y",
            "weights = sign x",
            "loss = softmax_cross_entropy_loss logits weights classes",
            "out = softmax logits",
        ];
        assert_eq!(outputs_of(&steps[..4]), "logits");
        assert_eq!(outputs_of(&steps), "out");
    }

    #[test]
    fn a_squared_error_with_a_penalty_shows_the_predictions() {
        let steps = [
            "out = matmul x w",
            "error = subtract out y",
            "size = square w",
            "loss = add error size",
        ];
        assert_eq!(outputs_of(&steps), "out");
    }

    #[test]
    fn a_cross_entropy_that_is_written_out_leaves_candidates() {
        let steps = ["out = matmul x w", "logs = log out", "loss = multiply logs y"];
        assert!(outputs_of(&steps).ends_with("the candidates are logs, out"));
    }
}
