//! Layers that keep the shape of their input, and change each value on its own or by a softmax.

use nd_core::{Order, Result};

use crate::network::dims::rows;
use crate::network::operation::Operation;
use crate::network::source::Source;
use crate::network::{Activation, Channels, Conversion, Dims, Inputs, Spec};

/// An activation and no more: activation and loss layers, and those that do nothing at inference.
#[derive(Clone, Debug)]
pub struct Activate {
    pub activation: Option<Activation>,
    /// For a loss over steps or cells. A softmax then runs over the channels, not the last axis.
    pub layout: Option<Layout>,
}

#[derive(Clone, Copy, Debug)]
pub struct Layout {
    pub rank: usize,
    pub channels: Channels,
}

impl Operation for Activate {
    fn parse(source: Source<'_>) -> Result<Option<Self>> {
        let laid_out = |rank, key| Some(Layout { rank, channels: source.channels(key) });
        let layout = match source.name {
            // These carry an activation that they never apply.
            "DropoutLayer" | "MaskLayer" => {
                return Ok(Some(Self { activation: None, layout: None }));
            }
            "ActivationLayer" | "LossLayer" => None,
            "RnnLossLayer" => laid_out(3, "rnnDataFormat"),
            "CnnLossLayer" => laid_out(4, "format"),
            "Cnn3DLossLayer" => laid_out(5, "dataFormat"),
            _ => return Ok(None),
        };
        Ok(Some(Self { activation: Some(source.activation()), layout }))
    }

    fn parameters(&self) -> Vec<Spec> {
        Vec::new()
    }

    fn expects(&self, _slot: usize, after: Option<Dims>) -> Option<Dims> {
        after.or(self.layout.map(|layout| vec![None; layout.rank]))
    }

    fn output(&self, inputs: Inputs<'_>) -> Result<Dims> {
        if let Some(layout) = self.layout {
            return inputs.of_rank(layout.rank);
        }
        let input = inputs.only()?;
        if let Some(activation) = &self.activation {
            activation.check_rank(input.len())?;
        }
        Ok(input.clone())
    }

    fn activations(&self) -> Vec<&Activation> {
        self.activation.iter().collect()
    }

    fn mixes_examples(&self, inputs: Inputs<'_>) -> bool {
        inputs.shapes[0].len() == 1 && self.activation.as_ref().is_some_and(Activation::is_softmax)
    }

    fn convert(&self, conversion: &mut Conversion<'_>) {
        if self.layout.is_some_and(|layout| layout.rank == 3) {
            conversion.state_format("rnnDataFormat", "NCW");
        }
    }
}

/// `ElementWiseMultiplicationLayer`: `activation(x * W + b)`
#[derive(Clone, Debug)]
pub struct Multiply {
    pub size: usize,
    pub activation: Activation,
}

impl Operation for Multiply {
    fn parse(source: Source<'_>) -> Result<Option<Self>> {
        if source.name != "ElementWiseMultiplicationLayer" {
            return Ok(None);
        }
        Ok(Some(Self { size: source.size("nin")?, activation: source.activation() }))
    }

    fn parameters(&self) -> Vec<Spec> {
        vec![Spec::vector("W", self.size), Spec::bias("b", self.size)]
    }

    fn expects(&self, _slot: usize, _after: Option<Dims>) -> Option<Dims> {
        Some(rows(self.size))
    }

    fn output(&self, inputs: Inputs<'_>) -> Result<Dims> {
        inputs.fitting(&rows(self.size))
    }

    fn activations(&self) -> Vec<&Activation> {
        vec![&self.activation]
    }
}

/// A leaky ReLU with learned slopes.
#[derive(Clone, Debug)]
pub struct PRelu {
    /// The sides of one example; `None` for an axis along which one slope is shared.
    pub sides: Dims,
}

impl PRelu {
    fn input(&self) -> Dims {
        [&[None], self.sides.as_slice()].concat()
    }
}

impl Operation for PRelu {
    fn parse(source: Source<'_>) -> Result<Option<Self>> {
        if source.name != "PReLULayer" {
            return Ok(None);
        }
        let shared_axes = source.axes("sharedAxes")?;
        let numbered = source.axes("inputShape")?.into_iter().zip(1..);
        let sides = numbered.map(|(side, axis)| (!shared_axes.contains(&axis)).then_some(side));
        Ok(Some(Self { sides: sides.collect() }))
    }

    fn parameters(&self) -> Vec<Spec> {
        let shape = self.sides.iter().map(|side| side.unwrap_or(1)).collect();
        vec![Spec::new("W", shape, Order::F)]
    }

    fn expects(&self, _slot: usize, _after: Option<Dims>) -> Option<Dims> {
        Some(self.input())
    }

    fn output(&self, inputs: Inputs<'_>) -> Result<Dims> {
        inputs.fitting(&self.input())
    }
}

#[cfg(test)]
mod tests {
    use nd_core::Release;
    use serde_json::json;

    use crate::network::testing::{output, parameters, refusal, unit, unit_of};

    #[test]
    fn a_shared_axis_may_have_any_length() {
        let layer = unit("PReLULayer", json!({ "inputShape": [3, 5, 5], "sharedAxes": [2, 3] }));
        assert_eq!(parameters(&layer), "W[3, 1, 1]");
        assert_eq!(output(&layer, &[&[1, 3, 8, 9]]).unwrap(), "[1, 3, 8, 9]");
    }

    #[test]
    fn an_old_softmax_takes_only_rows() {
        let softmax = json!({ "activationFn": { "@class": "org.nd4j.ActivationSoftmax" } });
        let layer = unit_of(Release::Beta3, "ActivationLayer", softmax);
        assert!(output(&layer, &[&[2, 3]]).is_ok());
        assert!(refusal(&layer, &[&[2, 3, 4]]).contains("only for rows"));
    }
}
