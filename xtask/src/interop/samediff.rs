//! A SameDiff graph for each operation, which DL4J builds and runs, and we run and export.

use std::fmt::Write;
use std::fs;
use std::path::Path;

use anyhow::Result;
use nd_core::Release;
use nd_files::nd_model_io::samediff::SameDiff;
use walkdir::WalkDir;

use crate::dl4j::Dl4j;
use crate::python;
use crate::shell::{empty_work_folder, root};

const JUDGES: [Release; 2] = [Release::M2_1, Release::Beta7];

pub fn run(real_models: Option<&Path>) -> Result<()> {
    let folder = empty_work_folder("samediff")?;
    let real_graphs = real_models.map(list_graphs).transpose()?.unwrap_or_default();
    for release in JUDGES {
        let graphs = folder.join(release.name());
        fs::create_dir(&graphs)?;
        fs::write(graphs.join("real.tsv"), &real_graphs)?;
        Dl4j::prepare(release)?.run_small("samediff", &graphs)?;
    }

    let arguments = [folder, root().join("docs/samediff.md")];
    print!("{}", python::run_script(&python::environment()?, "samediff_peer.py", &arguments)?);
    Ok(())
}

/// A line for each SameDiff file below a folder: its path, and then its outputs.
fn list_graphs(folder: &Path) -> Result<String> {
    let mut lines = String::new();
    for entry in WalkDir::new(folder.canonicalize()?).sort_by_file_name() {
        let path = entry?.into_path();
        if let Ok(saved) = SameDiff::load(&path) {
            writeln!(lines, "{}\t{}", path.display(), saved.graph().outputs()?.join("\t"))?;
        }
    }
    Ok(lines)
}
