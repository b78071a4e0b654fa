//! Seeded files whose values are spread as trained ones are.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;
use nd_core::Release;
use nd_core::ndarray::{Array1, Array2};
use nd_files::nd_model_io::{Configuration, Model};
use nd_files::nd_serde::dataset::DataSet;
use nd_files::nd_serde::folder::{FolderWriter, Naming};
use nd_files::nd_serde::{csv, nd4j};
use nd_files::nd_word2vec::{Embeddings, Format};
use serde_json::Value;

use crate::python;
use crate::shell::{run, work_folder};

pub const COLUMNS: usize = 100;
pub const DIMENSIONS: usize = 300;
/// Of the pictures once they are resized.
pub const PICTURE_SIDE: usize = 224;
const QUERIES: usize = 1000;
const MODEL_LAYERS: usize = 25;

pub struct Inputs {
    pub folder: PathBuf,
    pub rows: usize,
    /// Of each layer of the large model.
    pub width: usize,
    pub binary_words: usize,
    pub text_words: usize,
    pub batches: usize,
    pub many_words: usize,
    pub layers: usize,
    pub queries: usize,
    pub pictures: usize,
}

impl Inputs {
    pub fn new(divisor: usize) -> Self {
        let [rows, binary_words, text_words, batches, many_words, layers, pictures] =
            [1_000_000, 400_000, 100_000, 100_000, 3_000_000, 5_000, 5_000]
                .map(|full: usize| (full / divisor).max(2));
        let folder = work_folder(&format!("bench/{divisor}"));
        let width = (1_000_000 / divisor).isqrt();
        let queries = QUERIES.min(binary_words);
        Self {
            folder,
            rows,
            width,
            binary_words,
            text_words,
            batches,
            many_words,
            layers,
            queries,
            pictures,
        }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }

    pub fn parameters(&self) -> usize {
        MODEL_LAYERS * self.width * (self.width + 1)
    }

    pub fn make(&self) -> Result<()> {
        fs::create_dir_all(&self.folder)?;
        let array = matrix(self.rows, COLUMNS)? * 10.0 + 5.0;
        nd4j::save(self.path("array.bin"), &array)?;
        csv::save(self.path("table.csv"), &array)?;

        let count = self.parameters();
        let mut model = chain(MODEL_LAYERS, self.width)?;
        let moments =
            bell(2, 1e-3).take(count).chain(bell(3, 1e-3).take(count).map(|value| value * value));
        model.set_updater_state(moments.collect::<Array1<_>>())?;
        model.save(self.path("model.zip"))?;
        chain(self.layers, 2)?.save(self.path("layers.zip"))?;
        chain(1, 5 * self.width)?.save(self.path("tensor.zip"))?;

        embeddings(self.binary_words, DIMENSIONS)?
            .save(self.path("vectors.bin"), Format::Word2VecBinary)?;
        embeddings(self.many_words, 10)?.save(self.path("words.bin"), Format::Word2VecBinary)?;
        let few = embeddings(self.text_words, DIMENSIONS)?;
        few.save(self.path("vectors.txt"), Format::Word2VecText)?;
        few.save(self.path("vectors.zip"), Format::Dl4jWord2Vec)?;

        let batch = DataSet::new(matrix(4, 8)?).with_labels(matrix(4, 2)?)?;
        let mut batches = FolderWriter::create(self.path("batches"), Naming::Numbered)?;
        (0..self.batches).try_for_each(|_| batches.push(&batch))?;
        Ok(batches.finish().map(drop)?)
    }

    /// OpenCV draws and encodes them.
    pub fn make_pictures(&self) -> Result<()> {
        let mut drawing = Command::new(python::environment()?);
        drawing.arg("-B").arg(python::script("bench_pictures.py"));
        run(drawing.arg(self.path("pictures")).arg(self.pictures.to_string())).map(drop)
    }
}

/// Nearly normal numbers of this deviation.
pub fn bell(seed: u64, deviation: f64) -> impl Iterator<Item = f32> {
    let mut noise = nd_testkit::noise(seed);
    std::iter::repeat_with(move || {
        ((noise.by_ref().take(3).sum::<f64>() - 1.5) * 2.0 * deviation) as f32
    })
}

pub fn matrix(rows: usize, columns: usize) -> Result<Array2<f32>> {
    Ok(Array2::from_shape_vec((rows, columns), bell(1, 0.2).take(rows * columns).collect())?)
}

pub fn embeddings(words: usize, dimensions: usize) -> Result<Embeddings> {
    Ok(Embeddings::new((0..words).map(|index| format!("w{index}")), matrix(words, dimensions)?)?)
}

/// Dense layers of one width, trained by Adam.
pub fn chain(layers: usize, width: usize) -> Result<Model> {
    let pattern = Model::load(nd_testkit::fixture(Release::LATEST, "models/adam.zip").path)?;
    let mut json: Value = serde_json::from_str(&pattern.configuration().json())?;
    let conf = |index: usize| {
        let mut conf = json["confs"][usize::from(index + 1 == layers)].clone();
        (conf["layer"]["nin"], conf["layer"]["nout"]) = (width.into(), width.into());
        conf["layer"]["layerName"] = format!("layer{index}").into();
        conf
    };
    json["confs"] = (0..layers).map(conf).collect();
    let weights: Array1<_> = bell(1, 0.03).take(layers * width * (width + 1)).collect();
    Ok(Model::new(json.to_string().parse::<Configuration>()?, weights)?)
}
