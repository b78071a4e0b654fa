//! What lowering one unit has at hand: its inputs with their shapes, and its weights.

use std::collections::HashMap;

use nd_core::ndarray::{ArrayViewD, CowArray, IxDyn};
use nd_core::{ArrayView, Code, DType, Error, Result};
use nd_model_io::Model;
use nd_model_io::internal::network::{Channels, Dims, NetworkInputs, Unit};

use crate::graph::{Graph, Value};
use crate::loan::{Arrangement, Loan};

/// How often a setting may make us repeat some nodes, such as for each tap of a dilated pooling.
const MAX_REPEATS: usize = 1024;

/// Who is to run a graph.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Target {
    /// It has only standard operators.
    AnyEngine,
    #[cfg(feature = "predict")]
    OurEngine,
}

/// What all layers of an export share.
pub(crate) struct Scope<'g> {
    pub graph: &'g Graph,
    pub model: &'g Model,
    pub target: Target,
    /// The network's inputs, by name.
    pub inputs: HashMap<&'g str, Value<'g>>,
    /// The masks of those that have one.
    pub masks: HashMap<&'g str, Mask<'g>>,
    pub input_shapes: NetworkInputs,
    /// The input whose first side is the size of the batch.
    pub first_input: Value<'g>,
}

/// What goes from one layer to the next.
#[derive(Clone)]
pub(crate) struct Flow<'g> {
    pub value: Value<'g>,
    /// The batch is always unknown here, since some layers change it.
    pub dims: Dims,
    /// The features mask that goes with the value.
    pub mask: Option<Mask<'g>>,
    /// A labels mask, or one that a wrapper makes. It does not leave its node.
    pub imposed_mask: Option<Mask<'g>>,
    /// The state of a recurrent layer that goes step by step: the old one on the way into its
    /// node, and the new one on the way out. Each array is `[N, size]`.
    pub state: Vec<Value<'g>>,
}

/// 1 for what counts, and 0 for what is left out.
#[derive(Clone, Copy)]
pub(crate) enum Mask<'g> {
    /// In the shape that DL4J has it.
    Plain { value: Value<'g>, rank: usize },
    /// `[T, N, 1]`, as a loop over the steps takes it.
    TimeFirst(Value<'g>),
}

pub(crate) struct Layer<'g, 's> {
    pub scope: &'s Scope<'g>,
    pub unit: &'g Unit,
    /// The start of its parameters' names, such as `0_` or `0_f`.
    pub prefix: String,
    /// Never empty.
    pub inputs: Vec<Flow<'g>>,
}

/// A parameter's values, borrowed from the model if it is in `float32`.
pub(super) type Floats<'g> = CowArray<'g, f32, IxDyn>;

pub(super) fn unsupported(message: impl Into<String>) -> Error {
    Error::new(Code::Unsupported, message)
}

pub(super) fn repeats(count: usize, what: &str) -> Result<usize> {
    if count <= MAX_REPEATS {
        return Ok(count);
    }
    Err(unsupported(format!("it has {count} {what}, and 1 to {MAX_REPEATS} can be exported")))
}

impl<'g> Flow<'g> {
    pub fn new(value: Value<'g>, mut dims: Dims) -> Self {
        dims[0] = None;
        Self { value, dims, mask: None, imposed_mask: None, state: Vec::new() }
    }
}

impl<'g> Mask<'g> {
    pub fn new(value: Value<'g>, rank: usize) -> Self {
        Self::Plain { value, rank }
    }

    /// In the shape that DL4J has it.
    pub fn value(self) -> Value<'g> {
        match self {
            Self::Plain { value, .. } => value,
            Self::TimeFirst(value) => value.squeeze(&[2]).transpose(&[1, 0]),
        }
    }

    /// Of that shape.
    pub fn rank(self) -> usize {
        match self {
            Self::Plain { rank, .. } => rank,
            Self::TimeFirst(_) => 2,
        }
    }

    /// Of a mask of steps.
    pub(super) fn time_first(self) -> Value<'g> {
        match self {
            Self::Plain { value, .. } => value.transpose(&[1, 0]).unsqueeze(&[2]),
            Self::TimeFirst(value) => value,
        }
    }

    /// Of a mask of steps.
    pub(super) fn reversed(self) -> Self {
        match self {
            Self::Plain { value, rank } => Self::new(value.reverse(1), rank),
            Self::TimeFirst(value) => Self::TimeFirst(value.reverse(0)),
        }
    }
}

impl<'g> Layer<'g, '_> {
    pub(super) fn graph(&self) -> &'g Graph {
        self.scope.graph
    }

    /// The first input.
    pub(super) fn x(&self) -> Value<'g> {
        self.inputs[0].value
    }

    pub(super) fn values(&self) -> Vec<Value<'g>> {
        self.inputs.iter().map(|input| input.value).collect()
    }

    /// The shape of the first input.
    pub(super) fn dims(&self) -> &Dims {
        &self.inputs[0].dims
    }

    pub(super) fn rank(&self) -> usize {
        self.dims().len()
    }

    /// A unit within this one.
    pub(super) fn nested(&self, unit: &'g Unit, inputs: Vec<Flow<'g>>) -> Self {
        Self { scope: self.scope, unit, prefix: self.prefix.clone(), inputs }
    }

    fn stored(&self, key: &str) -> Result<ArrayView<'g>> {
        let missing = |_| Error::new(Code::Configuration, format!("it has no parameter {key}"));
        self.scope.model.param(&format!("{}{key}", self.prefix)).map_err(missing)
    }

    pub(super) fn param(&self, key: &str) -> Result<Floats<'g>> {
        let values = self.stored(key)?;
        match values.typed() {
            Ok(floats) => Ok(floats.into()),
            Err(_) => Ok(values.cast(DType::F32)?.into_typed::<f32>()?.into()),
        }
    }

    /// Adds numbers to the graph under a parameter's name.
    pub(super) fn constant(&self, key: &str, values: &ArrayViewD<'_, f32>) -> Value<'g> {
        self.graph().weight(&format!("{}{key}", self.prefix), values)
    }

    pub(super) fn weight(&self, key: &str) -> Result<Value<'g>> {
        self.arranged_weight(key, None, self.stored(key)?.shape())
    }

    /// A parameter's numbers in another shape.
    pub(super) fn weight_as(&self, key: &str, shape: &[usize]) -> Result<Value<'g>> {
        self.arranged_weight(key, None, shape)
    }

    /// A parameter's numbers in another order, and then in `shape`.
    pub(super) fn arranged_weight(
        &self,
        key: &str,
        arrangement: Option<Arrangement>,
        shape: &[usize],
    ) -> Result<Value<'g>> {
        // The passes read the values of vectors.
        let may_lend = self.scope.target == Target::AnyEngine && shape.len() > 1;
        if may_lend && self.stored(key)?.len() == shape.iter().product::<usize>() {
            let parameter = format!("{}{key}", self.prefix);
            let loan = Loan { parameter, arrangement, scales: Vec::new() };
            return Ok(self.graph().lent_weight(shape, loan));
        }

        let numbers = self.param(key)?;
        let arranged = match arrangement {
            Some(Arrangement { shape, axes }) => numbers.to_shape(shape)?.permuted_axes(axes),
            None => numbers.view().into(),
        };
        Ok(self.constant(key, &arranged.to_shape(shape)?.view()))
    }

    pub(super) fn bias(&self, has_bias: bool) -> Result<Option<Value<'g>>> {
        has_bias.then(|| self.weight("b")).transpose()
    }

    /// Runs `operation` on the input with its channels first, as ONNX has them.
    pub(super) fn channels_first(
        &self,
        channels: Channels,
        operation: impl FnOnce(Value<'g>) -> Result<Value<'g>>,
    ) -> Result<Value<'g>> {
        let last = self.rank() - 1;
        if channels == Channels::First || last < 2 {
            return operation(self.x());
        }
        let there: Vec<_> = [0, last].into_iter().chain(1..last).collect();
        let back: Vec<_> = [0].into_iter().chain(2..=last).chain([1]).collect();
        Ok(operation(self.x().transpose(&there))?.transpose(&back))
    }
}
