//! One example's results: its best classes on a line, or as JSON.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use nd_files::Guess;
use nd_files::internal::{Answer, Ranking, json_number};
use nd_files::ndarray::{ArrayD, ArrayViewD};
use serde_json::{Value, json};

use super::printable;

/// One long name among a thousand should not spread all lines.
const WIDEST_ALIGNED_NAME: usize = 24;

#[derive(Clone, Copy)]
pub struct Example<'a> {
    pub index: usize,
    pub file: Option<&'a Path>,
}

/// The widths that make lines align, though they are printed one at a time.
pub struct AnswerLayout {
    example_width: usize,
    name_width: usize,
}

impl AnswerLayout {
    pub fn new(examples: usize, files: &[PathBuf], ranking: Option<&Ranking>) -> Self {
        let width = |text: &str| text.chars().count();
        let widest_file = files.iter().map(|file| width(&file.to_string_lossy())).max();
        let widest_name = ranking.and_then(|ranking| ranking.names().map(width).max());
        Self {
            example_width: widest_file.unwrap_or(digits_below(examples)),
            name_width: widest_name.unwrap_or(0).min(WIDEST_ALIGNED_NAME),
        }
    }

    /// `digit.png  seven 0.9871  one   0.0102`
    pub fn line(&self, example: Example<'_>, answer: &Answer<'_>) -> String {
        let Self { example_width, name_width } = *self;
        let mut line = match example.file {
            Some(file) => format!("{:example_width$}", file.display().to_string()),
            None => format!("{:example_width$}", example.index),
        };

        // Writing to a string cannot fail.
        if let Some(output) = answer.output {
            let _ = write!(line, "  {output}:");
        }
        if let Some(step) = answer.step {
            let _ = write!(line, "  step {step}");
        }
        let number_width = digits_below(answer.classes);
        for guess in &answer.guesses {
            let class = match answer.names.get(guess.class()) {
                Some(name) => format!("{name:name_width$}"),
                None => format!("class {:<number_width$}", guess.class()),
            };
            let _ = write!(line, "  {class} {:.4}", guess.probability());
        }
        printable(line)
    }
}

pub fn answer_json(example: Example<'_>, answer: &Answer<'_>) -> Value {
    let mut json = example_json(example);
    if let Some(output) = answer.output {
        json["output"] = output.into();
    }
    if let Some(step) = answer.step {
        json["step"] = step.into();
    }

    let guess_json = |guess: &Guess| {
        json!({
            "class": guess.class(),
            "name": answer.names.get(guess.class()),
            "probability": short_json(guess.probability()),
        })
    };
    json["top"] = answer.guesses.iter().map(guess_json).collect();
    json
}

pub fn values_json(example: Example<'_>, results: &[ArrayD<f32>]) -> Value {
    let mut json = example_json(example);
    for (index, values) in results.iter().enumerate() {
        json[format!("output_{index}")] = nested_json(&values.view());
    }
    json
}

fn example_json(example: Example<'_>) -> Value {
    let mut json = json!({ "example": example.index });
    if let Some(file) = example.file {
        json["path"] = file.to_string_lossy().into();
    }
    json
}

fn nested_json(values: &ArrayViewD<'_, f32>) -> Value {
    match values.first() {
        Some(&only) if values.ndim() == 0 => short_json(only),
        _ => values.outer_iter().map(|inner| nested_json(&inner)).collect(),
    }
}

/// The number with the shortest digits that read back as this `float32`.
fn short_json(value: f32) -> Value {
    json_number(value.to_string().parse().unwrap_or(f64::NAN))
}

/// The digits of the last of so many indices.
fn digits_below(count: usize) -> usize {
    count.saturating_sub(1).to_string().len()
}
