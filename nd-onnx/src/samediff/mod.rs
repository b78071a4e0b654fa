//! A SameDiff graph as an ONNX graph, made by the builder that the layers of a model use.
//!
//! Each variable has a known rank and what can be told of its sides, so lowering also checks the
//! shapes, and finds whether the examples of a batch stay apart.

pub(crate) mod export;
mod lower;
mod ops;
mod order;
pub(crate) mod preview;
pub(crate) mod side;
mod step;
mod tensor;

use std::collections::{HashMap, HashSet};

use nd_core::internal::list_first;
use nd_core::{Code, DType, Error, Place, Result, Warning};
use nd_model_io::internal::samediff::{certain_shape, placeholders_in_order};
use nd_model_io::samediff::{Graph, Operation, SameDiff, Variable, VariableKind};

pub(crate) use self::step::Weights;
use crate::port::Port;

const SHOWN_NAMES: usize = 20;

/// The part of a graph that some outputs depend on.
pub(crate) struct Program {
    saved: SameDiff,
    /// The positions of its operations, in an order that they can run in.
    order: Vec<usize>,
    /// The variables that more than one input reads.
    shared: HashSet<String>,
    pub inputs: Vec<Port>,
    pub outputs: Vec<Port>,
    pub warnings: Vec<Warning>,
}

impl Program {
    /// Without `wanted` variables, it computes the graph's outputs.
    pub fn new(saved: SameDiff, wanted: &[String]) -> Result<Self> {
        let graph = saved.graph();
        let outputs = chosen_outputs(graph, wanted)?;
        let order = order::leading_to(graph, &outputs)?;
        let operations: Vec<_> = order.iter().map(|&index| &graph.operations()[index]).collect();

        let mut read = HashSet::new();
        let all_inputs = operations.iter().flat_map(|operation| operation.inputs());
        let shared = all_inputs.filter(|name| !read.insert(name.as_str())).cloned().collect();
        let inputs = placeholders_in_order(graph).into_iter();
        let inputs = inputs.filter(|variable| read.contains(variable.name()));

        Ok(Self {
            inputs: inputs.map(port).collect::<Result<_>>()?,
            outputs: outputs.iter().copied().map(port).collect::<Result<_>>()?,
            warnings: warnings(graph, &operations),
            order,
            shared,
            saved,
        })
    }
}

fn by_name(graph: &Graph) -> HashMap<&str, &Variable> {
    graph.variables().iter().map(|variable| (variable.name(), variable)).collect()
}

fn chosen_outputs<'g>(graph: &'g Graph, wanted: &[String]) -> Result<Vec<&'g Variable>> {
    let names = match wanted {
        [] => graph.outputs()?,
        _ => wanted.iter().map(String::as_str).collect(),
    };

    let variables = by_name(graph);
    let mut seen = HashSet::new();
    let mut outputs = Vec::new();
    for name in names {
        let Some(&variable) = variables.get(name) else {
            return Err(unknown_variable(graph, name));
        };
        if variable.kind() == VariableKind::Placeholder {
            return Err(Error::new(Code::Argument, format!("{name} is an input of the graph")));
        }
        if !seen.insert(name) {
            return Err(Error::new(Code::Argument, format!("{name} is wanted twice")));
        }
        outputs.push(variable);
    }
    Ok(outputs)
}

fn unknown_variable(graph: &Graph, name: &str) -> Error {
    let computed = graph.operations().iter().flat_map(Operation::outputs);
    let computed = list_first(SHOWN_NAMES, computed);
    Error::new(
        Code::Argument,
        format!("the graph has no variable {name:?}; it computes {computed}"),
    )
}

/// All floats are `float32` at the graph's ends, and integers of a type that engines lack are `int64`.
fn port(variable: &Variable) -> Result<Port> {
    let name = variable.name();
    if name.is_empty() {
        return Err(Error::new(Code::Unsupported, "an input or an output has no name"));
    }
    let dtype = match numeric_type(variable)? {
        dtype if dtype.is_float() => DType::F32,
        dtype @ (DType::Bool | DType::I8 | DType::U8 | DType::I32) => dtype,
        _ => DType::I64,
    };
    Ok(Port::new(name, dtype, certain_shape(variable)))
}

fn numeric_type(variable: &Variable) -> Result<DType> {
    variable.dtype().ok_or_else(|| {
        let (name, type_name) = (variable.name(), variable.type_name());
        let message =
            format!("nd computes only with numbers, and {name} is of the type {type_name}");
        Error::new(Code::Unsupported, message)
    })
}

fn warnings(graph: &Graph, operations: &[&Operation]) -> Vec<Warning> {
    let mut warnings = Vec::new();
    let mut warn =
        |code, message: String| warnings.push(Warning::new(code, Place::default(), message));

    let ends = operations.iter().flat_map(|operation| [operation.inputs(), operation.outputs()]);
    let names: HashSet<_> = ends.flatten().map(String::as_str).collect();
    let used = graph.variables().iter().filter(|variable| names.contains(variable.name()));
    let mut dtypes = used.filter_map(Variable::dtype);
    if let Some(dtype) = dtypes.find(|&dtype| dtype.is_float() && dtype != DType::F32) {
        warn(Code::Lossy, format!("what the graph has in {dtype} is computed in float32"));
    }
    if operations.iter().any(|operation| operation.type_name().starts_with("dropout")) {
        let message = "dropout passes its input on, as in inference; DL4J's output() would drop values at random";
        warn(Code::Compatibility, message.into());
    }
    warnings
}
