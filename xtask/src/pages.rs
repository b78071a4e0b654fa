//! The pages of `nd view`, driven in a real browser.

use std::fs;
use std::path::Path;

use anyhow::Result;
use nd_core::Release;

use crate::bench::predictions::configurations;
use crate::python;
use crate::shell::{empty_work_folder, root};

pub fn run(real_files: Option<&Path>) -> Result<()> {
    let screenshots = empty_work_folder("pages")?;
    let resnet = screenshots.join("resnet.json");
    fs::write(&resnet, configurations::resnet_18(8).to_string())?;

    let fixtures = root().join("fixtures").join(Release::LATEST.name());
    let mut arguments = vec![fixtures, resnet, screenshots];
    if let Some(folder) = real_files {
        arguments.push(folder.canonicalize()?);
    }
    print!("pages: {}", python::run_script(&python::environment()?, "page_checks.py", &arguments)?);
    Ok(())
}
