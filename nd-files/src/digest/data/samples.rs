//! The first examples, cut down to what a page can show.

use nd_core::ndarray::Array3;
use serde::Serialize;

use super::form::{Form, Look};
use crate::digest::values::Picture;

const COLUMNS: usize = 32;
const LINES: usize = 6;
const STEPS: usize = 500;

#[derive(Debug, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Samples {
    /// The first columns of each.
    Rows(Vec<Vec<f64>>),
    /// The first steps of the first channels of each.
    Sequences(Vec<Vec<Vec<f32>>>),
    Pictures(Vec<Picture>),
}

impl Samples {
    pub(super) fn new(look: Look) -> Self {
        match look {
            Look::Row => Self::Rows(Vec::new()),
            Look::Sequence => Self::Sequences(Vec::new()),
            Look::Picture { .. } => Self::Pictures(Vec::new()),
        }
    }

    /// Takes one more example, if there is room. `positions` are those that no mask leaves out.
    pub(super) fn add(&mut self, form: Form, example: &[f64], positions: &[usize]) {
        let value = |channel, position| example[form.index(channel, position)];
        match (self, form.look) {
            (Self::Rows(rows), _) if rows.len() < 10 => {
                rows.push(example.iter().copied().take(COLUMNS).collect());
            }
            (Self::Sequences(sequences), _) if sequences.len() < 6 => {
                let line = |channel| {
                    positions.iter().take(STEPS).map(|&step| value(channel, step) as f32).collect()
                };
                sequences.push((0..form.channels.min(LINES)).map(line).collect());
            }
            (Self::Pictures(pictures), Look::Picture { width }) if pictures.len() < 16 => {
                let shape = (form.channels, form.positions / width, width);
                let pixel = |(channel, row, column)| value(channel, row * width + column);
                pictures.push(Picture::of(&Array3::from_shape_fn(shape, pixel)));
            }
            _ => {}
        }
    }
}
