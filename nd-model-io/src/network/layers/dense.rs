//! Layers that multiply rows of features by a matrix.

use nd_core::{Order, Release, Result};
use serde_json::{Value, json};

use crate::json::{Fields, LAYERS};
use crate::network::dims::{least_cells, rows};
use crate::network::operation::Operation;
use crate::network::source::Source;
use crate::network::{Activation, Channels, Conversion, Dims, Inputs, Role, Sign, Spec};

/// `activation(x W + b)`
#[derive(Clone, Debug)]
pub struct Dense {
    pub inputs: usize,
    pub outputs: usize,
    pub has_bias: bool,
    pub kind: DenseKind,
    pub activation: Activation,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DenseKind {
    Plain,
    LayerNorm,
    /// At every step of a sequence.
    OverTime(Channels),
    CenterLoss,
    /// Up to 0.7.0 the visible bias is not saved.
    AutoEncoder {
        has_visible_bias: bool,
        is_rbm: bool,
    },
}

impl Dense {
    fn input(&self) -> Dims {
        match self.kind {
            DenseKind::OverTime(channels) => channels.any(Some(self.inputs), 1),
            _ => rows(self.inputs),
        }
    }

    /// RBMs are gone since 1.0.0-alpha, but an autoencoder has the same weights.
    fn convert_rbm(&self, conversion: &mut Conversion<'_>) {
        let activation = match self.activation {
            Activation::Sigmoid => "Sigmoid",
            Activation::Relu { .. } => "ReLU",
            Activation::Softmax { .. } => "Softmax",
            Activation::Identity => "Identity",
            _ => return conversion.refuse("has random units, and RBMs are gone since 1.0.0-alpha"),
        };
        let activation = format!("org.nd4j.linalg.activations.impl.Activation{activation}");
        conversion.set("@class", format!("{LAYERS}AutoEncoder"));
        conversion.set("activationFn", json!({ "@class": activation }));
        conversion.tell("the RBM becomes an AutoEncoder with the same weights and output");
    }
}

impl Operation for Dense {
    const SIGNS: &[Sign] = &[
        Sign::new("layers.DenseLayer", "timeDistributedFormat", Release::Beta7),
        Sign::new("layers.OutputLayer", "timeDistributedFormat", Release::Beta7),
        Sign::new("layers.RnnOutputLayer", "timeDistributedFormat", Release::Beta7),
    ];

    fn parse(source: Source<'_>) -> Result<Option<Self>> {
        let is_rbm = source.name == "RBM";
        let kind = match source.name {
            "DenseLayer" if source.flag("hasLayerNorm", false) => DenseKind::LayerNorm,
            "DenseLayer" | "OutputLayer" => DenseKind::Plain,
            "RnnOutputLayer" => DenseKind::OverTime(source.channels("rnnDataFormat")),
            "CenterLossOutputLayer" => DenseKind::CenterLoss,
            "AutoEncoder" | "RBM" => DenseKind::AutoEncoder {
                has_visible_bias: !source.is_before(Release::V0_7_1),
                is_rbm,
            },
            _ => return Ok(None),
        };
        let always_has_bias = matches!(kind, DenseKind::CenterLoss | DenseKind::AutoEncoder { .. });
        Ok(Some(Self {
            inputs: source.size("nin")?,
            outputs: source.size("nout")?,
            has_bias: always_has_bias || source.flag("hasBias", true),
            kind,
            activation: if is_rbm { hidden_units(source) } else { source.activation() },
        }))
    }

    fn parameters(&self) -> Vec<Spec> {
        let mut specs = vec![Spec::matrix("W", self.inputs, self.outputs)];
        if self.has_bias {
            // A center loss layer gives its bias the weights' updater.
            let role = if self.kind == DenseKind::CenterLoss { Role::Weight } else { Role::Bias };
            specs.push(Spec::vector("b", self.outputs).with_role(role));
        }
        match self.kind {
            DenseKind::LayerNorm => specs.push(Spec::vector("g", self.outputs)),
            DenseKind::CenterLoss => {
                let centers = Spec::new("cL", vec![self.outputs, self.inputs], Order::C);
                specs.push(centers.with_role(Role::Statistic));
            }
            DenseKind::AutoEncoder { has_visible_bias: true, .. } => {
                specs.push(Spec::vector("vb", self.inputs).for_pretraining());
            }
            DenseKind::Plain | DenseKind::OverTime(_) | DenseKind::AutoEncoder { .. } => {}
        }
        specs
    }

    fn expects(&self, _slot: usize, _after: Option<Dims>) -> Option<Dims> {
        Some(self.input())
    }

    fn output(&self, inputs: Inputs<'_>) -> Result<Dims> {
        let mut dims = inputs.fitting(&self.input())?;
        let axis = if let DenseKind::OverTime(channels) = self.kind { channels.axis(3) } else { 1 };
        dims[axis] = Some(self.outputs);
        Ok(dims)
    }

    fn activations(&self) -> Vec<&Activation> {
        vec![&self.activation]
    }

    fn convert(&self, conversion: &mut Conversion<'_>) {
        match self.kind {
            DenseKind::Plain => conversion.state_format("timeDistributedFormat", Value::Null),
            DenseKind::LayerNorm => {
                conversion.state_format("timeDistributedFormat", Value::Null);
                if conversion.target < Release::M2 {
                    conversion.refuse("has layer normalization, which fails there");
                }
            }
            DenseKind::OverTime(_) => {
                conversion.state_format("rnnDataFormat", "NCW");
                conversion.state_format("timeDistributedFormat", Value::Null);
            }
            DenseKind::CenterLoss => {}
            DenseKind::AutoEncoder { has_visible_bias, is_rbm } => {
                if !has_visible_bias {
                    conversion.tell("it gets a visible bias of zeros, which only pretraining uses");
                }
                if is_rbm {
                    self.convert_rbm(conversion);
                }
            }
        }
    }
}

/// An RBM goes by the kind of its hidden units, and not by its activation.
fn hidden_units(source: Source<'_>) -> Activation {
    match source.text("hiddenUnit").unwrap_or("BINARY") {
        "BINARY" => Activation::Sigmoid,
        "RECTIFIED" => Activation::RELU,
        "SOFTMAX" => Activation::SOFTMAX,
        "IDENTITY" => Activation::Identity,
        kind => Activation::Unknown(format!("random {kind} units")),
    }
}

/// `OCNNOutputLayer`: one score for each example.
#[derive(Clone, Debug)]
pub struct OneClass {
    pub inputs: usize,
    pub hidden: usize,
    pub activation: Activation,
}

impl Operation for OneClass {
    fn parse(source: Source<'_>) -> Result<Option<Self>> {
        if source.name != "OCNNOutputLayer" {
            return Ok(None);
        }
        Ok(Some(Self {
            inputs: source.size("nin")?,
            hidden: source.size("hiddenSize")?,
            activation: source.activation(),
        }))
    }

    fn parameters(&self) -> Vec<Spec> {
        vec![
            Spec::vector("w", self.hidden),
            Spec::matrix("v", self.inputs, self.hidden),
            Spec::new("r", Vec::new(), Order::C),
        ]
    }

    fn expects(&self, _slot: usize, _after: Option<Dims>) -> Option<Dims> {
        Some(rows(self.inputs))
    }

    fn output(&self, inputs: Inputs<'_>) -> Result<Dims> {
        let input = inputs.fitting(&rows(self.inputs))?;
        Ok(vec![input[0]])
    }

    fn activations(&self) -> Vec<&Activation> {
        vec![&self.activation]
    }
}

/// `VariationalAutoencoder`, whose output is the mean of its latent variables.
#[derive(Clone, Debug)]
pub struct Variational {
    pub inputs: usize,
    pub latent: usize,
    pub encoder: Vec<usize>,
    pub decoder: Vec<usize>,
    /// The number of parameters of the reconstruction's distribution.
    pub reconstruction: usize,
    pub activation: Activation,
    pub latent_activation: Activation,
}

impl Operation for Variational {
    fn parse(source: Source<'_>) -> Result<Option<Self>> {
        if source.name != "VariationalAutoencoder" {
            return Ok(None);
        }
        let inputs = source.size("nin")?;
        let distribution = source.required_object("outputDistribution")?;
        let Some(reconstruction) = distribution_size(distribution, inputs)? else {
            return Ok(None);
        };
        Ok(Some(Self {
            inputs,
            latent: source.size("nout")?,
            encoder: source.sizes("encoderLayerSizes")?,
            decoder: source.sizes("decoderLayerSizes")?,
            reconstruction,
            activation: source.activation(),
            latent_activation: source.activation_or("pzxActivationFn", Activation::Identity),
        }))
    }

    fn parameters(&self) -> Vec<Spec> {
        let stage = |name: &str, from, to| {
            [Spec::matrix(format!("{name}W"), from, to), Spec::bias(format!("{name}b"), to)]
        };
        let mut specs = Vec::new();
        let mut width = self.inputs;
        for (index, &size) in self.encoder.iter().enumerate() {
            specs.extend(stage(&format!("e{index}"), width, size));
            width = size;
        }
        specs.extend(stage("pZXMean", width, self.latent));

        let mut pretrained = Vec::from(stage("pZXLogStd2", width, self.latent));
        width = self.latent;
        for (index, &size) in self.decoder.iter().enumerate() {
            pretrained.extend(stage(&format!("d{index}"), width, size));
            width = size;
        }
        pretrained.extend(stage("pXZ", width, self.reconstruction));

        specs.extend(pretrained.into_iter().map(Spec::for_pretraining));
        specs
    }

    fn expects(&self, _slot: usize, _after: Option<Dims>) -> Option<Dims> {
        Some(rows(self.inputs))
    }

    fn output(&self, inputs: Inputs<'_>) -> Result<Dims> {
        let input = inputs.fitting(&rows(self.inputs))?;
        Ok(vec![input[0], Some(self.latent)])
    }

    fn activations(&self) -> Vec<&Activation> {
        vec![&self.activation, &self.latent_activation]
    }

    fn working_cells(&self, inputs: Inputs<'_>) -> usize {
        least_cells(&[inputs.shapes[0][0], self.encoder.iter().max().copied()])
    }
}

/// How many numbers describe the distribution of `size` values; `None` for a user's distribution.
fn distribution_size(distribution: Fields<'_>, size: usize) -> Result<Option<usize>> {
    match distribution.builtin() {
        "" => Ok(None),
        "GaussianReconstructionDistribution" => Ok(Some(2 * size)),
        "CompositeReconstructionDistribution" => {
            let parts = distribution.objects("reconstructionDistributions");
            let sized_parts = parts.zip(distribution.sizes("distributionSizes")?);
            sized_parts.map(|(part, size)| distribution_size(part, size)).sum()
        }
        _ => Ok(Some(size)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::network::testing::{converted, output, parameters, refusal, unit};

    #[test]
    fn a_dense_layer_takes_one_input_of_its_width() {
        let layer = unit("DenseLayer", json!({ "nin": 4, "nout": 3, "hasLayerNorm": true }));
        assert_eq!(parameters(&layer), "W[4, 3] b[3] g[3]");
        assert_eq!(output(&layer, &[&[7, 4]]).unwrap(), "[7, 3]");
        assert_eq!(refusal(&layer, &[&[7, 5]]), "it takes [?, 4], but gets [7, 5]");
        assert_eq!(refusal(&layer, &[&[7, 4], &[7, 4]]), "it takes 1 input, but gets 2");
    }

    #[test]
    fn an_output_over_time_keeps_its_format() {
        let layer = unit("RnnOutputLayer", json!({ "nin": 4, "nout": 3, "rnnDataFormat": "NWC" }));
        assert_eq!(output(&layer, &[&[2, 9, 4]]).unwrap(), "[2, 9, 3]");
    }

    #[test]
    fn an_rbm_becomes_an_autoencoder_unless_its_units_are_random() {
        let convert = |units| {
            let settings = json!({ "nin": 2, "nout": 2, "hiddenUnit": units });
            converted(Release::V0_9_1, Release::M2_1, "RBM", settings)
        };
        assert_eq!(Fields(&convert("RECTIFIED").0).builtin(), "AutoEncoder");
        assert_eq!(convert("GAUSSIAN").1.obstacles.len(), 1);
    }
}
