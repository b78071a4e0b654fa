//! Adding a program's inputs, operations and outputs to a graph.

use std::cell::Cell;
use std::collections::HashMap;

use nd_core::internal::counted;
use nd_core::{ArrayView, Code, DType, Error, Result};
use nd_model_io::internal::network::Dims;
use nd_model_io::samediff::{Operation, Variable};

use super::ops::Lowering;
use super::side::{self, Shape, Side};
use super::step::{self, MAX_LENGTH, Scope, Step, Weights};
use super::tensor::{Element, Tensor};
use super::{Program, by_name};
use crate::graph::{Graph, Value};
use crate::layers::Flow;
use crate::normalizer::Scalings;
use crate::port::Port;
use crate::proto::{self, Dimension};

#[cfg_attr(not(feature = "predict"), expect(dead_code, reason = "only a predictor reads it all"))]
pub(crate) struct Lowered {
    /// It is not yet optimized.
    pub graph: proto::Graph,
    /// Whether each output has the batch for its first axis, and each example gives the same alone.
    pub has_independent_examples: bool,
    /// The size in bytes of the largest input or result, as far as the sides are fixed.
    pub largest_bytes: u64,
    /// The name of that variable.
    pub largest: String,
    /// Of each variable.
    pub shapes: HashMap<String, Dims>,
}

/// The variables that are in the graph so far.
struct Lowerer<'g> {
    scope: &'g Scope<'g>,
    variables: HashMap<&'g str, &'g Variable>,
    stored: HashMap<&'g str, ArrayView<'g>>,
    tensors: HashMap<&'g str, Tensor<'g>>,
    largest: (u64, &'g str),
}

impl Program {
    /// Takes a shape for each input.
    pub fn lower(
        &self,
        shapes: &[Shape],
        scalings: &Scalings,
        weights: Weights,
    ) -> Result<Lowered> {
        let graph = Graph::new(self.inputs.iter().chain(&self.outputs).map(|port| &port.name));
        let scope = Scope {
            graph: &graph,
            weights,
            shared: &self.shared,
            mixes_examples: Cell::new(false),
        };
        let mut lowerer = Lowerer {
            scope: &scope,
            variables: by_name(self.saved.graph()),
            stored: self.saved.arrays().collect(),
            tensors: HashMap::new(),
            largest: (0, ""),
        };

        for (index, (port, shape)) in self.inputs.iter().zip(shapes).enumerate() {
            let input = add_input(&graph, port, shape);
            lowerer
                .keep(&port.name, scaled(input, |flow| scalings.transform(index, flow, None))?)?;
        }
        for &index in &self.order {
            let operation = &self.saved.graph().operations()[index];
            let title = || format!("operation {} ({})", operation.name(), operation.type_name());
            lowerer.add(operation).map_err(|error| error.about(title()))?;
        }
        for (index, port) in self.outputs.iter().enumerate() {
            graph.enter(&port.name);
            let output = scaled(lowerer.get(&port.name)?, |flow| scalings.revert(index, flow))?;
            if output.shape.first() != Some(&Side::Batch) {
                scope.mixes_examples.set(true);
            }
            add_output(port, &output);
        }

        let (largest_bytes, largest) = (lowerer.largest.0, lowerer.largest.1.to_owned());
        let has_independent_examples = !scope.mixes_examples.get();
        let dims_of = |tensor: &Tensor<'_>| tensor.shape.iter().map(|side| side.fixed()).collect();
        let shapes = lowerer
            .tensors
            .iter()
            .map(|(&name, tensor)| (name.to_owned(), dims_of(tensor)))
            .collect();
        let graph = graph.finish("SameDiff".into());
        Ok(Lowered { graph, has_independent_examples, largest_bytes, largest, shapes })
    }
}

impl<'g> Lowerer<'g> {
    fn add(&mut self, operation: &'g Operation) -> Result<()> {
        self.scope.graph.enter(operation.name());
        let inputs =
            operation.inputs().iter().map(|name| self.get(name)).collect::<Result<Vec<_>>>()?;
        let has_batch = inputs.iter().any(|input| input.shape.contains(&Side::Batch));
        let element = Element::of(self.dtype_of(&operation.outputs()[0])?);
        let step = Step { scope: self.scope, operation, inputs, element };

        let lowering =
            Lowering::of(operation.type_name()).ok_or_else(|| step::unsupported("nd lacks it"))?;
        let results = lowering.apply(&step)?;
        if results.len() < operation.outputs().len() {
            let given = counted(results.len(), "result");
            return Err(step::invalid(format!("it names more than its {given}")));
        }

        for (name, result) in operation.outputs().iter().zip(results) {
            let batch_axes = result.shape.iter().filter(|&&side| side == Side::Batch).count();
            if batch_axes != usize::from(has_batch) || result.shape.contains(&Side::Open) {
                self.scope.mixes_examples.set(true);
            }
            let dtype = self.dtype_of(name)?;
            self.keep(name, result.held_as(dtype))?;
        }
        Ok(())
    }

    /// Adds a variable of the file when it is first read.
    fn get(&mut self, name: &'g str) -> Result<Tensor<'g>> {
        if let Some(tensor) = self.tensors.get(name) {
            return Ok(tensor.clone());
        }
        self.dtype_of(name)?;
        let Some(values) = self.stored.remove(name) else {
            let message = format!("the file has no value for {name}, and nothing computes it");
            return Err(Error::new(Code::Structure, message));
        };

        let tensor = self.scope.constant(name, values)?;
        check_shape(name, &tensor.shape)?;
        self.tensors.insert(name, tensor.clone());
        Ok(tensor)
    }

    fn keep(&mut self, name: &'g str, tensor: Tensor<'g>) -> Result<()> {
        check_shape(name, &tensor.shape)?;
        let lengths = tensor.shape.iter().filter_map(|side| side.fixed());
        let bytes = lengths
            .fold(size_of::<f32>() as u64, |bytes, length| bytes.saturating_mul(length as u64));
        self.largest = self.largest.max((bytes, name));
        self.tensors.insert(name, tensor);
        Ok(())
    }

    fn dtype_of(&self, name: &str) -> Result<DType> {
        super::numeric_type(self.variables[name])
    }
}

fn check_shape(name: &str, shape: &[Side]) -> Result<()> {
    step::check_rank(shape.len())?;
    if shape.iter().filter_map(|side| side.fixed()).any(|length| length > MAX_LENGTH) {
        let message =
            format!("{name} would have the shape {}, with too long an axis", side::shown(shape));
        return Err(Error::new(Code::Limit, message));
    }
    Ok(())
}

/// A normalizer applies to batches of floats.
fn scaled<'g>(
    tensor: Tensor<'g>,
    scale: impl FnOnce(&Flow<'g>) -> Result<Value<'g>>,
) -> Result<Tensor<'g>> {
    if tensor.element != Element::Float || tensor.rank() == 0 {
        return Ok(tensor);
    }
    let value = scale(&Flow::new(tensor.value, side::dims(&tensor.shape)))?;
    Ok(Tensor::of_floats(value, tensor.shape))
}

fn add_input<'g>(graph: &'g Graph, port: &Port, shape: &[Side]) -> Tensor<'g> {
    graph.enter(&port.name);
    let symbol = |axis| Some(format!("{}_axis_{axis}", port.name));
    let declared = shape.iter().enumerate().map(|(axis, &side)| dimension(side, symbol(axis)));
    let mut value = graph.typed_input(&port.name, element_type(port.dtype), declared.collect());
    if is_narrow_integer(port.dtype) {
        value = value.cast(proto::INT64);
    }
    Tensor::new(value, Element::of(port.dtype), shape.to_vec())
}

fn add_output(port: &Port, output: &Tensor<'_>) {
    let mut value = output.value;
    if is_narrow_integer(port.dtype) {
        value = value.cast(element_type(port.dtype));
    }
    let declared = output.shape.iter().map(|&side| dimension(side, None));
    value.graph.typed_output(&port.name, value, element_type(port.dtype), declared.collect());
}

fn is_narrow_integer(dtype: DType) -> bool {
    Element::of(dtype) == Element::Int && dtype != DType::I64
}

/// Of the types that a port can have.
fn element_type(dtype: DType) -> i32 {
    match dtype {
        DType::Bool => proto::BOOL,
        DType::U8 => proto::UINT8,
        DType::I8 => proto::INT8,
        DType::I32 => proto::INT32,
        DType::I64 => proto::INT64,
        _ => proto::FLOAT,
    }
}

fn dimension(side: Side, symbol: Option<String>) -> Dimension {
    match side {
        Side::Fixed(length) => Dimension { value: Some(length as i64), param: None },
        Side::Batch => Dimension { value: None, param: Some("batch".into()) },
        Side::Open => Dimension { value: None, param: symbol },
    }
}
