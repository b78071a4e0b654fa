//! The command on damaged files, with little memory and little time.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use nd_io::parallel;
use nd_stress::{Mutator, TARGETS, Target};

use crate::shell::{build_nd, empty_work_folder};

const CONFINED: &str = r#"ulimit -v 1048576; exec timeout 5 "$@""#;
const COMMANDS: [&str; 3] = ["inspect --stats", "validate", "convert --force"];

pub fn run(copies: usize, seed: u64) -> Result<()> {
    let (nd, folder) = (build_nd()?, empty_work_folder("hostile")?);
    let attack = |target: Target| {
        let (seeds, mut mutator, mut faults) = (target.seeds(), Mutator::new(seed), Vec::new());
        for copy in 0..copies {
            let file = folder.join(format!("{}-{copy}", target.name));
            fs::write(&file, target.file(&mutator.damage(&seeds)))?;
            let found = faults_with(&nd, &file, &folder.join(format!("{}.npz", target.name)))?;
            if found.is_empty() {
                fs::remove_file(file)?;
            }
            faults.extend(found);
        }
        Ok(faults)
    };
    let faults = parallel::map(TARGETS.into(), u64::MAX, attack)?.concat();
    ensure!(faults.is_empty(), "{}", faults.join("\n"));
    println!(
        "{} damaged files, {} commands on each: all ended well",
        copies * TARGETS.len(),
        COMMANDS.len()
    );
    Ok(())
}

fn faults_with(nd: &Path, file: &Path, output: &Path) -> std::io::Result<Vec<String>> {
    let mut faults = Vec::new();
    for arguments in COMMANDS {
        let mut command = Command::new("sh");
        command.args(["-c", CONFINED, "sh"]).arg(nd).args(arguments.split(' ')).arg(file);
        let done = command.args(arguments.starts_with("convert").then_some(output)).output()?;
        let text = String::from_utf8_lossy(&[done.stdout, done.stderr].concat()).into_owned();
        let is_raw = text.contains(|symbol: char| symbol.is_control() && symbol != '\n');
        // Nothing in so small a file justifies running out of memory.
        if !matches!(done.status.code(), Some(0 | 1 | 3)) || is_raw || text.contains(" memory") {
            faults.push(format!(
                "nd {arguments} {}: {}: {text:.300?}",
                file.display(),
                done.status
            ));
        }
    }
    Ok(faults)
}
