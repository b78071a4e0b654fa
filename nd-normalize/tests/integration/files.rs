//! The files of normalizers, from every release.

use nd_normalize::{
    ErrorKind, Kind, Method, Normalizer, Release, Scheme, Statistics, Strategy, WriteOptions,
};
use nd_testkit::{Fixture, assert_same, fixture, fixtures};

fn bytes_of(normalizer: &Normalizer, release: impl Into<Option<Release>>) -> Vec<u8> {
    let mut bytes = Vec::new();
    normalizer.write_with(&mut bytes, &WriteOptions::new().with_release(release)).unwrap();
    bytes
}

#[test]
fn every_fixture_has_the_statistics_that_dl4j_reported_and_is_rewritten() {
    for fixture in fixtures("normalizers") {
        if !["normalizer", "java"].contains(&fixture.format()) {
            continue;
        }
        let normalizer = Normalizer::load(&fixture.path).unwrap();

        let statistics = normalizer.to_named();
        let reported = fixture.tensors();
        assert_eq!(statistics.len(), reported.len(), "{fixture}");
        for ((name, array), (reported_name, expected)) in statistics.iter().zip(&reported) {
            assert_eq!(name, reported_name, "{fixture}");
            assert_same(format!("{fixture} {name}"), array, expected);
        }

        let kind = normalizer.kind().to_string();
        assert!(fixture.name.replace("-sparse", "").starts_with(&kind), "{fixture}");
        if let Some(written_by) = normalizer.written_by() {
            assert!(written_by.contains(fixture.release), "{fixture}");
        }
        if fixture.format() != "java" {
            assert_eq!(bytes_of(&normalizer, None), fixture.bytes(), "{fixture}");
        }
    }
}

/// The same normalizer, from nothing but the statistics in the report.
fn rebuilt(fixture: &Fixture) -> Normalizer {
    const RANGE: (f64, f64) = (-0.3, 1.1);

    let name = &fixture.name;
    if name.starts_with("image") {
        let range = if name.contains("rank2") { (0.0, 1.0) } else { RANGE };
        return Normalizer::image(range, 255.0);
    }

    let scheme = if name.starts_with("hybrid-sparse") {
        Scheme::hybrid(Strategy::NONE, Strategy::NONE)
            .with_input(1, Strategy::STANDARDIZE)
            .with_input(4, Strategy::min_max(2.0, 3.0))
    } else if name.starts_with("hybrid") {
        Scheme::hybrid(Strategy::STANDARDIZE, Strategy::min_max(0.0, 1.0))
            .with_input(2, Strategy::min_max(RANGE.0, RANGE.1))
    } else {
        return Normalizer::from_named(fixture.tensors(), RANGE).unwrap();
    };
    let inputs = reported_statistics(fixture, "features");
    let outputs = reported_statistics(fixture, "labels");
    Normalizer::from_statistics(scheme, inputs, outputs).unwrap()
}

fn reported_statistics(fixture: &Fixture, role: &str) -> Vec<Statistics> {
    let mut tensors = fixture.tensors().into_iter().filter(|(name, _)| name.starts_with(role));
    let mut all = Vec::new();
    while let Some((name, first)) = tensors.next() {
        let (_, second) = tensors.next().unwrap();
        let statistics = if name.ends_with("mean") {
            Statistics::mean_std(first, second)
        } else {
            Statistics::min_max(first, second)
        };
        all.push(statistics.unwrap());
    }
    all
}

#[test]
fn a_new_normalizer_has_the_bytes_that_dl4j_writes() {
    for fixture in fixtures("normalizers") {
        if fixture.format() == "normalizer" && fixture.release == Release::M2_1 {
            assert_eq!(bytes_of(&rebuilt(&fixture), None), fixture.bytes(), "{fixture}");
        }
    }
    for release in [Release::V0_7_2, Release::V0_9_1, Release::Beta3] {
        let fixture = fixture(release, "normalizers/multi-min-max-float.bin");
        assert_eq!(bytes_of(&rebuilt(&fixture), release), fixture.bytes(), "{fixture}");
    }
}

#[test]
fn the_numbers_of_the_strategies_never_change() {
    assert_eq!(
        [Method::None, Method::Standardize, Method::MinMax].map(|method| method as i32),
        [0, 1, 2]
    );

    let mut bytes = fixture(Release::M2_1, "normalizers/hybrid-float.bin").bytes();
    let first_strategy = "\0\nNORMALIZER\0\0\0\x01\0\x0CMULTI_HYBRID".len() + 11;
    bytes[first_strategy] = 7;
    assert!(
        Normalizer::read(bytes.as_slice()).unwrap_err().message().contains("number 7 is unknown")
    );
}

#[test]
fn a_custom_normalizer_is_kept_as_bytes() {
    let bytes = b"\0\nNORMALIZER\0\0\0\x01\0\x06CUSTOM\0\x06my.Own\x01\x02\x03";
    let normalizer = Normalizer::read(&bytes[..]).unwrap();
    assert_eq!(normalizer.kind(), Kind::Custom);
    assert_eq!(normalizer.custom(), Some(("my.Own", &[1, 2, 3][..])));
    assert_eq!(bytes_of(&normalizer, None), bytes);
    assert_eq!(
        normalizer.transform_features(&mut nd_normalize::ndarray::array![1.0]).unwrap_err().kind(),
        ErrorKind::Unsupported
    );
}

#[test]
fn separate_files_make_a_normalizer() {
    for release in [Release::V0_7_2, Release::M2_1] {
        let [mean, std] = ["mean", "std"]
            .map(|name| fixture(release, &format!("normalizers/separate-{name}.nd4j")));
        let normalizer =
            Normalizer::load_separate(Scheme::standardize(), &[[&mean.path, &std.path]], &[])
                .unwrap();
        assert_same(
            release,
            normalizer.input(0).unwrap().statistics().unwrap().std().unwrap(),
            &std.tensors()[0].1,
        );
    }
}

#[test]
fn a_cut_file_is_malformed_and_vgg16_has_no_file() {
    let bytes = fixture(Release::M2_1, "normalizers/hybrid-sparse-float.bin").bytes();
    for len in 0..bytes.len() {
        let error = Normalizer::read(&bytes[..len]).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Malformed, "{len}");
    }
    assert_eq!(
        Normalizer::vgg16(Release::LATEST).write(Vec::new()).unwrap_err().kind(),
        ErrorKind::Unsupported
    );
}
