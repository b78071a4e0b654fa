//! Models that we packed, changed, or converted from another release.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Result, bail, ensure};
use nd_core::{Array, Code, DType, Order, ReadOptions, Release};
use nd_files::nd_model_io::checkpoint::{Checkpoints, Retention};
use nd_files::nd_model_io::{Model, SaveOptions};
use nd_files::nd_serde::dataset::DataSet;
use nd_files::nd_serde::internal::HoldsExamples;
use nd_files::nd_serde::multi_dataset::MultiDataSet;
use nd_testkit::{Fixture, fixture, fixtures, tensors_in};
use walkdir::WalkDir;

use super::{Exam, data, expect, owned};

/// How far a release's output may lie from that of the release that wrote the model.
const BOUND: f64 = 2e-6;

/// The fixtures that a release cannot run, and that converting must therefore refuse.
const REFUSED: [(Release, &[&str]); 3] = [
    (
        Release::M2_1,
        &[
            "learned-self-attention.zip",
            "locally-connected-2d-square.zip",
            "simple-rnn-layer-norm.zip",
        ],
    ),
    (
        Release::M1_1,
        &[
            "simple-rnn-layer-norm.zip",
            "layer-norm.zip",
            "convolution-3d.zip",
            "deconvolution-3d.zip",
        ],
    ),
    (
        Release::Beta7,
        &[
            "locally-connected-2d.zip",
            "locally-connected-2d-square.zip",
            "simple-rnn-layer-norm.zip",
            "layer-norm.zip",
        ],
    ),
];

pub(super) fn ask(exam: &mut Exam, real_models: Option<&Path>) -> Result<()> {
    let release = exam.release;
    if REFUSED.iter().all(|(target, _)| *target != release) {
        return Ok(());
    }

    // The newest release gets the models of the others, and they get its models.
    let is_source = |fixture: &Fixture| {
        (fixture.release == Release::LATEST) != (release == Release::LATEST)
            && fixture.name != "half.zip"
    };
    for fixture in [fixtures("layers"), fixtures("models")].concat().into_iter().filter(is_source) {
        ask_converted(exam, fixture)?;
    }
    if release == Release::M1_1 {
        return Ok(());
    }

    for name in ["adam", "adam-graph", "mixed-updaters"] {
        ask_packed(exam, &fixture(release, &format!("models/{name}.zip")))?;
    }
    ask_about_checkpoints(exam)?;
    if let Some(folder) = real_models
        && release == Release::LATEST
    {
        ask_to_load(exam, folder)?;
    }
    Ok(())
}

fn must_be_refused(fixture: &Fixture, release: Release) -> bool {
    REFUSED
        .iter()
        .any(|(target, names)| *target == release && names.contains(&fixture.name.as_str()))
}

fn converting(exam: &Exam) -> SaveOptions {
    SaveOptions::new().with_write_options(exam.options())
}

/// The fixture's inputs, with its outputs for labels.
fn save_inputs(exam: &mut Exam, fixture: &Fixture) -> Result<PathBuf> {
    let inputs: Vec<Array> = fixture.part("inputs").into_iter().map(|(_, array)| array).collect();
    let mut labels = Vec::new();
    if fixture.report["trained"] == true {
        for (_, output) in fixture.part("computed") {
            labels.push(output.view().cast(DType::Bool)?.into_cast(output.dtype())?);
        }
    }
    let examples = MultiDataSet::new(inputs, labels)?.into_examples();
    data::save(exam, &DataSet::from_examples(examples))
}

/// The model computes what it did in its own release, and DL4J finds each weight and its state where we do.
fn ask_converted(exam: &mut Exam, fixture: Fixture) -> Result<()> {
    let file = exam.file(&fixture);
    let original = Model::load_with(&fixture.path, &fixture.written_by())?;
    let outcome = original.save_with(&file, &converting(exam));
    if must_be_refused(&fixture, exam.release) {
        return match outcome {
            Err(error) if error.code() == Code::Unsupported => Ok(()),
            Err(error) => Err(error.into()),
            Ok(_) => bail!("{fixture} should have been refused for {}", exam.release),
        };
    }
    outcome?;

    let converted = Model::load_with(&file, &ReadOptions::new().with_written_by(exam.release))?;
    let inputs = save_inputs(exam, &fixture)?;
    let kind = if converted.has_updater() { "model" } else { "output" };
    exam.ask(kind, &[&file, &inputs], move |answer, _| {
        expect(&answer["outputs"], &fixture.part("computed"), BOUND)?;
        if converted.has_updater() {
            expect(&answer["updater"], &converted.updater_params()?, 0.0)?;
        }
        Ok(())
    });
    Ok(())
}

fn ask_packed(exam: &mut Exam, fixture: &Fixture) -> Result<()> {
    let original = Model::load(&fixture.path)?;
    let inputs = save_inputs(exam, fixture)?;
    let configuration = || original.configuration().json().parse();
    let mut save = |model: &Model| -> Result<PathBuf> {
        let file = exam.file(fixture);
        model.save(&file)?;
        Ok(file)
    };

    let mut from_vectors = Model::new(configuration()?, original.coefficients().pack(Order::C)?)?;
    let lean = save(&from_vectors)?;
    from_vectors.set_updater_state(
        original.updater_state()?.expect("the fixture is trained").pack(Order::C)?,
    )?;
    let full = save(&from_vectors)?;

    let weights = fixture.tensors();
    let state = fixture.part("updater");
    let mut by_name =
        Model::from_params(configuration()?, weights.iter().map(|(name, array)| (name, array)))?;
    by_name.set_updater_params(state.iter().map(|(name, array)| (name, array)))?;
    let resumed = save(&by_name)?;

    let mut fresh = Vec::new();
    for ((name, array), seed) in weights.iter().zip(1..) {
        fresh.push((name.clone(), data::random(seed, array.shape())?));
    }
    by_name.set_params(fresh.iter().map(|(name, array)| (name, array)))?;
    let changed = save(&by_name)?;

    let untouched = exam.file("original");
    fs::copy(&fixture.path, &untouched)?;

    for file in [lean, full] {
        let outputs = fixture.part("computed");
        exam.ask("model", &[&file, &inputs], move |answer, _| {
            expect(&answer["outputs"], &outputs, BOUND)
        });
    }
    exam.ask("model", &[&changed, &inputs], move |answer, _| expect(answer, &fresh, 0.0));
    exam.ask("step", &[&untouched, &inputs], move |answer, _| {
        ensure!(expect(answer, &weights, 0.0).is_err(), "a step of training changed nothing");
        Ok(())
    });
    exam.ask("step", &[&resumed, &inputs], |ours, theirs| expect(ours, &tensors_in(theirs), 0.0));
    Ok(())
}

fn ask_about_checkpoints(exam: &mut Exam) -> Result<()> {
    let path = exam.file("checkpoints");
    let mut folder = Checkpoints::open(&path)?;
    let mut model = Model::load(fixture(exam.release, "models/adam.zip").path)?;
    for step in 0_u8..3 {
        model.param_mut("0_b")?.into_typed::<f32>()?.fill(step.into());
        folder.save(&model, SystemTime::now(), Retention::last(2))?;
    }

    let newest = owned(model.params())?;
    exam.ask("checkpoint", &[&path], move |answer, _| {
        ensure!(
            answer["number"] == 2 && answer["available"] == 2,
            "DL4J found {} up to number {}",
            answer["available"],
            answer["number"]
        );
        expect(answer, &newest, 0.0)
    });
    Ok(())
}

/// People's own models have no recorded outputs, but DL4J must load them once they are converted.
fn ask_to_load(exam: &mut Exam, folder: &Path) -> Result<()> {
    for entry in WalkDir::new(folder).sort_by_file_name() {
        let entry = entry?;
        let Ok(model) = Model::load(entry.path()) else { continue };
        if !model.configuration().user_classes().is_empty() {
            continue;
        }

        let file = exam.file(entry.file_name().display());
        model.save_with(&file, &converting(exam))?;
        let count = model.coefficients().len();
        exam.ask("load", &[&file], move |answer, _| {
            let counted = &answer["parameters"];
            ensure!(*counted == count, "DL4J counted {counted} parameters");
            Ok(())
        });
    }
    Ok(())
}
