//! The part of ONNX's schema that we write. It is proto2, so a zero counts only if it is `optional`.

use nd_core::Array;
use prost::Message;

pub const IR_VERSION: i64 = 8;
pub const OPSET: i64 = 17;

pub const FLOAT: i32 = 1;
pub const UINT8: i32 = 2;
pub const INT8: i32 = 3;
pub const INT32: i32 = 6;
pub const INT64: i32 = 7;
pub const BOOL: i32 = 9;
pub const EXTERNAL: i32 = 1;

#[derive(Clone, PartialEq, Message)]
pub struct Model {
    #[prost(int64, tag = "1")]
    pub ir_version: i64,
    #[prost(string, tag = "2")]
    pub producer_name: String,
    #[prost(message, optional, tag = "7")]
    pub graph: Option<Graph>,
    #[prost(message, repeated, tag = "8")]
    pub opset_import: Vec<OperatorSet>,
    #[prost(message, repeated, tag = "14")]
    pub metadata_props: Vec<Entry>,
}

#[derive(Clone, PartialEq, Message)]
pub struct OperatorSet {
    #[prost(int64, tag = "2")]
    pub version: i64,
}

#[derive(Clone, PartialEq, Message)]
pub struct Graph {
    #[prost(message, repeated, tag = "1")]
    pub node: Vec<Node>,
    #[prost(string, tag = "2")]
    pub name: String,
    #[prost(message, repeated, tag = "5")]
    pub initializer: Vec<Tensor>,
    #[prost(message, repeated, tag = "11")]
    pub input: Vec<ValueInfo>,
    #[prost(message, repeated, tag = "12")]
    pub output: Vec<ValueInfo>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Node {
    #[prost(string, repeated, tag = "1")]
    pub input: Vec<String>,
    #[prost(string, repeated, tag = "2")]
    pub output: Vec<String>,
    #[prost(string, tag = "3")]
    pub name: String,
    #[prost(string, tag = "4")]
    pub op_type: String,
    #[prost(message, repeated, tag = "5")]
    pub attribute: Vec<Attribute>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Attribute {
    #[prost(string, tag = "1")]
    pub name: String,
    #[prost(float, optional, tag = "2")]
    pub float: Option<f32>,
    #[prost(int64, optional, tag = "3")]
    pub int: Option<i64>,
    #[prost(string, optional, tag = "4")]
    pub text: Option<String>,
    #[prost(message, optional, tag = "5")]
    pub tensor: Option<Tensor>,
    #[prost(message, optional, tag = "6")]
    pub graph: Option<Graph>,
    #[prost(float, repeated, packed = "false", tag = "7")]
    pub floats: Vec<f32>,
    #[prost(int64, repeated, packed = "false", tag = "8")]
    pub ints: Vec<i64>,
    #[prost(string, repeated, tag = "9")]
    pub texts: Vec<String>,
    #[prost(int32, tag = "20")]
    pub kind: i32,
}

#[derive(Clone, PartialEq, Message)]
pub struct Tensor {
    #[prost(int64, repeated, packed = "false", tag = "1")]
    pub dims: Vec<i64>,
    #[prost(int32, tag = "2")]
    pub data_type: i32,
    #[prost(string, tag = "8")]
    pub name: String,
    #[prost(bytes = "vec", tag = "9")]
    pub raw_data: Vec<u8>,
    #[prost(message, repeated, tag = "13")]
    pub external_data: Vec<Entry>,
    #[prost(int32, tag = "14")]
    pub data_location: i32,
}

#[derive(Clone, PartialEq, Message)]
pub struct Entry {
    #[prost(string, tag = "1")]
    pub key: String,
    #[prost(string, tag = "2")]
    pub value: String,
}

#[derive(Clone, PartialEq, Message)]
pub struct ValueInfo {
    #[prost(string, tag = "1")]
    pub name: String,
    #[prost(message, required, tag = "2")]
    pub kind: Type,
}

#[derive(Clone, PartialEq, Message)]
pub struct Type {
    #[prost(message, required, tag = "1")]
    pub tensor_type: TensorType,
}

#[derive(Clone, PartialEq, Message)]
pub struct TensorType {
    #[prost(int32, tag = "1")]
    pub elem_type: i32,
    #[prost(message, optional, tag = "2")]
    pub shape: Option<Shape>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Shape {
    #[prost(message, repeated, tag = "1")]
    pub dim: Vec<Dimension>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Dimension {
    #[prost(int64, optional, tag = "1")]
    pub value: Option<i64>,
    #[prost(string, optional, tag = "2")]
    pub param: Option<String>,
}

impl Node {
    /// Adds an attribute, or replaces the one of this name.
    pub fn set(&mut self, name: &str, value: impl Into<Attribute>) {
        self.attribute.retain(|attribute| attribute.name != name);
        self.attribute.push(Attribute { name: name.into(), ..value.into() });
    }
}

impl Tensor {
    /// From an array of `float32` or `int64`.
    pub fn of_array(name: &str, array: &Array) -> Self {
        let (data_type, raw_data) = if let Ok(floats) = array.typed::<f32>() {
            (FLOAT, floats.iter().flat_map(|float| float.to_le_bytes()).collect())
        } else {
            let ints = array.typed::<i64>().into_iter().flatten();
            (INT64, ints.flat_map(|int| int.to_le_bytes()).collect())
        };
        Self {
            name: name.into(),
            dims: ints(array.shape()),
            data_type,
            raw_data,
            ..Self::default()
        }
    }
}

impl ValueInfo {
    pub fn floats(name: String, shape: Option<Vec<Dimension>>) -> Self {
        Self::of(name, FLOAT, shape)
    }

    pub fn of(name: String, elem_type: i32, shape: Option<Vec<Dimension>>) -> Self {
        let tensor_type = TensorType { elem_type, shape: shape.map(|dim| Shape { dim }) };
        Self { name, kind: Type { tensor_type } }
    }
}

/// Gives each type of value its field and its number in `AttributeType`.
macro_rules! attributes {
    ($($source:ty => $kind:literal, $field:ident = $convert:expr;)*) => {$(
        impl From<$source> for Attribute {
            fn from(value: $source) -> Self {
                Self { kind: $kind, $field: $convert(value), ..Self::default() }
            }
        }
    )*};
}

attributes! {
    f64 => 1, float = |value| Some(value as f32);
    i64 => 2, int = Some;
    usize => 2, int = |value| Some(value as i64);
    &str => 3, text = |value: &str| Some(value.into());
    Tensor => 4, tensor = Some;
    Graph => 5, graph = Some;
    &[usize] => 7, ints = ints;
}

pub fn ints(sizes: &[usize]) -> Vec<i64> {
    sizes.iter().map(|&size| size as i64).collect()
}
