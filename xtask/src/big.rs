//! Files beyond 32-bit sizes, and the memory that the command needs for large ones.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use nd_core::ndarray::Array1;
use nd_core::{Array, Code};
use nd_files::nd_model_io::Model;
use nd_files::nd_serde::nd4j;
use nd_files::nd_word2vec::Format;

use crate::bench::inputs::{chain, embeddings, matrix};
use crate::shell::{self, build_xtask, empty_work_folder};

const MAX_PEAK: u64 = 100_000_000;

pub fn run() -> Result<()> {
    if cfg!(debug_assertions) {
        ensure!(Command::new(build_xtask(true)?).arg("big").status()?.success(), "a check failed");
        return Ok(());
    }
    for check in [streaming, long_array, large_model] {
        check(&empty_work_folder("big")?)?;
    }
    empty_work_folder("big").map(drop)
}

/// Inputs of 400 MB.
fn streaming(folder: &Path) -> Result<()> {
    nd4j::save(folder.join("array.bin"), &matrix(1_000_000, 100)?)?;
    embeddings(333_333, 300)?.save(folder.join("vectors.bin"), Format::Word2VecBinary)?;
    chain(4, 5_000)?.save(folder.join("model.zip"))?;
    for (input, outputs) in [
        ("array.bin", &["npy", "npz", "safetensors", "bin.gz", "csv"][..]),
        ("vectors.bin", &["npz", "safetensors", "txt"]),
        ("model.zip", &["zip"]),
    ] {
        lean(folder, &format!("inspect {input} --stats"))?;
        lean(folder, &format!("validate {input}"))?;
        for extension in outputs {
            lean(folder, &format!("convert {input} output.{extension}"))?;
            lean(folder, &format!("validate output.{extension}"))?;
            fs::remove_file(folder.join(format!("output.{extension}")))?;
        }
    }
    Ok(())
}

fn long_array(folder: &Path) -> Result<()> {
    let array = Array::from(Array1::from_shape_fn((1 << 31) + 1000, |index| (index % 251) as u8));
    nd4j::save(folder.join("array.bin"), &array)?;
    ensure!(nd4j::load(folder.join("array.bin"))? == array, "the array came back changed");
    for arguments in [
        "validate array.bin",
        "convert array.bin wide.npz --dtype uint16",
        "validate wide.npz",
        "convert wide.npz back.bin --dtype uint8",
    ] {
        lean(folder, arguments)?;
    }
    ensure!(nd4j::load(folder.join("back.bin"))? == array, "the array was converted wrongly");
    let warnings = lean(folder, "convert array.bin /dev/null --to binary-serde")?;
    ensure!(warnings.contains("DL4J cannot load"), "there is no warning of the size");
    Ok(())
}

fn large_model(folder: &Path) -> Result<()> {
    let (model, path) = (chain(1, 33_000)?, folder.join("model.zip"));
    let saved = model.save(&path)?;
    ensure!(
        saved.warnings().iter().any(|own| own.code() == Code::Compatibility),
        "there is no warning of the size"
    );
    ensure!(
        Model::load(&path)?.coefficients() == model.coefficients(),
        "the model came back changed"
    );
    drop(model);
    for arguments in
        ["validate model.zip", "model edit model.zip copy.zip --strip-updater", "validate copy.zip"]
    {
        lean(folder, arguments)?;
    }
    // Java's streaming reader verifies each entry's size and checksum on its way.
    let listed =
        shell::run(Command::new("jar").arg("tv").stdin(fs::File::open(folder.join("copy.zip"))?))?;
    ensure!(listed.contains("4356132"), "Java lists {listed}");
    fs::remove_file(folder.join("copy.zip"))?;
    for arguments in [
        "convert model.zip weights.safetensors",
        "diff model.zip weights.safetensors",
        "convert model.zip model.onnx",
    ] {
        nd(folder, arguments)?;
    }
    ensure!(
        fs::metadata(folder.join("model.onnx.data"))?.len() > 1 << 32,
        "the external data is too short"
    );
    Ok(())
}

/// Like [`nd`], and fails if the command held much.
fn lean(folder: &Path, arguments: &str) -> Result<String> {
    let (warnings, peak) = nd(folder, arguments)?;
    ensure!(peak < MAX_PEAK, "nd {arguments} needed {peak} bytes");
    Ok(warnings)
}

/// Runs the command, and gives its warnings and its peak of resident memory.
fn nd(folder: &Path, arguments: &str) -> Result<(String, u64)> {
    let mut command = Command::new(std::env::current_exe()?.with_file_name("nd"));
    command
        .current_dir(folder)
        .args(arguments.split(' '))
        .stdout(Stdio::null())
        .stderr(Stdio::piped());
    let (start, mut child, mut peak) = (Instant::now(), command.spawn()?, None);
    while child.try_wait()?.is_none() {
        peak = shell::peak_bytes(child.id()).ok().or(peak);
        std::thread::sleep(Duration::from_millis(1));
    }
    let (done, peak) = (child.wait_with_output()?, peak.context("no peak was seen")?);
    let warnings = String::from_utf8(done.stderr)?;
    ensure!(done.status.success(), "nd {arguments}: {warnings}");
    println!("{:>6.1} s {:>5} MB  nd {arguments}", start.elapsed().as_secs_f64(), peak / 1_000_000);
    Ok((warnings, peak))
}
