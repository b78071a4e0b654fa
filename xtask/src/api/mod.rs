//! The public API of the crates, as text in `api/`.

mod promises;
mod released;

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use anyhow::{Result, ensure};

use crate::shell::{self, cargo, empty_work_folder, root, work_folder};

/// The crates whose API is promised.
const CRATES: [&str; 8] = [
    "nd-core",
    "nd-serde",
    "nd-normalize",
    "nd-word2vec",
    "nd-model-io",
    "nd-onnx",
    "nd-files",
    "nd-view",
];

/// Stable rustdoc writes JSON only when it acts as nightly. Set for Cargo, the variable would have
/// every macro rebuilt, and all that uses one.
const NIGHTLY_RUSTDOC: &str = "#!/bin/sh\nRUSTC_BOOTSTRAP=1 exec rustdoc \"$@\"\n";

pub fn run(check: bool) -> Result<()> {
    write_rustdoc_json()?;

    let mut changes = Vec::new();
    for name in CRATES {
        let path = root().join(format!("api/{name}.txt"));
        let recorded = fs::read_to_string(&path).unwrap_or_default();
        let current = items(name)?;
        changes.extend(only_in(&recorded, &current).map(|line| format!("- {line}")));
        changes.extend(only_in(&current, &recorded).map(|line| format!("+ {line}")));
        if !check {
            fs::write(path, current)?;
        }
    }
    ensure!(
        !check || changes.is_empty(),
        "the API has changed; `cargo xtask api` records it:\n{}",
        changes.join("\n")
    );
    released::check()
}

fn write_rustdoc_json() -> Result<()> {
    let rustdoc = empty_work_folder("api")?.join("rustdoc");
    fs::write(&rustdoc, NIGHTLY_RUSTDOC)?;
    fs::set_permissions(&rustdoc, Permissions::from_mode(0o755))?;

    let mut doc = cargo("doc --quiet --lib --no-deps --all-features");
    doc.args(CRATES.map(|name| format!("--package={name}")))
        .env("RUSTDOC", rustdoc)
        .env("RUSTDOCFLAGS", "-Zunstable-options --output-format=json");
    shell::run(&mut doc)?;
    Ok(())
}

/// The lines of `text` that `reference` lacks.
fn only_in<'a>(text: &'a str, reference: &'a str) -> impl Iterator<Item = &'a str> {
    text.lines().filter(|&line| reference.lines().all(|known| known != line))
}

/// One line for each item. Of the automatic traits, only those that programs rely on are listed.
fn items(name: &str) -> Result<String> {
    let json = work_folder("").with_file_name(format!("doc/{}.json", name.replace('-', "_")));
    let api = public_api::Builder::from_rustdoc_json(json).omit_blanket_impls(true).build()?;
    let is_noise = |line: &String| {
        ["Freeze for", "Unpin for", "UnwindSafe for"].iter().any(|marker| line.contains(marker))
    };
    Ok(api.items().map(|item| format!("{item}\n")).filter(|line| !is_noise(line)).collect())
}
