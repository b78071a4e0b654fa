//! Reading a graph back: a node's attributes, a tensor's values, and which names a node depends on.

#![cfg_attr(not(feature = "predict"), expect(dead_code, reason = "only the engine reads it all"))]

use std::collections::{HashMap, HashSet};

use nd_core::ndarray::ArrayD;
use nd_core::{Array, Result};

use crate::proto::{self, Attribute, Graph, Node, Tensor, ValueInfo};

impl Node {
    fn find(&self, name: &str) -> Option<&Attribute> {
        self.attribute.iter().find(|attribute| attribute.name == name)
    }

    /// Whether all attributes but these have their defaults.
    pub fn has_only(&self, names: &[&str]) -> bool {
        self.attribute.iter().all(|attribute| names.contains(&attribute.name.as_str()))
    }

    pub fn flag(&self, name: &str) -> bool {
        self.int(name).is_some_and(|int| int != 0)
    }

    pub fn float(&self, name: &str) -> Option<f32> {
        self.find(name)?.float
    }

    pub fn int(&self, name: &str) -> Option<i64> {
        self.find(name)?.int
    }

    pub fn size(&self, name: &str) -> Option<usize> {
        self.int(name)?.try_into().ok()
    }

    pub fn ints(&self, name: &str) -> Option<&[i64]> {
        Some(&self.find(name)?.ints)
    }

    pub fn texts(&self, name: &str) -> &[String] {
        self.find(name).map_or(&[], |attribute| &attribute.texts)
    }

    pub fn sizes(&self, name: &str) -> Option<Vec<usize>> {
        self.find(name)?.ints.iter().map(|&int| int.try_into().ok()).collect()
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.find(name)?.text.as_deref()
    }

    /// The graph within a loop.
    pub fn body(&self) -> Option<&Graph> {
        self.find("body")?.graph.as_ref()
    }

    /// How a message names it: `node "/fc/Gemm" (Gemm)`. One without a name goes by its result.
    pub fn title(&self) -> String {
        let mut names = [&self.name].into_iter().chain(&self.output);
        let name = names.find(|name| !name.is_empty()).unwrap_or(&self.name);
        format!("node {name:?} ({})", self.op_type)
    }

    /// The node's inputs, and what its body or its branches read from outside.
    pub fn reads(&self) -> Vec<&str> {
        let inputs = self.input.iter().map(String::as_str).filter(|name| !name.is_empty());
        inputs.chain(self.captures()).collect()
    }

    /// What its body or its branches read from outside.
    pub fn captures(&self) -> impl Iterator<Item = &str> {
        let subgraphs = self.attribute.iter().filter_map(|attribute| attribute.graph.as_ref());
        subgraphs.flat_map(Graph::captures)
    }
}

impl Graph {
    /// The names of the graph's inputs, its constants, and its nodes' results.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let inputs = self.input.iter().map(|input| &input.name);
        let constants = self.initializer.iter().map(|tensor| &tensor.name);
        let results = self.node.iter().flat_map(|node| &node.output);
        inputs.chain(constants).chain(results).map(String::as_str)
    }

    /// The names that the graph reads and does not define, each once.
    pub fn captures(&self) -> Vec<&str> {
        let mut known: HashSet<&str> = self.names().collect();
        self.node.iter().flat_map(Node::reads).filter(|name| known.insert(name)).collect()
    }

    /// How often each name is read, by a node or as an output.
    pub fn read_counts(&self) -> HashMap<String, usize> {
        let outputs = self.output.iter().map(|output| output.name.as_str());
        let mut counts = HashMap::new();
        for name in self.node.iter().flat_map(Node::reads).chain(outputs) {
            *counts.entry(name.to_owned()).or_default() += 1;
        }
        counts
    }
}

impl ValueInfo {
    /// The stated shape, in which a symbolic side is `None`.
    pub fn dims(&self) -> Option<Vec<Option<usize>>> {
        let dimensions = self.kind.tensor_type.shape.as_ref()?.dim.iter();
        Some(dimensions.map(|dimension| dimension.value?.try_into().ok()).collect())
    }
}

impl Tensor {
    pub fn shape(&self) -> Vec<usize> {
        self.dims.iter().map(|&side| side as usize).collect()
    }

    pub fn to_array(&self) -> Result<Array> {
        Ok(match self.floats() {
            Some(floats) => ArrayD::from_shape_vec(self.shape(), floats)?.into(),
            None => ArrayD::from_shape_vec(self.shape(), self.ints().unwrap_or_default())?.into(),
        })
    }

    pub fn floats(&self) -> Option<Vec<f32>> {
        let (values, _) = self.raw_data.as_chunks();
        let values = values.iter().map(|&bytes| f32::from_le_bytes(bytes));
        (self.data_type == proto::FLOAT).then(|| values.collect())
    }

    pub fn ints(&self) -> Option<Vec<i64>> {
        let (values, _) = self.raw_data.as_chunks();
        let values = values.iter().map(|&bytes| i64::from_le_bytes(bytes));
        (self.data_type == proto::INT64).then(|| values.collect())
    }
}
