//! Tables in `docs/` that a chore writes.

use std::fs;

use anyhow::{Context, Result, ensure};

use crate::shell::root;

/// Replaces the table after the comment that names `task`; or with `check`, fails if it is stale.
pub fn set_table(page: &str, task: &str, table: &str, check: bool) -> Result<()> {
    let path = root().join("docs").join(page);
    let old = fs::read_to_string(&path)?;
    let mark = format!("<!-- Written by `cargo xtask {task}`. -->\n");
    let (before, rest) = old.split_once(&mark).with_context(|| format!("{page} lacks {mark}"))?;
    let after = rest.split_inclusive('\n').skip_while(|line| line.starts_with('|'));
    let new = format!("{before}{mark}{table}{}", after.collect::<String>());

    if check {
        ensure!(new == old, "docs/{page} is stale; `cargo xtask {task}` now gives:\n{table}");
    } else {
        fs::write(path, new)?;
    }
    Ok(())
}
