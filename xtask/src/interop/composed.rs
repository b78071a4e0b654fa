//! Networks that DL4J composes at random, for the faults that lie between layers.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use nd_core::Release;

use crate::dl4j::Dl4j;
use crate::python;
use crate::shell::empty_work_folder;

/// Each composes networks, and runs the other's once we have converted them.
const JUDGES: [Release; 2] = [Release::M2_1, Release::Beta7];

pub fn run(first_seed: u32) -> Result<()> {
    let folder = empty_work_folder("composed")?;
    let mut judges = Vec::new();
    for release in JUDGES {
        let networks = seeded_folder(&folder, release, first_seed)?;
        let judge = Dl4j::prepare(release)?;
        run_java(&judge, "compose", &networks, "composed.json")?;
        judges.push(judge);
    }
    run_step("check", &folder)?;

    for (index, judge) in judges.iter().enumerate() {
        let writer = JUDGES[1 - index];
        let converted = folder.join(writer.name()).join(JUDGES[index].name());
        run_java(judge, "rerun", &converted, "rerun.json")?;
    }
    run_step("compare", &folder)
}

/// Each judge runs chosen and composed networks with masks, at their inner layers, and step by step.
pub fn run_with_masks(first_seed: u32) -> Result<()> {
    let folder = empty_work_folder("masks")?;
    for release in JUDGES {
        let networks = seeded_folder(&folder, release, first_seed)?;
        run_java(&Dl4j::prepare(release)?, "masks", &networks, "done")?;
    }
    print!("{}", python::run_script(&python::environment()?, "masks_peer.py", &[folder])?);
    Ok(())
}

fn seeded_folder(parent: &Path, release: Release, first_seed: u32) -> Result<PathBuf> {
    let folder = parent.join(release.name());
    fs::create_dir(&folder)?;
    fs::write(folder.join("seed.txt"), first_seed.to_string())?;
    Ok(folder)
}

/// After some of these networks, 1.0.0-M2.1 crashes while it exits. By then its report is written.
pub(super) fn run_java(judge: &Dl4j, program: &str, folder: &Path, report: &str) -> Result<()> {
    let outcome = judge.run(program, folder);
    if folder.join(report).exists() { Ok(()) } else { outcome }
}

fn run_step(step: &str, folder: &Path) -> Result<()> {
    let arguments = [step.into(), folder.to_owned()];
    print!("{}", python::run_script(&python::environment()?, "composed_peer.py", &arguments)?);
    Ok(())
}
