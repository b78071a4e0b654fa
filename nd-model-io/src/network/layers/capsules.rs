//! Capsule networks, whose layers pass on `[batch, capsules, size]`.

use nd_core::Result;

use crate::json::invalid;
use crate::network::dims::{agree, cells, least_cells};
use crate::network::operation::Operation;
use crate::network::source::Source;
use crate::network::spec::Declared;
use crate::network::{Channels, Dims, Inputs, Spec, Window};

/// A convolution whose result is cut into capsules.
#[derive(Clone, Debug)]
pub struct PrimaryCapsules {
    pub inputs: usize,
    /// The channels of the convolution's result.
    pub filters: usize,
    pub window: Window,
    pub has_bias: bool,
    /// The slope of a leaky ReLU after the convolution, if there is one.
    pub leak: Option<f64>,
    pub capsules: usize,
    pub size: usize,
    declared: Declared,
}

impl Operation for PrimaryCapsules {
    fn parse(source: Source<'_>) -> Result<Option<Self>> {
        if source.name != "PrimaryCapsules" {
            return Ok(None);
        }
        let Some(declared) = Declared::parse(*source)? else { return Ok(None) };
        let window = Window::parse(source, Channels::First)?;
        let inputs = source.size("inputChannels")?;
        let size = source.size("capsuleDimensions")?;
        let filters = source.size("channels")? * size;
        let has_bias = source.flag("hasBias", false);
        declared.require("weight", &[window.kernel[0], window.kernel[1], inputs, filters])?;
        if has_bias {
            declared.require("bias", &[filters])?;
        }
        Ok(Some(Self {
            inputs,
            filters,
            window,
            has_bias,
            leak: source.flag("useRelu", false).then(|| source.number("leak").unwrap_or(0.0)),
            capsules: source.size("capsules")?,
            size,
            declared,
        }))
    }

    fn parameters(&self) -> Vec<Spec> {
        self.declared.0.clone()
    }

    fn expects(&self, _slot: usize, _after: Option<Dims>) -> Option<Dims> {
        Some(Channels::First.any(Some(self.inputs), 2))
    }

    fn output(&self, inputs: Inputs<'_>) -> Result<Dims> {
        let maps = self.window.slide(inputs, Some(self.inputs))?;
        let given = cells(&[Some(self.filters), maps[2], maps[3]]);
        let fits = agree(given, Some(self.capsules * self.size));
        inputs.require(fits, format_args!("images that give {} capsules", self.capsules))?;
        Ok(vec![maps[0], Some(self.capsules), Some(self.size)])
    }

    fn working_cells(&self, inputs: Inputs<'_>) -> usize {
        self.window.padded_cells(&inputs.shapes[0])
    }
}

/// Capsules that their inputs vote for, with routing by agreement.
#[derive(Clone, Debug)]
pub struct Capsules {
    pub input_capsules: usize,
    pub input_size: usize,
    pub capsules: usize,
    pub size: usize,
    pub routings: usize,
    pub has_bias: bool,
    declared: Declared,
}

impl Capsules {
    fn input(&self) -> Dims {
        vec![None, Some(self.input_capsules), Some(self.input_size)]
    }
}

impl Operation for Capsules {
    fn parse(source: Source<'_>) -> Result<Option<Self>> {
        if source.name != "CapsuleLayer" {
            return Ok(None);
        }
        let Some(declared) = Declared::parse(*source)? else { return Ok(None) };
        let layer = Self {
            input_capsules: source.size("inputCapsules")?,
            input_size: source.size("inputCapsuleDimensions")?,
            capsules: source.size("capsules")?,
            size: source.size("capsuleDimensions")?,
            routings: source.size("routings")?,
            has_bias: source.flag("hasBias", false),
            declared,
        };
        if layer.routings == 0 {
            return Err(invalid("routings cannot be 0"));
        }
        let votes = layer.capsules * layer.size;
        layer.declared.require("weight", &[1, layer.input_capsules, votes, layer.input_size, 1])?;
        if layer.has_bias {
            layer.declared.require("bias", &[1, 1, layer.capsules, layer.size, 1])?;
        }
        Ok(Some(layer))
    }

    fn parameters(&self) -> Vec<Spec> {
        self.declared.0.clone()
    }

    fn expects(&self, _slot: usize, _after: Option<Dims>) -> Option<Dims> {
        Some(self.input())
    }

    fn output(&self, inputs: Inputs<'_>) -> Result<Dims> {
        let input = inputs.fitting(&self.input())?;
        Ok(vec![input[0], Some(self.capsules), Some(self.size)])
    }

    /// The votes.
    fn working_cells(&self, inputs: Inputs<'_>) -> usize {
        let batch = inputs.shapes[0][0];
        least_cells(&[batch, Some(self.input_capsules), Some(self.capsules * self.size)])
    }
}

/// The length of each capsule.
#[derive(Clone, Debug)]
pub struct CapsuleStrength;

impl Operation for CapsuleStrength {
    fn parse(source: Source<'_>) -> Result<Option<Self>> {
        Ok((source.name == "CapsuleStrengthLayer").then_some(Self))
    }

    fn parameters(&self) -> Vec<Spec> {
        Vec::new()
    }

    fn expects(&self, _slot: usize, _after: Option<Dims>) -> Option<Dims> {
        Some(vec![None; 3])
    }

    fn output(&self, inputs: Inputs<'_>) -> Result<Dims> {
        Ok(inputs.of_rank(3)?[..2].to_vec())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::network::testing::{output, refusal, unit};

    #[test]
    fn the_images_have_to_give_the_stated_capsules() {
        let settings = json!({
            "layerParams": { "weightParams": { "weight": [2, 2, 1, 6] } },
            "inputChannels": 1, "channels": 2, "capsuleDimensions": 3, "capsules": 8, "kernelSize": [2, 2],
        });
        let layer = unit("PrimaryCapsules", settings);
        assert_eq!(output(&layer, &[&[5, 1, 3, 3]]).unwrap(), "[5, 8, 3]");
        assert!(refusal(&layer, &[&[5, 1, 4, 3]]).contains("images that give 8 capsules"));
    }
}
