//! Tests through the crate's interface.

#![allow(clippy::unwrap_used)]

mod checkpoints;
mod configurations;
mod containers;
mod parameters;
mod releases;
mod samediff;
mod training;

use nd_core::Release;
use nd_io::zip::Packing;
use nd_model_io::Model;
use nd_testkit::{Fixture, entries, fixture, fixtures};

type Entries = Vec<(String, Vec<u8>)>;

fn all_models() -> Vec<Fixture> {
    [fixtures("layers"), fixtures("models")].concat()
}

fn model(release: Release, path: &str) -> Model {
    Model::load(fixture(release, path).path).unwrap()
}

/// A fixture with its entries changed, and stored so that their bytes can be found and damaged.
fn rezipped(release: Release, path: &str, change: impl FnOnce(&mut Entries)) -> Vec<u8> {
    let mut entries = entries(&fixture(release, path).bytes());
    change(&mut entries);
    nd_testkit::damage::zip(&entries, Packing::Stored)
}

/// A fixture with some of its configuration's text replaced.
fn reworded(release: Release, path: &str, from: &str, to: &str) -> Vec<u8> {
    rezipped(release, path, |entries| {
        let text = String::from_utf8(entries[0].1.clone()).unwrap();
        assert!(text.contains(from), "{path} has no {from}");
        entries[0].1 = text.replace(from, to).into();
    })
}
