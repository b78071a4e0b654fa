//! Tests through the crate's interface. `cargo xtask pages` drives the pages in a browser.

#![allow(clippy::unwrap_used)]

mod bad_input;
mod contents;

use std::path::PathBuf;

use nd_view::Page;
use nd_view::nd_files::Release;
use serde_json::Value;

fn fixture(name: &str) -> PathBuf {
    nd_testkit::fixture(Release::LATEST, name).path
}

/// What the page's script reads.
fn digest_of(page: &Page) -> Value {
    let (_, rest) = page.html().split_once(r#"id="digest">"#).unwrap();
    serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap()
}

fn digest(name: &str) -> Value {
    digest_of(&Page::open(fixture(name)).unwrap())
}

/// One key of each object in a list.
fn each(list: &Value, key: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item[key].clone()).collect()
}
