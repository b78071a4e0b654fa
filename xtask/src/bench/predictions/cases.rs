//! What is timed, and the files that all sides read.

use std::fmt::Write;
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use nd_core::ndarray::{Array1, ArrayD};
use nd_files::nd_model_io::{Configuration, Model};
use nd_files::nd_onnx::Onnx;
use nd_files::nd_serde::npy;

use super::configurations::{self, CHARACTERS};
use crate::bench::inputs::bell;
use crate::shell::work_folder;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Network {
    Dense,
    LeNet,
    Lstm,
    GravesLstm,
    ResNet,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Job {
    /// One call of a model that is ready.
    Call,
    /// Everything from the model's file and the input's file to the output's file.
    File,
}

#[derive(Clone, Copy)]
pub struct Case {
    pub network: Network,
    pub job: Job,
    pub examples: usize,
}

pub struct Suite {
    pub folder: PathBuf,
    is_tiny: bool,
}

impl Network {
    const ALL: [Self; 5] = [Self::Dense, Self::LeNet, Self::Lstm, Self::GravesLstm, Self::ResNet];

    fn name(self) -> &'static str {
        match self {
            Self::Dense => "dense",
            Self::LeNet => "lenet",
            Self::Lstm => "lstm",
            Self::GravesLstm => "graves-lstm",
            Self::ResNet => "resnet",
        }
    }

    /// The examples in a usual batch.
    fn batch(self) -> usize {
        match self {
            Self::Dense => 10_000,
            Self::LeNet => 256,
            Self::Lstm | Self::GravesLstm => 32,
            Self::ResNet => 8,
        }
    }

    /// The examples in a large file.
    fn file_len(self) -> usize {
        match self {
            Self::Dense => 2_000_000,
            Self::LeNet => 20_000,
            Self::Lstm | Self::GravesLstm => 2_000,
            Self::ResNet => 128,
        }
    }
}

impl Case {
    pub fn name(self) -> String {
        let job = if self.job == Job::Call { "call" } else { "file" };
        format!("{}-{job}-{}", self.network.name(), self.examples)
    }
}

impl Suite {
    pub fn new(is_tiny: bool) -> Self {
        Self { folder: work_folder("bench/predictions"), is_tiny }
    }

    pub fn cases(&self) -> Vec<Case> {
        let scaled = |examples: usize| if self.is_tiny { 2 + examples / 10_000 } else { examples };
        let mut cases = Vec::new();
        for network in Network::ALL {
            cases.push(Case { network, job: Job::Call, examples: 1 });
            cases.push(Case { network, job: Job::Call, examples: scaled(network.batch()) });
        }
        for network in Network::ALL {
            cases.push(Case { network, job: Job::File, examples: scaled(network.file_len()) });
        }
        cases.push(Case { network: Network::ResNet, job: Job::File, examples: 1 });
        cases
    }

    /// How long a call is repeated to find its mean time.
    pub fn round_seconds(&self) -> f64 {
        if self.is_tiny { 0.0 } else { 0.4 }
    }

    pub fn zip(&self, network: Network) -> PathBuf {
        self.folder.join(network.name()).with_extension("zip")
    }

    /// A case's input, or one side's output.
    pub fn file(&self, case: Case, ending: &str) -> PathBuf {
        self.folder.join(format!("{}.{ending}", case.name()))
    }

    pub fn make(&self) -> Result<()> {
        fs::create_dir_all(&self.folder)?;
        for network in Network::ALL {
            let model = with_seeded_weights(self.configuration(network)?)?;
            model.save(self.zip(network))?;
            Onnx::export(&model)?.save(self.zip(network).with_extension("onnx"))?;
        }

        // The peers read their tasks from this list.
        let mut list = String::new();
        for case in self.cases() {
            let shape = [vec![case.examples], self.example_shape(case.network)].concat();
            let values = bell(1, 1.0).take(shape.iter().product()).collect();
            npy::save(self.file(case, "npy"), &ArrayD::from_shape_vec(shape, values)?)?;

            let network = case.network;
            write!(list, "{}\t{}\t", case.name(), network.name())?;
            writeln!(list, "{}\t{}", network.batch(), self.round_seconds())?;
        }
        Ok(fs::write(self.folder.join("cases.tsv"), list)?)
    }

    fn configuration(&self, network: Network) -> Result<Configuration> {
        let json = match network {
            Network::Dense => configurations::dense(),
            Network::LeNet => configurations::lenet(),
            Network::Lstm => configurations::two_lstms("LSTM"),
            Network::GravesLstm => configurations::two_lstms("GravesLSTM"),
            Network::ResNet => configurations::resnet_18(if self.is_tiny { 2 } else { 64 }),
        };
        Ok(json.to_string().parse()?)
    }

    fn example_shape(&self, network: Network) -> Vec<usize> {
        match network {
            Network::Dense => vec![20],
            Network::LeNet => vec![1, 28, 28],
            Network::Lstm | Network::GravesLstm if self.is_tiny => vec![CHARACTERS, 3],
            Network::Lstm | Network::GravesLstm => vec![CHARACTERS, 100],
            Network::ResNet if self.is_tiny => vec![3, 32, 32],
            Network::ResNet => vec![3, 224, 224],
        }
    }
}

/// Weights that keep the activations near 1, as trained ones do.
fn with_seeded_weights(configuration: Configuration) -> Result<Model> {
    let count = configuration.parameter_count().context("the parameters are not known")?;
    let mut model = Model::new(configuration, Array1::<f32>::zeros(count))?;
    let names: Vec<String> = model.params().map(|(name, _)| name.to_owned()).collect();

    for (seed, name) in (1..).zip(names) {
        let mut values = model.param_mut(&name)?.into_typed::<f32>()?;
        let fan_in = match *values.shape() {
            [inputs, _] => inputs,
            [_, channels, height, width] => channels * height * width,
            _ => 100,
        };
        let mean = if name.ends_with("_gamma") { 1.0 } else { 0.0 };
        for (value, noise) in values.iter_mut().zip(bell(seed, (fan_in as f64).sqrt().recip())) {
            *value = mean + noise;
        }
    }
    Ok(model)
}
