//! Files beyond 32-bit sizes, and the memory that the command needs for large ones.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use anyhow::{Result, ensure};
use nd_core::ndarray::Array1;
use nd_core::{Array, Code};
use nd_files::nd_model_io::Model;
use nd_files::nd_serde::nd4j;
use nd_files::nd_word2vec::Format;

use crate::bench::inputs::{chain, embeddings, matrix};
use crate::shell::{self, Run, build_xtask, empty_work_folder};

const MAX_PEAK: u64 = 100_000_000;

pub fn run() -> Result<()> {
    if cfg!(debug_assertions) {
        ensure!(Command::new(build_xtask(true)?).arg("big").status()?.success(), "a check failed");
        return Ok(());
    }
    for check in [streaming, long_array, large_model] {
        check(&empty_work_folder("big")?)?;
    }
    empty_work_folder("big")?;
    Ok(())
}

/// Inputs of 400 MB.
fn streaming(folder: &Path) -> Result<()> {
    nd4j::save(folder.join("array.bin"), &matrix(1_000_000, 100)?)?;
    embeddings(333_333, 300)?.save(folder.join("vectors.bin"), Format::Word2VecBinary)?;
    chain(4, 5_000)?.save(folder.join("model.zip"))?;

    let conversions = [
        ("array.bin", &["npy", "npz", "safetensors", "bin.gz", "csv"][..]),
        ("vectors.bin", &["npz", "safetensors", "txt"]),
        ("model.zip", &["zip"]),
    ];
    for (input, outputs) in conversions {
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

    lean(folder, "validate array.bin")?;
    lean(folder, "convert array.bin wide.npz --dtype uint16")?;
    lean(folder, "validate wide.npz")?;
    lean(folder, "convert wide.npz back.bin --dtype uint8")?;
    ensure!(nd4j::load(folder.join("back.bin"))? == array, "the array was converted wrongly");

    let warnings = lean(folder, "convert array.bin /dev/null --to binary-serde")?;
    ensure!(warnings.contains("DL4J cannot load"), "there is no warning of the size");
    Ok(())
}

fn large_model(folder: &Path) -> Result<()> {
    let model = chain(1, 33_000)?;
    let path = folder.join("model.zip");
    let saved = model.save(&path)?;
    let has_warning = saved.warnings().iter().any(|warning| warning.code() == Code::Compatibility);
    ensure!(has_warning, "there is no warning of the size");
    let is_same = Model::load(&path)?.coefficients() == model.coefficients();
    ensure!(is_same, "the model came back changed");
    drop(model);

    lean(folder, "validate model.zip")?;
    lean(folder, "model edit model.zip copy.zip --strip-updater")?;
    lean(folder, "validate copy.zip")?;
    // Java's streaming reader verifies each entry's size and checksum on its way.
    let listed =
        shell::run(Command::new("jar").arg("tv").stdin(fs::File::open(folder.join("copy.zip"))?))?;
    ensure!(listed.contains("4356132"), "Java lists {listed}");
    fs::remove_file(folder.join("copy.zip"))?;

    nd(folder, "convert model.zip weights.safetensors")?;
    nd(folder, "diff model.zip weights.safetensors")?;
    nd(folder, "convert model.zip model.onnx")?;
    let external_len = fs::metadata(folder.join("model.onnx.data"))?.len();
    ensure!(external_len > 1 << 32, "the external data is too short");
    Ok(())
}

/// Like [`nd`], and fails if the command held much.
fn lean(folder: &Path, arguments: &str) -> Result<String> {
    let Run { warnings, peak } = nd(folder, arguments)?;
    ensure!(peak < MAX_PEAK, "nd {arguments} needed {peak} bytes");
    Ok(warnings)
}

/// Runs the command, and watches its memory.
pub fn nd(folder: &Path, arguments: &str) -> Result<Run> {
    let mut command = Command::new(std::env::current_exe()?.with_file_name("nd"));
    command.current_dir(folder).args(arguments.split(' '));

    let start = Instant::now();
    let Run { warnings, peak } = shell::watch(&mut command)?;
    println!("{:>6.1} s {:>5} MB  nd {arguments}", start.elapsed().as_secs_f64(), peak / 1_000_000);
    Ok(Run { warnings, peak })
}
