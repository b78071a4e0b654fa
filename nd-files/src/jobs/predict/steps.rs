//! Running a model from a state, as `rnnTimeStep` does.

use nd_core::{Array, Code, DType, Error, Result};
use nd_io::Findings;
use nd_onnx::{PredictOptions, State};

use super::results::Results;
use super::{Job, Labels};
use crate::Document;

/// What [`predict_steps`] gives.
#[derive(Debug)]
pub struct Steps {
    outputs: Document,
    state: Document,
}

impl Steps {
    /// The outputs for these steps, as [`predict`](super::predict) gives them.
    pub fn outputs(&self) -> &Document {
        &self.outputs
    }

    /// The state after them, with the arrays of a [`State`].
    pub fn state(&self) -> &Document {
        &self.state
    }
}

/// Runs the next steps of some sequences, as a [`Session`](nd_onnx::Session) does. Without a state, it starts at zero.
///
/// The inputs are those of [`predict`](super::predict), but are held whole, as the state is.
///
/// # Errors
///
/// As for [`predict`](super::predict). Also if a layer cannot go step by step, the state does not
/// fit the model or the inputs, or the sequences are padded.
pub fn predict_steps(
    model: &Document,
    inputs: &[Document],
    state: Option<&Document>,
    options: &PredictOptions,
) -> Result<Steps> {
    let job = Job::new(model, options)?;
    let mut session = job.predictor.session().map_err(|error| error.at(&model.place))?;
    if let Some(state) = state {
        let arrays: State = state.named()?.into_iter().collect();
        session.set_state(arrays).map_err(|error| error.at(&state.place))?;
    }

    let place = job.place_of(inputs);
    let mut supply = job.supply(inputs, Labels::Skipped)?;
    let has_several_lengths = supply.inputs().any(|feed| feed.alike_examples() < feed.remaining());
    let portion = supply.take(None)?;
    supply.finish()?;
    if has_several_lengths || hides_steps(portion.features_masks.values())? {
        let message = "the sequences are padded, and step by step a model takes no masks";
        return Err(Error::new(Code::Unsupported, message).at(place));
    }

    let mut outputs = Results::default();
    outputs.push(&session.step(&portion.features).map_err(|error| error.at(place))?)?;
    Ok(Steps {
        outputs: outputs.into_document(&job.findings)?,
        state: document_of(session.state())?,
    })
}

fn hides_steps<'m>(masks: impl Iterator<Item = &'m Array>) -> Result<bool> {
    for mask in masks {
        if mask.view().cast(DType::F32)?.typed::<f32>()?.iter().any(|&kept| kept != 1.0) {
            return Ok(true);
        }
    }
    Ok(false)
}

fn document_of(state: &State) -> Result<Document> {
    let mut arrays = Results::default();
    arrays.push(state.iter().map(|(_, array)| array))?;
    arrays.into_named(state.iter().map(|(name, _)| name.to_owned()), &Findings::default())
}
