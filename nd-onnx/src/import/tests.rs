//! Graphs that PyTorch's fixtures do not have. The proof of each import is the judge.

use nd_core::ndarray::ArrayD;
use nd_core::{Code, Error, Result};
use nd_model_io::NetworkKind::{ComputationGraph, MultiLayerNetwork};
use prost::Message;

use crate::graph::{Graph, Value};
use crate::proto::{self, Dimension};
use crate::{ImportOptions, Imported, OnnxFile};

/// Stands for a symbolic side.
const ANY: i64 = -1;

fn file(shape: &[i64], formula: impl for<'g> FnOnce(Value<'g>) -> Value<'g>) -> OnnxFile {
    let graph = Graph::default();
    let side = |&side: &i64| Dimension { value: (side != ANY).then_some(side), param: None };
    let x = graph.input("x", shape.iter().map(side).collect());
    graph.enter("layer");
    graph.output("y", formula(x), Vec::new());

    let model = proto::Model {
        ir_version: proto::IR_VERSION,
        graph: Some(graph.finish(String::new())),
        opset_import: vec![proto::OperatorSet { version: proto::OPSET }],
        ..proto::Model::default()
    };
    OnnxFile::read(model.encode_to_vec().as_slice()).unwrap()
}

fn import(shape: &[i64], formula: impl for<'g> FnOnce(Value<'g>) -> Value<'g>) -> Result<Imported> {
    file(shape, formula).import()
}

#[track_caller]
fn assert_refused(outcome: Result<Imported>, code: Code, words: &str) -> Error {
    let error = outcome.unwrap_err();
    assert!(error.code() == code && error.message().contains(words), "{error:?}");
    error
}

fn weights<'g>(beside: Value<'g>, shape: &[usize]) -> Value<'g> {
    let len: usize = shape.iter().product();
    let values = (0..len).map(|index| (index as f32 * 1.7 + 1.0).sin()).collect();
    beside.graph.weight("w", &ArrayD::from_shape_vec(shape, values).unwrap().view())
}

#[test]
fn pooling_takes_any_padding_and_rounding_at_fixed_and_symbolic_sides() {
    let windows: [(usize, usize, [usize; 2]); 5] =
        [(2, 2, [0, 0]), (3, 2, [1, 1]), (3, 2, [0, 1]), (3, 1, [2, 0]), (3, 3, [1, 0])];
    for (taps, stride, pads) in windows {
        for (operator, rounds_up, counts_padding) in
            [("MaxPool", 1, 0), ("AveragePool", 1, 0), ("AveragePool", 0, 1)]
        {
            for side in [7, 8, ANY] {
                let imported = import(&[ANY, 2, side], |x| {
                    let call = x
                        .call(operator)
                        .with("kernel_shape", &[taps][..])
                        .with("strides", &[stride][..]);
                    let call = call.with("pads", &pads[..]).with("ceil_mode", i64::from(rounds_up));
                    if counts_padding == 1 { call.with("count_include_pad", 1_i64) } else { call }
                        .value()
                });
                imported.unwrap_or_else(|error| {
                    panic!("{operator} {taps} {stride} {pads:?} {side}: {error}")
                });
            }
        }
    }
}

#[test]
fn values_move_between_any_axes_with_any_batch() {
    for batch in [1, 3, ANY] {
        let shape = [batch, 4, 3, 2];
        import(&shape, |x| x.transpose(&[0, 3, 1, 2]).reshape(&[0, 6, 4]).softmax(1).unary("Relu"))
            .unwrap();
        import(&shape, |x| x.reshape(&[-1, 6]).matmul(weights(x, &[6, 2])).reshape(&[-1, 8]))
            .unwrap();
        import(&shape, |x| x * weights(x, &[4, 1, 2]) - weights(x, &[3, 1])).unwrap();
        import(&shape, |x| x.graph.concat(2, &[x.every(2, 2, 0, 3), x.reverse(3)]).mean(&[1, 3]))
            .unwrap();
        import(&shape, |x| x - x.max(&[2])).unwrap();
    }
}

#[test]
fn a_bias_and_an_activation_after_a_product_are_part_of_its_layer() {
    let imported =
        import(&[ANY, 3], |x| (x.matmul(weights(x, &[3, 1])) + weights(x, &[1])).clip(0.0, 4.0));
    let model = imported.unwrap().into_model();
    assert_eq!(model.configuration().kind(), MultiLayerNetwork);
    assert_eq!(model.params().map(|(name, _)| name).collect::<Vec<_>>(), ["0_W", "0_b"]);
}

#[test]
fn a_release_without_the_reshaping_preprocessor_gets_a_graph() {
    let file = file(&[ANY, 2, 3], |x| x.flatten(1).matmul(weights(x, &[6, 2])));
    let kind = |options| file.import_with(&options).unwrap().model().configuration().kind();
    assert_eq!(kind(ImportOptions::new()), MultiLayerNetwork);
    assert_eq!(kind(ImportOptions::new().with_release(nd_core::Release::Beta7)), ComputationGraph);
}

#[test]
fn what_mixes_examples_is_refused() {
    assert_refused(
        import(&[ANY, 3], |x| x.softmax(0).unary("Relu")),
        Code::Unsupported,
        "(Softmax) mixes",
    );
    assert_refused(import(&[4, 3], |x| x.mean(&[0])), Code::Unsupported, "(ReduceMean) mixes");
    assert_refused(import(&[4, 3], |x| x.reshape(&[2, 6])), Code::Unsupported, "(Reshape) mixes");
}

#[test]
fn the_proof_finds_a_size_that_became_a_constant() {
    let file = file(&[ANY, 2, ANY], |x| x / x.side(2).cast(proto::FLOAT));
    let error = assert_refused(file.import(), Code::Unsupported, "the two differ by");
    assert_eq!(error.hints().len(), 1);
    file.import_with(&ImportOptions::new().with_input_shape([None, None, Some(5)])).unwrap();
}

#[test]
fn a_node_at_odds_with_its_operands_is_a_fault_of_the_file() {
    let outcome = import(&[ANY, 3], |x| x.matmul(weights(x, &[4, 2])));
    assert_refused(outcome, Code::Shape, "(MatMul): its weights take 4 features");
}

#[test]
fn a_small_file_gets_little_memory() {
    let constant =
        import(&[ANY, 1], |x| x + x.graph.filled(x.graph.ints(&[1 << 15, 1 << 15]), 1.0));
    assert_refused(constant, Code::Limit, "constants");
    assert_refused(import(&[1 << 20, 1 << 20], |x| x.unary("Relu")), Code::Limit, "input \"x\"");
}
