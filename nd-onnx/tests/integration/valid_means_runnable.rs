//! A model whose configuration has a hostile number either runs, or is not called valid.

use std::path::Path;

use nd_core::{Code, ErrorKind, Release, Result};
use nd_io::zip::Packing;
use nd_onnx::{Model, Onnx, Predictor};
use nd_testkit::{Fixture, entries, fixtures};
use serde_json::Value;

const HOSTILE_NUMBERS: [i64; 3] = [0, -1, i32::MAX as i64];

#[test]
fn a_sample_of_hostile_numbers_is_caught_or_runs() {
    check_every_nth_change(17);
}

#[test]
#[ignore = "too slow for every run of the tests; CI runs it"]
fn every_hostile_number_is_caught_or_runs() {
    check_every_nth_change(1);
}

fn check_every_nth_change(step: usize) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model.zip");

    let mut changes = 0;
    let mut valid_models = 0;
    let mut failures = Vec::new();
    for fixture in fixtures("layers").iter().filter(|fixture| fixture.release == Release::LATEST) {
        let json: Value = serde_json::from_slice(&entries(&fixture.bytes())[0].1).unwrap();
        for pointer in pointers_to_integers(&json, "") {
            for number in HOSTILE_NUMBERS {
                changes += 1;
                if changes % step != 0 {
                    continue;
                }

                let mut changed = json.clone();
                *changed.pointer_mut(&pointer).unwrap() = number.into();
                save_with_configuration(fixture, &changed, &path);
                let is_valid = Model::validate_with(&path, &fixture.written_by()).is_valid();
                valid_models += usize::from(is_valid);

                // An invalid model is run too, as it must not panic either.
                if let Err(error) = export_and_predict(fixture, &path)
                    && is_valid
                    && error.kind() != ErrorKind::Unsupported
                {
                    failures.push(format!("{fixture} with {pointer} = {number}: {error}"));
                }
            }
        }
    }

    assert!(failures.is_empty(), "valid, and yet:\n{}", failures.join("\n"));
    assert!((1..changes / step).contains(&valid_models), "{valid_models} are valid");
}

fn pointers_to_integers(json: &Value, pointer: &str) -> Vec<String> {
    let members: Vec<_> = match json {
        Value::Object(object) => object.iter().map(|(key, value)| (key.clone(), value)).collect(),
        Value::Array(items) => (0..).map(|index: usize| index.to_string()).zip(items).collect(),
        _ if json.is_i64() => return vec![pointer.to_owned()],
        _ => Vec::new(),
    };

    let mut pointers = Vec::new();
    for (key, member) in members {
        pointers.extend(pointers_to_integers(member, &format!("{pointer}/{key}")));
    }
    pointers
}

fn save_with_configuration(fixture: &Fixture, json: &Value, path: &Path) {
    let mut entries = entries(&fixture.bytes());
    entries[0].1 = serde_json::to_vec(json).unwrap();
    std::fs::write(path, nd_testkit::damage::zip(&entries, Packing::Stored)).unwrap();
}

/// Fails only for what the model alone is to blame for.
fn export_and_predict(fixture: &Fixture, path: &Path) -> Result<()> {
    let model = Model::load_with(path, &fixture.written_by())?;
    let has_known_inputs = model.configuration().inputs().all(|input| input.shape().is_some());
    let exported = Onnx::export(&model).and_then(|onnx| onnx.to_bytes());
    let predictor = Predictor::new(model)?;

    // Without the shapes, an export has to guess.
    if has_known_inputs {
        exported?;
    }

    // The change may have made the inputs too small for the model, or the result too large.
    let inputs = fixture.part("inputs");
    match predictor.predict(inputs.iter().map(|(_, input)| input)) {
        Err(error) if ![Code::Mismatch, Code::Limit].contains(&error.code()) => Err(error),
        _ => Ok(()),
    }
}
