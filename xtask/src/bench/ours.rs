//! Our side of each job.

use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use nd_core::ndarray::Array2;
use nd_core::{Array, ArrayView, DType, Saved, WriteOptions};
use nd_files::nd_model_io::internal::{ModelArchiveExt, ModelExt};
use nd_files::nd_model_io::{Model, ModelArchive};
use nd_files::nd_normalize::{Fitter, Normalizer, Scheme};
use nd_files::nd_onnx::{Onnx, Predictor};
use nd_files::nd_serde::csv::{self, Labels};
use nd_files::nd_serde::nd4j;
use nd_files::nd_serde::picture::PictureOptions;
use nd_files::nd_word2vec::internal::marked_words;
use nd_files::nd_word2vec::{Embeddings, Format, Neighbor, Query, SaveOptions};
use nd_files::{ConvertOptions, Document, OpenOptions, Output, PackOptions, pack_document};

use nd_io::Writer;
use nd_view::Page;

use super::Job;
use super::inputs::{COLUMNS, Inputs, PICTURE_SIDE};
use super::measure::{Measurement, last_at_unit_length, measure, measure_alone};
use crate::shell;

pub fn run(job: Job, inputs: &Inputs, is_synced: bool) -> Result<Measurement> {
    let [array, model, output] = ["array.bin", "model.zip", "output"].map(|name| inputs.path(name));
    let saving = Saving { output: &output, is_synced };
    match job {
        Job::ReadArray => {
            let found =
                measure(|| Ok(nd4j::load(&array)?), |array| Ok(vec![last(&array.view())?]))?;
            Ok(Measurement { bytes: Some(fs::metadata(array)?.len()), ..found })
        }
        Job::WriteArray => {
            let array = nd4j::load(array)?;
            let witness = || Ok(vec![crc32fast::hash(&fs::read(&output)?).into()]);
            saving.measure(
                |path| nd4j::save(path, &array),
                |file| nd4j::write(file, &array),
                witness,
            )
        }
        Job::Fit => {
            let array = nd4j::load(array)?;
            measure(
                || fit(array.view()),
                |normalizer| {
                    normalizer.to_named().iter().map(|(_, statistic)| last(statistic)).collect()
                },
            )
        }
        Job::Transform => {
            let mut array = nd4j::load(array)?;
            let normalizer = fit(array.view())?;
            measure(
                || {
                    normalizer
                        .transform_features(&mut array)
                        .map_err(Into::into)
                        .and_then(|()| last(&array.view()))
                },
                |last| Ok(vec![last]),
            )
        }
        Job::LoadModel => {
            let found = measure(|| Ok(Model::load(&model)?), |model| of_model(&model))?;
            Ok(Measurement { bytes: Some(12 * inputs.parameters() as u64), ..found })
        }
        Job::ValidateModel => validate(&model),
        Job::RunModel | Job::ExportModel | Job::ViewModel => open_model(job, &model),
        Job::SaveModel => {
            let model = Model::load(model)?;
            saving.measure(
                |path| model.save(path),
                |file| plainly(file, |out| model.encode(out)),
                || of_model(&Model::load(&output)?),
            )
        }
        Job::StripUpdater | Job::AddNormalizer => edit_model(job, inputs, &saving),
        Job::LoadBinary => load_vectors(&inputs.path("vectors.bin")),
        Job::LoadText => load_vectors(&inputs.path("vectors.txt")),
        Job::LoadZip => load_vectors(&inputs.path("vectors.zip")),
        Job::ManyWords => load_vectors(&inputs.path("words.bin")),
        Job::SaveZip => save_vectors(&inputs.path("vectors.zip"), &saving),
        Job::Nearest => nearest(&inputs.path("vectors.bin")),
        Job::ManyQueries => nearest_to_many(&inputs.path("vectors.bin"), inputs.queries),
        Job::NearestCommand => nearest_by_command(&inputs.path("vectors.bin")),
        Job::ManyBatches => {
            measure_alone(|| convert(&inputs.path("batches"), nd_files::Format::DataSet))
        }
        Job::ManyLayers => {
            measure_alone(|| Ok(Onnx::export(&Model::load(inputs.path("layers.zip"))?)?))
        }
        Job::ExportTensor => {
            let found =
                measure_alone(|| convert(&inputs.path("tensor.zip"), nd_files::Format::Onnx))?;
            Ok(Measurement { bytes: Some(4 * inputs.parameters() as u64), ..found })
        }
        Job::ReadTable => {
            let found =
                measure(|| Ok(csv::load(inputs.path("table.csv"))?), |table| of_table(&table))?;
            Ok(Measurement { bytes: Some((8 * inputs.rows * COLUMNS) as u64), ..found })
        }
        Job::WriteTable => {
            let table = nd4j::load(array)?.into_cast(DType::F64)?;
            let witness = || of_table(&csv::load(&output)?);
            saving.measure(|path| csv::save(path, &table), |file| csv::write(file, &table), witness)
        }
        Job::Pictures => pictures(&inputs.path("pictures")),
    }
}

fn edit_model(job: Job, inputs: &Inputs, saving: &Saving<'_>) -> Result<Measurement> {
    let normalizer = fit((&Array2::<f32>::eye(inputs.width)).into())?;
    let edited = || {
        let mut archive = ModelArchive::open(inputs.path("model.zip"))?;
        if job == Job::StripUpdater {
            archive.remove_updater();
            return Ok(archive);
        }
        archive.set_normalizer(&normalizer).map(|()| archive)
    };
    let witness = || Ok(ModelArchive::open(saving.output)?.check().map(|()| Vec::new())?);
    saving.measure(
        |path| edited()?.save(path),
        |file| plainly(file, |out| edited()?.encode(out)),
        witness,
    )
}

/// For a job that has no use for the updater's state.
pub fn open_model(job: Job, model: &Path) -> Result<Measurement> {
    match job {
        Job::RunModel => measure_alone(|| Ok(Predictor::load(model)?)),
        Job::ExportModel => measure_alone(|| convert(model, nd_files::Format::Onnx)),
        _ => view(model),
    }
}

fn convert(input: &Path, format: nd_files::Format) -> Result<Saved> {
    let options = ConvertOptions::new().with_format(format);
    Ok(Document::open(input)?.convert(Output::stream(&mut io::sink()), &options)?)
}

/// Packs them as a data set that goes nowhere. The witness is the mean of their values.
fn pictures(folder: &Path) -> Result<Measurement> {
    let size = PictureOptions::new().with_size(PICTURE_SIDE, PICTURE_SIDE).with_channels(3);
    let options = OpenOptions::new().with_pictures(size);
    let pack = || {
        let data = Document::open_labelled(None, &[folder], &Labels::subfolders(), &options)?;
        let data = data.context("there are no pictures")?;
        pack_document(&data, Output::stream(&mut io::sink()), &PackOptions::new())?;
        Ok(data)
    };
    measure(pack, |data| Ok(data.statistics()?[0].mean().into_iter().collect()))
}

fn of_table(table: &Array) -> Result<Vec<f64>> {
    let last = table.typed::<f64>()?.last().copied().context("the table is empty")?;
    Ok(vec![table.len() as f64, last])
}

fn validate(model: &Path) -> Result<Measurement> {
    measure_alone(|| {
        ensure!(Model::validate(model).is_valid(), "the model is not valid");
        Ok(())
    })
}

fn view(model: &Path) -> Result<Measurement> {
    const LARGEST_PAGE: usize = 3_000_000;
    measure_alone(|| {
        let page = Page::open(model)?;
        ensure!(page.reports()[0].is_valid(), "the model is not valid");
        ensure!(page.html().len() < LARGEST_PAGE, "the page has {} bytes", page.html().len());
        Ok(())
    })
}

struct Saving<'p> {
    output: &'p Path,
    is_synced: bool,
}

impl Saving<'_> {
    fn measure(
        &self,
        save: impl Fn(&Path) -> nd_core::Result<Saved>,
        write: impl Fn(File) -> nd_core::Result<Saved>,
        witness: impl FnOnce() -> Result<Vec<f64>>,
    ) -> Result<Measurement> {
        let job = || {
            let fresh = Fresh(self.output);
            if self.is_synced { save(self.output) } else { write(File::create_new(self.output)?) }?;
            Ok(fresh)
        };
        let mut bytes = None;
        let found = measure(job, |_output| {
            bytes = Some(fs::metadata(self.output)?.len());
            witness()
        })?;
        Ok(Measurement { bytes, ..found })
    }
}

/// What `save` does for a zip, without the temporary name and the sync.
fn plainly(
    file: File,
    encode: impl FnOnce(&mut Writer<'_>) -> nd_core::Result<()>,
) -> nd_core::Result<Saved> {
    nd_io::write_seeking(file, &WriteOptions::new(), encode)
}

/// Removes an output outside the time, since replacing a file costs more than making one.
pub struct Fresh<'p>(pub &'p Path);

impl Drop for Fresh<'_> {
    fn drop(&mut self) {
        let _ = fs::remove_file(self.0);
    }
}

fn fit(features: ArrayView<'_>) -> Result<Normalizer> {
    let mut fitter = Fitter::new(Scheme::standardize());
    fitter.add_features(features)?;
    Ok(fitter.finish()?)
}

fn last(array: &ArrayView<'_>) -> Result<f64> {
    Ok((*array.typed::<f32>()?.last().context("the array is empty")?).into())
}

fn of_model(model: &Model) -> Result<Vec<f64>> {
    Ok(vec![
        last(&model.coefficients())?,
        last(&model.updater_state()?.context("there is no updater")?)?,
    ])
}

fn load_vectors(path: &Path) -> Result<Measurement> {
    let mut bytes = None;
    let found = measure(
        || Ok(Embeddings::load(path)?),
        |words| {
            let values = [Some(words.vectors()), words.syn1()]
                .into_iter()
                .flatten()
                .map(|table| 4 * table.len() as u64);
            let text = marked_words(&words).map(|(word, _)| word.len() as u64);
            bytes = Some(values.chain(text).sum());
            of_vectors(&words)
        },
    )?;
    Ok(Measurement { bytes, ..found })
}

fn of_vectors(words: &Embeddings) -> Result<Vec<f64>> {
    Ok(vec![
        words.len() as f64,
        last_at_unit_length(words.vector(&format!("w{}", words.len() - 1))?),
    ])
}

fn save_vectors(path: &Path, saving: &Saving<'_>) -> Result<Measurement> {
    let words = Embeddings::load(path)?;
    let format = Format::Dl4jWord2Vec;
    saving.measure(
        |path| words.save(path, format),
        |file| {
            plainly(file, |out| {
                nd_files::nd_word2vec::internal::encode(&words, out, format, &SaveOptions::new())
            })
        },
        || of_vectors(&Embeddings::load(saving.output)?),
    )
}

fn rows_of(hits: &[Neighbor<'_>]) -> Vec<f64> {
    hits.iter().map(|hit| hit.index() as f64).collect()
}

fn nearest(path: &Path) -> Result<Measurement> {
    let words = Embeddings::load(path)?;
    measure(|| Ok(words.nearest("w7", 10)?), |hits| Ok(rows_of(&hits)))
}

/// The first words are the queries. The witness is the best answer to each.
fn nearest_to_many(path: &Path, count: usize) -> Result<Measurement> {
    let words = Embeddings::load(path)?;
    let texts: Vec<_> = (0..count).map(|row| format!("w{row}")).collect();
    let queries: Vec<_> = texts.iter().map(|text| Query::word(text)).collect();
    measure(
        || Ok(words.search_all(&queries, 10)?),
        |answers| Ok(answers.iter().flat_map(|hits| rows_of(&hits[..1])).collect()),
    )
}

fn nearest_by_command(path: &Path) -> Result<Measurement> {
    let mut nd = Command::new(std::env::current_exe()?.with_file_name("nd"));
    nd.args(["vectors", "nearest"]).arg(path).arg("w7");
    let index = |line: &str| line.strip_prefix('w')?.split_once('\t')?.0.parse().ok();
    let found = measure(
        || shell::run(&mut nd),
        |printed| printed.lines().map(index).collect::<Option<_>>().context(printed),
    )?;
    Ok(Measurement { peak_bytes: shell::watch(&mut nd)?.peak, ..found })
}
