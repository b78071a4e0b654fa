//! Running a model step by step, as `rnnTimeStep` does.

use std::sync::Arc;

use nd_core::internal::list;
use nd_core::ndarray::{ArrayD, Axis};
use nd_core::{Array, ArrayView, Code, DType, Error, Order, Result};
use nd_model_io::internal::network::{Channels, Memory};

use super::State;
use super::inputs::{self, Floats};
use super::network::NetworkRunner;
use crate::signature::Signature;

/// A model that carries the state of its recurrent layers from call to call, as in DL4J's `rnnTimeStep`.
///
/// ```
/// use nd_onnx::{Predictor, ndarray::array};
///
/// # let path = nd_testkit::fixture(nd_core::Release::LATEST, "layers/graves-lstm.zip").path;
/// let mut session = Predictor::load(path)?.session()?;
/// let step = array![[0.5, 0.1, -0.3]];
/// let first = session.step([&step])?;
/// assert_ne!(session.step([&step])?, first);
///
/// session.clear();
/// assert_eq!(session.step([&step])?, first);
/// # Ok::<(), nd_onnx::Error>(())
/// ```
///
/// Sessions share the weights of their predictor. A clone goes on from the same state on its own.
#[derive(Clone, Debug)]
pub struct Session {
    network: Arc<NetworkRunner>,
    memories: Vec<Memory>,
    /// Empty, or with an array for each memory, in their order.
    state: State,
}

impl Session {
    pub(super) fn new(network: Arc<NetworkRunner>) -> Result<Self> {
        let memories = network.subject().network.memories()?;
        Ok(Self { network, memories, state: State::new() })
    }

    /// Runs the next steps of each example, and gives the outputs for them.
    ///
    /// An input of sequences may have any number of steps, or be `[batch, features]` for one.
    /// If no input has a time axis, an output of one step has none either.
    ///
    /// # Errors
    ///
    /// As for [`predict`](crate::Predictor::predict), and if the state is of another number of examples.
    /// The state then stays as it was.
    pub fn step<'a>(
        &mut self,
        inputs: impl IntoIterator<Item: Into<ArrayView<'a>>>,
    ) -> Result<Vec<Array>> {
        let inputs: Vec<ArrayView<'_>> = inputs.into_iter().map(Into::into).collect();
        self.step_views(&inputs)
    }

    /// What the steps so far have left. It is empty before the first.
    pub fn state(&self) -> &State {
        &self.state
    }

    /// Goes on from another state, such as one that was saved.
    ///
    /// # Errors
    ///
    /// Unless it is empty, or has exactly the model's arrays, each as wide as its layer.
    #[expect(clippy::needless_pass_by_value, reason = "a setter takes what it sets")]
    pub fn set_state(&mut self, state: State) -> Result<()> {
        if state.is_empty() {
            self.clear();
            return Ok(());
        }

        let arrays: Option<Vec<_>> =
            self.memories.iter().map(|memory| state.get(&memory.name)).collect();
        let Some(arrays) = arrays.filter(|arrays| arrays.len() == state.iter().len()) else {
            return Err(self.other_names(&state));
        };

        let mut checked = Vec::new();
        for (Memory { name, width, .. }, array) in self.memories.iter().zip(arrays) {
            if array.rank() != 2 || array.shape()[1] != *width {
                let message = format!(
                    "the state {name} has the shape {:?}, but its layer takes [?, {width}]",
                    array.shape()
                );
                return Err(Error::new(Code::Mismatch, message));
            }
            checked.push((name.clone(), array.view().cast(DType::F32)?));
        }
        self.state = checked.into_iter().collect();
        Ok(())
    }

    /// Forgets all steps, as `rnnClearPreviousState` does.
    pub fn clear(&mut self) {
        self.state = State::new();
    }

    fn step_views(&mut self, inputs: &[ArrayView<'_>]) -> Result<Vec<Array>> {
        let mut operands = inputs.iter().map(inputs::as_floats).collect::<Result<Vec<_>>>()?;
        self.add_time_axes(&mut operands);
        let shapes = operands.iter().map(|operand| inputs::known(operand.shape())).collect();
        let signature =
            Signature { has_state: !self.memories.is_empty(), ..Signature::plain(shapes) };
        let prepared = self.network.prepare(&signature)?;

        let zeros;
        let state = if self.state.is_empty() {
            zeros = self.zeros(&prepared.state_shapes)?;
            &zeros
        } else {
            &self.state
        };
        for ((name, array), needed) in state.iter().zip(&prepared.state_shapes) {
            if array.shape() != needed {
                let message = format!(
                    "the state {name} has the shape {:?}, but these inputs need {needed:?}",
                    array.shape()
                );
                return Err(Error::new(Code::Mismatch, message));
            }
            operands.push(array.typed::<f32>()?.into());
        }

        let mut outputs = self.network.run(&signature, &prepared, &operands, None)?;
        let new_state = outputs.split_off(outputs.len() - self.memories.len());
        self.state = self.named(new_state.into_iter().map(Array::from));

        if inputs.iter().all(|input| input.rank() == 2) {
            outputs = outputs.into_iter().map(without_time_axis).collect();
        }
        Ok(outputs.into_iter().map(Array::from).collect())
    }

    /// Makes a sequence of one step of each row, where the model takes sequences.
    fn add_time_axes(&self, inputs: &mut [Floats<'_>]) {
        let subject = self.network.subject();
        for ((input, expected), layout) in
            inputs.iter_mut().zip(&subject.expected).zip(&subject.layouts)
        {
            if input.ndim() == 2 && expected.as_ref().is_some_and(|dims| dims.len() == 3) {
                input.insert_axis_inplace(Axis(layout.unwrap_or(Channels::First).time_axis()));
            }
        }
    }

    fn zeros(&self, shapes: &[Vec<usize>]) -> Result<State> {
        let arrays = shapes.iter().map(|shape| Array::zeros(DType::F32, shape, Order::C));
        Ok(self.named(arrays.collect::<Result<Vec<_>>>()?))
    }

    fn named(&self, arrays: impl IntoIterator<Item = Array>) -> State {
        self.memories.iter().map(|memory| memory.name.clone()).zip(arrays).collect()
    }

    fn other_names(&self, state: &State) -> Error {
        let given = list(state.iter().map(|(name, array)| format!("{name} {:?}", array.shape())));
        let shown = |memory: &Memory| format!("{} [?, {}]", memory.name, memory.width);
        let message = match &self.memories[..] {
            [] => format!("the state has {given}, but the model has no recurrent layer"),
            memories => {
                let wanted = list(memories.iter().map(shown));
                format!("the state has {given}, but the model's is {wanted}")
            }
        };
        Error::new(Code::Mismatch, message)
    }
}

/// Of a sequence of one step, with its channels first or last. Any other output stays as it is.
fn without_time_axis(output: ArrayD<f32>) -> ArrayD<f32> {
    match output.shape() {
        [_, _, 1] => output.remove_axis(Axis(2)),
        [_, 1, _] => output.remove_axis(Axis(1)),
        _ => output,
    }
}
