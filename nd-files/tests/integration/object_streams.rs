//! What the JDK writes around arrays and networks.

use nd_files::nd_model_io::Model;
use nd_files::{Code, Document, Format, Kind, Release, validate, validate_stream};
use nd_model_io::internal::ModelArchiveExt;
use nd_testkit::damage::model_with;
use nd_testkit::{entries, fixture, fixtures};

use crate::{bytes_as, open, read};

#[test]
fn every_stream_is_valid_and_gives_each_array_under_its_name() {
    for fixture in fixtures("streams") {
        let report = validate(&fixture.path);
        assert!(report.is_valid(), "{report}");

        let document = Document::open(&fixture.path).unwrap();
        let mut arrays: Vec<_> = document.arrays().map(Result::unwrap).collect();
        arrays.sort_by_key(|(name, _)| *name);
        let mut expected = fixture.tensors();
        expected.sort_by(|(a, _), (b, _)| a.cmp(b));

        assert_eq!(arrays.len(), expected.len(), "{fixture}");
        for ((name, array), (expected_name, expected_array)) in arrays.iter().zip(&expected) {
            assert_eq!(name, expected_name, "{fixture}");
            assert!(array.view().scalars().eq(expected_array.view().scalars()), "{fixture} {name}");
        }
    }
}

#[test]
fn a_serialized_network_is_a_model() {
    for fixture in fixtures("streams").iter().filter(|fixture| fixture.name.starts_with("network"))
    {
        let document = Document::open(&fixture.path).unwrap();
        assert_eq!(document.kind(), Kind::Model);
        assert!(Model::validate(&fixture.path).is_valid());
        Model::load(&fixture.path).unwrap();

        let zip = bytes_as(&document, Format::Model).unwrap();
        assert_eq!(entries(&zip)[0].0, "configuration.json");
        assert_eq!(read(&zip).warnings(), []);
        assert_eq!(bytes_as(&document, Format::Java).unwrap(), fixture.bytes());
    }
}

#[test]
fn two_networks_in_one_stream_are_refused() {
    let networks = ["streams/network.ser", "streams/network-graph.ser"];
    let both = networks.map(|path| fixture(Release::LATEST, path).bytes()).concat();
    assert!(Document::read(both.as_slice()).unwrap_err().message().contains("several networks"));
}

#[test]
fn no_cut_within_an_object_is_valid() {
    let bytes = fixture(Release::LATEST, "streams/write-methods.ser").bytes();
    for len in 4..bytes.len() {
        assert!(!validate_stream(&bytes[..len]).is_valid(), "{len}");
    }
}

#[test]
fn a_plain_string_runs_no_class_unless_an_object_follows() {
    let path = "streams/string-entry.zip";
    assert!(validate(fixture(Release::LATEST, path).path).deny(Code::JavaObject).is_valid());
    let document = open(Release::LATEST, path);
    assert_eq!(document.model().unwrap().string_object("objects/schema").unwrap(), "sepal,petal");

    let object = fixture(Release::LATEST, "streams/proxy.ser").bytes();
    let with_object = model_with(path, "objects/schema", |string| [string, &object].concat());
    let report = validate_stream(with_object.as_slice());
    assert!(report.is_valid());
    assert!(!report.deny(Code::JavaObject).is_valid());
}
