//! Layers around other layers.

use nd_core::{Code, Error, Release, Result};

use super::vertices::Combine;
use crate::network::dims::{agree, cells};
use crate::network::operation::{Operation, TurningPoint};
use crate::network::source::Source;
use crate::network::{Channels, Dims, Inputs, Op, Spec, Unit};

#[derive(Clone, Debug)]
pub struct Wrapper {
    pub wrapping: Wrapping,
    /// For `Bidirectional`, the forward half.
    pub inner: Box<Unit>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Wrapping {
    /// `has_state` says whether the inner layer's updater still keeps its state.
    Frozen {
        has_state: bool,
    },
    /// `None` concatenates the two directions.
    Bidirectional(Option<Combine>),
    LastStep,
    /// Leaves out the steps at which every feature is `blank`.
    MaskZero {
        blank: f64,
        /// Where it takes the features to lie, which is not always where the inner layer has them.
        channels: Channels,
        /// Before 1.0.0-beta7, `SimpleRnn` and `LastTimeStep` treat such steps differently.
        is_of_old_release: bool,
    },
    TimeDistributed(Channels),
}

pub(in crate::network) const DIRECTION_MODES: [(&str, Option<Combine>); 4] = [
    ("CONCAT", None),
    ("ADD", Some(Combine::Add)),
    ("MUL", Some(Combine::Product)),
    ("AVERAGE", Some(Combine::Average)),
];

impl Wrapping {
    pub fn is_bidirectional(self) -> bool {
        matches!(self, Self::Bidirectional(_))
    }
}

/// What its wrappers say of a unit.
impl Unit {
    pub fn wrapper(&self) -> Option<&Wrapper> {
        if let Op::Wrapper(wrapper) = &self.op { Some(wrapper) } else { None }
    }

    /// How it and the units within it wrap, outermost first.
    pub fn wrappings(&self) -> impl Iterator<Item = Wrapping> {
        self.nested().filter_map(Self::wrapper).map(|wrapper| wrapper.wrapping)
    }

    /// Whether training leaves it unchanged.
    pub fn is_frozen(&self) -> bool {
        self.wrappings().any(|wrapping| matches!(wrapping, Wrapping::Frozen { .. }))
    }

    /// Whether it is frozen in such a way that its updater keeps no state.
    pub(crate) fn is_frozen_without_state(&self) -> bool {
        self.wrappings().any(|wrapping| wrapping == Wrapping::Frozen { has_state: false })
    }
}

impl Wrapper {
    pub(in crate::network) fn frozen_vertex(inner: Unit) -> Self {
        Self { wrapping: Wrapping::Frozen { has_state: false }, inner: Box::new(inner) }
    }

    /// Where the channels lie in the sequences that the inner layer works on.
    pub fn sequence_channels(&self) -> Channels {
        if let Op::Recurrent(layer) = &self.inner.core().op {
            layer.channels
        } else {
            Channels::First
        }
    }

    /// The shape that the inner layer gets, of a wrapper that takes one input.
    pub fn inner_input(&self, input: &Dims) -> Dims {
        let mut dims = input.clone();
        if let Wrapping::TimeDistributed(channels) = self.wrapping
            && dims.len() > 2
        {
            let steps = dims.remove(channels.time_axis());
            dims[0] = cells(&[dims[0], steps]);
        }
        dims
    }

    /// Asks the inner operation about the inputs that it gets.
    fn ask_inner<T>(&self, inputs: Inputs<'_>, ask: impl FnOnce(&Op, Inputs<'_>) -> T) -> T {
        match self.wrapping {
            Wrapping::TimeDistributed(_) => {
                ask(&self.inner.op, inputs.with_shape(&self.inner_input(&inputs.shapes[0])))
            }
            _ => ask(&self.inner.op, inputs),
        }
    }

    fn distributed_output(&self, inputs: Inputs<'_>, channels: Channels) -> Result<Dims> {
        let input = inputs.only()?;
        inputs.require(input.len() > 2, "sequences")?;
        let mut output = self.inner.output(inputs.with_shape(&self.inner_input(input)))?;
        inputs.require(output.len() > 1, "a layer that gives rows or images")?;
        output[0] = input[0];
        output.insert(channels.time_axis(), input[channels.time_axis()]);
        Ok(output)
    }

    fn masked_output(&self, inputs: Inputs<'_>, mask_channels: Channels) -> Result<Dims> {
        let input = inputs.of_rank(3)?;
        let output = self.inner.output(inputs)?;
        if mask_channels != self.sequence_channels() && !agree(input[1], input[2]) {
            let message = "DL4J looks for blank steps along the features, as another wrapper hides that the channels are last";
            return Err(Error::new(Code::Unsupported, message));
        }
        Ok(output)
    }
}

impl Operation for Wrapper {
    fn parse(source: Source<'_>) -> Result<Option<Self>> {
        let inner_key = match source.name {
            "Bidirectional" => "fwd",
            "FrozenLayer" => "layer",
            "FrozenLayerWithBackprop" | "LastTimeStep" | "MaskZeroLayer" | "TimeDistributed" => {
                "underlying"
            }
            _ => return Ok(None),
        };
        let inner = Unit::parse(source.required_object(inner_key)?, source.origin)?;
        let wrapping = match source.name {
            "Bidirectional" => {
                Wrapping::Bidirectional(source.choice("mode", "CONCAT", &DIRECTION_MODES)?)
            }
            "FrozenLayer" => Wrapping::Frozen { has_state: source.is_before(Release::Beta2) },
            "FrozenLayerWithBackprop" => Wrapping::Frozen { has_state: true },
            "LastTimeStep" => Wrapping::LastStep,
            "MaskZeroLayer" => Wrapping::MaskZero {
                blank: source.number("maskingValue").unwrap_or(0.0),
                channels: match &inner.op {
                    Op::Recurrent(layer) => layer.channels,
                    _ => Channels::First,
                },
                is_of_old_release: source.is_before(Release::Beta7),
            },
            _ => Wrapping::TimeDistributed(source.channels("rnnDataFormat")),
        };
        Ok(Some(Self { wrapping, inner: Box::new(inner) }))
    }

    fn parameters(&self) -> Vec<Spec> {
        let specs = self.inner.op.parameters();
        if !self.wrapping.is_bidirectional() {
            return specs;
        }
        let directed = |direction: char| {
            specs
                .iter()
                .map(move |spec| Spec { key: format!("{direction}{}", spec.key), ..spec.clone() })
        };
        directed('f').chain(directed('b')).collect()
    }

    fn expects(&self, slot: usize, after: Option<Dims>) -> Option<Dims> {
        match self.wrapping {
            Wrapping::Frozen { .. } => self.inner.op.expects(slot, after),
            Wrapping::TimeDistributed(channels) => {
                let inner = self.inner.op.expects(slot, None);
                let mut dims = inner.filter(|dims| dims.len() > 1)?;
                dims.insert(channels.time_axis(), None);
                Some(dims)
            }
            Wrapping::Bidirectional(_) | Wrapping::LastStep | Wrapping::MaskZero { .. } => {
                self.inner.op.expects(slot, None)
            }
        }
    }

    fn check(&self) -> Result<()> {
        self.inner.op.check()
    }

    fn output(&self, inputs: Inputs<'_>) -> Result<Dims> {
        match self.wrapping {
            Wrapping::Frozen { .. } => self.inner.output(inputs),
            Wrapping::Bidirectional(combination) => {
                inputs.of_rank(3)?;
                let mut output = self.inner.output(inputs)?;
                inputs.require(output.len() > 1, "a recurrent layer")?;
                if combination.is_none() {
                    let axis = self.sequence_channels().axis(output.len());
                    output[axis] = output[axis].map(|width| 2 * width);
                }
                Ok(output)
            }
            Wrapping::LastStep => {
                let steps = self.inner.output(inputs)?;
                inputs.require(steps.len() == 3, "a layer that gives sequences")?;
                Ok(vec![steps[0], self.sequence_channels().count(&steps)])
            }
            Wrapping::MaskZero { channels, .. } => self.masked_output(inputs, channels),
            Wrapping::TimeDistributed(channels) => self.distributed_output(inputs, channels),
        }
    }

    fn working_cells(&self, inputs: Inputs<'_>) -> usize {
        self.ask_inner(inputs, Op::working_cells)
    }

    fn mixes_examples(&self, inputs: Inputs<'_>) -> bool {
        self.ask_inner(inputs, Op::mixes_examples)
    }

    fn turning_point(&self, rank: Option<usize>) -> Option<TurningPoint> {
        let folded_axes = usize::from(matches!(self.wrapping, Wrapping::TimeDistributed(_)));
        self.inner.op.turning_point(rank.map(|rank| rank.saturating_sub(folded_axes)))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use crate::network::testing::{class, output, parameters, refusal, unit};

    fn lstm_with_channels_last() -> Value {
        class("LSTM", json!({ "nin": 3, "nout": 2, "rnnDataFormat": "NWC" }))
    }

    #[test]
    fn two_directions_have_twice_the_parameters_and_channels() {
        let layer = unit("Bidirectional", json!({ "fwd": lstm_with_channels_last() }));
        assert_eq!(parameters(&layer), "fW[3, 8] fRW[2, 8] fb[8] bW[3, 8] bRW[2, 8] bb[8]");
        assert_eq!(output(&layer, &[&[1, 5, 3]]).unwrap(), "[1, 5, 4]");
    }

    #[test]
    fn a_layer_for_images_can_be_distributed_over_time() {
        let inner = class("ConvolutionLayer", json!({ "nin": 1, "nout": 4, "kernelSize": [2, 2] }));
        let layer = unit("TimeDistributed", json!({ "underlying": inner, "rnnDataFormat": "NWC" }));
        assert_eq!(output(&layer, &[&[2, 7, 1, 3, 3]]).unwrap(), "[2, 7, 4, 2, 2]");
    }

    #[test]
    fn a_vector_has_no_steps_to_fold_twice() {
        let inner = class("TimeDistributed", json!({ "underlying": lstm_with_channels_last() }));
        let layer = unit("TimeDistributed", json!({ "underlying": inner }));
        assert_eq!(layer.op.turning_point(Some(1)), None);
        assert!(refusal(&layer, &[&[4]]).contains("sequences"));
    }

    #[test]
    fn a_mask_does_not_see_the_format_through_another_wrapper() {
        let last_step = class("LastTimeStep", json!({ "underlying": lstm_with_channels_last() }));
        let layer = unit("MaskZeroLayer", json!({ "underlying": last_step }));
        assert_eq!(output(&layer, &[&[1, 3, 3]]).unwrap(), "[1, 2]");
        assert!(refusal(&layer, &[&[1, 5, 3]]).contains("along the features"));
    }
}
