//! Holding today's listings to the copies in `api/released/`, which no chore writes.

use std::fs;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::promises;
use crate::shell::{self, root};

/// The commit that was released.
const COMMIT: &str = "2297281b075bdf11670f2a17682cbac9d228b1f8";

/// Each copy with its SHA-256. These never change.
const COPIES: [(&str, &str); 9] = [
    ("commands.txt", "e025eebeadc44e6515bfc31f9e189029598d8f1ca04b43cc25ec882d565b572d"),
    ("nd-core.txt", "bcd51c4cfabbcdf3efc5c2baf85a5b7f4a6473085c6081ff71f3d041c701b16d"),
    ("nd-files.txt", "b31cfa794c4a302211a26419c0d478c325f8d95c12cb166369e9233037b74649"),
    ("nd-model-io.txt", "66c8b19d5dd0fa77bf7ca645e52d1bebd7af956585b5e427719d2b9f942448b6"),
    ("nd-normalize.txt", "3f50602117f9541f12f9928afcbdfc3090096d12ff257764b7803238e992b1e5"),
    ("nd-onnx.txt", "bd17b57c4a4880100fae35dd5c0464dc5f6ab8d59b7b712c1d74f562f26078d7"),
    ("nd-serde.txt", "2008709154c13362ce01df5e340afce50f36d38243a082aa95f2b54240417f85"),
    ("nd-tool.txt", "4e28acfd497c9ae5b846d0975b42365f59bf3f3885f453ffa25c03d89cf440e0"),
    ("nd-word2vec.txt", "d11d54df525cfb68c731b96726c5b81fae78c87af78c9e2c198bc129f65115f3"),
];

/// Fails if a copy is not what was released, or something that it lists is gone.
pub fn check() -> Result<()> {
    for (name, digest) in COPIES {
        check_copy(name, digest)?;
    }
    check_promises()
}

fn check_copy(name: &str, digest: &str) -> Result<()> {
    let path = copy_path(name);
    let printed = shell::run(Command::new("sha256sum").current_dir(root()).arg(&path))?;
    ensure!(printed.starts_with(digest), "{path} is not what was released; restore it");

    // Where the history is at hand, not even a new digest can hide a change.
    let mut git = Command::new("git");
    git.current_dir(root()).args(["show", &format!("{COMMIT}:{}", listing_path(name))]);
    if let Ok(original) = shell::run(&mut git) {
        ensure!(read(&path)? == original, "{path} is not what commit {COMMIT} has; restore it");
    }
    Ok(())
}

fn check_promises() -> Result<()> {
    let mut broken = Vec::new();
    for (name, _) in COPIES {
        let parse = match name {
            "commands.txt" => promises::of_flags,
            "nd-tool.txt" => promises::of_runs,
            _ => promises::of_items,
        };
        let released = parse(&read(&copy_path(name))?);
        ensure!(!released.is_empty(), "{} promises nothing", copy_path(name));
        broken.extend(promises::broken(released, &parse(&read(&listing_path(name))?)));
    }
    ensure!(
        broken.is_empty(),
        "programs rely on these, which were released and are gone:\n{}",
        broken.join("\n")
    );
    Ok(())
}

fn copy_path(name: &str) -> String {
    format!("api/released/{name}")
}

/// The listing that a copy was made from, and that other checks keep up to date.
fn listing_path(name: &str) -> String {
    if name == "commands.txt" { "docs/commands.md".to_owned() } else { format!("api/{name}") }
}

fn read(path: &str) -> Result<String> {
    fs::read_to_string(root().join(path)).with_context(|| format!("cannot read {path}"))
}

#[cfg(target_os = "linux")]
#[test]
fn all_that_was_released_is_still_listed() -> Result<()> {
    check()
}
