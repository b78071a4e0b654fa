//! Has DL4J write the fixtures, and compares them with the committed ones.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use nd_core::Release;
use serde_json::Value;
use walkdir::WalkDir;

use crate::dl4j::{Dl4j, RELEASES};
use crate::shell::{empty_work_folder, root};

const MAX_BYTES: usize = 5_000_000;

/// DL4J's matrix products round differently on different processors, by far less than this.
const ROUNDING: f64 = 1e-5;

type Files = BTreeMap<PathBuf, Vec<u8>>;

pub fn check(only: &[Release]) -> Result<()> {
    let stale: Vec<_> =
        stale_fixtures(only)?.into_keys().map(|path| path.display().to_string()).collect();
    ensure!(stale.is_empty(), "stale fixtures; run `cargo xtask golden`:\n{}", stale.join("\n"));
    check_size()
}

pub fn update(only: &[Release]) -> Result<()> {
    let stale = stale_fixtures(only)?;
    for (path, fresh) in &stale {
        match fresh {
            Some(bytes) => {
                fs::create_dir_all(path.parent().context("a fixture lies in a folder")?)?;
                fs::write(path, bytes)?;
            }
            None => fs::remove_file(path)?,
        }
    }
    println!("changed {} files", stale.len());
    check_size()
}

fn check_size() -> Result<()> {
    let files = read_folder(&root().join("fixtures"))?;
    let bytes: usize = files.values().map(Vec::len).sum();
    ensure!(bytes < MAX_BYTES, "the fixtures take {bytes} bytes, and must stay under {MAX_BYTES}");
    println!("{} fixtures are up to date ({bytes} bytes)", files.len());
    Ok(())
}

/// Each committed path that is stale, with what it should hold, if anything.
fn stale_fixtures(only: &[Release]) -> Result<BTreeMap<PathBuf, Option<Vec<u8>>>> {
    let mut stale = BTreeMap::new();
    for release in RELEASES {
        if !only.is_empty() && !only.contains(&release) {
            continue;
        }
        println!("DL4J {release}");
        let output = empty_work_folder(&format!("golden/{release}"))?;
        Dl4j::prepare(release)?.run("golden", &output)?;

        let home = root().join("fixtures").join(release.name());
        let committed = read_folder(&home)?;
        let fresh = read_folder(&output)?;
        for path in committed.keys().chain(fresh.keys()).collect::<BTreeSet<_>>() {
            if !is_current(path, &committed, &fresh) {
                stale.insert(home.join(path), fresh.get(path).cloned());
            }
        }
    }
    Ok(stale)
}

/// Bytes must be equal, but for rounding in what DL4J computed: the values under a report's key
/// `computed`, and a file whose report says `trained`, for which the report stands in.
fn is_current(path: &Path, committed: &Files, fresh: &Files) -> bool {
    let (Some(old), Some(new)) = (committed.get(path), fresh.get(path)) else { return false };
    if old == new {
        return true;
    }

    // A group is a folder of fixtures. Its index lies beside it, and has their reports.
    let group = path.parent().filter(|group| !group.as_os_str().is_empty());
    let index = group.map_or(path.to_owned(), |group| group.with_extension("json"));
    let reports = |files: &Files| serde_json::from_slice::<Value>(files.get(&index)?).ok();
    let (Some(old_reports), Some(new_reports)) = (reports(committed), reports(fresh)) else {
        return false;
    };

    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let may_differ = group.is_none() || new_reports[&*name]["trained"] == true;
    may_differ && agree(&old_reports, &new_reports, 0.0)
}

fn agree(old: &Value, new: &Value, tolerance: f64) -> bool {
    match (old, new) {
        (Value::Object(old), Value::Object(new)) => {
            let is_trained = new.contains_key("trained");
            let tolerance =
                |key: &str| if is_trained || key == "computed" { ROUNDING } else { tolerance };
            old.keys().eq(new.keys())
                && old.iter().all(|(key, value)| agree(value, &new[key], tolerance(key)))
        }
        (Value::Array(old), Value::Array(new)) => {
            old.len() == new.len()
                && old.iter().zip(new).all(|(old, new)| agree(old, new, tolerance))
        }
        _ if old == new => true,
        _ => match (old.as_f64(), new.as_f64()) {
            (Some(old), Some(new)) => (old - new).abs() < tolerance * old.abs().max(1.0),
            _ => false,
        },
    }
}

fn read_folder(folder: &Path) -> Result<Files> {
    let mut files = Files::new();
    if !folder.exists() {
        return Ok(files);
    }

    for entry in WalkDir::new(folder) {
        let entry = entry?;
        if entry.file_type().is_file() {
            files.insert(entry.path().strip_prefix(folder)?.to_owned(), fs::read(entry.path())?);
        }
    }
    Ok(files)
}
