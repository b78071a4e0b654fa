//! The masks that a caller gives, and whether each fits its own input or output.

use std::collections::BTreeMap;

use nd_core::{Code, Error};

use super::Span;
use crate::network::dims::agree;
use crate::network::{Channels, Dims, Shown};

/// The masks that go with a network's inputs: their shapes, or whatever else stands for them.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Masks<T = Dims> {
    /// By the position of their input.
    pub features: BTreeMap<usize, T>,
    /// By the name of their output's node.
    pub labels: BTreeMap<String, T>,
}

impl<T> Default for Masks<T> {
    fn default() -> Self {
        Self { features: BTreeMap::new(), labels: BTreeMap::new() }
    }
}

impl<T> Masks<T> {
    pub fn is_empty(&self) -> bool {
        self.features.is_empty() && self.labels.is_empty()
    }

    /// The features masks, and then the labels masks.
    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.features.values().chain(self.labels.values())
    }

    pub fn map<U>(&self, convert: impl Fn(&T) -> U) -> Masks<U> {
        Masks {
            features: self.features.iter().map(|(&input, mask)| (input, convert(mask))).collect(),
            labels: self.labels.iter().map(|(node, mask)| (node.clone(), convert(mask))).collect(),
        }
    }
}

/// Holds whether or not any layer reads the mask.
pub(super) fn fits_input(mask: &Dims, input: &Dims, layout: Option<Channels>) -> bool {
    let layouts = layout.map_or(vec![Channels::First, Channels::Last], |known| vec![known]);
    let fits_as = |span: fn(Channels) -> Span| {
        layouts.iter().any(|&channels| span(channels).fits(mask, input))
    };
    match input.len() {
        3 => fits_as(Span::StepOrCell),
        4.. => Span::Row.fits(mask, input) || fits_as(Span::Pixel),
        // Rows may be indices over time, or flat images.
        _ => Span::RowOrCell.fits(mask, input) || (mask.len() == 4 && agree(mask[0], input[0])),
    }
}

pub(super) fn fits_output(mask: &Dims, output: &Dims) -> bool {
    match output.len() {
        3 => fits_input(mask, output, None),
        2 => Span::RowOrCell.fits(mask, output),
        _ => mask.first().is_some_and(|&rows| agree(rows, output[0])),
    }
}

pub(super) fn misfit(what: &str, mask: &Dims, values: &Dims, layout: Option<Channels>) -> Error {
    let channels = layout.unwrap_or(Channels::First);
    let span = match values.len() {
        3 => Span::Step(channels),
        4.. => Span::Pixel(channels),
        _ => Span::Row,
    };
    let mut wanted = Shown(&span.mask_for(values)).to_string();
    if values.len() == 2 && values[1] != Some(1) {
        wanted = format!("{wanted} or {}", Shown(values));
    }
    let message = format!(
        "{what} has the shape {}, but values of the shape {} take one of {wanted}",
        Shown(mask),
        Shown(values)
    );
    Error::new(Code::Mismatch, message)
}
