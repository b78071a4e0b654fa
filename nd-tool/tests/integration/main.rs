//! Tests through the crate's interface.

#![allow(clippy::unwrap_used)]

mod contract;
mod data;
#[cfg(feature = "predict")]
mod evaluating;
#[cfg(feature = "predict")]
mod graphs;
#[cfg(feature = "predict")]
mod importing;
mod inspecting;
#[cfg(unix)]
mod manual;
#[cfg(feature = "predict")]
mod masks;
mod models;
mod pictures;
mod predicting;
#[cfg(target_os = "linux")]
mod safety;
mod sequences;
#[cfg(unix)]
mod snapshots;
mod validating;
mod vectors;
mod viewing;

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};

use nd_files::Release;
use serde_json::Value;
use tempfile::TempDir;

/// A folder to run the command in.
struct Sandbox(TempDir);

impl Sandbox {
    /// Starts with copies of fixtures of the newest release, under their own names.
    fn with(fixtures: &[&str]) -> Self {
        let sandbox = Self(tempfile::tempdir().unwrap());
        for fixture in fixtures.iter().map(|path| nd_testkit::fixture(Release::LATEST, path)) {
            sandbox.write(&fixture.name, fixture.bytes());
        }
        sandbox
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_nd"));
        command.current_dir(self.0.path()).args(arguments.split(' '));
        command
    }

    /// Asserts the exit status, and returns the standard output and the standard error.
    #[track_caller]
    fn run(&self, arguments: &str, status: i32) -> (String, String) {
        let Output { status: actual, stdout, stderr } = self.command(arguments).output().unwrap();
        let [stdout, stderr] = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert_eq!(actual.code(), Some(status), "nd {arguments}\n{stdout}{stderr}");
        (stdout, stderr)
    }

    #[track_caller]
    fn ok(&self, arguments: &str) -> String {
        self.run(arguments, 0).0
    }

    #[track_caller]
    fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.ok(&format!("{arguments} --json"))).unwrap()
    }
}
