//! Up to 0.9.1, max pooling counts padded cells as 0. Later releases need a padding layer for that.

use std::mem;

use serde_json::{Value, json};

use super::Plan;
use crate::NetworkKind;
use crate::json::LAYERS;
use crate::network::{Dims, Inputs, NetworkInputs, Node, Op, PaddingMode, Window};

impl Plan<'_> {
    pub(super) fn pad_max_pooling(&mut self) {
        let nodes = &self.source.network().nodes;
        let mut additions = Vec::new();
        for node in nodes {
            let layer = node.unit.core();
            let Op::Pooling(pooling) = &layer.op else { continue };
            if !pooling.maximizes_over_zeros() {
                continue;
            }
            match padding_of(&pooling.window, self.input_of(node)) {
                Some(padding) if padding.iter().all(|&cells| cells == 0) => {}
                Some(padding) => additions.push((node, padding)),
                None => {
                    let why = "pads with zeros by an amount that depends on the input's size";
                    self.refuse(node, layer, why);
                }
            }
        }

        // From the back, so that a chain's earlier layers keep their positions meanwhile.
        for (node, padding) in additions.iter().rev() {
            self.insert_padding(node, padding);
        }
        if self.source.kind() == NetworkKind::MultiLayerNetwork {
            for node in nodes {
                let shift =
                    additions.partition_point(|(padded, _)| padded.position <= node.position);
                self.old_names.insert((node.position + shift).to_string(), node.name.clone());
            }
        }
    }

    /// The shape that reaches the layer itself.
    fn input_of(&self, node: &Node) -> Option<Dims> {
        let mut dims = self.source.shapes().get(node.inputs.first()?)?.clone();
        for adapter in &node.adapters {
            let inputs = Inputs { shapes: &[dims], network: &NetworkInputs::default() };
            dims = adapter.output(inputs).ok()?;
        }
        Some(dims)
    }

    fn insert_padding(&mut self, node: &Node, padding: &[usize]) {
        let mut name = format!("{}-padding", node.label.as_ref().unwrap_or(&node.name));
        while self.json["vertices"].get(&name).is_some()
            || self.source.network().inputs.contains(&name)
        {
            name.push('+');
        }

        let class = if padding.len() == 2 { "ZeroPadding1DLayer" } else { "ZeroPaddingLayer" };
        let Some(mut conf) = self.conf_json(node).cloned() else { return };
        conf["layer"] =
            json!({ "@class": format!("{LAYERS}{class}"), "layerName": name, "padding": padding });
        if let Some(pooling) = self.core_json(node) {
            pooling.insert("padding".into(), json!([0, 0]));
            pooling.insert("convolutionMode".into(), "Truncate".into());
        }

        match self.source.kind() {
            NetworkKind::MultiLayerNetwork => self.insert_into_chain(node, conf),
            NetworkKind::ComputationGraph => self.insert_into_graph(node, &name, &conf),
        }
    }

    fn insert_into_chain(&mut self, node: &Node, conf: Value) {
        if let Some(confs) = self.json["confs"].as_array_mut() {
            confs.insert(node.position, conf);
        }
        if let Some(Value::Object(preprocessors)) = self.json.get_mut("inputPreProcessors") {
            let shifted = |key: String| match key.parse::<usize>() {
                Ok(index) if index > node.position => index.saturating_add(1).to_string(),
                _ => key,
            };
            let entries = mem::take(preprocessors).into_iter();
            *preprocessors = entries.map(|(key, value)| (shifted(key), value)).collect();
        }
        self.changed(node, "a padding layer is put before it, as its padding no longer counts as 0; later layers' numbers rise by one");
    }

    fn insert_into_graph(&mut self, node: &Node, name: &str, conf: &Value) {
        let preprocessor = self.preprocessor_json(node).map(Value::take);
        self.json["vertices"][name] = json!({
            "@class": "org.deeplearning4j.nn.conf.graph.LayerVertex",
            "layerConf": conf,
            "preProcessor": preprocessor,
        });
        let inputs = mem::replace(&mut self.json["vertexInputs"][&node.name], json!([name]));
        self.json["vertexInputs"][name] = inputs;

        let change =
            format!("the layer {name} is put before it, as its padding no longer counts as 0");
        self.changed(node, &change);
    }
}

/// The cells before and after each axis; `None` if they depend on a side that is not known.
fn padding_of(window: &Window, input: Option<Dims>) -> Option<Vec<usize>> {
    let input = input.filter(|dims| dims.len() == window.rank() + 2);
    let mut padding = Vec::new();
    for axis in 0..window.rank() {
        let stride = window.stride[axis];
        let most = window.most_padding(axis);
        let least = window.extent(axis).saturating_sub(stride);
        // If the start is the same for every input, no window reaches a spare cell at the end.
        let total = if window.mode == PaddingMode::Explicit || least / 2 == most / 2 {
            most
        } else {
            let side = window.channels.space(input.as_ref()?)[axis]?;
            most.saturating_sub(side.saturating_sub(1) % stride)
        };
        padding.extend([total / 2, total - total / 2]);
    }
    Some(padding)
}
