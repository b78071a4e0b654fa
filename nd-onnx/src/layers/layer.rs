//! What lowering one unit has at hand: its inputs with their shapes, and its weights.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fmt;

use nd_core::internal::list;
use nd_core::ndarray::{ArrayD, ArrayViewD, CowArray, IxDyn};
use nd_core::{Code, DType, Error, Place, Release, Result, Warning};
use nd_model_io::Model;
use nd_model_io::network::{Channels, Dims, Unit};

use crate::graph::{Graph, Value};

/// How often a setting may make us repeat some nodes, such as for each tap of a dilated pooling.
const MAX_REPEATS: usize = 1024;

/// What all layers of an export share.
pub(crate) struct Scope<'g> {
    pub graph: &'g Graph,
    pub model: &'g Model,
    pub inputs: HashMap<&'g str, Flow<'g>>,
    /// The input whose first side is the size of the batch.
    pub first_input: Value<'g>,
    pub warnings: RefCell<Vec<Warning>>,
}

/// What goes from one layer to the next.
#[derive(Clone)]
pub(crate) struct Flow<'g> {
    pub value: Value<'g>,
    /// The batch is always unknown here, since some layers change it.
    pub dims: Dims,
    /// `[T, N, 1]`, with 0 for the steps that a `MaskZeroLayer` leaves out.
    pub mask: Option<Value<'g>>,
}

pub(crate) struct Layer<'g, 's> {
    pub scope: &'s Scope<'g>,
    pub unit: &'g Unit,
    /// The start of its parameters' names, such as `0_` or `0_f`.
    pub prefix: String,
    /// Never empty.
    pub inputs: Vec<Flow<'g>>,
}

/// A shape in a message.
pub(crate) struct Shown<'d>(pub &'d [Option<usize>]);

impl fmt::Display for Shown<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let side = |side: &Option<usize>| side.map_or("?".into(), |side| side.to_string());
        write!(f, "[{}]", list(self.0.iter().map(side)))
    }
}

pub(super) fn unsupported(message: impl Into<String>) -> Error {
    Error::new(Code::Unsupported, message)
}

pub(super) fn repeats(count: usize, what: &str) -> Result<usize> {
    if (1..=MAX_REPEATS).contains(&count) {
        return Ok(count);
    }
    Err(unsupported(format!("it has {count} {what}, and 1 to {MAX_REPEATS} can be exported")))
}

impl Scope<'_> {
    pub fn warn(&self, code: Code, message: impl Into<String>) {
        self.warnings.borrow_mut().push(Warning::new(code, Place::default(), message));
    }
}

impl<'g> Flow<'g> {
    pub fn new(value: Value<'g>, mut dims: Dims) -> Self {
        dims.iter_mut().take(1).for_each(|batch| *batch = None);
        Self { value, dims, mask: None }
    }
}

impl<'g> Layer<'g, '_> {
    pub(super) fn graph(&self) -> &'g Graph {
        self.scope.graph
    }

    /// The first input, whatever its shape.
    pub(super) fn x(&self) -> Value<'g> {
        self.inputs[0].value
    }

    pub(super) fn dims(&self) -> &Dims {
        &self.inputs[0].dims
    }

    pub(super) fn rank(&self) -> usize {
        self.dims().len()
    }

    /// The first input, once all inputs have the shapes that the configuration calls for.
    pub(super) fn checked(&self) -> Result<Value<'g>> {
        for (slot, input) in self.inputs.iter().enumerate() {
            if let Some(wanted) =
                self.unit.expects(slot, None).filter(|own| !fits(own, &input.dims))
            {
                let message =
                    format!("it takes {}, but gets {}", Shown(&wanted), Shown(&input.dims));
                return Err(Error::new(Code::Mismatch, message));
            }
        }
        Ok(self.x())
    }

    pub(super) fn of_rank(&self, rank: usize) -> Result<Value<'g>> {
        self.require(self.rank() == rank, Shown(&vec![None; rank])).map(|()| self.x())
    }

    /// Fails with both shapes unless the inputs are as `wanted` describes them.
    pub(super) fn require(&self, holds: bool, wanted: impl fmt::Display) -> Result<()> {
        if holds {
            return Ok(());
        }
        let given = list(self.inputs.iter().map(|input| Shown(&input.dims)));
        Err(Error::new(Code::Mismatch, format!("it takes {wanted}, but gets {given}")))
    }

    /// The unit's result, with the shape that its configuration gives it.
    pub(super) fn flow(&self, value: Value<'g>) -> Result<Flow<'g>> {
        let inputs: Vec<_> = self.inputs.iter().map(|input| Some(input.dims.clone())).collect();
        let dims = self.unit.output(&inputs).filter(|dims| !dims.is_empty());
        Ok(Flow::new(
            value,
            dims.ok_or_else(|| unsupported("the shape of its result is not stated"))?,
        ))
    }

    /// A unit within this one.
    pub(super) fn nested(&self, unit: &'g Unit, input: Flow<'g>) -> Self {
        Self { scope: self.scope, unit, prefix: self.prefix.clone(), inputs: vec![input] }
    }

    pub(super) fn param(&self, key: &str) -> Result<CowArray<'g, f32, IxDyn>> {
        let name = format!("{}{key}", self.prefix);
        let missing = |_| Error::new(Code::Configuration, format!("it has no parameter {key}"));
        let values = self.scope.model.param(&name).map_err(missing)?;
        match values.typed() {
            Ok(floats) => Ok(floats.into()),
            Err(_) => Ok(values.cast(DType::F32)?.into_typed::<f32>()?.into()),
        }
    }

    /// A parameter's numbers in another shape.
    pub(super) fn param_as(&self, key: &str, shape: &[usize]) -> Result<ArrayD<f32>> {
        let values = self.param(key)?;
        let reshaped = values.to_shape(shape).map_err(|_| {
            let message = format!("its {key} has the shape {:?}, not {shape:?}", values.shape());
            Error::new(Code::Configuration, message)
        })?;
        Ok(reshaped.into_owned())
    }

    /// Adds numbers to the graph under a parameter's name.
    pub(super) fn constant(&self, key: &str, values: &ArrayViewD<'_, f32>) -> Value<'g> {
        self.graph().weight(&format!("{}{key}", self.prefix), values)
    }

    pub(super) fn weight(&self, key: &str) -> Result<Value<'g>> {
        Ok(self.constant(key, &self.param(key)?.view()))
    }

    pub(super) fn weight_as(&self, key: &str, shape: &[usize]) -> Result<Value<'g>> {
        Ok(self.constant(key, &self.param_as(key, shape)?.view()))
    }

    pub(super) fn bias(&self, has_bias: bool) -> Result<Option<Value<'g>>> {
        has_bias.then(|| self.weight("b")).transpose()
    }

    /// The newest release that may have written the model.
    pub(super) fn newest_writer(&self) -> Release {
        self.scope.model.configuration().written_by().latest()
    }

    /// Whether the model was written by this release or a later one, where that changes the numbers.
    pub(super) fn is_written_since(&self, release: Release) -> Result<bool> {
        let range = self.scope.model.configuration().written_by();
        if range.earliest() < release && range.latest() >= release {
            let message = format!(
                "it computes something else from {release} on, and any release of {range} may have written the file; name it with --written-by"
            );
            return Err(Error::new(Code::Ambiguous, message));
        }
        Ok(range.latest() >= release)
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

    /// The sides of the input that are neither the batch nor the channels.
    pub(super) fn space(&self, channels: Channels) -> Dims {
        channels.split(Some(self.dims()), self.rank().saturating_sub(2)).1
    }
}

pub(super) fn fits(a: &[Option<usize>], b: &[Option<usize>]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.is_none() || b.is_none() || a == b)
}
