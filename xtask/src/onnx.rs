//! Our ONNX exports and predictions, beside what each release of DL4J computes.

use std::path::Path;

use anyhow::{Context, Result};
use nd_core::Release;

use crate::dl4j::{Dl4j, RELEASES};
use crate::shell::empty_work_folder;
use crate::{docs, python};

pub fn run(real_models: Option<&Path>, check: bool) -> Result<()> {
    let predictions = empty_work_folder("predictions")?;
    for release in RELEASES.into_iter().filter(|&release| release >= Release::V0_7_2) {
        Dl4j::prepare(release)?.run("predictions", &predictions.join(release.name()))?;
    }

    let mut folders = vec![predictions];
    if let Some(folder) = real_models {
        folders.push(folder.canonicalize()?);
    }
    let printed = python::run_script(&python::environment()?, "onnx_peer.py", &folders)?;
    let (counts, table) = printed.split_once('\n').context("the script printed no table")?;
    println!("ONNX: {counts}");
    docs::set_table("onnx.md", "onnx", table, check)
}
