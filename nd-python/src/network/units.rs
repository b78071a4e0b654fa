//! The walk through a layer's units, with the shapes that reach them.

use nd_files::Code;
use nd_files::nd_model_io::internal::network::layers::wrappers::{Wrapper, Wrapping};
use nd_files::nd_model_io::internal::network::{
    Dims, Inputs, NetworkInputs, Node, Op, Shapes, Unit,
};
use serde_json::{Value, json};

use super::ranks::Ranks;
use super::settings;

/// The shapes of a unit's inputs, if the configuration shows the rank of each.
type Known = Option<Vec<Dims>>;

/// Describes layers, and gathers all that cannot be computed.
pub(super) struct Tracer<'s> {
    shapes: &'s Shapes,
    ranks: &'s Ranks<'s>,
    network_inputs: NetworkInputs,
    obstacles: Vec<String>,
}

impl<'s> Tracer<'s> {
    pub fn new(shapes: &'s Shapes, ranks: &'s Ranks<'s>, network_inputs: NetworkInputs) -> Self {
        Self { shapes, ranks, network_inputs, obstacles: Vec::new() }
    }

    pub fn into_obstacles(self) -> Vec<String> {
        self.obstacles
    }

    pub fn layer(&mut self, node: &Node) -> Value {
        // A preprocessor gives one rank, whichever it gets.
        let is_certain = |name: &str| !node.adapters.is_empty() || self.ranks.is_certain(name);
        let shape_of = |name: &String| self.shapes.get(name).filter(|_| is_certain(name)).cloned();
        let inputs = node.inputs.iter().map(shape_of).collect();
        let units = self.in_a_row(node, node.units(), inputs);
        json!({ "name": node.name, "inputs": node.inputs, "units": units })
    }

    fn in_a_row<'u>(
        &mut self,
        node: &Node,
        units: impl Iterator<Item = &'u Unit>,
        mut inputs: Known,
    ) -> Vec<Value> {
        let mut described = Vec::new();
        for unit in units {
            let (description, output) = self.unit(node, unit, inputs);
            described.push(description);
            inputs = output.map(|dims| vec![dims]);
        }
        described
    }

    /// Also gives the shape of the output.
    fn unit(&mut self, node: &Node, unit: &Unit, inputs: Known) -> (Value, Option<Dims>) {
        let inputs = inputs.filter(|shapes| !shapes.is_empty());
        let earlier_obstacles = self.obstacles.len();
        if let Some(why) = obstacle(unit) {
            self.obstacles.push(format!("{} {why}", node.title(unit)));
        }

        let mut description = settings::of(&unit.op);
        description["rank"] = json!(inputs.as_ref().map(|shapes| shapes[0].len()));
        description["dropout"] = json!(unit.dropout.map(settings::dropout));
        match &unit.op {
            Op::Wrapper(wrapper) => {
                let inner_inputs = inputs.as_ref().map(|shapes| within(wrapper, shapes));
                description["inner"] = self.unit(node, &wrapper.inner, inner_inputs).0;
            }
            Op::Chain(chain) => {
                let members = self.in_a_row(node, chain.members.iter(), inputs.clone());
                description["members"] = members.into();
            }
            _ => {}
        }

        let Some(shapes) = inputs else { return (description, None) };
        let output = unit.output(Inputs { shapes: &shapes, network: &self.network_inputs });
        let is_named_already = self.obstacles.len() > earlier_obstacles;
        if let Err(fault) = &output
            && fault.code() == Code::Unsupported
            && !is_named_already
        {
            self.obstacles.push(format!("{}: {}", node.title(unit), fault.message()));
        }
        (description, output.ok())
    }
}

fn within(wrapper: &Wrapper, inputs: &[Dims]) -> Vec<Dims> {
    inputs.iter().map(|dims| wrapper.inner_input(dims)).collect()
}

fn obstacle(unit: &Unit) -> Option<String> {
    let masks = |wrapper: &Wrapper| matches!(wrapper.wrapping, Wrapping::MaskZero { .. });
    let is_recurrent = matches!(unit.core().op, Op::Recurrent(_));
    if unit.wrapper().is_some_and(masks) && !is_recurrent {
        return Some("masks a layer that is not recurrent".into());
    }
    unit.obstacle()
}
