//! Times predictions on Spark beside a pandas UDF over onnxruntime.

use std::path::Path;
use std::process::Command;

use anyhow::Result;

use super::predictions;
use crate::shell::{empty_work_folder, run};
use crate::{python, wheel};

/// `program` is the build of xtask that makes the model. Gives the table.
pub(super) fn run_all(program: &Path, is_tiny: bool) -> Result<String> {
    let wheel = wheel::build(!is_tiny)?;
    let interpreter = wheel::install_alone(&wheel, &empty_work_folder("bench/spark-python")?)?;
    wheel::install_spark(&wheel, &interpreter, &["onnxruntime"])?;

    let rows = if is_tiny { "5000" } else { "5000000" };
    let mut command = Command::new(&interpreter);
    command.current_dir(empty_work_folder("bench/spark")?).arg("-B");
    command.arg(python::script("bench_spark.py"));
    run(command.arg(predictions::dense_model(program, is_tiny)?).arg(rows))
}
