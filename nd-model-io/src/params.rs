//! How the flat vector is cut into DL4J's named parameters.

use std::collections::HashMap;
use std::ops::{Range, RangeInclusive};

use nd_core::internal::Layout;
use nd_core::{Code, Error, Result};

use crate::json::invalid;
use crate::network::{Network, Role, Spec};

/// The name, within its layer, of the slice of a layer whose layout is unknown.
const OPAQUE: &str = "params";

/// One tensor of DL4J's `paramTable()`.
#[derive(Clone, Debug)]
pub struct Parameter {
    name: String,
    pub(crate) node: usize,
    /// The name within the layer.
    pub(crate) key: String,
    pub(crate) layout: Layout,
    pub(crate) start: usize,
    pub(crate) role: Role,
    pub(crate) is_pretraining: bool,
}

impl Parameter {
    /// The layer's name or index, an underscore, and the parameter's: `0_W`, `conv1_b`.
    ///
    /// A user-defined layer has one flat tensor, such as `1_params`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The shape. A vector has one axis, whatever the release.
    pub fn shape(&self) -> &[usize] {
        self.layout.shape()
    }

    /// Where the values lie in the flat vector.
    pub fn range(&self) -> Range<usize> {
        self.start..self.start + self.layout.len()
    }
}

#[derive(Debug)]
pub(crate) struct ParamTable {
    pub parameters: Vec<Parameter>,
    pub count: Option<usize>,
    positions: HashMap<String, usize>,
}

/// The parameters of each node; `None` for one whose layout is unknown.
type ByNode = [Option<Vec<Parameter>>];

impl ParamTable {
    /// With the vector's length, checks it and gives what is left over to the layers that are unknown.
    pub fn new(network: &Network, count: Option<usize>) -> Result<Self> {
        let mut by_node = Vec::new();
        for (index, node) in network.nodes.iter().enumerate() {
            let parameters = node.unit.parameters().map(|specs| place(specs, network, index));
            by_node.push(parameters.transpose()?);
        }

        let unknown_nodes = unknown_nodes(network, &by_node);
        let count = match count {
            Some(count) => {
                share_out(count, unknown_nodes, network, &mut by_node)?;
                Some(count)
            }
            None => unknown_nodes.is_none().then(|| total(&by_node)),
        };

        let mut parameters: Vec<_> = by_node.into_iter().flatten().flatten().collect();
        let mut start = 0_usize;
        let mut positions = HashMap::new();
        for (position, parameter) in parameters.iter_mut().enumerate() {
            positions.insert(parameter.name.clone(), position);
            parameter.start = start;
            start = start
                .checked_add(parameter.layout.len())
                .ok_or_else(|| invalid("the layers are too large to be real"))?;
        }
        Ok(Self { parameters, count, positions })
    }

    pub fn find(&self, name: &str) -> Option<&Parameter> {
        self.positions.get(name).map(|&position| &self.parameters[position])
    }

    pub fn of_node(&self, node: usize) -> &[Parameter] {
        let end_before = |node| self.parameters.partition_point(|parameter| parameter.node < node);
        &self.parameters[end_before(node)..end_before(node + 1)]
    }
}

/// Fails unless the layers take `count` values, once the unknown ones have got what is left over.
fn share_out(
    count: usize,
    unknown_nodes: Option<RangeInclusive<usize>>,
    network: &Network,
    by_node: &mut ByNode,
) -> Result<()> {
    let known = total(by_node);
    if count == known {
        return Ok(());
    }
    let at_least = if unknown_nodes.is_some() { "at least " } else { "" };
    let Some(nodes) = unknown_nodes.filter(|_| count > known) else {
        let message = format!(
            "the configuration needs {at_least}{known} parameters, but the flat vector has {count}"
        );
        return Err(Error::new(Code::Mismatch, message));
    };

    // Nothing says where one unknown layer ends, so the known ones between them go into the slice too.
    let first = *nodes.start();
    let size = count - known + total(&by_node[nodes.clone()]);
    let opaque = Spec::vector(OPAQUE, size).with_role(Role::Opaque);
    by_node[nodes].fill(None);
    by_node[first] = Some(place(vec![opaque], network, first)?);
    Ok(())
}

/// Makes the parameters of one node, which do not know yet where they start.
fn place(specs: Vec<Spec>, network: &Network, node: usize) -> Result<Vec<Parameter>> {
    let layer = &network.nodes[node].name;
    let parameter = |spec: Spec| {
        let layout = Layout::packed(&spec.shape, spec.order)
            .map_err(|error| invalid(error.message()).about(format!("layer {layer}")))?;
        Ok(Parameter {
            name: format!("{layer}_{}", spec.key),
            node,
            key: spec.key,
            layout,
            start: 0,
            role: spec.role,
            is_pretraining: spec.is_pretraining,
        })
    };
    specs.into_iter().map(parameter).collect()
}

fn total(by_node: &ByNode) -> usize {
    let lengths = by_node.iter().flatten().flatten().map(|parameter| parameter.layout.len());
    lengths.fold(0, usize::saturating_add)
}

/// From the first to the last node of unknown layout that may have parameters.
fn unknown_nodes(network: &Network, by_node: &ByNode) -> Option<RangeInclusive<usize>> {
    let mut nodes: Vec<_> = (0..by_node.len()).filter(|&node| by_node[node].is_none()).collect();
    let lists_variables = |&node: &usize| !network.nodes[node].variables.is_empty();
    if nodes.iter().any(lists_variables) {
        nodes.retain(lists_variables);
    }
    Some(*nodes.first()?..=*nodes.last()?)
}
