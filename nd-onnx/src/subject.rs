//! What is to be computed of a model: which of its layers, and with which normalizer.

use nd_core::{Code, DType, Hint, Place, Result, Setting, Warning};
use nd_model_io::internal::ConfigurationExt;
use nd_model_io::internal::network::layers::wrappers::Wrapping;
use nd_model_io::internal::network::{
    Channels, Dims, Network, OLD_RELEASES_DIFFER, Op, Review, Shapes,
};
use nd_model_io::{Model, NetworkKind};

use crate::normalizer::Scalings;
use crate::options::NormalizerChoice;
use crate::signature::Signature;
use crate::{ExportOptions, obstacles};

/// It holds no weights.
pub(crate) struct Subject {
    /// Its outputs are the layers that were chosen, if any were.
    pub network: Network,
    /// Those layers, as the caller named them.
    pub layers: Vec<String>,
    pub scalings: Scalings,
    /// The shape that the whole model expects of each input, as far as anything shows it.
    #[cfg_attr(not(feature = "predict"), expect(dead_code, reason = "only a session reads it"))]
    pub expected: Vec<Option<Dims>>,
    /// Where the channels lie in each input of sequences, likewise.
    pub layouts: Vec<Option<Channels>>,
    /// For each output of the whole model, the node that gets its labels mask.
    pub labelled_nodes: Vec<Option<String>>,
    /// What holds for any shape of input.
    pub warnings: Vec<Warning>,
}

impl Subject {
    /// Fails with whatever keeps the model from running on any input.
    pub fn new(model: &Model, options: &ExportOptions) -> Result<Self> {
        let whole = model.configuration().network();
        let shapes = model.configuration().shapes();
        let has_chosen_layers = !options.layers.is_empty();
        let network = if has_chosen_layers { whole.up_to(&options.layers)? } else { whole.clone() };

        obstacles::check(&network)?;
        Shapes::infer(&network).require_known_writer(&network)?;
        let scalings = Scalings::of(model, options)?;

        let expected: Vec<_> = whole.inputs.iter().map(|name| shapes.get(name).cloned()).collect();
        Ok(Self {
            warnings: warnings(model, &network, &scalings, options),
            layers: options.layers.clone(),
            scalings,
            layouts: expected.iter().map(|dims| Channels::of_sequences(dims.as_ref()?)).collect(),
            expected,
            labelled_nodes: whole
                .outputs
                .iter()
                .map(|name| labelled_node(&network, name))
                .collect(),
            network,
        })
    }

    pub fn has_chosen_layers(&self) -> bool {
        !self.layers.is_empty()
    }

    pub fn takes_labels_mask(&self, node: &str) -> bool {
        self.labelled_nodes.iter().flatten().any(|name| name == node)
    }

    /// Whether an input of this rank has steps. Rows have them if they are indices to embed.
    pub fn is_sequence(&self, input: usize, rank: usize) -> bool {
        let name = self.network.inputs.get(input);
        rank == 3 || name.is_some_and(|name| self.network.embeds_sequences_of(name))
    }

    /// Fails unless the masks fit the inputs, which must fit the network.
    pub fn review_masks(&self, signature: &Signature) -> Result<Review> {
        if signature.masks.is_empty() {
            return Ok(Review::default());
        }
        signature.masks.review(&self.network, &signature.inputs, &self.layouts)
    }
}

/// A chain ignores a labels mask unless it ends in an output layer.
fn labelled_node(network: &Network, output: &str) -> Option<String> {
    let node = network.nodes.iter().find(|node| node.name == output)?;
    let is_chain = network.kind == NetworkKind::MultiLayerNetwork;
    (!is_chain || node.unit.is_output_of_chain()).then(|| node.name.clone())
}

fn warnings(
    model: &Model,
    network: &Network,
    scalings: &Scalings,
    options: &ExportOptions,
) -> Vec<Warning> {
    let mut warnings = Vec::new();
    let mut warn = |code, message| warnings.push(Warning::new(code, Place::default(), message));
    if model.dtype() == DType::F64 {
        warn(Code::Lossy, "the weights are rounded from float64 to float32");
    }
    let mut wrappings = network.nodes.iter().flat_map(|node| node.unit.wrappings());
    if wrappings
        .any(|wrapping| matches!(wrapping, Wrapping::MaskZero { is_of_old_release: true, .. }))
    {
        warn(Code::Compatibility, OLD_RELEASES_DIFFER);
    }
    if network.all_units().any(|(_, unit)| unit.is_implied && matches!(unit.op, Op::Flatten(_))) {
        let message =
            "a dense layer lacks the preprocessor that flattens its images, so the export adds it";
        warn(Code::Compatibility, message);
    }
    if scalings.is_absent() && options.normalizer != NormalizerChoice::Omitted {
        let message = "the model holds no normalizer, so inputs are taken as they are and must be scaled as in training";
        let hint = Hint::new(Setting::Normalizer, "gives one that was saved beside it");
        warnings.push(Warning::new(Code::Ambiguous, Place::default(), message).with_hint(hint));
    }
    warnings
}
