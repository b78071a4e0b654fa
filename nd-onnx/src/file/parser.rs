//! From the messages of an ONNX file to its graph. The numbers of the fields are `onnx.proto`'s.

use nd_core::{Code, DType, Limit, Result};
use nd_io::Blob;

use super::external::DataFiles;
use super::tensor::{Stored, parse_entry};
use super::wire::Fields;
use crate::proto::{self, Attribute, Dimension, Entry, Node, ValueInfo};

/// The two names of the domain of ONNX's own operators.
const STANDARD_DOMAINS: [&str; 2] = ["", "ai.onnx"];

#[derive(Default)]
pub(super) struct ParsedModel {
    pub ir_version: i64,
    pub producer: String,
    pub opset: Option<i64>,
    pub metadata: Vec<Entry>,
    pub graph: ParsedGraph,
    pub data_files: Vec<String>,
}

#[derive(Default)]
pub(super) struct ParsedGraph {
    /// Without tensors and without `Constant` nodes.
    pub graph: proto::Graph,
    pub initializers: Vec<Stored>,
    /// The values of the `Constant` nodes.
    pub constants: Vec<Stored>,
}

enum ParsedNode {
    Operation(Node),
    Constant(Stored),
}

struct Parser {
    data_files: DataFiles,
    /// Each takes far more memory than the few bytes that it may have in the file.
    parts: u64,
}

pub(super) fn parse(blob: &Blob<'static>) -> Result<ParsedModel> {
    let mut parser = Parser { data_files: DataFiles::beside(blob), parts: 0 };
    let mut reader = blob.reader();
    let mut fields = Fields::of_file(&mut reader);

    let mut model = ParsedModel::default();
    let mut graph = None;
    let mut has_opsets = false;
    while let Some(number) = fields.next()? {
        match number {
            1 => model.ir_version = fields.int()?,
            2 | 3 => model.producer = format!("{} {}", model.producer, fields.any_text()?),
            7 => graph = Some(parser.graph(fields.message()?)?),
            8 => {
                model.opset = standard_opset(fields.message()?)?.or(model.opset);
                has_opsets = true;
            }
            14 => model.metadata.push(parse_entry(parser.part(&mut fields)?)?),
            _ => {}
        }
    }

    // Protobuf has no end mark, so this is what a cut between two fields looks like.
    let lacks = |what| fields.error(Code::Truncated, format!("the file ends without {what}"));
    model.graph = graph.ok_or_else(|| lacks("a graph"))?;
    if !has_opsets {
        return Err(lacks("the version of its operators"));
    }
    model.producer = model.producer.trim().to_owned();
    model.data_files = parser.data_files.locations;
    Ok(model)
}

/// The version, unless it is that of someone else's operators.
fn standard_opset(mut fields: Fields<'_>) -> Result<Option<i64>> {
    let mut domain = String::new();
    let mut version = 0;
    while let Some(number) = fields.next()? {
        match number {
            1 => domain = fields.text()?,
            2 => version = fields.int()?,
            _ => {}
        }
    }
    Ok(STANDARD_DOMAINS.contains(&domain.as_str()).then_some(version))
}

impl Parser {
    /// A message that is kept.
    fn part<'f>(&mut self, fields: &'f mut Fields<'_>) -> Result<Fields<'f>> {
        self.parts += 1;
        fields.check(Limit::Entries, self.parts, "the number of nodes, attributes and tensors")?;
        fields.message()
    }

    fn tensor(&mut self, fields: &mut Fields<'_>) -> Result<Stored> {
        Stored::parse(self.part(fields)?, &mut self.data_files)
    }

    fn graph(&mut self, mut fields: Fields<'_>) -> Result<ParsedGraph> {
        let mut parsed = ParsedGraph::default();
        while let Some(number) = fields.next()? {
            match number {
                1 => {
                    let message = self.part(&mut fields)?;
                    match self.node(message)? {
                        ParsedNode::Operation(node) => parsed.graph.node.push(node),
                        ParsedNode::Constant(value) => parsed.constants.push(value),
                    }
                }
                2 => parsed.graph.name = fields.any_text()?,
                5 => parsed.initializers.push(self.tensor(&mut fields)?),
                11 => parsed.graph.input.push(value_info(self.part(&mut fields)?)?),
                12 => parsed.graph.output.push(value_info(self.part(&mut fields)?)?),
                15 => return Err(fields.error(Code::Unsupported, "nd reads no sparse tensors")),
                _ => {}
            }
        }
        Ok(parsed)
    }

    /// The graph of a loop or of a branch, with its tensors in it.
    fn subgraph(&mut self, fields: Fields<'_>) -> Result<proto::Graph> {
        let ParsedGraph { mut graph, initializers, constants } = self.graph(fields)?;
        for tensor in initializers.iter().chain(&constants) {
            graph.initializer.push(tensor.to_proto()?);
        }
        Ok(graph)
    }

    fn node(&mut self, mut fields: Fields<'_>) -> Result<ParsedNode> {
        let mut node = Node::default();
        let mut domain = String::new();
        let mut tensors = Vec::new();
        while let Some(number) = fields.next()? {
            match number {
                1 => node.input.push(fields.text()?),
                2 => node.output.push(fields.text()?),
                3 => node.name = fields.text()?,
                4 => node.op_type = fields.text()?,
                5 => {
                    let message = self.part(&mut fields)?;
                    let (attribute, tensor) = self.attribute(message)?;
                    tensors.extend(tensor.map(|tensor| (node.attribute.len(), tensor)));
                    node.attribute.push(attribute);
                }
                7 => domain = fields.text()?,
                _ => {}
            }
        }
        if node.op_type.is_empty() || node.output.iter().all(String::is_empty) {
            return Err(fields.fault(format!("node {:?} has no operator or no result", node.name)));
        }
        if !STANDARD_DOMAINS.contains(&domain.as_str()) {
            node.op_type = format!("{domain}.{}", node.op_type);
        }

        if node.op_type == "Constant" {
            let value = match tensors.pop() {
                Some((_, tensor)) => Some(tensor),
                None => node.attribute.first().map(listed_numbers).transpose()?.flatten(),
            };
            if let Some(mut value) = value {
                value.name = node.output.swap_remove(0);
                return Ok(ParsedNode::Constant(value));
            }
        }
        for (index, tensor) in tensors {
            node.attribute[index].tensor = Some(tensor.to_proto()?);
        }
        Ok(ParsedNode::Operation(node))
    }

    /// Gives its tensor apart, if it has one.
    fn attribute(&mut self, mut fields: Fields<'_>) -> Result<(Attribute, Option<Stored>)> {
        let mut attribute = Attribute::default();
        let mut tensor = None;
        let mut floats = Vec::new();
        while let Some(number) = fields.next()? {
            match number {
                1 => attribute.name = fields.text()?,
                2 => attribute.float = Some(fields.float()?),
                3 => attribute.int = Some(fields.int()?),
                4 => attribute.text = Some(fields.any_text()?),
                5 => tensor = Some(self.tensor(&mut fields)?),
                6 => attribute.graph = Some(self.subgraph(fields.message()?)?),
                7 => fields.add_fixed(&mut floats)?,
                8 => fields.add_ints(&mut attribute.ints)?,
                9 => attribute.texts.push(fields.any_text()?),
                20 => attribute.kind = fields.int()? as i32,
                _ => {}
            }
        }
        if attribute.name.is_empty() {
            return Err(fields.fault("an attribute has no name"));
        }

        let (floats, _) = floats.as_chunks();
        attribute.floats = floats.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect();
        // Some writers leave out a zero.
        match attribute.kind {
            1 => attribute.float = attribute.float.or(Some(0.0)),
            2 => attribute.int = attribute.int.or(Some(0)),
            _ => {}
        }
        Ok((attribute, tensor))
    }
}

/// The value of a `Constant` that is no tensor; `None` if it has no numbers.
fn listed_numbers(value: &Attribute) -> Result<Option<Stored>> {
    let floats = value.float.iter().chain(&value.floats).flat_map(|float| float.to_le_bytes());
    let ints = value.int.iter().chain(&value.ints).flat_map(|int| int.to_le_bytes());
    let (dtype, shape, bytes) = match value.name.as_str() {
        "value_float" => (DType::F32, vec![], floats.collect()),
        "value_floats" => (DType::F32, vec![value.floats.len()], floats.collect()),
        "value_int" => (DType::I64, vec![], ints.collect()),
        "value_ints" => (DType::I64, vec![value.ints.len()], ints.collect()),
        _ => return Ok(None),
    };
    Stored::of_bytes(dtype, &shape, bytes).map(Some)
}

fn value_info(mut fields: Fields<'_>) -> Result<ValueInfo> {
    let mut info = ValueInfo::default();
    while let Some(number) = fields.next()? {
        match number {
            1 => info.name = fields.text()?,
            2 => info.kind = value_type(fields.message()?)?,
            _ => {}
        }
    }
    if info.name.is_empty() {
        return Err(fields.fault("an input or an output of the graph has no name"));
    }
    Ok(info)
}

/// A sequence or a map has the element type 0.
fn value_type(mut fields: Fields<'_>) -> Result<proto::Type> {
    let mut kind = proto::Type::default();
    while let Some(number) = fields.next()? {
        if number == 1 {
            kind.tensor_type = tensor_type(fields.message()?)?;
        }
    }
    Ok(kind)
}

fn tensor_type(mut fields: Fields<'_>) -> Result<proto::TensorType> {
    let mut kind = proto::TensorType::default();
    while let Some(number) = fields.next()? {
        match number {
            1 => kind.elem_type = fields.int()? as i32,
            2 => kind.shape = Some(shape(fields.message()?)?),
            _ => {}
        }
    }
    Ok(kind)
}

fn shape(mut fields: Fields<'_>) -> Result<proto::Shape> {
    let mut shape = proto::Shape::default();
    while let Some(number) = fields.next()? {
        if number == 1 {
            shape.dim.push(dimension(fields.message()?)?);
            fields.check(
                Limit::Rank,
                shape.dim.len() as u64,
                "the rank of an input or an output",
            )?;
        }
    }
    Ok(shape)
}

fn dimension(mut fields: Fields<'_>) -> Result<Dimension> {
    let mut dimension = Dimension::default();
    while let Some(number) = fields.next()? {
        match number {
            // Some exporters write -1 for a side that is symbolic.
            1 => dimension.value = Some(fields.int()?).filter(|&side| side >= 0),
            2 => dimension.param = Some(fields.text()?),
            _ => {}
        }
    }
    Ok(dimension)
}
