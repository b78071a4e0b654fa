//! DataVec judges our pictures, and our folders of pictures and of sequence tables.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use nd_core::{Order, Release};
use nd_files::nd_onnx::PredictOptions;
use nd_files::nd_serde::csv::{Labels, TableOptions};
use nd_files::nd_serde::picture::{self, PictureOptions};
use nd_files::{Document, OpenOptions};
use nd_testkit::pictures::{self, Request};
use serde_json::{Map, Value};

use super::{Named, Score, expect};
use crate::dl4j::Dl4j;
use crate::shell::empty_work_folder;

/// The difference that is allowed in a model's output.
const ROUNDING: f64 = 1e-5;

pub fn run() -> Result<()> {
    let folder = empty_work_folder("pictures")?;
    Dl4j::prepare(Release::M2_1)?.run_small("pictures", &folder)?;

    let mut score = Score::default();
    let mut largest = BTreeMap::<_, f64>::new();
    for group in ["small", "large"] {
        for (name, report) in read_object(&folder.join(group).with_extension("json"))? {
            let format = report["format"].as_str().context("a picture has a format")?;
            let kind = if name.contains("-16") { "16 bits" } else { format };
            let outcome =
                check_picture(&folder.join(group).join(&name), &report).map(|difference| {
                    let so_far = largest.entry(kind.to_owned()).or_default();
                    *so_far = so_far.max(difference);
                });
            score.record(&format!("{group}/{name}"), outcome);
        }
    }
    println!("the largest difference from NativeImageLoader, in grey levels: {largest:?}");

    let report = read_object(&folder.join("folders.json"))?;
    score.record("classes of pictures", check_classes(&folder, &report["pictures"]));
    for (model, outputs) in object(&report["pictures"]["models"])? {
        let answers = predict(&folder, model, "classes", &OpenOptions::new());
        score.record(
            model,
            answers.and_then(|(input, ours)| check_by_file(&input, &ours, outputs, ROUNDING)),
        );
    }

    score.record("sequence tables", check_sequences(&folder, &report["sequences"]["data"]));
    for (model, outputs) in object(&report["sequences"]["models"])? {
        let features = TableOptions::new().with_columns(["x", "y"]);
        let answers =
            predict(&folder, model, "sequences", &OpenOptions::new().with_table(features));
        score.record(model, answers.and_then(|(_, ours)| expect(outputs, &ours, ROUNDING)));
    }

    println!("pictures and sequence tables: {} passed, {} failed", score.passed, score.failed);
    ensure!(score.failed == 0, "we do not read some pictures or sequences as DataVec does");
    Ok(())
}

/// Returns the largest difference.
fn check_picture(path: &Path, report: &Value) -> Result<f64> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let is_beyond_datavec = name.ends_with("gif")
        || ["-1.tiff", "-2.tiff", "-4.tiff"].iter().any(|end| name.ends_with(end));
    ensure!(report["stand_in"] == false || is_beyond_datavec, "DataVec could not load it");

    let mut largest = 0.0_f64;
    for (Request { height, width, channels, has_channels_last }, theirs) in
        pictures::requests(report)
    {
        let mut options = PictureOptions::new().with_size(height, width).with_channels(channels);
        if has_channels_last {
            options = options.with_channels_last();
        }
        let ours = picture::load_with(path, &options)?;
        ensure!(ours.shape() == theirs.shape(), "{:?} is not {:?}", ours.shape(), theirs.shape());

        let difference = pictures::largest_difference(&ours, &theirs);
        ensure!(
            difference <= pictures::ALLOWED_DIFFERENCE,
            "{:?} differs by {difference}",
            ours.shape()
        );
        largest = largest.max(difference);
    }
    Ok(largest)
}

fn check_classes(folder: &Path, report: &Value) -> Result<()> {
    let options = OpenOptions::new().with_pictures(PictureOptions::new().with_size(5, 4));
    let data =
        Document::open_labelled(None, &[folder.join("classes")], &Labels::subfolders(), &options)?;
    let data = data.context("the folder was not taken for pictures")?;

    let classes: Vec<String> = serde_json::from_value(report["classes"].clone())?;
    ensure!(data.label_names() == classes, "{:?} is not {classes:?}", data.label_names());
    check_by_file(&data, &named(&data)?, &report["examples"], 0.0)
}

/// DataVec takes files in the order of the file system, so it reports on each by its name.
fn check_by_file(input: &Document, ours: &Named, reports: &Value, bound: f64) -> Result<()> {
    let files = input.example_files();
    ensure!(files.len() == object(reports)?.len(), "we found {} files", files.len());

    for (index, file) in files.iter().enumerate() {
        let mut example = Named::new();
        for (name, array) in ours {
            example.push((
                name.clone(),
                array.view().slice_axis(0, index..index + 1)?.pack(Order::C)?,
            ));
        }
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        expect(&reports[&*name], &example, bound).with_context(|| name.into_owned())?;
    }
    Ok(())
}

fn check_sequences(folder: &Path, report: &Value) -> Result<()> {
    let labels = Labels::one_hot("class");
    let data =
        Document::open_labelled(None, &[folder.join("sequences")], &labels, &OpenOptions::new())?;
    expect(report, &named(&data.context("the folder was not taken for sequences")?)?, 0.0)
}

/// The input as it was opened, and the outputs.
fn predict(
    folder: &Path,
    model: &str,
    input: &str,
    options: &OpenOptions,
) -> Result<(Document, Named)> {
    let model = Document::open(folder.join(model))?;
    let mut inputs = Document::open_inputs(&model, &[folder.join(input)], options)?;
    let outputs = nd_files::predict(&model, &inputs, &PredictOptions::new())?;
    Ok((inputs.remove(0), named(&outputs)?))
}

fn named(document: &Document) -> Result<Named> {
    let owned = |(name, array): (&str, _)| (name.to_owned(), array);
    Ok(document.arrays().map(|loaded| loaded.map(owned)).collect::<Result<_, _>>()?)
}

fn read_object(path: &Path) -> Result<Map<String, Value>> {
    Ok(serde_json::from_slice(&fs::read(path)?)?)
}

fn object(value: &Value) -> Result<&Map<String, Value>> {
    value.as_object().context("the report lacks an object")
}
