//! What must hold for every format, whatever the bytes and the streams do.

#![allow(clippy::unwrap_used)]

mod damage;
mod limits;
mod specifications;
mod streams;

use nd_core::Release;

fn latest(path: &str) -> Vec<u8> {
    nd_testkit::fixture(Release::LATEST, path).bytes()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    nd_io::to_bytes(&nd_core::WriteOptions::new(), |out| out.gzip(|out| out.put(bytes))).unwrap()
}
