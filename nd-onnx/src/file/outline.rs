//! What an ONNX file says of itself, for describing it.

#![allow(missing_docs)]

use super::OnnxFile;
use super::tensor::element_type;
use crate::proto::{Dimension, ValueInfo};

#[derive(Debug)]
pub struct Outline<'f> {
    pub ir_version: i64,
    /// `None` if the graph uses none of ONNX's own operators.
    pub opset: Option<i64>,
    pub producer: &'f str,
    pub metadata: Vec<(&'f str, &'f str)>,
    /// The files beside it that hold its weights.
    pub data_files: &'f [String],
    pub inputs: Vec<Port<'f>>,
    pub outputs: Vec<Port<'f>>,
    /// In running order, without the constants.
    pub operations: Vec<Operation<'f>>,
}

/// An input or an output.
#[derive(Debug)]
pub struct Port<'f> {
    pub name: &'f str,
    pub type_name: String,
    pub shape: Option<Vec<Side<'f>>>,
}

#[derive(Debug)]
pub enum Side<'f> {
    Fixed(i64),
    Symbolic(Option<&'f str>),
}

#[derive(Debug)]
pub struct Operation<'f> {
    pub name: &'f str,
    pub operator: &'f str,
    pub inputs: &'f [String],
    pub outputs: &'f [String],
}

impl<'f> Outline<'f> {
    pub fn of(file: &'f OnnxFile) -> Self {
        let operations = file.graph.node.iter().map(|node| Operation {
            name: &node.name,
            operator: &node.op_type,
            inputs: &node.input,
            outputs: &node.output,
        });
        Self {
            ir_version: file.ir_version,
            opset: file.opset,
            producer: &file.producer,
            metadata: file.metadata.iter().map(|entry| (&*entry.key, &*entry.value)).collect(),
            data_files: &file.data_files,
            inputs: file.graph.input.iter().map(port).collect(),
            outputs: file.graph.output.iter().map(port).collect(),
            operations: operations.collect(),
        }
    }
}

fn port(info: &ValueInfo) -> Port<'_> {
    let kind = &info.kind.tensor_type;
    let type_name = match element_type(kind.elem_type.into()) {
        Ok(dtype) => dtype.to_string(),
        Err(_) if kind.elem_type == 0 => "no tensor".to_owned(),
        Err(name) => name,
    };
    let shape = kind.shape.as_ref().map(|shape| shape.dim.iter().map(side).collect());
    Port { name: &info.name, type_name, shape }
}

fn side(dimension: &Dimension) -> Side<'_> {
    dimension.value.map_or(Side::Symbolic(dimension.param.as_deref()), Side::Fixed)
}
