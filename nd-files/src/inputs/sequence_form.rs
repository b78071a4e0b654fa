//! The shape that tables of sequences get.

use nd_core::{Code, Error, Hint, Result, Setting, Warning};
use nd_model_io::internal::network::{Channels, Intake, Shown};
use nd_serde::csv::Labels;

use crate::kinds::examples::{SequenceForm, StepLayout};
use crate::{Document, Format, SequenceOptions};

/// `columns` are the labels, if they come from the tables.
pub(super) fn choose(
    intake: Option<Intake<'_>>,
    options: SequenceOptions,
    columns: Option<&Labels>,
) -> Result<SequenceForm> {
    let Some(intake) = intake else {
        let features = if options.has_channels_last {
            StepLayout::ChannelsLast
        } else {
            StepLayout::ChannelsFirst
        };
        let has_label_steps = columns.is_some() && !options.labels_last_step;
        return Ok(SequenceForm {
            features,
            width: None,
            labels: has_label_steps.then_some(features),
        });
    };

    let labels = intake.channels_of_output_steps().map(layout_of);
    if intake.takes_indices() {
        return Ok(SequenceForm { features: StepLayout::Indices, width: Some(1), labels });
    }
    let width = match intake.shape() {
        Some(dims) if dims.len() != 3 => {
            let message = format!("the model takes {}, which are no sequences", Shown(dims));
            return Err(Error::new(Code::Mismatch, message));
        }
        dims => dims.and_then(|dims| intake.channels().count(dims)),
    };
    Ok(SequenceForm { features: layout_of(intake.channels()), width, labels })
}

fn layout_of(channels: Channels) -> StepLayout {
    match channels {
        Channels::First => StepLayout::ChannelsFirst,
        Channels::Last => StepLayout::ChannelsLast,
    }
}

/// A model of indices takes a table as it is, with a sequence in each row, which a single column
/// hardly means.
pub(super) fn warn_of_column_of_indices(document: &Document, intake: Option<Intake<'_>>) {
    if document.format() == Format::Csv
        && intake.is_some_and(Intake::takes_indices)
        && let [table] = document.tensors()
        && let &[rows @ (2..), 1] = table.shape()
    {
        let message = format!("this is taken as {rows} sequences of one step each");
        let hint = Hint::new(Setting::Sequences, "takes it as one sequence");
        let warning = Warning::new(Code::Ambiguous, document.place.clone(), message);
        document.cx.findings().warn(warning.with_hint(hint));
    }
}
