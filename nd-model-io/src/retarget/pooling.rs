//! Up to 0.9.1, max pooling counts padded cells as 0. Later releases need a padding layer for that.

use std::collections::HashSet;

use serde_json::{Map, Value, json};

use super::Plan;
use crate::NetworkKind;
use crate::config::dialect::LAYERS;
use crate::network::{Node, Op, PaddingMode, Pooling, Window};

impl Plan<'_> {
    pub(super) fn pad_max_pooling(&mut self) {
        let (source, mut non_negative, mut additions) = (self.source, HashSet::new(), Vec::new());
        for node in &source.network().nodes {
            let (layer, has_no_negative_input) =
                (node.unit.core(), node.inputs.iter().all(|input| non_negative.contains(input)));
            let keeps_sign = matches!(
                layer.op,
                Op::Pooling { .. }
                    | Op::Pad { .. }
                    | Op::LocalResponse { .. }
                    | Op::Merge { .. }
                    | Op::Elementwise { .. }
            );
            if layer.activation.as_ref().map_or(
                keeps_sign && has_no_negative_input,
                crate::network::Activation::is_non_negative,
            ) {
                non_negative.insert(&node.name);
            }
            if let Op::Pooling { method: Pooling::Max, window, counts_padding: true } = &layer.op
                && !has_no_negative_input
            {
                match self.padding_of(node, window) {
                    Some(padding) if padding.iter().all(|&cells| cells == 0) => {}
                    Some(padding) => additions.push((node, padding)),
                    None => self.obstacles.push(format!("layer {} ({}) pads with zeros by an amount that depends on the input's size", node.name, layer.class)),
                }
            }
        }
        // From the back, so that a chain's earlier layers keep their positions meanwhile.
        for (node, padding) in additions.iter().rev() {
            self.insert_padding(node, padding);
        }
        if source.kind() == NetworkKind::MultiLayerNetwork {
            let shift = |node: &Node| {
                additions.iter().filter(|(padded, _)| padded.position <= node.position).count()
            };
            self.old_names = source
                .network()
                .nodes
                .iter()
                .map(|node| ((node.position + shift(node)).to_string(), node.name.clone()))
                .collect();
        }
    }

    /// The cells before and after each axis.
    fn padding_of(&self, node: &Node, window: &Window) -> Option<Vec<usize>> {
        let input =
            node.inputs.first().and_then(|name| self.source.parsed.shapes.get(name)).cloned();
        let input = node
            .preprocessor
            .as_ref()
            .map_or(input.clone(), |preprocessor| preprocessor.output(&[input]));
        let sides = window.channels.split(input.as_ref(), window.kernel.len()).1;
        let ends = |axis: usize| {
            let stride = window.stride[axis];
            let (least, most) =
                (window.extent(axis).saturating_sub(stride), window.extent(axis) - 1);
            let total = match window.mode {
                PaddingMode::Explicit => 2 * window.padding[axis],
                // The start is the same for every input, and no window reaches a spare cell at the end.
                _ if least / 2 == most / 2 => most,
                _ => window.extent(axis).saturating_sub(sides[axis]?.checked_sub(1)? % stride + 1),
            };
            Some([total / 2, total - total / 2])
        };
        Some((0..window.kernel.len()).map(ends).collect::<Option<Vec<_>>>()?.concat())
    }

    fn insert_padding(&mut self, node: &Node, padding: &[usize]) {
        let class = if padding.len() == 2 { "ZeroPadding1DLayer" } else { "ZeroPaddingLayer" };
        let mut name = format!("{}-padding", node.label.as_ref().unwrap_or(&node.name));
        while self.json["vertices"].get(&name).is_some()
            || self.source.network().inputs.contains(&name)
        {
            name.push('+');
        }
        let Some(mut conf) = self.conf_json(node).cloned() else { return };
        conf["layer"] =
            json!({ "@class": format!("{LAYERS}{class}"), "layerName": name, "padding": padding });
        if let Some(pooling) = self.core_json(node) {
            pooling.insert("padding".into(), json!([0, 0]));
            pooling.insert("convolutionMode".into(), "Truncate".into());
        }
        if self.source.kind() == NetworkKind::MultiLayerNetwork {
            if let Some(confs) = self.json["confs"].as_array_mut() {
                confs.insert(node.position, conf);
            }
            if let Some(preprocessors) =
                self.json.get_mut("inputPreProcessors").and_then(Value::as_object_mut)
            {
                let shift = |key: String| {
                    key.parse::<usize>().map_or(key, |index| {
                        index.saturating_add(usize::from(index > node.position)).to_string()
                    })
                };
                *preprocessors = std::mem::take(preprocessors)
                    .into_iter()
                    .map(|(key, value)| (shift(key), value))
                    .collect::<Map<_, _>>();
            }
            self.changed(node, "a padding layer is put before it, as its padding no longer counts as 0; later layers' numbers rise by one");
        } else {
            let preprocessor = self.preprocessor_json(node).map(Value::take);
            self.json["vertices"][&name] = json!({ "@class": "org.deeplearning4j.nn.conf.graph.LayerVertex", "layerConf": conf, "preProcessor": preprocessor });
            self.json["vertexInputs"][&name] =
                std::mem::replace(&mut self.json["vertexInputs"][&node.name], json!([name]));
            self.changed(
                node,
                &format!("the layer {name} is put before it, as its padding no longer counts as 0"),
            );
        }
    }
}
