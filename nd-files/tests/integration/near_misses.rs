//! Files that are not quite what DL4J saved: other programs', repacked and cut ones.

use std::fs;
use std::path::Path;

use nd_files::nd_model_io::{Model, ModelArchive};
use nd_files::{
    Code, ConvertOptions, Document, Format, Kind, OpenOptions, Output, Release, ValidateOptions,
    validate, validate_stream, validate_stream_with, walk,
};
use nd_io::zip::Packing;
use nd_testkit::damage::zip;
use nd_testkit::{entries, fixture};

fn model() -> Vec<u8> {
    fixture(Release::LATEST, "models/with-normalizer.zip").bytes()
}

fn repaired(document: &Document) -> Vec<(String, Vec<u8>)> {
    let mut bytes = Vec::new();
    let options = ConvertOptions::new().with_format(Format::Model);
    document.convert(Output::stream(&mut bytes), &options).unwrap();
    sorted_entries(&bytes)
}

fn sorted_entries(zip: &[u8]) -> Vec<(String, Vec<u8>)> {
    let mut all = entries(zip);
    all.sort();
    all
}

fn unzip(zip: &[u8], folder: &Path) {
    for (name, bytes) in entries(zip) {
        fs::create_dir_all(folder.join(&name).parent().unwrap()).unwrap();
        fs::write(folder.join(name), bytes).unwrap();
    }
}

#[test]
fn other_programs_files_are_named() {
    let zipped = |name| zip(&[(name, "x"), ("version", "3")], Packing::Stored);
    let files: [(&[u8], &str); 11] = [
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 12\n", "git lfs pull"),
        (b"\n\n<!DOCTYPE html>\n<html><title>404</title>", "HTML page"),
        (b"\x89HDF\r\n\x1a\n\0\0", "Keras"),
        (&zipped("archive/data.pkl"), "PyTorch"),
        (b"\x80\x02\x8a\x0a\x6c\xfc\x9c\x46\xf9", "PyTorch"),
        (br#"{"class_name": "Sequential", "config": {}}"#, "Keras"),
        (b"\xAC\xED\0\x05sr\0\x03Foo\0\0\0\0\0\0\0\x01\x02\0\0xp", "Java-serialized Foo"),
        (b"SDNB\0\0\0\x01", ".sdnb"),
        (&zipped("model.sdnb"), ".sdz"),
        (&fixture(Release::Beta3, "samediff/old-layout.fb").bytes(), "1.0.0-beta3"),
        (&[0; 2000], "zeros"),
    ];
    for (bytes, name) in files {
        let error = Document::read(bytes).unwrap_err();
        assert!(error.message().contains(name), "{error}");
        let as_model = ValidateOptions::new().with_expected(Some(Format::Model.into()));
        assert!(!validate_stream_with(bytes, &as_model).is_valid());
        let report = validate_stream(bytes);
        assert!(!report.is_valid() && report.to_string().contains(name), "{report}");
    }
}

#[test]
fn a_model_that_was_zipped_again_is_opened_and_repaired() {
    let clutter =
        [("net/".to_owned(), Vec::new()), ("__MACOSX/net/._coefficients.bin".into(), vec![0, 5])];
    let inside = entries(&model()).into_iter().map(|(name, bytes)| (format!("net/{name}"), bytes));
    let unzipped_first: Vec<_> = clutter.iter().cloned().chain(inside).collect();
    let as_it_was: Vec<_> =
        clutter.into_iter().chain([("net/model.zip".into(), model())]).collect();
    for outer in [unzipped_first, as_it_was].map(|all| zip(&all, Packing::Deflated)) {
        let document = Document::read(outer.as_slice()).unwrap();
        assert_eq!(
            document.warnings().iter().map(|warning| warning.code()).collect::<Vec<_>>(),
            [Code::Compatibility]
        );
        assert_eq!(repaired(&document), sorted_entries(&model()));
        assert!(validate_stream(outer.as_slice()).is_valid());
    }
}

#[test]
fn an_unzipped_model_is_one_document_among_others() {
    let root = tempfile::tempdir().unwrap();
    let folder = root.path().join("net");
    unzip(&model(), &folder);
    fs::write(folder.join("notes.txt"), "notes").unwrap();
    fs::write(root.path().join(".hidden"), "").unwrap();
    fs::write(root.path().join("model.zip"), model()).unwrap();
    assert_eq!(
        walk(root.path(), &OpenOptions::new()),
        [root.path().join("model.zip"), folder.clone(), folder.join("notes.txt")]
    );

    assert_eq!(repaired(&Document::open(&folder).unwrap()), sorted_entries(&model()));
    assert_eq!(Model::load(&folder).unwrap().warnings()[0].code(), Code::Compatibility);
    assert!(validate(&folder).is_valid());
    fs::write(folder.join("normalizer.bin"), "cut").unwrap();
    assert!(!validate(&folder).is_valid());
}

#[test]
fn batches_are_one_document_only_by_themselves() {
    let root = tempfile::tempdir().unwrap();
    let batch = fixture(Release::LATEST, "datasets/table.bin").bytes();
    for name in ["0.bin", "1.bin"] {
        fs::write(root.path().join(name), &batch).unwrap();
    }
    assert_eq!(walk(root.path(), &OpenOptions::new()), [root.path()]);
    fs::write(root.path().join("model.zip"), model()).unwrap();
    assert_eq!(walk(root.path(), &OpenOptions::new()).len(), 3);
}

#[test]
fn whatever_is_whole_in_a_cut_model_is_salvaged() {
    let whole = fixture(Release::LATEST, "models/adam.zip").bytes();
    let all = entries(&whole);
    let mut counts = Vec::new();
    for len in 4..whole.len() {
        let Ok(document) = Document::read_with(&whole[..len], &OpenOptions::new().with_salvage())
        else {
            counts.push(0);
            continue;
        };
        assert_eq!(document.kind(), Kind::Model);
        let count = document.model().map_or(1, |model| model.entry_names().len());
        if count > 1 {
            let mut expected = all[..count].to_vec();
            expected.sort();
            assert_eq!(repaired(&document), expected, "at {len}");
        }
        assert!(
            count == all.len()
                || document.warnings().iter().any(|warning| warning.code() == Code::Lossy)
        );
        counts.push(count);
    }
    counts.dedup();
    assert_eq!(counts, [0, 1, 2, 3]);
}

#[test]
fn salvaging_names_a_damaged_entry_and_keeps_the_others() {
    let mut stored = entries(&model());
    stored.insert(2, ("notes".into(), b"some notes".to_vec()));
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, nd_testkit::damage::replaced(&zip(&stored, Packing::Stored), "some", "same"))
        .unwrap();
    let archive = ModelArchive::salvage(&file).unwrap();
    assert_eq!(archive.warnings()[0].place().entry(), Some("notes"));
    assert!(archive.entry_names().eq(entries(&model()).iter().map(|(name, _)| name)));
}

#[test]
fn a_configuration_is_no_array_whichever_key_comes_first() {
    for name in ["models/adam.zip", "layers/graph-vertices.zip"] {
        let model = Model::load(fixture(Release::LATEST, name).path).unwrap();
        let json = model.configuration().json().replacen(r#""dataType" : "FLOAT","#, "", 1);
        let reordered = json.replacen('{', r#"{"dataType": "FLOAT","#, 1);
        assert_eq!(Document::read(reordered.as_bytes()).unwrap().format(), Format::Configuration);
    }
}
