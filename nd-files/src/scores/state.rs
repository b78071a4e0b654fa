//! An evaluation as named arrays, so that it can travel.

use std::collections::HashMap;

use nd_core::ndarray::{Array1, Array2};
use nd_core::{Array, Code, Element, Error, Result};
use nd_model_io::internal::network::Channels;
use serde::{Deserialize, Serialize};

use super::ranks::Ranks;
use super::regression::Sums;
use super::{ClassifierScores, Evaluation, Output, RegressionScores, Scores};

/// The array that has an [`Outline`] of each output, as the bytes of a JSON list.
const OUTLINES: &str = "outputs";

/// All of an output but its tables.
#[derive(Serialize, Deserialize)]
struct Outline {
    name: String,
    task: String,
    has_channels_last: bool,
    examples: u64,
    names: Vec<String>,
    unclear_labels: u64,
    dropped_bits: u32,
}

type Arrays = HashMap<String, Array>;

impl Evaluation {
    /// All that has been scored, as named arrays that can travel to another process, in an npz say.
    /// The warnings about the model and the files stay behind.
    pub fn state(&self) -> Vec<(String, Array)> {
        let outlines: Vec<_> = self.outputs.iter().map(Outline::of).collect();
        let text = serde_json::json!(outlines).to_string();
        let mut state = vec![(OUTLINES.to_owned(), Array1::from(text.into_bytes()).into())];

        for (index, output) in self.outputs.iter().enumerate() {
            match &output.scores {
                Scores::Classifier(scores) => {
                    state.push((format!("confusion_{index}"), confusion_table(scores)));
                    state.push((format!("ranks_{index}"), ranks_table(&scores.ranks)));
                }
                Scores::Regression(scores) => {
                    state.push((format!("sums_{index}"), sums_table(scores)));
                }
            }
        }
        state
    }

    /// Takes up an evaluation again from its [`state`](Self::state).
    ///
    /// # Errors
    ///
    /// If the arrays are not such a state.
    pub fn from_state(state: impl IntoIterator<Item = (String, Array)>) -> Result<Self> {
        let Some(outputs) = outputs_in(state.into_iter().collect()) else {
            return Err(Error::new(
                Code::Argument,
                "the arrays are not the state of an evaluation",
            ));
        };
        Ok(Self { outputs, warnings: Vec::new() })
    }
}

impl Outline {
    fn of(output: &Output) -> Self {
        let (unclear_labels, dropped_bits) = match &output.scores {
            Scores::Classifier(scores) => (scores.unclear_labels, scores.ranks.dropped_bits),
            Scores::Regression(_) => (0, 0),
        };
        Self {
            name: output.name.clone(),
            task: output.scores.task().to_string(),
            has_channels_last: output.channels == Channels::Last,
            examples: output.examples,
            names: output.scores.names().0.clone(),
            unclear_labels,
            dropped_bits,
        }
    }

    fn into_output(self, index: usize, arrays: &mut Arrays) -> Option<Output> {
        let channels = if self.has_channels_last { Channels::Last } else { Channels::First };
        let mut output = Output::new(self.name, self.task.parse().ok()?, channels);
        output.examples = self.examples;
        output.set_names(&self.names);

        match &mut output.scores {
            Scores::Classifier(scores) => {
                scores.unclear_labels = self.unclear_labels;
                fill_confusion(scores, arrays.remove(&format!("confusion_{index}"))?)?;
                scores.ranks =
                    ranks_in(arrays.remove(&format!("ranks_{index}"))?, self.dropped_bits)?;
            }
            Scores::Regression(scores) => {
                scores.sums = sums_in(arrays.remove(&format!("sums_{index}"))?)?;
            }
        }
        Some(output)
    }
}

fn outputs_in(mut arrays: Arrays) -> Option<Vec<Output>> {
    let text = Array1::<u8>::try_from(arrays.remove(OUTLINES)?).ok()?.to_vec();
    let outlines: Vec<Outline> = serde_json::from_slice(&text).ok()?;

    let mut outputs = Vec::new();
    for (index, outline) in outlines.into_iter().enumerate() {
        outputs.push(outline.into_output(index, &mut arrays)?);
    }
    arrays.is_empty().then_some(outputs)
}

fn confusion_table(scores: &ClassifierScores) -> Array {
    let cells = scores.confusion.iter();
    table(cells.map(|(&[actual, predicted], &count)| [actual as u64, predicted as u64, count]))
}

fn fill_confusion(scores: &mut ClassifierScores, table: Array) -> Option<()> {
    let classes = scores.names.0.len() as u64;
    for [actual, predicted, count] in rows_in::<u64, 3>(table)? {
        if actual >= classes || predicted >= classes {
            return None;
        }
        scores.confusion.insert([actual as usize, predicted as usize], count);
    }
    Some(())
}

fn ranks_table(ranks: &Ranks) -> Array {
    let bins = ranks.bins.iter();
    table(bins.map(|(&bin, &[negatives, positives])| [bin.cast_unsigned(), negatives, positives]))
}

fn ranks_in(table: Array, dropped_bits: u32) -> Option<Ranks> {
    let rows = rows_in::<u64, 3>(table)?.into_iter();
    let bins = rows.map(|[bin, negatives, positives]| (bin.cast_signed(), [negatives, positives]));
    let ranks = Ranks { dropped_bits, bins: bins.collect() };
    ranks.is_possible().then_some(ranks)
}

fn sums_table(scores: &RegressionScores) -> Array {
    table(scores.sums.iter().map(|sums| {
        [sums.count, sums.mean_label, sums.spread, sums.absolute_errors, sums.squared_errors]
    }))
}

fn sums_in(table: Array) -> Option<Vec<Sums>> {
    let sums = |[count, mean_label, spread, absolute_errors, squared_errors]: [f64; 5]| Sums {
        count,
        mean_label,
        spread,
        absolute_errors,
        squared_errors,
    };
    Some(rows_in(table)?.into_iter().map(sums).collect())
}

fn table<T: Element, const WIDTH: usize>(rows: impl Iterator<Item = [T; WIDTH]>) -> Array {
    Array2::from(rows.collect::<Vec<_>>()).into()
}

fn rows_in<T: Element, const WIDTH: usize>(table: Array) -> Option<Vec<[T; WIDTH]>> {
    let table = Array2::<T>::try_from(table).ok().filter(|table| table.ncols() == WIDTH)?;
    Some(table.rows().into_iter().map(|row| std::array::from_fn(|column| row[column])).collect())
}
