//! Models as PyTorch modules, before and after some training there, beside what DL4J computes.

use std::fs;
use std::path::Path;

use anyhow::Result;
use nd_core::Release;

use super::composed::run_java;
use crate::dl4j::Dl4j;
use crate::shell::empty_work_folder;
use crate::{python, wheel};

pub fn run(real_models: Option<&Path>) -> Result<()> {
    let folder = empty_work_folder("torch")?;
    let judge = Dl4j::prepare(Release::LATEST)?;
    judge.run_small("predictions", &folder.join(Release::LATEST.name()))?;

    let composed = folder.join("composed");
    fs::create_dir(&composed)?;
    fs::write(composed.join("seed.txt"), "0")?;
    run_java(&judge, "compose", &composed, "composed.json")?;

    let interpreter = wheel::with_torch()?;
    let real_models = real_models.map(Path::canonicalize).transpose()?;
    let run_step = |step: &str| -> Result<()> {
        let mut arguments = vec![step.into(), folder.clone()];
        arguments.extend(real_models.clone());
        print!("{}", python::run_script(&interpreter, "torch_peer.py", &arguments)?);
        Ok(())
    };
    run_step("train")?;
    run_java(&judge, "rerun", &folder.join("trained"), "rerun.json")?;
    run_step("compare")
}
