//! Reading a document's values for a digest.

use nd_core::{Error, Result};
use nd_normalize::Normalizer;

use super::graph::filters::FirstConvolution;
use super::health::Purpose;
use super::values::{Reading, Tensor, Units, read_the_rest};
use super::{Digest, data, graph};
use crate::{Document, Kind, TensorSummary};

/// What reading the values gave, beside the digest.
#[derive(Default)]
pub(super) struct Gathered {
    pub purposes: Vec<Purpose>,
    pub units: Vec<(usize, Units)>,
    pub normalizer: Option<Normalizer>,
    pub failures: Vec<Error>,
}

/// A data set is read in another way, and a bare configuration has nothing to read.
pub(super) fn plan_readings(document: &Document) -> Result<Vec<Reading>> {
    if document.arity().is_some() || document.content.lack_of_values().is_some() {
        return Ok(Vec::new());
    }
    let mut readings = Reading::all_of(document)?;
    if let Some(configuration) = document.configuration() {
        for (reading, units) in readings.iter_mut().zip(graph::units::of_parameters(configuration))
        {
            reading.units = units;
        }
        if let Some(convolution) = FirstConvolution::of(configuration) {
            readings[convolution.tensor].kept = Some(Vec::new());
        }
    }
    Ok(readings)
}

impl Gathered {
    /// `readings` have seen what the validation lent them.
    pub fn read_values(
        &mut self,
        document: &Document,
        mut readings: Vec<Reading>,
        digest: &mut Digest,
    ) {
        let summaries = document.tensors();
        self.purposes = summaries.iter().map(|tensor| purpose_of(document, tensor)).collect();
        if readings.is_empty() {
            digest.tensors = summaries.iter().map(|summary| Tensor::new(summary, None)).collect();
            if document.arity().is_some() {
                let outcome = data::read_data_set(document, &mut digest.tensors, &mut digest.data);
                self.failures.extend(outcome.err());
            }
            return;
        }

        self.failures.extend(read_the_rest(document, &mut readings).err());
        if let Some(convolution) = document.configuration().and_then(FirstConvolution::of)
            && let Some(weights) = &readings[convolution.tensor].kept
            && let Some(graph) = &mut digest.graph
        {
            graph.nodes[convolution.node].filters = convolution.filters(weights);
        }
        for (index, (mut reading, summary)) in readings.into_iter().zip(summaries).enumerate() {
            self.units.extend(reading.units.take().map(|units| (index, units)));
            digest.tensors.push(reading.finish(summary));
        }
    }

    /// The statistics of a model's normalizer follow its own tensors.
    pub fn read_normalizer(&mut self, document: &Document, digest: &mut Digest) -> Result<()> {
        // The validation tells of one that cannot be read.
        self.normalizer = document.content.normalizer().and_then(Result::ok);
        let Some(normalizer) = self.normalizer.clone().filter(|_| document.model().is_some())
        else {
            return Ok(());
        };

        let statistics = Document::try_from(normalizer)?;
        let mut readings = Reading::all_of(&statistics)?;
        read_the_rest(&statistics, &mut readings)?;
        for (reading, summary) in readings.into_iter().zip(statistics.tensors()) {
            digest.tensors.push(reading.finish(summary));
            self.purposes.push(Purpose::Statistics);
        }
        Ok(())
    }
}

fn purpose_of(document: &Document, tensor: &TensorSummary) -> Purpose {
    let is_vector = tensor.shape().iter().filter(|&&side| side > 1).count() <= 1;
    let is_scale = ["W", "gamma", "_var"].iter().any(|key| tensor.name().ends_with(key));
    // An ONNX file does not say, but a constant is seldom more than one number.
    let is_trained = document.content.is_trained(tensor.name())
        || (document.kind() == Kind::Onnx && tensor.dtype().is_float() && tensor.info.count > 1);
    match document.kind() {
        Kind::Normalizer => Purpose::Statistics,
        _ if is_trained => {
            if is_vector && !is_scale {
                Purpose::Offsets
            } else {
                Purpose::Weights
            }
        }
        Kind::SameDiff | Kind::Onnx => Purpose::Constant,
        _ => Purpose::Data,
    }
}
