//! The true and the predicted class of each row.

use nd_core::{Code, Error, Hint, Result, Setting};

use super::rows::{Row, Rows};

/// A single output above this names the second class.
const THRESHOLD: f64 = 0.5;

pub(super) struct Case {
    pub actual: usize,
    pub predicted: usize,
    /// The prediction for the last class, which of two is the positive one.
    pub last_score: f32,
    /// Whether several labels shared the largest value, so that the first was taken.
    pub is_unclear: bool,
}

/// How many classes an output of this width tells apart.
pub(crate) fn classes_of(width: usize) -> usize {
    width.max(2)
}

/// Reads the rows of one batch.
pub(super) struct Cases<'a> {
    /// The model's class for each of the data's, where the two differ.
    pub order: Option<&'a [usize]>,
    pub classes: usize,
    /// The number of the batch's first example, for messages.
    pub first_example: u64,
}

impl Cases<'_> {
    /// Labels are the number of a class, or a value for each class.
    pub fn takes_labels_of(&self, width: usize) -> bool {
        width == 1 || width == self.classes_in_data()
    }

    /// A case for each row that the mask keeps.
    pub fn read(&self, rows: &Rows) -> Result<Vec<Case>> {
        let mut cases = Vec::new();
        for row in rows.iter() {
            let example = self.first_example.saturating_add(row.example as u64);
            let in_example = |error: Error| error.about(format!("example {example}, from 0"));
            cases.extend(self.case(&row).map_err(in_example)?);
        }
        Ok(cases)
    }

    fn case(&self, row: &Row<'_>) -> Result<Option<Case>> {
        if !row.is_masked_as_one() {
            let message = "the mask hides some classes and keeps others, so no class can be chosen";
            return Err(unlike_classes(Code::Unsupported, message.into()));
        }
        if !row.keeps(0) {
            return Ok(None);
        }
        for (values, what) in [(row.predictions, "prediction"), (row.labels, "label")] {
            if values.iter().any(|value| value.is_nan()) {
                let message = format!("the {what} is NaN, which names no class");
                return Err(Error::new(Code::NonFinite, message));
            }
        }

        let labelled = match row.labels {
            // With one class, its number is 0 and its one-hot encoding is 1.
            _ if self.classes_in_data() == 1 => 0,
            [number] => self.numbered_class(*number, row.predictions.len())?,
            labels => first_largest(labels),
        };
        let predicted = match row.predictions {
            [score] => usize::from(*score > THRESHOLD),
            scores => first_largest(scores),
        };
        let later_labels = row.labels.get(labelled + 1..).unwrap_or_default();
        Ok(Some(Case {
            actual: self.order.map_or(labelled, |order| order[labelled]),
            predicted,
            last_score: row.predictions[row.predictions.len() - 1] as f32,
            is_unclear: later_labels.iter().any(|&label| label == row.labels[labelled]),
        }))
    }

    fn numbered_class(&self, number: f64, output_width: usize) -> Result<usize> {
        let classes = self.classes_in_data();
        if number.fract() == 0.0 && (0.0..classes as f64).contains(&number) {
            return Ok(number as usize);
        }
        // A hinge loss is trained on -1 and 1.
        if number == -1.0 && output_width == 1 && self.order.is_none() {
            return Ok(0);
        }
        let message = format!("the label {number} is none of the classes 0 to {}", classes - 1);
        Err(unlike_classes(Code::Mismatch, message))
    }

    fn classes_in_data(&self) -> usize {
        self.order.map_or(self.classes, <[usize]>::len)
    }
}

fn unlike_classes(code: Code, message: String) -> Error {
    let hint = Hint::new(Setting::Task, "scores the labels as numbers").with_value("regression");
    Error::new(code, message).with_hint(hint)
}

fn first_largest(values: &[f64]) -> usize {
    let mut largest = 0;
    for (index, &value) in values.iter().enumerate() {
        if value > values[largest] {
            largest = index;
        }
    }
    largest
}
