//! The verdicts on sound, damaged and cut files.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{fs, thread};

use nd_files::nd_model_io::Model;
use nd_files::nd_normalize::Normalizer;
use nd_files::nd_serde::csv::{self, TableOptions};
use nd_files::nd_word2vec::Embeddings;
use nd_files::{
    Code, DType, Expected, Format, Limit, Limits, OpenOptions, ReadOptions, Release, Report,
    ValidateOptions, Verdict, nd_core::Severity, nd_serde, validate, validate_stream,
    validate_stream_with, validate_with,
};
use nd_testkit::damage::{cases, model_with, replaced};
use nd_testkit::{Fixture, fixture, fixtures};

fn check(bytes: &[u8]) -> Report {
    validate_stream(bytes)
}

fn codes(report: &Report, severity: Severity) -> Vec<Code> {
    let issues = report.issues().iter().filter(|issue| issue.severity() == severity);
    issues.map(|issue| issue.code()).collect()
}

fn sound_fixtures() -> Vec<Fixture> {
    let groups =
        ["records", "arrays", "datasets", "normalizers", "layers", "models", "vectors", "samediff"];
    let mut all = groups.map(fixtures).concat();
    all.retain(|fixture| !["complex.nd4j", "old-layout.fb"].contains(&fixture.name.as_str()));
    all
}

#[test]
fn each_case_gets_the_verdict_that_it_deserves() {
    for case in cases() {
        let expected: Expected = case.expected.parse().unwrap();
        let options = ValidateOptions::new()
            .with_expected(expected)
            .with_entries((expected == Expected::Zip).then_some("a"));
        let allowed = Vec::from_iter((expected == Format::Nd4j.into()).then_some(DType::F32));
        let report = validate_stream_with(case.bytes.as_slice(), &options).require_dtypes(&allowed);
        let what = format!("{}, {}: {report}", case.expected, case.description);
        match case.fault {
            None => assert!(report.is_valid(), "{what}"),
            Some(code) => {
                assert_eq!(report.verdict(), Verdict::Invalid, "{what}");
                assert!(codes(&report, Severity::Error).contains(&code), "{what}");
            }
        }
    }
}

#[test]
fn all_that_dl4j_wrote_is_valid_in_its_own_crate_too() {
    for fixture in sound_fixtures() {
        let path = &fixture.path;
        let report = validate(path);
        assert!(report.is_valid(), "{report}");
        let direct = match report.format().unwrap() {
            _ if path.is_dir() => continue,
            "model" => Model::validate(path),
            "samediff" => nd_files::nd_model_io::samediff::SameDiff::validate(path),
            "normalizer" => Normalizer::validate(path),
            "dataset" => nd_serde::dataset::validate(path),
            "multi-dataset" => nd_serde::multi_dataset::validate(path),
            "nd4j" => nd_serde::nd4j::validate(path),
            "nd4j-text" => nd_serde::nd4j_text::validate(path),
            "binary-serde" => nd_serde::binary_serde::validate(path),
            "aeron" => nd_serde::aeron::validate(path),
            "kryo" => nd_serde::kryo::validate(path),
            "base64" => nd_serde::base64::validate(path),
            "json" => nd_serde::json::validate(path),
            "npy" => nd_serde::npy::validate(path),
            "csv" => csv::validate(path),
            "java" if !path.parent().unwrap().ends_with("arrays") => continue,
            "java" => nd_serde::java::validate(path),
            _ => Embeddings::validate(path),
        };
        assert!(direct.is_valid() && direct.format() == report.format(), "{direct}");
    }
}

/// The binary fixtures, each with the format that it is found to have.
fn binary_files() -> Vec<(Fixture, String)> {
    let is_text = |bytes: &[u8]| str::from_utf8(bytes).is_ok_and(|text| !text.contains('\0'));
    let mut files = Vec::new();
    for fixture in sound_fixtures() {
        if fixture.path.is_file() && !is_text(&fixture.bytes()) {
            let format = check(&fixture.bytes()).format().unwrap().to_owned();
            files.push((fixture, format));
        }
    }
    files
}

/// Whether DL4J itself may write the bytes before the cut as a whole file.
fn is_whole_file(format: &str, (kept, rest): (&[u8], &[u8])) -> bool {
    match format {
        // An empty data set, and also how the oldest data sets begin.
        "dataset" => kept == [0],
        // Only further records are gone.
        "nd4j" => validate_stream_with(
            rest,
            &ValidateOptions::new().with_expected(Expected::from(Format::Nd4j)),
        )
        .is_valid(),
        // Only the metadata is gone.
        "multi-dataset" => rest.starts_with(b"\0\0\0\x01\xAC\xED"),
        _ => false,
    }
}

/// How many bytes can be cut off the file without the validator seeing it.
fn unseen_cuts(bytes: &[u8], format: &str) -> Vec<usize> {
    let is_unseen = |&len: &usize| {
        let report = check(&bytes[..len]);
        report.is_valid()
            && report.format() == Some(format)
            && !is_whole_file(format, bytes.split_at(len))
    };
    (0..bytes.len()).filter(is_unseen).map(|len| bytes.len() - len).collect()
}

fn assert_no_cut_is_valid(files: &[(Fixture, String)]) {
    let next_file = AtomicUsize::new(0);
    let failures = Mutex::new(Vec::new());
    let work = || {
        while let Some((fixture, format)) = files.get(next_file.fetch_add(1, Ordering::Relaxed)) {
            let cuts = unseen_cuts(&fixture.bytes(), format);
            if !cuts.is_empty() {
                failures.lock().unwrap().push(format!("{fixture} {cuts:?}"));
            }
        }
    };

    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().unwrap().get() {
            scope.spawn(work);
        }
    });
    assert_eq!(failures.into_inner().unwrap(), [""; 0]);
}

#[test]
fn no_cut_of_the_smallest_file_of_a_binary_format_is_valid() {
    let mut files = binary_files();
    files.sort_by_cached_key(|(fixture, format)| (format.clone(), fixture.bytes().len()));
    files.dedup_by_key(|(_, format)| format.clone());
    assert_no_cut_is_valid(&files);
}

#[test]
#[ignore = "too slow for every run of the tests; CI runs it"]
fn no_cut_of_any_binary_file_is_valid() {
    assert_no_cut_is_valid(&binary_files());
}

#[test]
fn a_limit_or_a_failure_to_read_is_no_verdict() {
    let limits = Limits::default().with(Limit::Expanded, 100);
    let open = OpenOptions::new().with_read_options(ReadOptions::new().with_limits(limits));
    let model = fixture(Release::LATEST, "models/adam.zip").path;
    let limited = validate_with(&model, &ValidateOptions::new().with_open_options(open));
    let absent = validate(model.with_extension("none"));
    for (report, code) in [(limited, Code::Limit), (absent, Code::Io)] {
        assert_eq!(report.verdict(), Verdict::Unchecked, "{report}");
        assert_eq!(codes(&report, Severity::Error), [code]);
    }
}

#[test]
fn a_vast_shape_is_invalid_without_the_memory_for_it() {
    let sound = cases().into_iter().find(|case| case.expected == "nd4j-text").unwrap().bytes;
    assert_eq!(
        check(&replaced(&sound, "[2, 2]", "[2, 2000000000000]")).verdict(),
        Verdict::Invalid
    );
}

#[test]
fn a_delimiter_is_no_pattern_and_the_encoding_can_be_named() {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, b"gr\xF6\xDFe|b\n1|2\n3|4\n").unwrap();
    let options = TableOptions::new().with_delimiter(b'|');
    assert_eq!(codes(&csv::validate_with(&file, &options), Severity::Error), [Code::Encoding]);
    assert!(csv::validate_with(&file, &options.with_encoding("latin1").unwrap()).is_valid());
}

#[test]
fn json_need_be_an_object_only_on_request() {
    let options = ValidateOptions::new().with_expected(Expected::JsonObject);
    assert!(validate_stream_with(&b" {}"[..], &options).is_valid());
    assert_eq!(validate_stream_with(&b"null"[..], &options).verdict(), Verdict::Invalid);
}

#[test]
fn risks_in_a_model_are_warnings_that_can_be_denied() {
    let with_nan = |bytes: &[u8]| [&bytes[..bytes.len() - 4], &f32::NAN.to_be_bytes()].concat();
    let report = check(&model_with("models/with-normalizer.zip", "coefficients.bin", with_nan));
    assert!(report.is_valid());
    let text = report.to_string();
    assert!(
        text.contains(
            "warning[non-finite]: entry coefficients.bin: NaN or infinity in 1 value of 1_b"
        ),
        "{text}"
    );
    assert!(
        text.contains("warning[java-object]: entry objects/labels")
            && text.contains("java.util.ArrayList"),
        "{text}"
    );

    assert!(report.clone().deny(Code::UserClass).is_valid());
    assert_eq!(codes(&report.clone().deny(Code::JavaObject), Severity::Error), [Code::JavaObject]);
    assert_eq!(report.deny_warnings().verdict(), Verdict::Invalid);
}

#[test]
fn each_damaged_entry_of_a_model_is_named() {
    let mut entries = nd_testkit::entries(&fixture(Release::LATEST, "models/adam.zip").bytes());
    entries.push(("notes.txt".into(), b"some notes".to_vec()));
    let mut zip = nd_testkit::damage::zip(&entries, nd_io::zip::Packing::Stored);
    for (_, bytes) in &entries[2..] {
        let end = &bytes[bytes.len() - 8..];
        zip = replaced(&zip, end, [0; 8]);
    }
    let report = check(&zip);
    assert_eq!(report.verdict(), Verdict::Invalid);
    let damaged: Vec<_> = report
        .issues()
        .iter()
        .map(|issue| (issue.code(), issue.place().entry().unwrap()))
        .collect();
    let expected: Vec<_> =
        entries[2..].iter().map(|(name, _)| (Code::Checksum, name.as_str())).collect();
    assert_eq!(damaged, expected, "{report}");
}
