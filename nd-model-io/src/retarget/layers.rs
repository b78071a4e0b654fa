//! Taking each node through the conversion of its units, and finding its place in the JSON.

use nd_core::Release;
use serde_json::{Map, Value};

use super::Plan;
use crate::NetworkKind;
use crate::json::INNER_LAYERS;
use crate::network::{Edits, Node, Op, Unit};

impl Plan<'_> {
    pub(super) fn convert_layers(&mut self) {
        let source = self.source;
        let writer = source.written_by().latest();
        for (layer, point) in source.shapes().turning_points_between(writer, self.release) {
            if !point.is_passable {
                let release = point.release;
                self.obstacles.push(format!("{layer} computes something else from {release} on"));
            }
        }

        for node in &source.network().nodes {
            self.convert_unit(node);
            self.convert_preprocessor(node);
            self.check_node(node);
        }
    }

    fn convert_unit(&mut self, node: &Node) {
        // A frozen vertex has its inner one in the vertex's JSON, not in the layer's.
        let mut units = node.unit.nested();
        let Some(unit) = units.find(|unit| unit.class != "FrozenVertex") else { return };
        let writer = self.source.written_by().latest();
        let target = self.release;

        let mut edits = Edits::default();
        let json = match self.layer_json(node) {
            Some(layer) => Some(layer),
            None => self.vertex_json(node),
        };
        if let Some(json) = json {
            unit.convert(json, writer, target, &mut edits);
        }
        self.adopt(edits, node, unit.core());
    }

    fn convert_preprocessor(&mut self, node: &Node) {
        let Some(preprocessor) = node.preprocessor() else { return };
        if self.release < Release::M1 && self.is_needless(node, preprocessor) {
            return self.remove_preprocessor(node);
        }
        let writer = self.source.written_by().latest();
        let target = self.release;

        let mut edits = Edits::default();
        if let Some(json) = self.preprocessor_json(node) {
            preprocessor.convert(json, writer, target, &mut edits);
        }
        self.adopt(edits, node, preprocessor);
    }

    /// From 1.0.0-M1 on, rows pass through the preprocessor that folds time. Before, it throws.
    fn is_needless(&self, node: &Node, preprocessor: &Unit) -> bool {
        let folds_into_rows =
            matches!(&preprocessor.op, Op::FoldTime(fold) if fold.sides.is_none());
        folds_into_rows && node.inputs.first().is_some_and(|input| self.gives_rows(input))
    }

    fn gives_rows(&self, name: &str) -> bool {
        if let Some(dims) = self.source.shapes().get(name) {
            return dims.len() == 2;
        }
        let node = self.source.network().nodes.iter().find(|node| node.name == name);
        let op = node.map(|node| &node.unit.core().op);
        matches!(op, Some(Op::GlobalPooling(pooling)) if pooling.collapses)
    }

    fn remove_preprocessor(&mut self, node: &Node) {
        if let Some(preprocessor) = self.preprocessor_json(node) {
            *preprocessor = Value::Null;
        }
        if let Some(Value::Object(of_chain)) = self.json.get_mut("inputPreProcessors") {
            of_chain.shift_remove(&node.name);
        }
        self.changed(node, "its needless preprocessor after global pooling is removed");
    }

    /// What stands in the way whatever the layer's family.
    fn check_node(&mut self, node: &Node) {
        let layer = node.unit.core();
        if layer.is_trained_by("AdaBelief") && self.release < Release::M1 {
            self.refuse(node, layer, "is trained by AdaBelief, which came with 1.0.0-M1");
        }
        let writer = self.source.written_by().earliest();
        if node.is_tripped_by_another_branch(self.release)
            && !node.is_tripped_by_another_branch(writer)
        {
            let why =
                "fails there, as it runs right after a layer of another format on another branch";
            self.refuse(node, layer, why);
        }
    }

    /// Makes what the conversion of one unit needs part of the plan.
    fn adopt(&mut self, edits: Edits, node: &Node, unit: &Unit) {
        for (key, rewrite) in edits.rewrites {
            self.rewrites.insert(format!("{}_{key}", node.name), rewrite);
        }
        for variable in edits.variables {
            self.list_variable(node, variable);
        }
        for change in edits.changes {
            self.changed(node, change);
        }
        for why in edits.obstacles {
            self.refuse(node, unit, why);
        }
    }

    fn list_variable(&mut self, node: &Node, variable: &str) {
        let variables = self.conf_json(node).and_then(|conf| conf.get_mut("variables"));
        if let Some(Value::Array(listed)) = variables
            && !listed.iter().any(|name| name == variable)
        {
            listed.push(variable.into());
        }
    }

    pub(super) fn changed(&mut self, node: &Node, change: &str) {
        self.changes.push(format!("layer {}: {change}", node.name));
    }

    pub(super) fn refuse(&mut self, node: &Node, unit: &Unit, why: &str) {
        let obstacle = format!("{} {why}", node.title(unit));
        // Both halves of a bidirectional layer say the same.
        if self.obstacles.last() != Some(&obstacle) {
            self.obstacles.push(obstacle);
        }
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
    pub(super) fn core_json(&mut self, node: &Node) -> Option<&mut Map<String, Value>> {
        let mut layer = self.layer_json(node)?;
        while let Some(key) = INNER_LAYERS.into_iter().find(|key| layer[key].is_object()) {
            layer = layer.get_mut(key)?;
        }
        layer.as_object_mut()
    }
}
