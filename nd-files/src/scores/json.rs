//! An evaluation as JSON. Its keys are part of the command's contract.

use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::{ClassifierScores, ColumnScores, Evaluation, Output, RegressionScores, Scores};
use crate::json::json_number;

/// The matrix of more classes would take hundreds of megabytes, nearly all of it zeros.
const MOST_CLASSES_IN_MATRIX: usize = 4096;

#[derive(Serialize)]
struct EvaluationJson<'a> {
    examples: u64,
    outputs: Vec<OutputJson<'a>>,
}

#[derive(Serialize)]
struct OutputJson<'a> {
    name: &'a str,
    task: &'static str,
    #[serde(flatten)]
    scores: Value,
    /// It is no `Value`, which takes several times the memory for each number.
    #[serde(flatten)]
    matrix: Option<MatrixJson>,
}

#[derive(Serialize)]
struct MatrixJson {
    confusion: Option<Vec<Vec<u64>>>,
}

impl Serialize for Evaluation {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let outputs = self.outputs.iter().map(output_json).collect();
        EvaluationJson { examples: self.examples(), outputs }.serialize(serializer)
    }
}

fn output_json(output: &Output) -> OutputJson<'_> {
    let (scores, matrix) = match &output.scores {
        Scores::Classifier(scores) => (classifier_json(scores), Some(matrix_json(scores))),
        Scores::Regression(scores) => (regression_json(scores), None),
    };
    OutputJson { name: &output.name, task: output.scores.task().name(), scores, matrix }
}

fn classifier_json(scores: &ClassifierScores) -> Value {
    let mut json = json!({
        "count": scores.count(),
        "accuracy": json_number(scores.accuracy()),
        "precision": json_number(scores.precision()),
        "recall": json_number(scores.recall()),
        "f1": json_number(scores.f1()),
    });
    if let Some(auc) = scores.auc() {
        json["auc"] = json_number(auc);
        json["auc_error_bound"] = json_number(scores.auc_error_bound());
    }

    let classes = scores.classes().into_iter().map(|class| {
        json!({
            "name": class.name(),
            "count": class.count(),
            "precision": class.precision(),
            "recall": class.recall(),
            "f1": class.f1(),
        })
    });
    json["classes"] = classes.collect();
    json
}

fn matrix_json(scores: &ClassifierScores) -> MatrixJson {
    let rows = scores.confusion();
    MatrixJson { confusion: (rows.len() <= MOST_CLASSES_IN_MATRIX).then(|| rows.collect()) }
}

fn regression_json<'a>(scores: &'a RegressionScores) -> Value {
    let columns = scores.columns();
    let each = |score: fn(ColumnScores<'a>) -> f64| -> Value {
        columns.iter().map(|&column| json_number(score(column))).collect()
    };
    json!({
        "columns": columns.iter().map(|column| column.name()).collect::<Value>(),
        "counts": columns.iter().map(|column| column.count()).collect::<Value>(),
        "mse": each(ColumnScores::mse),
        "mae": each(ColumnScores::mae),
        "rmse": each(ColumnScores::rmse),
        "r2": each(ColumnScores::r2),
    })
}
