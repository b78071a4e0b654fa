//! The benchmark's networks, in as little JSON as DL4J loads.

use serde_json::{Map, Value, json};

/// The inputs and outputs of each step of the recurrent networks.
pub const CHARACTERS: usize = 77;

const PACKAGE: &str = "org.deeplearning4j.nn.conf";

pub fn dense() -> Value {
    chain(&[
        layer("DenseLayer", "ReLU", json!({ "nin": 20, "nout": 64 })),
        layer("DenseLayer", "ReLU", json!({ "nin": 64, "nout": 64 })),
        classifier("OutputLayer", 64, 3),
    ])
}

pub fn lenet() -> Value {
    let mut network = chain(&[
        convolution("ReLU", [1, 20], window(5, 1, 0)),
        max_pooling(window(2, 2, 0)),
        convolution("ReLU", [20, 50], window(5, 1, 0)),
        max_pooling(window(2, 2, 0)),
        layer("DenseLayer", "ReLU", json!({ "nin": 800, "nout": 500 })),
        classifier("OutputLayer", 500, 10),
    ]);
    network["inputPreProcessors"]["4"] = json!({
        "@class": format!("{PACKAGE}.preprocessor.CnnToFeedForwardPreProcessor"),
        "numChannels": 50,
        "inputHeight": 4,
        "inputWidth": 4,
    });
    network
}

pub fn two_lstms(class: &str) -> Value {
    let lstm = |inputs: usize| {
        let gate = activation("Sigmoid");
        let settings =
            json!({ "nin": inputs, "nout": 200, "gateActivationFn": gate, "rnnDataFormat": "NCW" });
        layer(class, "TanH", settings)
    };
    let mut output = classifier("RnnOutputLayer", 200, CHARACTERS);
    output["rnnDataFormat"] = "NCW".into();
    chain(&[lstm(CHARACTERS), lstm(200), output])
}

/// The real one has a `width` of 64.
pub fn resnet_18(width: usize) -> Value {
    let mut graph = Graph::default();
    let stem = graph.normalized_convolution("in", [3, width], window(7, 2, 3));
    let stem = graph.add_layer(&stem, relu());
    let mut last = graph.add_layer(&stem, max_pooling(window(3, 2, 1)));

    let mut inputs = width;
    for outputs in [1, 1, 2, 2, 4, 4, 8, 8].map(|factor| factor * width) {
        last = graph.residual_block(&last, [inputs, outputs]);
        inputs = outputs;
    }

    let settings = json!({ "poolingType": "AVG", "collapseDimensions": true });
    let pooled = graph.add_layer(&last, weightless("GlobalPoolingLayer", settings));
    let output = graph.add_layer(&pooled, classifier("OutputLayer", inputs, 1000));
    json!({
        "dataType": "FLOAT",
        "defaultConfiguration": around(&Value::Null),
        "networkInputs": ["in"],
        "networkOutputs": [output],
        "vertexInputs": graph.inputs,
        "vertices": graph.vertices,
    })
}

#[derive(Default)]
struct Graph {
    inputs: Map<String, Value>,
    vertices: Map<String, Value>,
}

/// Each method gives the name of the last vertex that it added.
impl Graph {
    fn add(&mut self, inputs: &[&str], vertex: Value) -> String {
        let name = self.next_name();
        self.inputs.insert(name.clone(), inputs.into());
        self.vertices.insert(name.clone(), vertex);
        name
    }

    fn next_name(&self) -> String {
        format!("v{}", self.vertices.len())
    }

    fn add_layer(&mut self, input: &str, mut layer: Value) -> String {
        layer["layerName"] = self.next_name().into();
        let class = format!("{PACKAGE}.graph.LayerVertex");
        self.add(&[input], json!({ "@class": class, "layerConf": around(&layer) }))
    }

    fn normalized_convolution(
        &mut self,
        input: &str,
        channels: [usize; 2],
        window: Value,
    ) -> String {
        let convolved = self.add_layer(input, convolution("Identity", channels, window));
        let [_, size] = channels;
        let settings = json!({ "nin": size, "nout": size, "eps": 1e-5, "useLogStd": true });
        self.add_layer(&convolved, layer("BatchNormalization", "Identity", settings))
    }

    fn residual_block(&mut self, input: &str, [inputs, outputs]: [usize; 2]) -> String {
        let stride = outputs / inputs;
        let first = self.normalized_convolution(input, [inputs, outputs], window(3, stride, 1));
        let first = self.add_layer(&first, relu());
        let second = self.normalized_convolution(&first, [outputs, outputs], window(3, 1, 1));
        let shortcut = match stride {
            1 => input.to_owned(),
            _ => self.normalized_convolution(input, [inputs, outputs], window(1, stride, 0)),
        };

        let class = format!("{PACKAGE}.graph.ElementWiseVertex");
        let sum = self.add(&[&second, &shortcut], json!({ "@class": class, "op": "Add" }));
        self.add_layer(&sum, relu())
    }
}

fn chain(layers: &[Value]) -> Value {
    let confs: Vec<_> = layers.iter().map(around).collect();
    json!({ "dataType": "FLOAT", "confs": confs })
}

/// What DL4J keeps around each layer.
fn around(layer: &Value) -> Value {
    json!({
        "dataType": "FLOAT",
        "layer": layer,
        "miniBatch": true,
        "optimizationAlgo": "STOCHASTIC_GRADIENT_DESCENT",
        "variables": [],
    })
}

fn weightless(class: &str, mut settings: Value) -> Value {
    settings["@class"] = format!("{PACKAGE}.layers.{class}").into();
    settings
}

fn layer(class: &str, function: &str, mut settings: Value) -> Value {
    settings["activationFn"] = activation(function);
    settings["hasBias"] = true.into();
    settings["weightInitFn"] =
        json!({ "@class": "org.deeplearning4j.nn.weights.WeightInitXavier" });
    settings["iupdater"] = json!({ "@class": "org.nd4j.linalg.learning.config.NoOp" });
    weightless(class, settings)
}

fn activation(name: &str) -> Value {
    json!({ "@class": format!("org.nd4j.linalg.activations.impl.Activation{name}") })
}

fn relu() -> Value {
    weightless("ActivationLayer", json!({ "activationFn": activation("ReLU") }))
}

fn classifier(class: &str, inputs: usize, classes: usize) -> Value {
    let loss = json!({ "@class": "org.nd4j.linalg.lossfunctions.impl.LossMCXENT" });
    layer(class, "Softmax", json!({ "nin": inputs, "nout": classes, "lossFn": loss }))
}

fn window(side: usize, stride: usize, padding: usize) -> Value {
    json!({
        "kernelSize": [side, side],
        "stride": [stride, stride],
        "padding": [padding, padding],
        "dilation": [1, 1],
        "convolutionMode": "Truncate",
        "cnn2dDataFormat": "NCHW",
    })
}

fn convolution(function: &str, [inputs, outputs]: [usize; 2], mut window: Value) -> Value {
    window["nin"] = inputs.into();
    window["nout"] = outputs.into();
    layer("ConvolutionLayer", function, window)
}

fn max_pooling(mut window: Value) -> Value {
    window["poolingType"] = "MAX".into();
    weightless("SubsamplingLayer", window)
}
