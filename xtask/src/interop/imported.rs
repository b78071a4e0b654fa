//! Models that we make of ONNX graphs, which real DL4J has to run as their source did.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use nd_core::{DType, Release, Tolerance, WriteOptions, compare};
use nd_files::nd_model_io::{Configuration, Model, NetworkKind, SaveOptions};
use nd_files::nd_onnx::{ImportOptions, Onnx, OnnxFile};
use nd_files::{Document, nd_serde};
use nd_testkit::Export;
use serde_json::Value;

use super::{Named, Score, expect};
use crate::dl4j::Dl4j;
use crate::python;
use crate::shell::{self, build_nd, empty_work_folder};

const JUDGES: [Release; 2] = [Release::M2_1, Release::Beta7];
const SMALL_BOUND: f64 = 2e-5;
const TORCHVISION_BOUND: f64 = 1e-4;
/// How many times its weights a conversion may hold.
const MEMORY_FACTOR: f64 = 2.5;
/// Below this size of the weights, the program and the activations of the proof count for more.
const LARGE_WEIGHTS: u64 = 100_000_000;

#[derive(Args, Default)]
pub struct Import {
    /// Leaves out torchvision's models, which take most of the time.
    #[arg(long)]
    small: bool,
    /// Only has PyTorch write `fixtures/pytorch` again.
    #[arg(long)]
    fixtures: bool,
}

/// The zips for one release, and what each has to give.
struct Exam {
    release: Release,
    folder: PathBuf,
    cases: Vec<Case>,
}

struct Case {
    name: String,
    inputs: usize,
    outputs: Named,
    bound: f64,
    is_fitted: bool,
}

impl Import {
    pub fn run(&self) -> Result<()> {
        if self.fixtures {
            let folder = nd_testkit::exports_folder();
            fs::remove_dir_all(&folder)?;
            fs::create_dir(&folder)?;
            return export("fixtures", &folder).map(drop);
        }

        let nd = build_nd()?;
        let small = export("small", &empty_work_folder("imported/small")?)?;
        let large = if self.small {
            Vec::new()
        } else {
            export("torchvision", &empty_work_folder("imported/large")?)?
        };

        let mut score = Score::default();
        for release in JUDGES {
            let folder = empty_work_folder(&format!("imported/{release}"))?;
            let mut exam = Exam { release, folder, cases: Vec::new() };
            for export in &small {
                exam.attempt(&export.name, &mut score, |exam| {
                    exam.add_export(&nd, export, SMALL_BOUND)
                });
            }
            for export in &large {
                exam.attempt(&export.name, &mut score, |exam| {
                    exam.add_export(&nd, export, TORCHVISION_BOUND)
                });
            }
            exam.add_round_trips()?;
            exam.sit(&mut score)?;
        }
        println!("imports: {} passed, {} failed", score.passed, score.failed);
        ensure!(score.failed == 0, "some imported models do not compute what they should");
        Ok(())
    }
}

fn export(group: &str, folder: &Path) -> Result<Vec<Export>> {
    python::run_script(&python::with_torch()?, "torch_exports.py", &[group.into(), folder.into()])?;
    Ok(nd_testkit::exports_in(folder))
}

impl Exam {
    fn attempt(
        &mut self,
        name: &str,
        score: &mut Score,
        add: impl FnOnce(&mut Self) -> Result<()>,
    ) {
        if let Err(error) = add(self) {
            score.record(&format!("{} {name}", self.release), Err(error));
        }
    }

    fn zip(&self, name: &str) -> PathBuf {
        self.folder.join(format!("{name}.zip"))
    }

    fn add_export(&mut self, nd: &Path, export: &Export, bound: f64) -> Result<()> {
        let zip = self.zip(&export.name);
        let mut convert = Command::new(nd);
        convert.arg("convert").args([&export.path, &zip]).args(["--release", self.release.name()]);
        let peak = shell::watch(&mut convert)?.peak;

        let configuration = Configuration::load(&zip)?;
        let is_chain = configuration.kind() == NetworkKind::MultiLayerNetwork;
        ensure!(
            is_chain == export.is_chain || self.release < Release::M2,
            "it is a {}",
            configuration.kind()
        );
        let weights = (configuration.parameter_count().unwrap_or(0) * size_of::<f32>()) as u64;
        if bound == TORCHVISION_BOUND {
            let factor = peak as f64 / weights as f64;
            println!(
                "{}: {} MB of weights, converted in {} MB",
                export.name,
                weights / 1_000_000,
                peak / 1_000_000
            );
            ensure!(
                weights < LARGE_WEIGHTS || factor <= MEMORY_FACTOR,
                "it took {factor:.1} times its weights"
            );
        }

        let run = Document::open(&export.run)?;
        let arrays =
            run.arrays().map(|loaded| loaded.map(|(name, array)| (name.to_owned(), array)));
        let arrays: Named = arrays.collect::<Result<_, _>>()?;
        let (inputs, outputs): (Named, Named) =
            arrays.into_iter().partition(|(name, _)| name.starts_with("input"));
        // DL4J cannot fit a batch normalization to one example.
        let has_several = inputs.iter().all(|(_, input)| input.shape()[0] > 1);
        let is_fitted = has_several && self.release == Release::LATEST;
        self.add(
            &inputs,
            Case { name: export.name.clone(), inputs: inputs.len(), outputs, bound, is_fitted },
        )
    }

    /// This release's fixtures, by way of ONNX. The tests count those that are refused.
    fn add_round_trips(&mut self) -> Result<()> {
        let fixtures = ["layers", "between-layers"].into_iter().flat_map(nd_testkit::fixtures);
        let release = self.release;
        for fixture in fixtures.filter(|fixture| fixture.release == release) {
            let model = Model::load_with(&fixture.path, &fixture.written_by())?;
            let options = ImportOptions::new().with_release(release);
            let graph = Onnx::export(&model).and_then(|onnx| onnx.to_bytes());
            let imported =
                graph.and_then(|bytes| OnnxFile::read(bytes.as_slice())?.import_with(&options));
            let outputs = fixture.part("computed");
            let Some(imported) = imported.ok().filter(|_| !outputs.is_empty()) else { continue };

            let name = format!("fixture-{}", fixture.name.trim_end_matches(".zip"));
            let saving =
                SaveOptions::new().with_write_options(WriteOptions::new().with_release(release));
            imported.model().save_with(self.zip(&name), &saving)?;
            let inputs = fixture.part("inputs");
            self.add(
                &inputs,
                Case { name, inputs: inputs.len(), outputs, bound: SMALL_BOUND, is_fitted: false },
            )?;
        }
        Ok(())
    }

    fn add(&mut self, inputs: &Named, case: Case) -> Result<()> {
        for (index, (_, input)) in inputs.iter().enumerate() {
            let path = self.folder.join(format!("{}.input_{index}.bin", case.name));
            nd_serde::nd4j::save(path, &input.view().cast(DType::F32)?)?;
        }
        self.cases.push(case);
        Ok(())
    }

    fn sit(self, score: &mut Score) -> Result<()> {
        let mut lines = String::new();
        for Case { name, inputs, is_fitted, .. } in &self.cases {
            writeln!(lines, "{name}\t{inputs}\t{is_fitted}")?;
        }
        fs::write(self.folder.join("cases.tsv"), lines)?;
        Dl4j::prepare(self.release)?.run_small("imports", &self.folder)?;

        let answers: Vec<Value> =
            serde_json::from_slice(&fs::read(self.folder.join("answers.json"))?)?;
        ensure!(answers.len() == self.cases.len(), "DL4J gave {} answers", answers.len());
        let mut largest = 0.0_f64;
        for (case, answer) in self.cases.iter().zip(&answers) {
            let outcome = case.check(answer).map(|difference| largest = largest.max(difference));
            score.record(&format!("{} {}", self.release, case.name), outcome);
        }
        println!(
            "DL4J {}: {} imported models, within {largest:.1e}",
            self.release,
            self.cases.len()
        );
        Ok(())
    }
}

impl Case {
    /// Gives the largest difference.
    fn check(&self, answer: &Value) -> Result<f64> {
        if let Some(error) = answer["error"].as_str() {
            bail!("DL4J threw {error}");
        }
        let mut largest = 0.0_f64;
        for ((_, theirs), (name, expected)) in
            nd_testkit::tensors_in(&answer["outputs"]).iter().zip(&self.outputs)
        {
            let comparison =
                compare(theirs, expected, Tolerance::EXACT).with_context(|| name.clone())?;
            largest = largest.max(comparison.max_abs_diff());
        }
        expect(&answer["outputs"], &self.outputs, self.bound)?;

        if let Some(error) = answer["fit_error"].as_str() {
            bail!("fitting it, DL4J threw {error}");
        }
        let has_moved = answer["step"].as_f64().is_some_and(|distance| distance > 0.0);
        ensure!(has_moved || !self.is_fitted, "a step of training moved it by {}", answer["step"]);
        Ok(largest)
    }
}
