//! An exported graph's file, written piece by piece so that its weights are never copied whole.

use std::borrow::Cow;
use std::mem;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use nd_core::Result;
use nd_io::Writer;
use nd_model_io::Model;
use prost::Message;

use crate::loan::{Loan, Loans};
use crate::proto::{self, Entry, Graph, Tensor};

/// Smaller tensors stay in the graph's file, where shape inference can read them.
const MIN_EXTERNAL_LEN: u64 = 1024;
/// ONNX asks for external tensors to start on a page, so that engines can map them.
const PAGE: u64 = 4096;

// The fields that hold the weights: of the model, of its graph, and of a tensor.
const GRAPH_FIELD: u8 = 7;
const INITIALIZER_FIELD: u8 = 5;
const RAW_DATA_FIELD: u8 = 9;

/// The fields of a message are written in the order of their numbers, and may come in several parts.
#[derive(Clone)]
pub(crate) struct Encoding {
    model: Frame,
    graph: Frame,
    weights: Vec<Weight>,
}

/// The encoded fields before and after the one that holds weights.
#[derive(Clone)]
struct Frame {
    before: Vec<u8>,
    after: Vec<u8>,
}

#[derive(Clone)]
struct Weight {
    /// Without its data.
    tensor: Tensor,
    values: Values,
    len: u64,
}

#[derive(Clone)]
enum Values {
    Own(Vec<u8>),
    /// Nothing changes the model, so a panic cannot leave it half changed.
    Lent(Loan, Arc<AssertUnwindSafe<Model>>),
}

/// A piece of the graph's file.
enum Piece<'e> {
    Bytes(Cow<'e, [u8]>),
    Values(&'e Weight),
}

impl Encoding {
    pub fn new(model: proto::Model) -> Self {
        let proto::Model { ir_version, producer_name, graph, opset_import, metadata_props } = model;
        let Graph { node, name, initializer, input, output } = graph.unwrap_or_default();
        Self {
            model: Frame::of(
                &proto::Model { ir_version, producer_name, ..proto::Model::default() },
                &proto::Model { opset_import, metadata_props, ..proto::Model::default() },
            ),
            graph: Frame::of(
                &Graph { node, name, ..Graph::default() },
                &Graph { input, output, ..Graph::default() },
            ),
            weights: initializer.into_iter().map(Weight::own).collect(),
        }
    }

    /// Has these tensors take their values from the model.
    pub fn borrowing(mut self, model: &Model, mut loans: Loans) -> Self {
        let model = Arc::new(AssertUnwindSafe(model.clone()));
        for weight in &mut self.weights {
            if let Some(loan) = loans.remove(&weight.tensor.name) {
                let count: i64 = weight.tensor.dims.iter().product();
                weight.len = count as u64 * size_of::<f32>() as u64;
                weight.values = Values::Lent(loan, model.clone());
            }
        }
        self
    }

    pub fn tensor_count(&self) -> usize {
        self.weights.len()
    }

    /// The size of a file that holds all the weights.
    pub fn len(&self) -> u64 {
        len_of(&self.pieces(None))
    }

    /// With a `location`, the large tensors are said to lie in the file of that name.
    pub fn write_graph(&self, location: Option<&str>, out: &mut Writer<'_>) -> Result<()> {
        for piece in self.pieces(location) {
            match piece {
                Piece::Bytes(bytes) => out.put(bytes)?,
                Piece::Values(weight) => weight.write(out)?,
            }
        }
        Ok(())
    }

    /// Writes the file of the large tensors.
    pub fn write_data(&self, out: &mut Writer<'_>) -> Result<()> {
        let mut padding = 0;
        for weight in self.weights.iter().filter(|weight| weight.is_large()) {
            out.put(vec![0; padding as usize])?;
            weight.write(out)?;
            padding = weight.len.next_multiple_of(PAGE) - weight.len;
        }
        Ok(())
    }

    fn pieces(&self, location: Option<&str>) -> Vec<Piece<'_>> {
        let mut graph = vec![Piece::Bytes(Cow::from(&self.graph.before))];
        let mut offset = 0;
        for weight in &self.weights {
            let tensor = match location.filter(|_| weight.is_large()) {
                Some(location) => {
                    let start = offset;
                    offset += weight.len.next_multiple_of(PAGE);
                    weight.external(location, start)
                }
                None => weight.inline(),
            };
            graph.extend(field(INITIALIZER_FIELD, tensor));
        }
        graph.push(Piece::Bytes(Cow::from(&self.graph.after)));

        let mut model = vec![Piece::Bytes(Cow::from(&self.model.before))];
        model.extend(field(GRAPH_FIELD, graph));
        model.push(Piece::Bytes(Cow::from(&self.model.after)));
        model
    }
}

impl Frame {
    fn of(before: &impl Message, after: &impl Message) -> Self {
        Self { before: before.encode_to_vec(), after: after.encode_to_vec() }
    }
}

impl Weight {
    fn own(mut tensor: Tensor) -> Self {
        let bytes = mem::take(&mut tensor.raw_data);
        Self { tensor, len: bytes.len() as u64, values: Values::Own(bytes) }
    }

    fn is_large(&self) -> bool {
        self.len >= MIN_EXTERNAL_LEN
    }

    fn write(&self, out: &mut Writer<'_>) -> Result<()> {
        match &self.values {
            Values::Own(bytes) => out.put(bytes),
            Values::Lent(loan, model) => loan.write(model, out),
        }
    }

    fn inline(&self) -> Vec<Piece<'_>> {
        let mut pieces = vec![Piece::Bytes(self.tensor.encode_to_vec().into())];
        if self.len > 0 {
            pieces.extend(field(RAW_DATA_FIELD, vec![Piece::Values(self)]));
        }
        pieces
    }

    fn external(&self, location: &str, offset: u64) -> Vec<Piece<'_>> {
        let entries = [
            ("location", location.to_owned()),
            ("offset", offset.to_string()),
            ("length", self.len.to_string()),
        ];
        let tensor = Tensor {
            external_data: entries.map(|(key, value)| Entry { key: key.into(), value }).into(),
            data_location: proto::EXTERNAL,
            ..self.tensor.clone()
        };
        vec![Piece::Bytes(tensor.encode_to_vec().into())]
    }
}

/// A field with a length, and a number below 16.
fn field(number: u8, contents: Vec<Piece<'_>>) -> impl Iterator<Item = Piece<'_>> {
    const WITH_LENGTH: u8 = 2;
    let mut start = vec![number << 3 | WITH_LENGTH];
    prost::encoding::encode_varint(len_of(&contents), &mut start);
    [Piece::Bytes(start.into())].into_iter().chain(contents)
}

fn len_of(pieces: &[Piece<'_>]) -> u64 {
    let len = |piece: &Piece<'_>| match piece {
        Piece::Bytes(bytes) => bytes.len() as u64,
        Piece::Values(weight) => weight.len,
    };
    pieces.iter().map(len).sum()
}

#[cfg(test)]
mod tests {
    use nd_core::ndarray::Array2;
    use nd_core::{ReleaseRange, WriteOptions};

    use super::*;
    use crate::export::model_of;
    use crate::normalizer::Scalings;

    #[test]
    fn the_pieces_make_the_bytes_of_the_whole_message() {
        let builder = crate::graph::Graph::default();
        let weights = builder.weight("W", &Array2::eye(70).into_dyn().view());
        let product = builder.input("x", Vec::new()).matmul(weights) + builder.floats(&[]);
        builder.output("y", product, Vec::new());
        let model = model_of(builder.finish("g".into()), ReleaseRange::ANY, &Scalings::NONE);

        let encoding = Encoding::new(model.clone());
        let bytes = nd_io::to_bytes(&WriteOptions::new(), |out| encoding.write_graph(None, out));
        assert_eq!(bytes.unwrap(), model.encode_to_vec());
        assert_eq!(encoding.len(), model.encoded_len() as u64);
    }
}
