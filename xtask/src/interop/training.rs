//! Has DL4J train models on in the release that wrote them and, once converted, in another.
//!
//! The weights must then be equal, unless the conversion warned. A needless warning fails too.

use std::fs;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::thread;

use anyhow::{Result, anyhow, bail, ensure};
use nd_core::{ReadOptions, Release, Saved, Tolerance, WriteOptions, compare};
use nd_files::nd_model_io::{Model, SaveOptions};

use crate::dl4j::Dl4j;
use crate::shell::empty_work_folder;

const SOURCES: [Release; 4] = [Release::V0_7_2, Release::V0_9_1, Release::Beta3, Release::Beta7];
const TARGETS: [Release; 2] = [Release::M2_1, Release::Beta7];

/// As in `Training.java`.
const BATCH_SIZE: Option<NonZeroUsize> = NonZeroUsize::new(8);

/// The weights are `float32` and near 1, and a step moves them by about 0.001 or more.
const BOUND: f64 = 1e-6;

/// The cases that may have a warning although the batch size is given.
const INEXACT: [&str; 16] = [
    "adadelta-renormalized",
    "adadelta-unset-rho",
    "adagrad-fresh",
    "adam-l1",
    "nesterovs-momentum-passed",
    "rmsprop-fresh",
    "sgd-PolySchedule-l1",
    "sgd-SigmoidSchedule-l1",
    "sgd-batch-norm-clipped",
    "sgd-image-random-activation-dropout",
    "sgd-image-random-pooling-dropout",
    "sgd-iterations",
    "sgd-line-search-l1",
    "sgd-no-backprop",
    "sgd-pretrain",
    "sgd-sequence-truncated",
];

/// The warnings of these are about what does not arise here, tiny gradients and loading the file
/// in the old release. So their weights must be equal all the same.
const EQUAL_DESPITE_WARNING: [&str; 2] = ["adadelta-renormalized", "nesterovs-momentum-passed"];

/// This one differs only if the line search cuts a step, which it does from some releases.
const SOMETIMES_EQUAL: &str = "sgd-line-search-l1";

/// One conversion of one case.
struct Trial {
    case: String,
    source: Release,
    target: Release,
    has_batch_size: bool,
    original: PathBuf,
    converted: PathBuf,
    warning: Option<String>,
}

pub fn run() -> Result<()> {
    let originals = in_parallel(&SOURCES, |source| {
        let folder = empty_work_folder(&format!("training/from-{source}"))?;
        let dl4j = Dl4j::prepare(source)?;
        dl4j.run_small("start-training", &folder)?;
        Ok((source, folder, dl4j))
    })?;

    let trials = in_parallel(&TARGETS, |target| {
        let folder = empty_work_folder(&format!("training/to-{target}"))?;
        let mut trials = Vec::new();
        for (source, originals, _) in originals.iter().filter(|(source, ..)| *source != target) {
            trials.extend(convert_all(*source, originals, target, &folder)?);
        }
        match originals.iter().find(|(source, ..)| *source == target) {
            Some((_, _, dl4j)) => dl4j.run_small("train-on", &folder)?,
            None => Dl4j::prepare(target)?.run_small("train-on", &folder)?,
        }
        Ok(trials)
    })?;

    let trials: Vec<_> = trials.into_iter().flatten().collect();
    let mut failed = 0;
    for trial in &trials {
        if let Err(error) = trial.judge() {
            failed += 1;
            println!("FAILED {} in {}: {error:#}", trial.name(), trial.target);
        }
    }
    let warned = trials.iter().filter(|trial| trial.warning.is_some()).count();
    println!("training: {} conversions, {warned} with a warning, {failed} failed", trials.len());
    ensure!(failed == 0 && !trials.is_empty(), "some models do not train on as they should");
    Ok(())
}

fn in_parallel<T: Send>(
    releases: &[Release],
    job: impl Fn(Release) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let job = &job;
    thread::scope(|scope| {
        let threads: Vec<_> =
            releases.iter().map(|&release| scope.spawn(move || job(release))).collect();
        let outcomes = threads.into_iter().map(|thread| thread.join());
        outcomes.map(|outcome| outcome.unwrap_or_else(|_| Err(anyhow!("a job panicked")))).collect()
    })
}

fn convert_all(
    source: Release,
    originals: &Path,
    target: Release,
    folder: &Path,
) -> Result<Vec<Trial>> {
    let mut files: Vec<_> =
        fs::read_dir(originals)?.map(|entry| Ok(entry?.path())).collect::<Result<_>>()?;
    files.retain(|file| file.extension().is_some_and(|extension| extension == "zip"));
    files.sort();

    let mut trials = Vec::new();
    for original in files {
        let case = original.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let (sized_zip, sized) = convert(&original, source, target, BATCH_SIZE)?;
        let (plain_zip, plain) = convert(&original, source, target, None)?;

        let mut conversions = vec![(true, &sized_zip, &sized)];
        if plain_zip != sized_zip || plain.warnings() != sized.warnings() {
            conversions.push((false, &plain_zip, &plain));
        }
        for (has_batch_size, zip, saved) in conversions {
            let mut trial = Trial {
                case: case.clone(),
                source,
                target,
                has_batch_size,
                original: original.clone(),
                converted: PathBuf::new(),
                warning: saved.warnings().first().map(ToString::to_string),
            };
            trial.converted = folder.join(trial.name() + ".zip");
            fs::write(&trial.converted, zip)?;
            trials.push(trial);
        }
    }
    Ok(trials)
}

fn convert(
    file: &Path,
    source: Release,
    target: Release,
    batch_size: Option<NonZeroUsize>,
) -> Result<(Vec<u8>, Saved)> {
    let model = Model::load_with(file, &ReadOptions::new().with_written_by(source))?;
    let options = WriteOptions::new().with_release(target).with_batch_size(batch_size);

    let mut zip = Vec::new();
    let saved = model.write_with(&mut zip, &SaveOptions::new().with_write_options(options))?;
    Ok((zip, saved))
}

impl Trial {
    fn name(&self) -> String {
        let suffix = if self.has_batch_size { "" } else { "-without-batch-size" };
        format!("{}-{}{suffix}", self.source, self.case)
    }

    fn judge(&self) -> Result<()> {
        if let Ok(error) = fs::read_to_string(self.converted.with_extension("error")) {
            bail!("DL4J threw {error}");
        }
        if let Some(warning) = &self.warning {
            ensure!(warning.starts_with("training will differ"), "unexpected: {warning}");
            let may_be_inexact = !self.has_batch_size || INEXACT.contains(&self.case.as_str());
            ensure!(may_be_inexact, "it should be exact, but: {warning}");
        }

        let must_be_equal =
            self.has_batch_size && EQUAL_DESPITE_WARNING.contains(&self.case.as_str());
        match (self.difference()?, self.warning.as_ref().filter(|_| !must_be_equal)) {
            (Some(difference), None) => bail!("{difference}, and no warning explains it"),
            (None, Some(_)) if self.case == SOMETIMES_EQUAL => Ok(()),
            (None, Some(warning)) => bail!("it trains on alike, and yet: {warning}"),
            _ => Ok(()),
        }
    }

    /// How training went on otherwise in the target than in the source, if it did.
    fn difference(&self) -> Result<Option<String>> {
        // Releases draw other random numbers, so all that compares is whether chance has a part.
        if self.case.contains("random") {
            let was_random = depends_on_seed(&self.original)?;
            let is_random = depends_on_seed(&self.converted)?;
            if was_random || is_random {
                let difference =
                    format!("chance had a part: {was_random}, and has one: {is_random}");
                return Ok((was_random != is_random).then_some(difference));
            }
        }

        // Converting brings the source's weights into the target's layout.
        let later = self.original.with_extension("later");
        let expected = Model::from_bytes(&convert(&later, self.source, self.target, None)?.0)?;
        let trained = Model::load(self.converted.with_extension("later"))?;
        let distance = distance(&expected, &trained)?;
        Ok((distance > BOUND).then(|| format!("the weights differ by {distance:.1e}")))
    }
}

fn depends_on_seed(model: &Path) -> Result<bool> {
    let first = Model::load(model.with_extension("later"))?;
    let second = Model::load(model.with_extension("reseeded"))?;
    Ok(distance(&first, &second)? > BOUND)
}

/// The largest difference between two models' weights, which must be numbers.
fn distance(first: &Model, second: &Model) -> Result<f64> {
    for model in [first, second] {
        let is_finite = model.coefficients().scalars().all(|value| value.to_f64().is_finite());
        ensure!(is_finite, "training diverged");
    }
    Ok(compare(first.coefficients(), second.coefficients(), Tolerance::EXACT)?.max_abs_diff())
}
