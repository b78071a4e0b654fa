//! The `nd` command, which the wheel's script runs.

use std::ffi::OsString;
use std::io::{self, Write};
use std::panic::catch_unwind;

use pyo3::prelude::*;

/// What a Rust program exits with after a panic.
const PANICKED: u8 = 101;

/// Does for the command what Rust's runtime does around `main`.
#[pyfunction]
pub fn run_command(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    let status = py.detach(|| catch_unwind(|| nd_tool::run(arguments)));
    // The runtime too passes over a failure here.
    let _ = io::stdout().flush();
    status.unwrap_or(PANICKED)
}
