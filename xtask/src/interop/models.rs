//! Models that we packed, changed, or converted from another release.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Result, bail, ensure};
use nd_core::{Code, Order, Release};
use nd_files::nd_model_io::checkpoint::{Checkpoints, Retention};
use nd_files::nd_model_io::{Model, SaveOptions, WriteOptions};
use nd_files::nd_serde::dataset::DataSet;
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
    let Some((_, refused)) = REFUSED.iter().find(|(own, _)| *own == release) else { return Ok(()) };
    let is_source = |fixture: &Fixture| {
        (fixture.release == Release::LATEST) != (release == Release::LATEST)
            && fixture.name != "half.zip"
    };
    for fixture in [fixtures("layers"), fixtures("models")].concat().into_iter().filter(is_source) {
        ask_converted(exam, fixture.clone(), refused.contains(&fixture.name.as_str()))?;
    }
    if release == Release::M1_1 {
        return Ok(());
    }
    for name in ["adam", "adam-graph", "mixed-updaters"] {
        ask_packed(exam, &fixture(release, &format!("models/{name}.zip")))?;
    }
    ask_about_checkpoints(exam)?;
    real_models
        .filter(|_| release == Release::LATEST)
        .map_or(Ok(()), |folder| ask_to_load(exam, folder))
}

/// The fixture's inputs, with its outputs for labels.
fn save_inputs(exam: &mut Exam, fixture: &Fixture) -> Result<PathBuf> {
    let [inputs, outputs] = ["inputs", "computed"]
        .map(|part| fixture.part(part).into_iter().map(|(_, array)| array).collect::<Vec<_>>());
    let labels = outputs
        .into_iter()
        .filter(|_| fixture.report["trained"] == true)
        .map(|output| output.view().cast(nd_core::DType::Bool)?.into_cast(output.dtype()));
    data::save(exam, &DataSet(MultiDataSet::new(inputs, labels.collect::<Result<Vec<_>, _>>()?)?.0))
}

/// The model computes what it did in its own release, and DL4J finds each weight and its state where we do.
fn ask_converted(exam: &mut Exam, fixture: Fixture, is_refused: bool) -> Result<()> {
    let file = exam.file(&fixture);
    match (
        Model::load_with(&fixture.path, &fixture.written_by())?.save_with(
            &file,
            &SaveOptions::new().with_write_options(WriteOptions::new().with_release(exam.release)),
        ),
        is_refused,
    ) {
        (Err(error), true) if error.code() == Code::Unsupported => return Ok(()),
        (Ok(_), true) => bail!("{fixture} should have been refused for {}", exam.release),
        (outcome, _) => outcome?,
    };
    let (converted, inputs) = (
        Model::load_with(&file, &nd_core::ReadOptions::new().with_written_by(exam.release))?,
        save_inputs(exam, &fixture)?,
    );
    let has_state = converted.has_updater();
    exam.ask(if has_state { "model" } else { "output" }, &[&file, &inputs], move |answer, _| {
        expect(&answer["outputs"], &fixture.part("computed"), BOUND)?;
        if has_state {
            expect(&answer["updater"], &converted.updater_params()?, 0.0)
        } else {
            Ok(())
        }
    });
    Ok(())
}

fn ask_packed(exam: &mut Exam, fixture: &Fixture) -> Result<()> {
    let (original, inputs) = (Model::load(&fixture.path)?, save_inputs(exam, fixture)?);
    let configuration = || original.configuration().json().parse();
    let mut save = |model: &Model| {
        let file = exam.file(fixture);
        model.save(&file).map(|_| file)
    };

    let mut from_vectors = Model::new(configuration()?, original.coefficients().pack(Order::C)?)?;
    let lean = save(&from_vectors)?;
    from_vectors.set_updater_state(
        original.updater_state()?.expect("the fixture is trained").pack(Order::C)?,
    )?;
    let full = save(&from_vectors)?;

    let (weights, state) = (fixture.tensors(), fixture.part("updater"));
    let mut by_name =
        Model::from_params(configuration()?, weights.iter().map(|(name, array)| (name, array)))?;
    by_name.set_updater_params(state.iter().map(|(name, array)| (name, array)))?;
    let resumed = save(&by_name)?;

    let fresh = weights
        .iter()
        .zip(1..)
        .map(|((name, array), seed)| Ok((name.clone(), data::random(seed, array.shape())?)))
        .collect::<Result<Vec<_>>>()?;
    by_name.set_params(fresh.iter().map(|(name, array)| (name, array)))?;
    let (changed, untouched) = (save(&by_name)?, exam.file("original"));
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
    let (mut folder, mut model) =
        (Checkpoints::open(&path)?, Model::load(fixture(exam.release, "models/adam.zip").path)?);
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
        let Some(model) = Model::load(entry.path())
            .ok()
            .filter(|model| model.configuration().user_classes().is_empty())
        else {
            continue;
        };
        let (file, count) = (exam.file(entry.file_name().display()), model.coefficients().len());
        model.save_with(
            &file,
            &SaveOptions::new().with_write_options(WriteOptions::new().with_release(exam.release)),
        )?;
        exam.ask("load", &[&file], move |answer, _| {
            ensure!(
                answer["parameters"] == count,
                "DL4J counted {} parameters",
                answer["parameters"]
            );
            Ok(())
        });
    }
    Ok(())
}
