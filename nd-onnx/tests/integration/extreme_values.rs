//! NaN and huge inputs. The expected values are what DL4J 1.0.0-M2.1 and 1.0.0-beta7 gave.

use nd_onnx::Predictor;
use nd_onnx::ndarray::{ArrayD, array};

use crate::{model, network_of};

const NAN: f32 = f32::NAN;
const HUGE: f32 = 3e38;

/// Runs a network of one layer that has no weights.
fn output(class: &str, settings: &str, input: &ArrayD<f32>) -> Vec<f32> {
    let layer = format!(r#"{{"@class":"org.deeplearning4j.nn.conf.layers.{class}",{settings}}}"#);
    let model = network_of(&layer);

    let outputs = Predictor::new(model).unwrap().predict([input]).unwrap();
    outputs[0].typed::<f32>().unwrap().iter().copied().collect()
}

fn activated(name: &str, settings: &str, input: &ArrayD<f32>) -> Vec<f32> {
    let class = format!("org.nd4j.linalg.activations.impl.Activation{name}");
    output("ActivationLayer", &format!(r#""activationFn":{{"@class":"{class}"{settings}}}"#), input)
}

#[track_caller]
fn assert_alike(what: &str, actual: &[f32], expected: &[f32]) {
    let is_alike = |(a, b): (&f32, &f32)| {
        a == b || (a.is_nan() && b.is_nan()) || (b.is_finite() && (a - b).abs() <= 1e-6 * b.abs())
    };
    let are_alike = actual.len() == expected.len() && actual.iter().zip(expected).all(is_alike);
    assert!(are_alike, "{what}: {actual:?} is not {expected:?}");
}

#[test]
fn activations_keep_nan_and_stay_finite_where_those_of_dl4j_do() {
    let input = array![[NAN, HUGE, -HUGE]].into_dyn();
    for (name, settings, expected) in [
        ("Cube", "", [NAN, f32::INFINITY, f32::NEG_INFINITY]),
        ("ELU", "", [NAN, HUGE, -1.0]),
        ("GELU", "", [NAN, HUGE, 0.0]),
        ("GELU", r#","precise":true"#, [NAN, HUGE, 0.0]),
        ("HardSigmoid", "", [NAN, 1.0, 0.0]),
        ("HardTanH", "", [NAN, 1.0, -1.0]),
        ("LReLU", "", [NAN, HUGE, -3e36]),
        ("Mish", "", [NAN, HUGE, 0.0]),
        ("RationalTanh", "", [NAN, 1.7159, -1.7159]),
        ("RectifiedTanh", "", [NAN, 1.0, 0.0]),
        ("ReLU", "", [NAN, HUGE, 0.0]),
        ("ReLU", r#","max":6.0"#, [6.0, 6.0, 0.0]),
        ("ReLU", r#","threshold":0.5,"negativeSlope":0.1"#, [NAN, HUGE, -3e37]),
        ("ReLU6", "", [6.0, 6.0, 0.0]),
        ("RReLU", "", [NAN, HUGE, 0.229_166_67]),
        ("SELU", "", [NAN, 3.152_103e38, -1.758_099_3]),
        ("Sigmoid", "", [NAN, 1.0, 0.0]),
        // DL4J overflows to infinity here.
        ("SoftPlus", "", [NAN, HUGE, 0.0]),
        ("SoftSign", "", [NAN, 1.0, -1.0]),
        ("Swish", "", [NAN, HUGE, 0.0]),
        ("TanH", "", [NAN, 1.0, -1.0]),
        ("ThresholdedReLU", "", [0.0, HUGE, 0.0]),
    ] {
        assert_alike(name, &activated(name, settings, &input), &expected);
    }
}

#[test]
fn nan_fills_its_own_row_of_a_softmax() {
    let input = array![[NAN, 1.0, 2.0], [1.0, 2.0, NAN], [HUGE, -HUGE, 0.0]].into_dyn();
    let expected = [[NAN; 3], [NAN; 3], [1.0, 0.0, 0.0]];
    assert_alike("softmax", &activated("Softmax", "", &input), expected.as_flattened());
}

#[test]
fn only_max_pooling_passes_over_nan() {
    let images =
        array![[[[NAN, 1.0]]], [[[2.0, NAN]]], [[[NAN, NAN]]], [[[HUGE, -HUGE]]]].into_dyn();
    let window =
        r#""kernelSize":[1,2],"stride":[1,1],"padding":[0,0],"convolutionMode":"Truncate""#;
    for (class, method, expected) in [
        ("GlobalPoolingLayer", "MAX", [1.0, 2.0, f32::NEG_INFINITY, HUGE]),
        ("GlobalPoolingLayer", "AVG", [NAN, NAN, NAN, 0.0]),
        ("GlobalPoolingLayer", "SUM", [NAN, NAN, NAN, 0.0]),
        ("GlobalPoolingLayer", "PNORM", [NAN, NAN, NAN, f32::INFINITY]),
        ("SubsamplingLayer", "MAX", [1.0, 2.0, f32::MIN, HUGE]),
        ("SubsamplingLayer", "AVG", [NAN, NAN, NAN, 0.0]),
        ("SubsamplingLayer", "PNORM", [NAN, NAN, NAN, f32::INFINITY]),
    ] {
        let settings = format!(r#""poolingType":"{method}","pnorm":2,{window}"#);
        assert_alike(&format!("{class} {method}"), &output(class, &settings, &images), &expected);
    }
}

#[test]
fn nan_reaches_the_outputs_of_its_own_example() {
    for path in ["dense", "lstm", "graves-lstm", "simple-rnn", "mask-zero", "recurrent-attention"] {
        let path = format!("layers/{path}.zip");
        let inputs = nd_testkit::fixture(nd_core::Release::LATEST, &path).part("inputs");
        let mut input =
            inputs[0].1.view().cast(nd_core::DType::F32).unwrap().into_typed::<f32>().unwrap();
        input.outer_iter_mut().next().unwrap().fill(NAN);

        let outputs = Predictor::new(model(&path)).unwrap().predict([&input]).unwrap();
        for (example, output) in outputs[0].typed::<f32>().unwrap().outer_iter().enumerate() {
            assert!(output.iter().all(|x| x.is_nan() == (example == 0)), "{path}: {output}");
        }
    }
}
