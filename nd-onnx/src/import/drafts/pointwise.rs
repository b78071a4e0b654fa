//! Arithmetic on each value by itself, for which it does not matter how a signal is stored.

use nd_model_io::internal::network::layers::elementwise::Activate;
use nd_model_io::internal::network::layers::vertices::{Affine, Combine};
use nd_model_io::internal::network::{Activation, Op};

use super::{Addend, Drafts};
use crate::import::constant::Weights;
use crate::import::signal::Signal;

impl Drafts {
    /// A softmax runs along the last stored axis.
    pub fn activate(&mut self, signal: Signal, activation: Activation) -> Signal {
        self.apply(signal, Op::Activate(Activate { activation: Some(activation), layout: None }))
    }

    pub fn scale(&mut self, signal: Signal, scale: f64) -> Signal {
        if scale == 1.0 {
            return signal;
        }
        self.apply(signal, Op::Affine(Affine { scale, shift: 0.0 }))
    }

    pub fn shift(&mut self, signal: Signal, shift: f64) -> Signal {
        let shifted = self.apply(signal, Op::Affine(Affine { scale: 1.0, shift }));
        let values = Weights::filled(1, shift as f32);
        self.all[shifted.source].addend = Some(Addend { values, len: 1, position: None });
        shifted
    }

    /// For two signals that are stored alike.
    pub fn pair(&mut self, how: Combine, first: Signal, second: &Signal) -> Signal {
        Signal { source: self.add(vec![first.source, second.source], Op::Combine(how)), ..first }
    }
}
