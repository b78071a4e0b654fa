//! What each layer needs in order to mean the same in another release.

use nd_core::Release;
use serde_json::{Value, json};

use super::{Plan, Rewrite};
use crate::NetworkKind;
use crate::config::dialect::{INNER_LAYERS, LAYERS, fill, items};
use crate::config::fields::Fields;
use crate::network::{
    Activation, BatchNorm, Cell, Channels, Convolution, ConvolutionKind, DenseKind, Node, Op, Unit,
};

impl Plan<'_> {
    pub(super) fn adapt(&mut self, node: &Node) {
        let layer = node.unit.core();
        match &layer.op {
            Op::Convolution(convolution) => self.adapt_convolution(node, convolution),
            Op::BatchNorm(norm) => self.adapt_batch_norm(node, norm),
            Op::Dense(dense) if matches!(dense.kind, DenseKind::AutoEncoder { .. }) => {
                self.adapt_autoencoder(node, dense.kind)
            }
            Op::SameDiff(layer) if layer.builtin == "LocallyConnected2D" => {
                self.check_locally_connected(node)
            }
            _ => {}
        }
        for unit in node.units().flat_map(|unit| {
            if let Op::Chain(members) = &unit.op {
                members.iter().collect()
            } else {
                vec![unit.core()]
            }
        }) {
            self.obstacles.extend(
                obstacle(unit, self.release)
                    .map(|why| format!("layer {} ({}) {why}", node.name, unit.class)),
            );
        }
        if self.source.written_by().latest() < Release::Beta7 {
            self.layer_json(node).into_iter().for_each(state_formats);
            self.preprocessor_json(node).into_iter().for_each(state_formats);
        }
        let follows_pooling = |name: &String| {
            self.source.network().nodes.iter().any(|other| {
                other.name == *name
                    && matches!(other.unit.core().op, Op::GlobalPooling { collapses: true, .. })
            })
        };
        if self.release < Release::M1
            && matches!(&node.preprocessor, Some(Unit { op: Op::FoldTime { .. }, .. }))
            && node.inputs.iter().all(follows_pooling)
        {
            self.preprocessor_json(node).map(Value::take);
            self.json
                .get_mut("inputPreProcessors")
                .and_then(Value::as_object_mut)
                .map(|all| all.shift_remove(&node.name));
            self.changed(node, "its needless preprocessor after global pooling is removed");
        }
    }

    fn adapt_convolution(&mut self, node: &Node, layer: &Convolution) {
        let (inputs, outputs, written_by) = (layer.inputs, layer.outputs, self.source.written_by());
        match (layer.kind, layer.window.kernel.as_slice()) {
            (ConvolutionKind::Plain, &[taps]) => {
                let is_new = |release| release >= Release::M1;
                let (shape, same_either_way) = (
                    if is_new(written_by.latest()) {
                        vec![taps, inputs, outputs]
                    } else {
                        vec![outputs, inputs, taps]
                    },
                    [taps, inputs, outputs].iter().filter(|&&side| side > 1).count() < 2,
                );
                if !same_either_way && is_new(written_by.earliest()) != is_new(written_by.latest())
                {
                    self.ambiguous.push(format!("layer {} (Convolution1D)", node.name));
                } else if !same_either_way && is_new(written_by.latest()) != is_new(self.release) {
                    self.rewrite(node, "W", Rewrite::Permute { shape, axes: vec![2, 1, 0] }, "its weights are reordered, as Convolution1D reads them differently from 1.0.0-M1 on");
                }
                let kernel = json!([taps, if self.release >= Release::M2 { taps } else { 1 }]);
                self.core_json(node).map(|fields| fields.insert("kernelSize".into(), kernel));
            }
            (ConvolutionKind::Depthwise { .. }, _)
                if written_by.earliest() < Release::Beta3
                    && written_by.latest() >= Release::Beta3 =>
            {
                self.ambiguous.push(format!("layer {} (DepthwiseConvolution2D)", node.name));
            }
            (ConvolutionKind::Depthwise { multiplier, has_kernel_last: true }, kernel) => {
                let rewrite = Rewrite::Permute {
                    shape: [&[multiplier, inputs], kernel].concat(),
                    axes: vec![2, 3, 1, 0],
                };
                self.rewrite(node, "W", rewrite, "its weights are reordered, as the kernel's axes come first from 1.0.0-beta3 on");
            }
            _ => {}
        }
    }

    /// Releases on the two sides of 1.0.0-M1 compute different outputs from the same weights.
    fn check_locally_connected(&mut self, node: &Node) {
        let (written_by, is_new) = (self.source.written_by(), |release| release >= Release::M1);
        if is_new(written_by.earliest()) != is_new(written_by.latest()) {
            self.ambiguous.push(format!("layer {} (LocallyConnected2D)", node.name));
        } else if is_new(written_by.latest()) != is_new(self.release) {
            self.obstacles.push(format!(
                "layer {} (LocallyConnected2D) computes something else from 1.0.0-M1 on",
                node.name
            ));
        }
    }

    fn adapt_batch_norm(&mut self, node: &Node, layer: &BatchNorm) {
        let Some(spread) = layer.spread else { return };
        if self.source.written_by().latest() < Release::Beta2 {
            self.rewrite(
                node,
                "var",
                Rewrite::Subtract(layer.epsilon),
                "epsilon is taken out of its variance, as later releases add it again",
            );
        }
        // DL4J goes by the list of variables, and for a wrapped layer by the key.
        self.core_json(node)
            .map(|fields| fields.insert("useLogStd".into(), (spread != "var").into()));
        if let Some(Value::Array(variables)) =
            self.conf_json(node).and_then(|conf| conf.get_mut("variables"))
            && !variables.contains(&spread.into())
        {
            variables.push(spread.into());
        }
    }

    fn adapt_autoencoder(&mut self, node: &Node, kind: DenseKind) {
        if kind == (DenseKind::AutoEncoder { has_visible_bias: false }) {
            self.changed(node, "it gets a visible bias of zeros, which only pretraining uses");
        }
        let layer = node.unit.core();
        let class = match &layer.activation {
            _ if layer.class != "RBM" => return,
            Some(Activation::Sigmoid) => "Sigmoid",
            Some(Activation::Relu { .. }) => "ReLU",
            Some(Activation::Softmax) => "Softmax",
            Some(Activation::Identity) => "Identity",
            _ => {
                return self.obstacles.push(format!(
                    "layer {} (RBM) has random units, and RBMs are gone since 1.0.0-alpha",
                    node.name
                ));
            }
        };
        if let Some(fields) = self.core_json(node) {
            fields.insert("@class".into(), format!("{LAYERS}AutoEncoder").into());
            fields.insert(
                "activationFn".into(),
                json!({ "@class": format!("org.nd4j.linalg.activations.impl.Activation{class}") }),
            );
        }
        self.changed(node, "the RBM becomes an AutoEncoder with the same weights and output");
    }

    fn rewrite(&mut self, node: &Node, key: &str, rewrite: Rewrite, why: &str) {
        self.rewrites.insert(format!("{}_{key}", node.name), rewrite);
        self.changed(node, why);
    }

    pub(super) fn changed(&mut self, node: &Node, change: &str) {
        self.changes.push(format!("layer {}: {change}", node.name));
    }

    /// The vertex beneath any `FrozenVertex`.
    fn vertex_json(&mut self, node: &Node) -> Option<&mut Value> {
        let mut vertex = self.json.get_mut("vertices")?.get_mut(&node.name)?;
        while vertex.get("underlying").is_some() {
            vertex = vertex.get_mut("underlying")?;
        }
        Some(vertex)
    }

    pub(super) fn conf_json(&mut self, node: &Node) -> Option<&mut Value> {
        match self.source.kind() {
            NetworkKind::MultiLayerNetwork => self.json.get_mut("confs")?.get_mut(node.position),
            NetworkKind::ComputationGraph => self.vertex_json(node)?.get_mut("layerConf"),
        }
    }

    pub(super) fn preprocessor_json(&mut self, node: &Node) -> Option<&mut Value> {
        match self.source.kind() {
            NetworkKind::MultiLayerNetwork => {
                self.json.get_mut("inputPreProcessors")?.get_mut(&node.name)
            }
            NetworkKind::ComputationGraph => self.vertex_json(node)?.get_mut("preProcessor"),
        }
    }

    fn layer_json(&mut self, node: &Node) -> Option<&mut Value> {
        self.conf_json(node)?.get_mut("layer")
    }

    /// The layer beneath any wrappers.
    pub(super) fn core_json(&mut self, node: &Node) -> Option<&mut serde_json::Map<String, Value>> {
        let mut layer = self.layer_json(node)?;
        while let Some(key) = INNER_LAYERS.into_iter().find(|key| layer[key].is_object()) {
            layer = layer.get_mut(key)?;
        }
        layer.as_object_mut()
    }
}

/// Adds the formats that came with 1.0.0-beta7, where their absence makes DL4J throw or guess.
fn state_formats(json: &mut Value) {
    let class = Fields(json).builtin().to_owned();
    let is_sequential = ["Rnn", "LSTM", "Convolution1D"].iter().any(|part| class.contains(part));
    if let Some(fields) = json.as_object_mut() {
        let formats = [
            ("rnnDataFormat", "NCW", is_sequential),
            ("outputFormat", "NCW", class == "EmbeddingSequenceLayer"),
            ("cnn2dDataFormat", "NCHW", class.starts_with("Convolution1D")),
        ];
        formats
            .into_iter()
            .filter(|(.., applies)| *applies)
            .for_each(|(key, format, _)| fill(fields, key, format.into()));
        if ["DenseLayer", "OutputLayer", "RnnOutputLayer"].contains(&class.as_str()) {
            fill(fields, "timeDistributedFormat", Value::Null);
        }
    }
    INNER_LAYERS.iter().for_each(|key| json.get_mut(key).into_iter().for_each(state_formats));
    items(json, "inputPreProcessors").for_each(state_formats);
}

/// Why a release cannot run a unit as its writer did, if it cannot.
fn obstacle(unit: &Unit, release: Release) -> Option<&'static str> {
    let is_volume = matches!(&unit.op, Op::Convolution(Convolution { window, .. }) if window.kernel.len() == 3 && window.channels == Channels::First)
        || matches!(&unit.op, Op::Upsample { factors, channels: Channels::First } if factors.len() == 3);
    let updater = unit.updater.as_ref().map(|updater| Fields(updater).builtin());
    Some(match &unit.op {
        Op::Unknown { class } if !class.contains('.') => {
            "is user-defined, and the old dialect does not say which Java class it is"
        }
        Op::Unknown { class } if class.starts_with(crate::config::dialect::PREPROCESSORS) => {
            "was removed in 1.0.0-beta2"
        }
        Op::BatchNorm(BatchNorm { spread: None, .. }) => "was saved without its statistics",
        Op::Recurrent(layer) if layer.cell == (Cell::Simple { has_layer_norm: true }) => {
            "has layer normalization, which fails there"
        }
        Op::Dense(layer) if layer.kind == DenseKind::LayerNorm && release < Release::M2 => {
            "has layer normalization, which fails there"
        }
        Op::SameDiff(layer)
            if layer.builtin == "LearnedSelfAttentionLayer" && release >= Release::M1 =>
        {
            "fails there"
        }
        Op::Merge { axis } if *axis != 1 && release < Release::M1 => {
            "merges along another axis than 1, which is ignored there"
        }
        Op::Yolo { channels: Channels::Last, .. } if release < Release::M1 => {
            "has its channels last, which is ignored there"
        }
        _ if is_volume && (Release::M1..=Release::M1_1).contains(&release) => {
            "has its channels first, which is misread there"
        }
        _ if updater == Some("AdaBelief") && release < Release::M1 => {
            "is trained by AdaBelief, which came with 1.0.0-M1"
        }
        _ => return None,
    })
}
