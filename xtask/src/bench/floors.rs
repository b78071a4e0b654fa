//! The least that each job has to do.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use anyhow::Result;
use nd_files::nd_model_io::ModelArchive;
use nd_io::zip::{Archive, Entry};
use nd_io::{Blob, Context, parallel};

use super::Job;
use super::inputs::Inputs;
use super::measure::{Measurement, measure_alone};
use super::ours::{self, Fresh};

pub fn run(job: Job, inputs: &Inputs) -> Result<Measurement> {
    let input = inputs.path(input_of(job));
    let output = inputs.path("output");
    match job {
        Job::ReadArray
        | Job::LoadBinary
        | Job::LoadText
        | Job::NearestCommand
        | Job::ManyWords
        | Job::ReadTable => measure_alone(|| read(&input)),
        Job::RunModel | Job::ExportModel | Job::ViewModel => {
            let mut archive = ModelArchive::open(&input)?;
            let without_state = inputs.path("edited.zip");
            archive.remove_updater();
            archive.save(&without_state)?;
            ours::open_model(job, &without_state)
        }
        Job::ManyBatches | Job::Pictures => measure_alone(|| read_folder(&input)),
        Job::LoadModel
        | Job::ValidateModel
        | Job::ExportTensor
        | Job::LoadZip
        | Job::ManyLayers => measure_alone(|| inflate(&input)),
        Job::WriteArray | Job::SaveModel | Job::SaveZip | Job::WriteTable => {
            let bytes = fs::read(input)?;
            measure_alone(|| Ok(fs::write(&output, &bytes).map(|()| Fresh(&output))?))
        }
        Job::StripUpdater | Job::AddNormalizer => {
            let mut archive = ModelArchive::open(&input)?;
            let like_result = inputs.path("edited.zip");
            if job == Job::StripUpdater {
                archive.remove_updater();
            }
            archive.save(&like_result)?;
            measure_alone(|| Ok(fs::copy(&like_result, &output).map(|_| Fresh(&output))?))
        }
        Job::Fit | Job::Transform | Job::Nearest | Job::ManyQueries => {
            let mut bytes = nd_core::internal::zeroed_vec(fs::metadata(&input)?.len() as usize)?;
            File::open(input)?.read_exact(&mut bytes)?;
            measure_alone(|| pass(&mut bytes, job == Job::Transform))
        }
    }
}

fn input_of(job: Job) -> &'static str {
    match job {
        Job::ReadArray | Job::WriteArray | Job::Fit | Job::Transform => "array.bin",
        Job::LoadModel
        | Job::ValidateModel
        | Job::RunModel
        | Job::ExportModel
        | Job::ViewModel
        | Job::SaveModel
        | Job::StripUpdater
        | Job::AddNormalizer => "model.zip",
        Job::LoadBinary | Job::Nearest | Job::ManyQueries | Job::NearestCommand => "vectors.bin",
        Job::LoadText => "vectors.txt",
        Job::LoadZip | Job::SaveZip => "vectors.zip",
        Job::ManyBatches => "batches",
        Job::ManyWords => "words.bin",
        Job::ManyLayers => "layers.zip",
        Job::ExportTensor => "tensor.zip",
        Job::ReadTable | Job::WriteTable => "table.csv",
        Job::Pictures => "pictures",
    }
}

fn read(path: &Path) -> Result<()> {
    let mut file = File::open(path)?;
    let mut buffer = vec![0; 256 << 10];
    while file.read(&mut buffer)? > 0 {}
    Ok(())
}

fn read_folder(folder: &Path) -> Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.file_type()?.is_dir() {
            read_folder(&entry.path())?;
        } else {
            fs::read(entry.path())?;
        }
    }
    Ok(())
}

fn inflate(path: &Path) -> Result<()> {
    let zip = Archive::open(&Blob::open(path, &Context::default())?)?;
    Ok(parallel::map(zip.entries().iter().collect(), u64::MAX, Entry::check).map(drop)?)
}

/// Touches every byte once, on all threads.
fn pass(bytes: &mut [u8], changes: bool) -> Result<Vec<u8>> {
    let touch = |part: &mut [u8]| {
        if changes {
            for byte in part {
                *byte ^= 1;
            }
            return Ok(0);
        }
        Ok(part.iter().fold(0, |all, byte| all ^ byte))
    };
    Ok(parallel::map(bytes.chunks_mut(8 << 20).collect(), u64::MAX, touch)?)
}
