//! Labels, predictions and a mask of any rank, as rows: one for each example, step or pixel.

use nd_core::ndarray::{ArrayD, Axis};
use nd_core::{ArrayView, Code, DType, Error, Result};
use nd_model_io::internal::network::Channels;

/// One batch of one output.
pub(crate) struct Observed<'a> {
    pub labels: ArrayView<'a>,
    pub predictions: ArrayView<'a>,
    pub mask: Option<ArrayView<'a>>,
}

pub(super) struct Rows {
    labels: Vec<f64>,
    predictions: Vec<f64>,
    /// As many as there are predictions.
    mask: Option<Vec<f64>>,
    pub label_width: usize,
    pub width: usize,
    pub examples: usize,
    per_example: usize,
}

pub(super) struct Row<'r> {
    /// The position in the batch of the example that it belongs to.
    pub example: usize,
    pub labels: &'r [f64],
    pub predictions: &'r [f64],
    mask: Option<&'r [f64]>,
}

impl Rows {
    /// The labels may have any width. Without the axis of the channels, they have the width 1.
    pub fn new(observed: &Observed<'_>, channels: Channels) -> Result<Self> {
        let mut predictions = as_doubles(&observed.predictions)?;
        if predictions.ndim() == 1 {
            predictions.insert_axis_inplace(Axis(1));
        }
        let shape = predictions.shape().to_vec();
        if shape.is_empty() || shape[1..].contains(&0) {
            let message = format!("predictions of the shape {shape:?} cannot be scored");
            return Err(Error::new(Code::Mismatch, message));
        }
        let axis = channels.axis(shape.len());

        let labels = with_channel_axis(as_doubles(&observed.labels)?, shape.len(), axis);
        let same_side = |other: usize| other == axis || labels.shape()[other] == shape[other];
        if labels.ndim() != shape.len() || !(0..shape.len()).all(same_side) {
            return Err(observed.misfit());
        }
        let label_width = labels.len_of(Axis(axis));
        if label_width == 0 {
            return Err(observed.misfit());
        }

        let mask = observed.mask.as_ref().map(|mask| mask_rows(mask, &shape, axis)).transpose()?;
        Ok(Self {
            labels: with_channels_last(labels, axis),
            predictions: with_channels_last(predictions, axis),
            mask,
            label_width,
            width: shape[axis],
            examples: shape[0],
            per_example: shape[1..].iter().product::<usize>() / shape[axis],
        })
    }

    pub fn iter(&self) -> impl Iterator<Item = Row<'_>> {
        let labels = self.labels.chunks_exact(self.label_width);
        let predictions = self.predictions.chunks_exact(self.width);
        labels.zip(predictions).enumerate().map(|(index, (labels, predictions))| Row {
            example: index / self.per_example,
            labels,
            predictions,
            mask: self.mask.as_ref().map(|mask| &mask[index * self.width..][..self.width]),
        })
    }
}

impl Row<'_> {
    /// Whether the mask keeps this column.
    pub fn keeps(&self, column: usize) -> bool {
        self.mask.is_none_or(|mask| mask[column] == 1.0)
    }

    /// Whether the mask keeps all columns or none.
    pub fn is_masked_as_one(&self) -> bool {
        self.mask.is_none_or(|mask| mask.iter().all(|&kept| kept == mask[0]))
    }
}

impl Observed<'_> {
    /// The error for labels that do not fit the predictions.
    pub fn misfit(&self) -> Error {
        let message = format!(
            "the labels have the shape {:?}, but the predictions {:?}",
            self.labels.shape(),
            self.predictions.shape()
        );
        Error::new(Code::Mismatch, message)
    }
}

fn as_doubles(array: &ArrayView<'_>) -> Result<ArrayD<f64>> {
    array.cast(DType::F64)?.into_typed()
}

fn with_channel_axis(array: ArrayD<f64>, rank: usize, axis: usize) -> ArrayD<f64> {
    if array.ndim() + 1 == rank { array.insert_axis(Axis(axis)) } else { array }
}

fn with_channels_last(array: ArrayD<f64>, axis: usize) -> Vec<f64> {
    let mut axes: Vec<_> = (0..array.ndim()).filter(|&other| other != axis).collect();
    axes.push(axis);
    let array = array.permuted_axes(axes);
    array.as_slice().map_or_else(|| array.iter().copied().collect(), <[f64]>::to_vec)
}

/// A mask has a value for each example, for each step or pixel, or for each prediction.
fn mask_rows(given: &ArrayView<'_>, shape: &[usize], axis: usize) -> Result<Vec<f64>> {
    let mut mask = as_doubles(given)?;
    if let Some(weight) = mask.iter().find(|&&kept| kept != 0.0 && kept != 1.0) {
        let message = format!("the mask of the labels holds {weight}, where scores take 0 or 1");
        return Err(Error::new(Code::Unsupported, message));
    }

    if matches!(mask.shape(), [_] | [_, 1]) {
        while mask.ndim() < shape.len() {
            mask.insert_axis_inplace(Axis(1));
        }
    }
    let mask = with_channel_axis(mask, shape.len(), axis);
    let has_all_examples = mask.ndim() == shape.len() && mask.shape()[0] == shape[0];
    let Some(mask) = mask.broadcast(shape).filter(|_| has_all_examples) else {
        let message = format!(
            "the mask of the labels has the shape {:?}, but the predictions {shape:?}",
            given.shape()
        );
        return Err(Error::new(Code::Mismatch, message));
    };
    Ok(with_channels_last(mask.to_owned(), axis))
}
