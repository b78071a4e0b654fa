//! The files that DL4J wrote, with its reports on them.

use std::path::{Path, PathBuf};
use std::{fmt, fs};

use nd_core::internal::{Buffer, Layout};
use nd_core::{Array, Order, ReadOptions, Release, Scalar};
use nd_io::zip::Archive;
use nd_io::{Blob, Context};
use serde_json::{Map, Value};

/// A file that a release of DL4J wrote, and what DL4J said of it.
#[derive(Clone, Debug)]
pub struct Fixture {
    /// The release that wrote it.
    pub release: Release,
    /// The file's name.
    pub name: String,
    /// Where it is.
    pub path: PathBuf,
    /// DL4J's report.
    pub report: Value,
}

impl Fixture {
    /// The file's bytes.
    pub fn bytes(&self) -> Vec<u8> {
        fs::read(&self.path).unwrap()
    }

    /// The name of its format.
    pub fn format(&self) -> &str {
        self.report["format"].as_str().unwrap()
    }

    /// The tensors that DL4J saw in it.
    pub fn tensors(&self) -> Vec<(String, Array)> {
        tensors_in(&self.report)
    }

    /// The tensors of a part of the report, such as `inputs`.
    pub fn part(&self, key: &str) -> Vec<(String, Array)> {
        tensors_in(&self.report[key])
    }

    /// Options that name the release that wrote it.
    pub fn written_by(&self) -> ReadOptions {
        ReadOptions::new().with_written_by(self.release)
    }
}

impl fmt::Display for Fixture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.release, self.name)
    }
}

/// Every fixture of a group such as `arrays`, from every release.
pub fn fixtures(group: &str) -> Vec<Fixture> {
    let all: Vec<_> = Release::ALL.iter().flat_map(|&release| of_release(release, group)).collect();
    assert!(!all.is_empty(), "there are no fixtures of {group}");
    all
}

/// One fixture, by a path such as `models/adam.zip`.
pub fn fixture(release: Release, path: &str) -> Fixture {
    let (group, name) = path.split_once('/').unwrap();
    of_release(release, group)
        .into_iter()
        .find(|fixture| fixture.name == name)
        .unwrap_or_else(|| panic!("{release} has no {path}"))
}

fn of_release(release: Release, group: &str) -> Vec<Fixture> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("fixtures");
    let folder = root.join(release.name()).join(group);
    let Ok(index) = fs::read(folder.with_extension("json")) else { return Vec::new() };

    let reports: Map<String, Value> = serde_json::from_slice(&index).unwrap();
    let fixture = |(name, report): (String, Value)| Fixture {
        release,
        path: folder.join(&name),
        name,
        report,
    };
    reports.into_iter().map(fixture).collect()
}

/// The arrays under the key `tensors` of a report of the Java programs.
pub fn tensors_in(report: &Value) -> Vec<(String, Array)> {
    let Some(tensors) = report["tensors"].as_object() else { return Vec::new() };
    tensors.iter().map(|(name, tensor)| (name.clone(), array_of(tensor))).collect()
}

fn array_of(tensor: &Value) -> Array {
    let shape: Vec<usize> = serde_json::from_value(tensor["shape"].clone()).unwrap();
    let values: Vec<_> = tensor["values"].as_array().unwrap().iter().map(scalar_of).collect();
    let dtype = tensor["dtype"].as_str().unwrap().parse().unwrap();
    Layout::packed(&shape, Order::C).unwrap().array(Buffer::of_scalars(dtype, &values)).unwrap()
}

/// JSON has no NaN and no infinity, so those are strings.
fn scalar_of(value: &Value) -> Scalar {
    if let Some(word) = value.as_str() {
        Scalar::Float(word.parse().unwrap())
    } else if let Some(integer) = value.as_i64() {
        Scalar::Int(integer)
    } else if let Some(integer) = value.as_u64() {
        Scalar::UInt(integer)
    } else {
        Scalar::Float(value.as_f64().unwrap())
    }
}

/// The name and the contents of each entry of a zip.
pub fn entries(zip: &[u8]) -> Vec<(String, Vec<u8>)> {
    let archive = Archive::open(&Blob::memory(zip, &Context::default())).unwrap();
    archive
        .entries()
        .iter()
        .map(|entry| (entry.name().to_owned(), entry.bytes().unwrap()))
        .collect()
}
