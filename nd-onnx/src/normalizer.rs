//! A model's normalizer as part of its graph.

use nd_core::ndarray::ArrayD;
use nd_core::{Code, Error, Hint, Result, Setting};
use nd_model_io::internal::ConfigurationExt;
use nd_model_io::internal::network::{Channels, Dims, Shown, Span};
use nd_model_io::{Model, Normalizer};
use nd_normalize::Scaling;
use nd_normalize::internal::{check_count, required_scaling, steps};
use nd_serde::internal::Role;

use crate::ExportOptions;
use crate::graph::Value;
use crate::layers::{Flow, beside};
use crate::options::NormalizerChoice;
use crate::port::Port;

pub(crate) struct Scalings {
    normalizer: Option<Normalizer>,
    /// Inner layers are not in the units of the labels.
    reverts_outputs: bool,
}

impl Scalings {
    #[cfg(any(test, feature = "predict"))]
    pub const NONE: Self = Self { normalizer: None, reverts_outputs: false };

    pub fn of(model: &Model, options: &ExportOptions) -> Result<Self> {
        let normalizer = match &options.normalizer {
            NormalizerChoice::OfModel => model.normalizer().map_err(hint)?,
            NormalizerChoice::Omitted => None,
            NormalizerChoice::Given(normalizer) => Some(Normalizer::clone(normalizer)),
        };
        let network = model.configuration().network();
        if let Some(normalizer) = &normalizer {
            check_count(normalizer, Role::Features, network.inputs.len()).map_err(hint)?;
            check_count(normalizer, Role::Labels, network.outputs.len()).map_err(hint)?;
        }
        Ok(Self { normalizer, reverts_outputs: options.layers.is_empty() })
    }

    /// A graph holds no normalizer, so there is one only if it is given.
    pub fn of_graph(inputs: &[Port], outputs: &[Port], options: &ExportOptions) -> Result<Self> {
        let reverts_outputs = options.layers.is_empty();
        let NormalizerChoice::Given(normalizer) = &options.normalizer else {
            return Ok(Self { normalizer: None, reverts_outputs });
        };
        let scalings = Self { normalizer: Some(Normalizer::clone(normalizer)), reverts_outputs };

        for (role, ports) in [(Role::Features, inputs), (Role::Labels, outputs)] {
            if role == Role::Features || reverts_outputs {
                check_count(normalizer, role, ports.len())?;
            }
            for (index, port) in ports.iter().enumerate() {
                if scalings.get(role, index)?.is_some() && !port.dtype.is_float() {
                    let message = format!(
                        "a normalizer scales floats, but {} is of {}",
                        port.name, port.dtype
                    );
                    return Err(Error::new(Code::Mismatch, message));
                }
            }
        }
        Ok(scalings)
    }

    pub fn is_absent(&self) -> bool {
        self.normalizer.is_none()
    }

    /// The kind of normalizer that the graph applies, or `none`.
    pub fn description(&self) -> String {
        self.normalizer.as_ref().map_or("none".into(), |normalizer| normalizer.kind().to_string())
    }

    /// `layout` says where the channels of sequences lie.
    pub fn transform<'g>(
        &self,
        index: usize,
        x: &Flow<'g>,
        layout: Option<Channels>,
    ) -> Result<Value<'g>> {
        let Some(scaling) = self.get(Role::Features, index)? else { return Ok(x.value) };
        let [shift, scale] = statistics(scaling, x)?;
        let steps = steps(scaling);
        let y = (x.value - shift) / scale;
        let y = if steps.stretch == 1.0 { y } else { y * steps.stretch };
        Ok(steps.lift.map_or(y, |lift| y + lift).times(heeded_mask(scaling, x, layout)))
    }

    pub fn revert<'g>(&self, index: usize, y: &Flow<'g>) -> Result<Value<'g>> {
        let Some(scaling) = self.get(Role::Labels, index)? else { return Ok(y.value) };
        let [shift, scale] = statistics(scaling, y)?;
        let steps = steps(scaling);
        let x = steps.lift.map_or(y.value, |lift| y.value - lift);
        let x = if steps.stretch == 1.0 { x } else { x / steps.stretch };
        Ok((x * scale + shift).times(heeded_mask(scaling, y, Channels::of_sequences(&y.dims))))
    }

    /// Fails unless the statistics fit the network's inputs and outputs in these shapes.
    #[cfg(feature = "predict")]
    pub fn check(
        &self,
        network: &nd_model_io::internal::network::Network,
        shapes: &nd_model_io::internal::network::Shapes,
    ) -> Result<()> {
        for (role, names) in [(Role::Features, &network.inputs), (Role::Labels, &network.outputs)] {
            for (index, name) in names.iter().enumerate() {
                if let (Some(scaling), Some(dims)) = (self.get(role, index)?, shapes.get(name)) {
                    check_width(scaling, dims)?;
                }
            }
        }
        Ok(())
    }

    pub fn get(&self, role: Role, index: usize) -> Result<Option<&Scaling>> {
        let Some(normalizer) = &self.normalizer else { return Ok(None) };
        if role == Role::Labels && !self.reverts_outputs {
            return Ok(None);
        }
        required_scaling(normalizer, role, index).map_err(hint)
    }
}

/// A fitted normalizer leaves zeros at the masked steps of sequences.
fn heeded_mask<'g>(
    scaling: &Scaling,
    flow: &Flow<'g>,
    layout: Option<Channels>,
) -> Option<Value<'g>> {
    let mask = flow.mask.filter(|_| flow.dims.len() == 3 && scaling.statistics().is_some())?;
    Some(beside(mask, Span::StepOrCell(layout.unwrap_or(Channels::First)), 3))
}

fn check_width(scaling: &Scaling, dims: &Dims) -> Result<()> {
    let given = dims.get(1).copied().unwrap_or(Some(1));
    let width = steps(scaling).shift.len();
    if width > 1 && given.is_some_and(|given| given != width) {
        let message =
            format!("the normalizer has {width} features, which do not fit {}", Shown(dims));
        return Err(hint(Error::new(Code::Mismatch, message)));
    }
    Ok(())
}

/// The shift and the scale, along the axis of the features.
fn statistics<'g>(scaling: &Scaling, flow: &Flow<'g>) -> Result<[Value<'g>; 2]> {
    check_width(scaling, &flow.dims)?;
    let steps = steps(scaling);
    let width = steps.shift.len();
    let shape = [vec![width], vec![1; flow.dims.len().saturating_sub(2)]].concat();
    let constant = |name, values: &[f64]| -> Result<_> {
        let values = ArrayD::from_shape_vec(
            shape.clone(),
            values.iter().map(|&value| value as f32).collect(),
        )?;
        Ok(flow.value.graph.weight(name, &values.view()))
    };
    Ok([constant("normalizer_shift", &steps.shift)?, constant("normalizer_scale", &steps.scale)?])
}

fn hint(error: Error) -> Error {
    error.with_hint(Hint::new(Setting::NoNormalizer, "leaves it out"))
}
