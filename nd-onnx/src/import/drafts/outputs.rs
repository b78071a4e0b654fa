//! The outputs of the network: each is stored as ONNX has it, and ends in a layer with a loss.

use nd_core::Result;
use nd_model_io::internal::network::layers::elementwise::{Activate, Layout};
use nd_model_io::internal::network::{Activation, Channels, Op};

use super::Drafts;
use crate::import::fault::{mixes_examples, refusal};
use crate::import::signal::{Axis, Factor, Signal, has_batch};

/// An activation that waits for the output layer, since it decides the loss.
pub(in crate::import) enum Ending {
    Sigmoid,
    /// Along these factors.
    Softmax(Axis),
}

impl Drafts {
    pub fn add_output(&mut self, mut signal: Signal, ending: Option<Ending>) -> Result<()> {
        let axes = self.output_axes(&signal)?;
        let rank = axes.len();
        let mut channels = Channels::First;
        let activation = match ending {
            None => Activation::Identity,
            Some(Ending::Sigmoid) => Activation::Sigmoid,
            Some(Ending::Softmax(classes)) if rank > 1 && axes[rank - 1] == classes => {
                channels = Channels::Last;
                Activation::SOFTMAX
            }
            Some(Ending::Softmax(classes)) if (3..=5).contains(&rank) && axes[1] == classes => {
                Activation::SOFTMAX
            }
            Some(Ending::Softmax(classes)) => {
                signal = self.softmax(signal, &classes)?;
                Activation::Identity
            }
        };

        let signal = self.arrange(signal, axes)?;
        let layout = (3..=5).contains(&rank).then_some(Layout { rank, channels });
        let loss = Op::Activate(Activate { activation: Some(activation), layout });
        let output = self.apply_layer(signal, loss, Vec::new());
        self.outputs.push(output.source);
        Ok(())
    }

    /// The axes as ONNX has them, with a hidden batch where it most likely is.
    pub fn output_axes(&self, signal: &Signal) -> Result<Vec<Axis>> {
        let mut axes = signal.axes.clone();
        if axes.is_empty() {
            return Err(refusal("gives one number, where DL4J gives a batch"));
        }
        if signal.batch_axis().is_none() {
            let is_time_first = !has_batch(&self.sources[0].signal.stored[0]) && axes.len() == 3;
            let mut candidates = is_time_first.then_some(1).into_iter().chain(0..axes.len() - 1);
            let axis = candidates.find(|&axis| axes[axis].is_empty()).unwrap_or(0);
            axes[axis].splice(..0, signal.batch());
        }
        Ok(axes)
    }

    pub fn softmax(&mut self, signal: Signal, classes: &[Factor]) -> Result<Signal> {
        if has_batch(classes) {
            return Err(mixes_examples());
        }
        let mut wanted = signal.stored.clone();
        let last = wanted.len() - 1;
        let others = signal.others(classes);
        match wanted.iter().rposition(|axis| axis == classes) {
            _ if others.is_empty() => wanted = vec![signal.batch(), classes.to_vec()],
            Some(position @ 1..) => wanted.swap(position, last),
            _ => wanted = vec![signal.batch(), others, classes.to_vec()],
        }
        let signal = self.arrange(signal, wanted)?;
        Ok(self.activate(signal, Activation::SOFTMAX))
    }
}
