//! A whole network as a graph: its inputs, its layers in order, and its outputs.

use std::collections::HashMap;

use nd_core::Result;
use nd_model_io::Model;
use nd_model_io::internal::network::{Dims, Memory, NetworkInputs, Node, Shapes};

use crate::graph::{Graph, Value};
use crate::layers::{Flow, Layer, Mask, Scope, Target};
use crate::loan::Loans;
use crate::passes;
use crate::proto::{self, Dimension};
use crate::signature::{Names, Signature};
use crate::subject::Subject;

/// The signature's masks must fit its inputs. Only a graph for any engine has loans.
pub(crate) fn assemble(
    model: &Model,
    subject: &Subject,
    signature: &Signature,
    target: Target,
) -> Result<(proto::Graph, Loans)> {
    let network = &subject.network;
    let memories = signature.memories(subject)?;
    let names = match target {
        Target::AnyEngine => Names::public(subject, &signature.masks, &memories)?,
        #[cfg(feature = "predict")]
        Target::OurEngine => Names::numbered(subject, &signature.masks, &memories)?,
    };

    let graph = Graph::new(network.inputs.iter().chain(names.all()));
    let batches = Batches::new(subject, &signature.inputs);
    let assembly = Assembly { graph: &graph, subject, signature, target, names, memories, batches };
    assembly.add_all(model)?;

    let mut loans = graph.take_loans();
    let mut graph = graph.finish(network.kind.to_string());
    passes::optimize(&mut graph, &mut loans);
    Ok((graph, loans))
}

struct Assembly<'g> {
    graph: &'g Graph,
    subject: &'g Subject,
    signature: &'g Signature,
    target: Target,
    names: Names,
    memories: Vec<Memory>,
    batches: Batches,
}

/// The result of every input and node, by its name.
type Flows<'g> = HashMap<&'g str, Flow<'g>>;

impl<'g> Assembly<'g> {
    fn add_all(&self, model: &'g Model) -> Result<()> {
        let mut flows = self.add_inputs()?;
        let labels_masks = self.add_labels_masks();
        let mut states = self.add_states();

        let scope = self.scope(model, &flows);
        for node in &self.subject.network.nodes {
            self.graph.enter(&node.name);
            let inputs = node.inputs.iter().map(|name| flows[name.as_str()].clone()).collect();
            let labels_mask = labels_masks.get(node.name.as_str()).copied();
            let state = states.remove(node.name.as_str()).unwrap_or_default();
            let mut flow = add_node(&scope, node, inputs, labels_mask, state)?;
            states.insert(&node.name, std::mem::take(&mut flow.state));
            flows.insert(&node.name, flow);
        }

        self.add_outputs(&flows, &labels_masks)?;
        self.add_next_states(states);
        Ok(())
    }

    /// Adds the inputs and their masks, and gives them normalized.
    fn add_inputs(&self) -> Result<Flows<'g>> {
        let names = &self.subject.network.inputs;
        let mut raw_inputs = Vec::new();
        for (name, dims) in names.iter().zip(&self.signature.inputs) {
            let value = self.graph.input(name, declared_input(name, dims));
            raw_inputs.push(Flow::new(value, dims.clone()));
        }
        for (&index, dims) in &self.signature.masks.features {
            let name = &self.names.masks.features[&index];
            let value = self.graph.input(name, declared_input(name, dims));
            raw_inputs[index].mask = Some(Mask::new(value, dims.len()));
        }

        let mut flows = Flows::new();
        for (index, (name, raw)) in names.iter().zip(raw_inputs).enumerate() {
            self.graph.enter(name);
            let value =
                self.subject.scalings.transform(index, &raw, self.subject.layouts[index])?;
            flows.insert(name, Flow { value, ..raw });
        }
        Ok(flows)
    }

    /// Few callers of an exported graph have labels, so there these masks may be left out.
    fn add_labels_masks(&self) -> HashMap<&'g str, Mask<'g>> {
        let mut masks = HashMap::new();
        for (node, dims) in &self.signature.masks.labels {
            let name = &self.names.masks.labels[node];
            let mut shape = declared_input(name, dims);
            shape[0] = self.batches.of_node(node);
            let value = self.graph.input(name, shape);
            if self.target == Target::AnyEngine {
                self.graph.default_to_ones(name, dims.len());
            }
            masks.insert(node.as_str(), Mask::new(value, dims.len()));
        }
        masks
    }

    fn add_states(&self) -> HashMap<&str, Vec<Value<'g>>> {
        let mut states: HashMap<_, Vec<_>> = HashMap::new();
        for (memory, name) in self.memories.iter().zip(&self.names.states) {
            let value = self.graph.input(name, self.declared_state(memory));
            states.entry(memory.node.as_str()).or_default().push(value);
        }
        states
    }

    fn scope(&self, model: &'g Model, inputs: &Flows<'g>) -> Scope<'g> {
        let names = &self.subject.network.inputs;
        let shapes = names.iter().map(|name| Some(inputs[name.as_str()].dims.clone()));
        Scope {
            graph: self.graph,
            model,
            target: self.target,
            inputs: inputs.iter().map(|(&name, flow)| (name, flow.value)).collect(),
            masks: inputs.iter().filter_map(|(&name, flow)| Some((name, flow.mask?))).collect(),
            input_shapes: NetworkInputs::new(names, shapes),
            first_input: inputs[names[0].as_str()].value,
        }
    }

    fn add_outputs(&self, flows: &Flows<'g>, labels_masks: &HashMap<&str, Mask<'g>>) -> Result<()> {
        let layers = &self.subject.network.outputs;
        for (index, (name, layer)) in self.names.outputs.iter().zip(layers).enumerate() {
            let mask = labels_masks.get(layer.as_str()).copied();
            let flow = Flow { mask, ..flows[layer.as_str()].clone() };
            let mut shape = vec![self.batches.of_node(layer)];
            shape.extend(flow.dims[1..].iter().map(|&side| dimension(side, None)));
            self.graph.enter(name);
            self.graph.output(name, self.subject.scalings.revert(index, &flow)?, shape);
        }
        Ok(())
    }

    fn add_next_states<'s>(&'s self, mut states: HashMap<&'s str, Vec<Value<'g>>>) {
        for (memory, name) in self.memories.iter().zip(&self.names.next_states) {
            let value = states.entry(&memory.node).or_default().remove(0);
            self.graph.output(name, value, self.declared_state(memory));
        }
    }

    fn declared_state(&self, memory: &Memory) -> Vec<Dimension> {
        vec![self.batches.of_node(&memory.node), dimension(Some(memory.width), None)]
    }
}

/// The result has the node's new state.
fn add_node<'g>(
    scope: &Scope<'g>,
    node: &'g Node,
    mut inputs: Vec<Flow<'g>>,
    labels_mask: Option<Mask<'g>>,
    state: Vec<Value<'g>>,
) -> Result<Flow<'g>> {
    let lower = |unit, inputs| -> Result<Flow<'g>> {
        let layer = Layer { scope, unit, prefix: format!("{}_", node.name), inputs };
        let flow = layer.lower().map_err(|error| error.about(node.title(unit)))?;
        Ok(Flow { imposed_mask: None, ..flow })
    };
    for adapter in &node.adapters {
        inputs = vec![lower(adapter, inputs)?];
    }

    let input = &mut inputs[0];
    input.state = state;
    input.imposed_mask = match (labels_mask, input.mask) {
        // A labels mask that is left out must not take the place of the mask that arrives at rows.
        (Some(optional), Some(arriving))
            if scope.target == Target::AnyEngine && input.dims.len() == 2 =>
        {
            Some(Mask::new(optional.value() * arriving.value(), 2))
        }
        _ => labels_mask,
    };
    lower(&node.unit, inputs)
}

/// What a graph may declare of the first side of each node's output.
struct Batches {
    of_inputs: Option<usize>,
    /// The shapes for two examples, if each example gives its own row of every output.
    for_two: Option<Shapes>,
}

impl Batches {
    fn new(subject: &Subject, inputs: &[Dims]) -> Self {
        let mut two_examples = inputs.to_vec();
        for dims in &mut two_examples {
            dims[0] = Some(2);
        }
        let shapes = Shapes::of_inputs(&subject.network, &two_examples).ok();
        let for_two = shapes.filter(|shapes| shapes.has_independent_examples(&subject.network));
        Self { of_inputs: inputs[0][0], for_two }
    }

    /// Engines trust a declared size, so it is the inputs' only if each example surely gives one row.
    fn of_node(&self, node: &str) -> Dimension {
        match self.for_two.as_ref().and_then(|shapes| shapes.get(node)?[0]) {
            Some(2) => dimension(self.of_inputs, Some("batch".into())),
            _ => Dimension::default(),
        }
    }
}

fn declared_input(name: &str, dims: &Dims) -> Vec<Dimension> {
    let has_one_open_side = dims.iter().skip(1).flatten().count() == 1;
    let symbol = |axis| match axis {
        0 => "batch".to_owned(),
        _ if dims.len() == 3 && has_one_open_side => format!("{name}_time"),
        _ => format!("{name}_axis_{axis}"),
    };
    dims.iter().enumerate().map(|(axis, &side)| dimension(side, Some(symbol(axis)))).collect()
}

fn dimension(side: Option<usize>, symbol: Option<String>) -> Dimension {
    match side {
        Some(side) => Dimension { value: Some(side as i64), param: None },
        None => Dimension { value: None, param: symbol },
    }
}
