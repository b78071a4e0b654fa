//! What an output of a SameDiff graph or an ONNX graph is for, as the operations around it tell.

use nd_core::{Code, Error, Result};
use nd_model_io::internal::network::Channels;
use nd_model_io::samediff::{Graph, Operation};
use nd_onnx::internal::outline::{Outline, Side};

use super::task::{Purpose, Task};
use crate::Document;

const SOFTMAXES: [&str; 2] = ["softmax", "log_softmax"];

/// They take scores whose classes lie along the last axis.
const SOFTMAX_LOSSES: [&str; 3] = [
    "softmax_cross_entropy_loss",
    "softmax_cross_entropy_loss_with_logits",
    "sparse_softmax_cross_entropy_loss_with_logits",
];

impl Document {
    /// One for each output of a model, or of a graph. Of a graph, `variables` may name others.
    pub(crate) fn purposes(&self, variables: &[String]) -> Result<Vec<Purpose>> {
        if let Some(outline) = self.onnx().map(Outline::of) {
            let names: Vec<_> = match variables {
                [] => outline.outputs.iter().map(|output| output.name).collect(),
                _ => variables.iter().map(String::as_str).collect(),
            };
            return Ok(names.into_iter().map(|name| Purpose::in_onnx(&outline, name)).collect());
        }
        let Some(graph) = self.samediff() else {
            if !variables.is_empty() {
                let message = "a model's outputs are scored, and not its layers";
                return Err(Error::new(Code::Argument, message));
            }
            return Ok(Purpose::of_outputs(self.reopen_model()?.configuration()));
        };
        let names = match variables {
            [] => graph.outputs().map_err(|error| error.at(&self.place))?,
            _ => variables.iter().map(String::as_str).collect(),
        };
        Ok(names.into_iter().map(|name| Purpose::in_samediff(graph, name)).collect())
    }
}

impl Purpose {
    fn in_onnx(outline: &Outline<'_>, value: &str) -> Self {
        // The operations are in running order, so one pass goes back past all that only move values.
        let mut source = value;
        let mut task = None;
        for operation in outline.operations.iter().rev() {
            if !operation.outputs.iter().any(|output| output == source) {
                continue;
            }
            match (operation.operator, operation.inputs.first()) {
                ("Identity" | "Reshape" | "Squeeze" | "Transpose", Some(input)) => source = input,
                ("Softmax" | "LogSoftmax" | "Sigmoid", _) => task = Some(Task::Classification),
                _ => {}
            }
        }

        let output = outline.outputs.iter().find(|output| output.name == value);
        let channels = match output.and_then(|output| output.shape.as_deref()) {
            Some([_, Side::Symbolic(_), .., Side::Fixed(_)]) => Channels::Last,
            _ => Channels::First,
        };
        Self { layer: value.to_owned(), task, channels, width: None }
    }

    fn in_samediff(graph: &Graph, variable: &str) -> Self {
        let lists = |names: &[String]| names.iter().any(|name| name == variable);
        let operations = graph.operations().iter();
        let readers: Vec<_> = operations.clone().filter(|reader| lists(reader.inputs())).collect();
        let writer = operations.clone().find(|writer| lists(writer.outputs()));

        let by_loss = readers.iter().find_map(|reader| task_of_loss(reader.type_name()));
        let gives_probabilities =
            writer.is_some_and(|writer| is_softmax(writer) || writer.type_name() == "sigmoid");
        let has_classes_last = writer.is_some_and(is_softmax_after_axis_1)
            || readers.iter().any(|reader| SOFTMAX_LOSSES.contains(&reader.type_name()));
        Self {
            layer: variable.to_owned(),
            task: by_loss.or(gives_probabilities.then_some(Task::Classification)),
            channels: if has_classes_last { Channels::Last } else { Channels::First },
            width: None,
        }
    }
}

fn task_of_loss(type_name: &str) -> Option<Task> {
    match type_name {
        "log_loss" | "hinge_loss" => Some(Task::Classification),
        "mean_sqerr_loss"
        | "mean_pairwssqerr_loss"
        | "absolute_difference_loss"
        | "huber_loss"
        | "log_poisson_loss"
        | "cosine_distance_loss" => Some(Task::Regression),
        _ => SOFTMAX_LOSSES.contains(&type_name).then_some(Task::Classification),
    }
}

fn is_softmax(operation: &Operation) -> bool {
    SOFTMAXES.contains(&operation.type_name())
}

fn is_softmax_after_axis_1(operation: &Operation) -> bool {
    is_softmax(operation) && operation.arguments().integers().first() != Some(&1)
}
