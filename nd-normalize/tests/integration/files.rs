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
    for fixture in fixtures("normalizers")
        .iter()
        .filter(|fixture| ["normalizer", "java"].contains(&fixture.format()))
    {
        let normalizer = Normalizer::load(&fixture.path).unwrap_or_else(|error| panic!("{error}"));
        let (found, expected) = (normalizer.to_named(), fixture.tensors());
        assert!(
            found.iter().map(|(name, _)| name).eq(expected.iter().map(|(name, _)| name)),
            "{fixture}"
        );
        found.iter().zip(&expected).for_each(|((name, found), (_, expected))| {
            assert_same(format!("{fixture} {name}"), found, expected)
        });
        assert!(
            fixture.name.replace("-sparse", "").starts_with(&normalizer.kind().to_string()),
            "{fixture}"
        );
        assert!(
            normalizer.written_by().is_none_or(|range| range.contains(fixture.release)),
            "{fixture}"
        );
        assert!(
            fixture.format() == "java" || bytes_of(&normalizer, None) == fixture.bytes(),
            "{fixture}"
        );
    }
}

/// The same normalizer, from nothing but the statistics in the report.
fn rebuilt(fixture: &Fixture) -> Normalizer {
    let (tensors, stretched) = (fixture.tensors(), Strategy::min_max(-0.3, 1.1));
    let scheme = match fixture.name.split("-float").next().unwrap().split("-double").next().unwrap()
    {
        "image" if fixture.name.contains("rank2") => return Normalizer::image((0.0, 1.0), 255.0),
        "image" => return Normalizer::image((-0.3, 1.1), 255.0),
        "hybrid" => Scheme::hybrid(Strategy::STANDARDIZE, Strategy::min_max(0.0, 1.0))
            .with_input(2, stretched),
        "hybrid-sparse" => Scheme::hybrid(Strategy::NONE, Strategy::NONE)
            .with_input(1, Strategy::STANDARDIZE)
            .with_input(4, Strategy::min_max(2.0, 3.0)),
        _ => return Normalizer::from_named(tensors, (-0.3, 1.1)).unwrap(),
    };
    let side = |role: &'static str| {
        tensors.chunks(2).filter(move |pair| pair[0].0.starts_with(role)).map(|pair| {
            let (first, second) = (pair[0].1.clone(), pair[1].1.clone());
            if pair[0].0.ends_with("mean") {
                Statistics::mean_std(first, second)
            } else {
                Statistics::min_max(first, second)
            }
            .unwrap()
        })
    };
    Normalizer::from_statistics(scheme, side("features"), side("labels")).unwrap()
}

#[test]
fn a_new_normalizer_has_the_bytes_that_dl4j_writes() {
    for fixture in fixtures("normalizers")
        .iter()
        .filter(|fixture| fixture.format() == "normalizer" && fixture.release == Release::M2_1)
    {
        assert_eq!(bytes_of(&rebuilt(fixture), None), fixture.bytes(), "{fixture}");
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
    assert_eq!(
        (normalizer.kind(), normalizer.custom()),
        (Kind::Custom, Some(("my.Own", &[1, 2, 3][..])))
    );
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
    assert!((0..bytes.len()).all(|len| {
        Normalizer::read(&bytes[..len]).is_err_and(|error| error.kind() == ErrorKind::Malformed)
    }));
    assert_eq!(
        Normalizer::vgg16(Release::LATEST).write(Vec::new()).unwrap_err().kind(),
        ErrorKind::Unsupported
    );
}
