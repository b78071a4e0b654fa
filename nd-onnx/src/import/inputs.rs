//! The inputs of a graph: where each has its batch, and which sizes to try for symbolic sides.
//!
//! A graph is followed with actual sizes, so that its arithmetic on shapes folds to constants. The
//! proof then runs on other sizes too, and shows whether the result depends on them.

use std::collections::{HashMap, HashSet};

use nd_core::internal::counted;
use nd_core::{Code, Error, Hint, Result, Setting};
use nd_model_io::internal::network::{Dims, Shown};

use super::pattern::{Producers, Scalars};
use super::rolling::ROLLED;
use super::signal::Extent;
use crate::file::element_type;
use crate::proto::{Graph, Node, ValueInfo};

/// They are large enough for most networks, and can be halved often.
const USUAL_SIDES: [usize; 4] = [48, 64, 224, 256];
/// The longest sides that are tried for a square, and for an oblong.
const LONGEST_SQUARE: usize = 512;
const LONGEST_OBLONG: usize = 32;
/// DL4J's operations index a side with a Java `int`.
pub(super) const LONGEST_SIDE: usize = i32::MAX as usize;

pub(super) struct Input {
    pub name: String,
    pub is_integer: bool,
    pub batch_axis: usize,
    dims: Dims,
}

/// Sizes for the symbolic sides.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Probe {
    batch: usize,
    /// The other sides of each input take these in turn.
    sides: [usize; 2],
}

impl Input {
    /// `given` are the shapes that the caller has set, for the first inputs.
    pub fn all_of(graph: &Graph, given: &[Dims], scalar: Scalars<'_>) -> Result<Vec<Self>> {
        if graph.input.is_empty() {
            return Err(Error::new(Code::Unsupported, "the graph has no input"));
        }
        if given.len() > graph.input.len() {
            let (inputs, shapes) =
                (counted(graph.input.len(), "input"), counted(given.len(), "shape"));
            return Err(Error::new(
                Code::Argument,
                format!("the graph has {inputs}, but there are {shapes}"),
            ));
        }

        let batch_axes = batch_axes(graph, scalar);
        let mut inputs = Vec::new();
        for (index, info) in graph.input.iter().enumerate() {
            let batch_axis = batch_axes.get(info.name.as_str()).copied().unwrap_or(0);
            let input = Self::of(info, given.get(index), batch_axis);
            inputs.push(input.map_err(|error| error.about(format!("input {:?}", info.name)))?);
        }

        let batch = inputs.iter().find_map(|input| input.dims[input.batch_axis]);
        for input in &mut inputs {
            let side = &mut input.dims[input.batch_axis];
            if side.is_some() && *side != batch {
                let message = format!(
                    "input {:?} has another batch size than the one before, and DL4J takes a batch of examples for each",
                    input.name
                );
                return Err(Error::new(Code::Unsupported, message));
            }
            *side = batch;
        }
        Ok(inputs)
    }

    fn of(info: &ValueInfo, given: Option<&Dims>, batch_axis: usize) -> Result<Self> {
        let unsupported = |message: String| Error::new(Code::Unsupported, message);
        let kind = &info.kind.tensor_type;
        let dtype = element_type(kind.elem_type.into());
        let dtype = dtype.map_err(|_| unsupported("it is no tensor of numbers".into()))?;

        let declared: Option<Dims> = (kind.shape.as_ref())
            .map(|shape| shape.dim.iter().map(|side| side.value.map(|len| len as usize)).collect());
        let dims = match (declared, given) {
            (Some(declared), Some(given)) => completed(&declared, given)?,
            (declared, given) => declared.or(given.cloned()).ok_or_else(|| {
                let hint = Hint::new(Setting::InputShape, "gives it one");
                unsupported("it has no shape".into()).with_hint(hint)
            })?,
        };
        let are_sides = dims.iter().flatten().all(|side| (1..=LONGEST_SIDE).contains(side));
        if batch_axis >= dims.len() || !are_sides {
            return Err(unsupported(format!(
                "{} is no shape of a batch of examples",
                Shown(&dims)
            )));
        }
        Ok(Self { name: info.name.clone(), is_integer: !dtype.is_float(), batch_axis, dims })
    }

    pub fn sides(&self, probe: Probe) -> Vec<(usize, Extent)> {
        let mut tried = probe.sides.into_iter().cycle();
        let side = |(axis, stated): (usize, &Option<usize>)| match *stated {
            _ if axis == self.batch_axis => (stated.unwrap_or(probe.batch), Extent::Batch),
            Some(size) => (size, Extent::Fixed),
            None => (tried.next().unwrap_or(1), Extent::Open),
        };
        self.dims.iter().enumerate().map(side).collect()
    }

    pub fn shape(&self, probe: Probe) -> Vec<usize> {
        self.sides(probe).into_iter().map(|(size, _)| size).collect()
    }

    /// How many of its sides are symbolic, beside the batch.
    pub fn open_sides(&self) -> usize {
        let numbered = self.dims.iter().enumerate();
        numbered.filter(|&(axis, side)| side.is_none() && axis != self.batch_axis).count()
    }
}

fn completed(declared: &Dims, given: &Dims) -> Result<Dims> {
    let agree = |(a, b): (&Option<usize>, &Option<usize>)| a.is_none() || b.is_none() || a == b;
    if declared.len() != given.len() || !declared.iter().zip(given).all(agree) {
        let message =
            format!("it has the shape {}, which is not {}", Shown(declared), Shown(given));
        return Err(Error::new(Code::Argument, message));
    }
    Ok(declared.iter().zip(given).map(|(declared, &given)| declared.or(given)).collect())
}

impl Probe {
    /// The sizes to try until the graph fits one, as it may not if it flattens its images.
    pub fn candidates(inputs: &[Input]) -> Vec<Self> {
        let open_sides = inputs.iter().map(Input::open_sides).max().unwrap_or(0);
        let first = Self { batch: 2, sides: [USUAL_SIDES[0]; 2] };

        // A graph may have the batch of its example among its constants.
        let mut probes = vec![first, Self { batch: 1, ..first }];
        if open_sides > 0 {
            let squares = USUAL_SIDES.into_iter().chain(2..=LONGEST_SQUARE);
            probes.extend(squares.map(|side| Self { sides: [side; 2], ..first }));
        }
        if open_sides > 1 {
            let oblongs =
                (2..=LONGEST_OBLONG).flat_map(|a| (2..=LONGEST_OBLONG).map(move |b| [a, b]));
            probes.extend(oblongs.map(|sides| Self { sides, ..first }));
        }
        // Last, since operators do nothing to a side of 1 that they would do to any other.
        probes.extend((open_sides > 0).then_some(Self { sides: [1; 2], ..first }));
        probes
    }

    /// Other sizes for the proof, the most telling first.
    pub fn variations(self) -> [Self; 3] {
        let batch = self.batch + 1;
        [self.sides.map(|side| side + 1), self.sides.map(|side| 2 * side), self.sides]
            .map(|sides| Self { batch, sides })
    }
}

/// The axis that a recurrent layer takes for the batch, for each input that leads to one.
fn batch_axes<'g>(graph: &'g Graph, scalar: Scalars<'_>) -> HashMap<&'g str, usize> {
    let producers = Producers::of(graph);
    let mut varying: HashSet<&str> = graph.input.iter().map(|input| input.name.as_str()).collect();
    for node in graph.node.iter().filter(|node| node.op_type != "Shape") {
        if node.input.iter().any(|name| varying.contains(name.as_str())) {
            varying.extend(node.output.iter().map(String::as_str));
        }
    }

    let recurrent = graph
        .node
        .iter()
        .filter(|node| matches!(node.op_type.as_str(), "LSTM" | "RNN" | "GRU" | ROLLED));
    let mut pending: Vec<_> =
        recurrent.filter_map(|node| Some((node.input.first()?.as_str(), 1))).collect();
    let mut axes = HashMap::new();
    while let Some((name, axis)) = pending.pop() {
        if !varying.contains(name) || axes.insert(name, axis).is_some() {
            continue;
        }
        let Some(node) = producers.get(name) else { continue };
        if let Some(axis) = axis_before(node, axis, &varying, scalar) {
            pending.extend(node.input.iter().map(|input| (input.as_str(), axis)));
        }
    }
    axes
}

/// Where an axis of a node's result lies in its operands, if that is plain to see.
fn axis_before(
    node: &Node,
    axis: usize,
    varying: &HashSet<&str>,
    scalar: Scalars<'_>,
) -> Option<usize> {
    match node.op_type.as_str() {
        "Transpose" => node.sizes("perm")?.get(axis).copied(),
        "Gather" => (!varying.contains(node.input.first()?.as_str())).then_some(axis),
        "Unsqueeze" => {
            let added = node.ints("axes").map(|axes| axes.first().map(|&axis| axis as f64));
            let added = added.unwrap_or_else(|| scalar(node.input.get(1)?))?;
            (added == 2.0 || added == -1.0).then_some(axis)
        }
        "Add" | "Cast" | "Concat" | "Div" | "Dropout" | "Identity" | "MatMul" | "Mul" | "Relu"
        | "Sigmoid" | "Sub" | "Tanh" => Some(axis),
        _ => None,
    }
}
