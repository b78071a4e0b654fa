//! Data sets, folders of batches, and normalizers that we fitted.

use std::fmt::Write;
use std::fs;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use nd_core::internal::{Buffer, Layout};
use nd_core::ndarray::array;
use nd_core::{Array, DType, Order, Release};
use nd_files::nd_model_io::Model;
use nd_files::nd_normalize::{Fitter, Kind, Normalizer, Scheme, Strategy};
use nd_files::nd_serde::csv::{self, Labels};
use nd_files::nd_serde::dataset::{self, DataSet};
use nd_files::nd_serde::folder::Naming;
use nd_files::nd_serde::internal::{Arity, HoldsExamples};
use nd_files::nd_serde::multi_dataset::MultiDataSet;
use nd_files::{Output, PackOptions, pack_dataset};
use nd_testkit::{fixture, noise};

use super::{Exam, expect, owned};

pub(super) fn random(seed: u64, shape: &[usize]) -> Result<Array> {
    let layout = Layout::packed(shape, Order::F)?;
    let values = noise(seed).map(|value| 40.0 * value - 9.0).take(layout.len()).collect();
    Ok(layout.array(Buffer::new(values))?.into_cast(DType::F32)?)
}

pub(super) fn ask(exam: &mut Exam) -> Result<()> {
    let table = DataSet::new(random(1, &[5, 4])?).with_labels(random(2, &[5, 2])?)?;
    ask_about(exam, &table)?;
    if exam.release < Release::V0_7_2 {
        return Ok(());
    }

    let mask = || array![[1.0_f32, 1.0, 0.0], [1.0, 1.0, 1.0]];
    let series = DataSet::new(random(3, &[2, 4, 3])?)
        .with_labels(random(4, &[2, 2, 3])?)?
        .with_features_mask(mask())?
        .with_labels_mask(mask())?;
    let multi =
        MultiDataSet::new([random(5, &[2, 4, 3])?, random(6, &[2, 2])?], [random(7, &[2, 1])?])?
            .with_features_mask(0, mask())?;
    // The same type holds both kinds, and what follows goes by its contents.
    let multi = DataSet::from_examples(multi.into_examples());
    ask_about(exam, &series)?;
    ask_about(exam, &multi)?;
    ask_about(exam, &DataSet::new(random(8, &[2, 3])?).with_features_as_labels())?;
    ask_about(exam, &table.clone().with_label_names(["a", "\u{1F600}", "a"]))?;
    if exam.release < Release::V0_9_1 {
        return Ok(());
    }

    let images = DataSet::new(random(9, &[2, 3, 2, 2])?).with_labels(random(10, &[2, 2])?)?;
    let hybrid = Scheme::hybrid(Strategy::STANDARDIZE, Strategy::NONE)
        .with_input(1, Strategy::min_max(2.0, 3.0));
    for scheme in [Scheme::standardize().with_labels(), Scheme::min_max(-1.0, 3.0), hybrid] {
        for data in [&table, &series, &images, &multi] {
            if scheme.kind() == Kind::Hybrid && data.examples().arity == Arity::Single {
                continue;
            }
            let mut fitter = Fitter::new(scheme.clone());
            fitter.add(data)?;
            ask_to_normalize(exam, &fitter.finish()?, data)?;
        }
    }
    if exam.release >= Release::Beta3 {
        ask_to_normalize(exam, &Normalizer::image((-1.0, 1.0), 255.0), &images)?;
    }
    if exam.release == Release::LATEST { ask_to_train(exam) } else { Ok(()) }
}

pub(super) fn save(exam: &mut Exam, data: &DataSet) -> Result<PathBuf> {
    let file = exam.file("data");
    dataset::save_with(&file, data, &exam.options())?;
    Ok(file)
}

fn ask_about(exam: &mut Exam, data: &DataSet) -> Result<()> {
    let file = save(exam, data)?;
    let tensors = data.examples().to_named()?;
    let kind = match data.examples().arity {
        Arity::Single => "dataset",
        Arity::Multi => "multi-dataset",
    };
    let reports_names = exam.release == Release::LATEST && data.examples().arity == Arity::Single;
    let names = serde_json::json!(data.label_names());

    exam.ask(kind, &[&file], move |answer, _| {
        if reports_names {
            ensure!(answer["label_names"] == names, "DL4J saw the names {}", answer["label_names"]);
        }
        expect(answer, &tensors, 0.0)
    });
    Ok(())
}

/// DL4J loads the normalizer, alone and from a model, and its transform gives our values.
fn ask_to_normalize(exam: &mut Exam, normalizer: &Normalizer, data: &DataSet) -> Result<()> {
    let data_file = save(exam, data)?;
    let mut transformed = data.clone();
    normalizer.transform(&mut transformed)?;

    let alone = exam.file(normalizer.kind());
    normalizer.save_with(&alone, &exam.options())?;

    let in_model = exam.file(normalizer.kind());
    let mut model = Model::load(fixture(Release::V0_9_1, "layers/dense.zip").path)?;
    model.set_normalizer(&Normalizer::load(&alone)?)?;
    model.save(&in_model)?;

    // We round as beta7 and later do. Earlier releases differ from them in the last place.
    let bound = if exam.release < Release::Beta7 { 1e-6 } else { 0.0 };
    for (kind, file) in [("normalizer", alone), ("model-normalizer", in_model)] {
        let statistics = owned(normalizer.to_named())?;
        let transformed = transformed.examples().to_named()?;
        exam.ask(kind, &[&file, &data_file], move |answer, _| {
            expect(answer, &statistics, 0.0)?;
            expect(&answer["transformed"], &transformed, bound)
        });
    }
    Ok(())
}

/// A network learns from a folder that was packed from a table, as `nd dataset pack` does it.
fn ask_to_train(exam: &mut Exam) -> Result<()> {
    let mut text = String::from("a,b,c,d,class\n");
    let values: Vec<_> = noise(11).take(4 * 50).collect();
    for [a, b, c, d] in values.as_chunks().0 {
        writeln!(text, "{a},{b},{c},{d},{}", if a > b { "more" } else { "less" })?;
    }
    let data = csv::read_dataset(text.as_bytes(), &Labels::one_hot("class"))?;

    let folder = exam.file("batches");
    let options = PackOptions::new().with_shuffle(1).with_batches(8, Naming::Numbered);
    pack_dataset(&data, Output::path(&folder), &options)?;
    let model = exam.file("model");
    fs::copy(fixture(Release::LATEST, "models/adam.zip").path, &model)?;

    let expected = data.shuffled(1)?.examples().to_named()?;
    exam.ask("train", &[&model, &folder], move |answer, _| {
        let [before, after] =
            ["score_before", "score_after"].map(|key| answer[key].as_f64().unwrap_or(f64::NAN));
        ensure!(after < before / 2.0, "the score went from {before} to {after}");
        expect(answer, &expected, 0.0)
    });
    Ok(())
}
