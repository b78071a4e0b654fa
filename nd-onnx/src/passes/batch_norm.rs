//! Folds a batch normalization into the weights of the convolution or the product before it.

use std::collections::HashMap;
use std::mem;

use crate::loan::{ChannelScales, Loans};
use crate::proto::{self, Graph, Node, Tensor};

/// What a normalization does to each channel: `x * scale + shift`.
struct Scaling {
    scales: Vec<f64>,
    shifts: Vec<f64>,
}

struct Folder<'g> {
    tensors: &'g mut [Tensor],
    loans: &'g mut Loans,
    /// Where each constant of floats lies among the tensors.
    positions: HashMap<String, usize>,
    reads: HashMap<String, usize>,
}

pub(super) fn fold(graph: &mut Graph, loans: &mut Loans) {
    let reads = graph.read_counts();
    let tensors = graph.initializer.iter().enumerate();
    let floats = tensors.filter(|(_, tensor)| tensor.data_type == proto::FLOAT);
    let positions = floats.map(|(position, tensor)| (tensor.name.clone(), position)).collect();
    let mut folder = Folder { tensors: &mut graph.initializer, loans, positions, reads };

    let mut writers: HashMap<String, usize> = HashMap::new();
    for node in mem::take(&mut graph.node) {
        let writer = node.input.first().and_then(|name| writers.get(name));
        if let Some(&writer) = writer
            && folder.fold_into(&mut graph.node[writer], &node).is_some()
        {
            continue;
        }
        for name in &node.output {
            writers.insert(name.clone(), graph.node.len());
        }
        graph.node.push(node);
    }
}

impl Folder<'_> {
    /// Gives `None`, and changes nothing, unless `norm` is a normalization that `layer` can absorb.
    fn fold_into(&mut self, layer: &mut Node, norm: &Node) -> Option<()> {
        if norm.op_type != "BatchNormalization" || !self.is_read_once(norm.input.first()?) {
            return None;
        }
        let scaling = self.scaling(norm)?;
        let channels = scaling.scales.len();

        let weights = self.exclusive(layer.input.get(1)?)?;
        let shape = self.tensors[weights].shape();
        // How many weights in a row belong to one channel.
        let run = match (layer.op_type.as_str(), shape.as_slice()) {
            ("Conv", [outputs, rest @ ..]) if *outputs == channels => rest.iter().product(),
            ("Gemm", [_, outputs]) if *outputs == channels && layer.has_only(&[]) => 1,
            _ => 0,
        };

        // A layer without a bias takes over the normalization's.
        let has_bias = layer.input.len() > 2;
        let bias_name = if has_bias { &layer.input[2] } else { &norm.input[2] }.clone();
        let bias = self.exclusive(&bias_name)?;
        if run == 0 || self.tensors[bias].shape() != [channels] {
            return None;
        }

        update(&mut self.tensors[bias], |channel, bias| {
            let bias = if has_bias { f64::from(bias) } else { 0.0 };
            (bias * scaling.scales[channel] + scaling.shifts[channel]) as f32
        });
        let scales = ChannelScales { factors: scaling.scales, run };
        let weights = &mut self.tensors[weights];
        match self.loans.get_mut(&weights.name) {
            Some(loan) => loan.scales.push(scales),
            None => scales.apply(0, weights.raw_data.as_chunks_mut().0),
        }
        layer.input.resize(3, bias_name);
        layer.output.clone_from(&norm.output);
        Some(())
    }

    /// `None` where it is not finite, since the layer would then turn infinities into NaN.
    fn scaling(&self, norm: &Node) -> Option<Scaling> {
        let operand = |index: usize| {
            let position = self.positions.get(norm.input.get(index)?)?;
            self.tensors[*position].floats()
        };
        let [gammas, betas, means, variances] =
            [operand(1)?, operand(2)?, operand(3)?, operand(4)?];
        let epsilon = f64::from(norm.float("epsilon").unwrap_or(1e-5));

        let mut scaling = Scaling { scales: Vec::new(), shifts: Vec::new() };
        for (channel, &gamma) in gammas.iter().enumerate() {
            let scale = f64::from(gamma) / (f64::from(*variances.get(channel)?) + epsilon).sqrt();
            let shift = f64::from(*betas.get(channel)?) - f64::from(*means.get(channel)?) * scale;
            if !scale.is_finite() || !shift.is_finite() {
                return None;
            }
            scaling.scales.push(scale);
            scaling.shifts.push(shift);
        }
        Some(scaling)
    }

    fn is_read_once(&self, name: &str) -> bool {
        self.reads.get(name) == Some(&1)
    }

    /// The position of a constant that only one node reads, and that may therefore change.
    fn exclusive(&self, name: &str) -> Option<usize> {
        self.positions.get(name).copied().filter(|_| self.is_read_once(name))
    }
}

/// Changes each value in place, by its position.
fn update(tensor: &mut Tensor, change: impl Fn(usize, f32) -> f32) {
    let (values, _) = tensor.raw_data.as_chunks_mut();
    for (position, bytes) in values.iter_mut().enumerate() {
        *bytes = change(position, f32::from_le_bytes(*bytes)).to_le_bytes();
    }
}

#[cfg(test)]
mod tests {
    use nd_core::ndarray::{Array, array};

    use crate::graph::Value;
    use crate::passes::testing::{operators, optimized};
    use crate::proto::Graph;

    /// With a variance of 4, the two channels become `x + 9` and `3x + 14`.
    fn normalized(x: Value<'_>, variance: f32) -> Value<'_> {
        let statistics = [[2.0, 6.0], [10.0, 20.0], [1.0, 2.0], [variance; 2]];
        let [gamma, beta, mean, variance] = statistics.map(|values| x.graph.floats(&values));
        let call = x.graph.call("BatchNormalization", &[x, gamma, beta, mean, variance]);
        call.with("epsilon", 0.0).value()
    }

    fn convolved(x: Value<'_>) -> Value<'_> {
        let weights = Array::from_shape_vec(vec![2, 1, 2], vec![1.0, 2.0, 3.0, 4.0]).unwrap();
        x.binary("Conv", x.graph.weight("W", &weights.view()))
    }

    fn operand(graph: &Graph, index: usize) -> Vec<f32> {
        let name = &graph.node[0].input[index];
        graph.initializer.iter().find(|tensor| tensor.name == *name).unwrap().floats().unwrap()
    }

    #[test]
    fn a_convolution_without_a_bias_gets_one() {
        let graph = optimized(|x| normalized(convolved(x), 4.0));
        assert_eq!(operators(&graph), ["Conv"]);
        assert_eq!(operand(&graph, 1), [1.0, 2.0, 9.0, 12.0]);
        assert_eq!(operand(&graph, 2), [9.0, 14.0]);
    }

    #[test]
    fn a_product_is_scaled_by_columns() {
        let graph = optimized(|x| {
            let weights = x.graph.weight("W", &array![[1.0, 2.0], [3.0, 4.0]].into_dyn().view());
            let bias = x.graph.floats(&[1.0, 1.0]);
            normalized(x.graph.call("Gemm", &[x, weights, bias]).value(), 4.0)
        });
        assert_eq!(operators(&graph), ["Gemm"]);
        assert_eq!(operand(&graph, 1), [1.0, 6.0, 3.0, 12.0]);
        assert_eq!(operand(&graph, 2), [10.0, 17.0]);
    }

    #[test]
    fn a_layer_that_something_else_reads_is_left_alone() {
        let graph = optimized(|x| {
            let features = convolved(x);
            normalized(features, 4.0) + features
        });
        assert_eq!(operators(&graph), ["Conv", "BatchNormalization", "Add"]);
    }

    #[test]
    fn a_variance_of_zero_is_left_alone() {
        let graph = optimized(|x| normalized(convolved(x), 0.0));
        assert_eq!(operators(&graph), ["Conv", "BatchNormalization"]);
    }
}
