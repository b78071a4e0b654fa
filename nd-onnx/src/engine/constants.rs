//! A graph's constants while its plan is made, each kept only until its last reader has it.

use std::collections::HashMap;
use std::sync::Arc;

use nd_core::Result;
use rten::Value;
use rten_tensor::Tensor;

use super::{SharedWeights, failure};
use crate::proto::{self, Graph, Node};

pub(super) struct Constants {
    tensors: HashMap<String, proto::Tensor>,
    /// How often each name is still to be read.
    reads: HashMap<String, usize>,
    pub shared: SharedWeights,
}

impl Constants {
    pub fn take_from(graph: &mut Graph) -> Self {
        let reads = graph.read_counts();
        let tensors = graph.initializer.drain(..).map(|tensor| (tensor.name.clone(), tensor));
        Self { tensors: tensors.collect(), reads, shared: SharedWeights::default() }
    }

    pub fn sharing(self, shared: SharedWeights) -> Self {
        Self { shared, ..self }
    }

    pub fn get(&self, name: &str) -> Option<&proto::Tensor> {
        self.tensors.get(name)
    }

    /// The constant of this name, if there is one and it holds floats.
    pub fn floats(&self, name: &str) -> Option<Tensor> {
        let tensor = self.get(name)?;
        Tensor::try_from_data(tensor.shape().as_slice(), tensor.floats()?).ok()
    }

    pub fn value(&self, name: &str) -> Result<Option<Arc<Value>>> {
        let value = |tensor| self.shared.get_or_make(tensor, &[], || value_of(tensor));
        self.get(name).map(value).transpose()
    }

    /// Drops the constants that only this node and those before it read.
    pub fn release(&mut self, node: &Node) {
        for name in node.reads() {
            let Some(reads) = self.reads.get_mut(name) else { continue };
            *reads -= 1;
            if *reads == 0 {
                self.tensors.remove(name);
            }
        }
    }
}

fn value_of(tensor: &proto::Tensor) -> Result<Value> {
    let shape = tensor.shape();
    if let Some(floats) = tensor.floats() {
        Value::from_shape(shape, floats).map_err(failure)
    } else if let Some(ints) = tensor.ints() {
        Value::from_shape(shape, ints.into_iter().map(narrow).collect()).map_err(failure)
    } else {
        Err(failure(format!("{} has the element type {}", tensor.name, tensor.data_type)))
    }
}

/// rten's integers have 32 bits. The larger ones in a graph stand for the end of an axis.
fn narrow(int: i64) -> i32 {
    int.clamp(i32::MIN.into(), i32::MAX.into()) as i32
}
