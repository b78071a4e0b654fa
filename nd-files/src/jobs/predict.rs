use nd_core::{Array, Code, Error, Result, Warning};
use nd_model_io::Input;
use nd_onnx::{PredictOptions, Predictor};
use nd_serde::internal::Role;

use crate::kinds::arrays::InMemory;
use crate::{Document, Format, Kind};

/// Runs a model, and gives what DL4J's `output()` does as the tensors `output_0`, `output_1` and so on.
///
/// An array or a table is one input. A data set, or a folder of them, gives its features, and a
/// file of several arrays gives all: by name if they have the names of the model's inputs.
///
/// # Errors
///
/// If a file cannot be read, the model cannot be exported or run, or the inputs do not fit it.
pub fn predict(
    model: &Document,
    inputs: &[Document],
    options: &PredictOptions,
) -> Result<Document> {
    let at_model = |error: Error| error.at(&model.place);
    let predictor = Predictor::new_with(model.model_for_inference()?, options).map_err(at_model)?;
    for warning in predictor.warnings() {
        model.cx.findings().warn(at_model(warning.clone().into()).into());
    }
    let wanted: Vec<_> = model.configuration().iter().flat_map(|own| own.inputs()).collect();
    let names: Vec<_> = wanted.iter().map(|input| input.name()).collect();
    let arrays = inputs.iter().map(|input| arrays_of(input, &names)).collect::<Result<Vec<_>>>()?;
    let place = if let [only] = inputs { &only.place } else { &model.place };
    let outputs = predictor.predict(arrays.iter().flatten()).map_err(|error| {
        let advice = match (inputs, &arrays[..], &wanted[..]) {
            ([input], [arrays], [wanted]) if error.code() == Code::Mismatch => {
                advice(input, arrays, *wanted)
            }
            _ => None,
        };
        let advised =
            advice.map(|advice| Error::new(error.code(), format!("{}; {advice}", error.message())));
        advised.unwrap_or(error).at(place)
    })?;
    for (array, input) in arrays.iter().flatten().zip(wanted) {
        if let Some((axis, side)) = unexpected_side(array.shape(), input) {
            let message = format!(
                "{} has the shape {:?}; the model runs on it, but was built for {side} along axis {axis}",
                input.name(),
                array.shape()
            );
            model.cx.findings().warn(Warning::new(Code::Mismatch, place.clone(), message));
        }
    }
    let named =
        outputs.into_iter().enumerate().map(|(index, array)| (format!("output_{index}"), array));
    Document::in_memory(InMemory::named(named.collect()), Format::Npz)
}

/// What to do about the usual ways for a file not to fit a model's only input.
fn advice(input: &Document, arrays: &[Array], wanted: Input<'_>) -> Option<&'static str> {
    let [array] = arrays else { return Some("--tensor picks one of the file's arrays") };
    let (given, shape, is_table) = (array.shape(), wanted.shape()?, input.format() == Format::Csv);
    let is_misfit = given.len() != shape.len() || unexpected_side(given, wanted).is_some();
    is_misfit.then_some(match (given, shape) {
        ([_, columns], [_, Some(width)]) if is_table && columns > width => {
            "--columns picks the features"
        }
        (_, [_, _, _, ..]) if is_table => {
            "a table has two axes, so give an array, such as an npy file"
        }
        (_, [_, Some(_), None]) => "sequences are [batch, features, time]",
        _ if given.len() < shape.len() => {
            "every axis is needed, even one of length 1, and the first counts the examples"
        }
        _ => return None,
    })
}

/// The first axis after the batch that is not as long as the model says, and the length that it says.
fn unexpected_side(given: &[usize], wanted: Input<'_>) -> Option<(usize, usize)> {
    let wanted = wanted.shape().filter(|shape| shape.len() == given.len())?;
    (1..given.len())
        .find_map(|axis| Some((axis, wanted[axis].filter(|&side| side != given[axis])?)))
}

fn arrays_of(input: &Document, names: &[&str]) -> Result<Vec<Array>> {
    if let Some(mut examples) = input.examples()? {
        let parts = examples.parts();
        let mut masks =
            parts.iter().filter(|(part, _)| part.is_mask && part.role == Role::Features);
        if masks.any(|(_, mask)| mask.scalars().any(|kept| kept.to_f64() != 1.0)) {
            let message =
                "the mask of the features is not used, so padded steps count like any other";
            input.cx.findings().warn(Warning::new(Code::Lossy, input.place.clone(), message));
        }
        drop(parts);
        return Ok(examples.features.arrays.drain(..).map(|record| record.into_array()).collect());
    }
    if ![Kind::Array, Kind::Arrays].contains(&input.kind()) {
        let message = format!(
            "expected an array, a table or a data set, but this is of the kind {}",
            input.kind()
        );
        return Err(Error::new(Code::Unsupported, message).at(&input.place));
    }
    let mut named = input.named()?;
    let position = |name: &str| names.iter().position(|own| *own == name);
    if named.iter().all(|(name, _)| position(name).is_some()) {
        named.sort_by_key(|(name, _)| position(name));
    }
    Ok(named.into_iter().map(|(_, array)| array).collect())
}
