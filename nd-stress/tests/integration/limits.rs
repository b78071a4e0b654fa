//! Each limit refuses what is over it, and what is within it is safe.

use nd_core::ndarray::{Array1, ArrayD};
use nd_core::{Code, Error, Limit, Limits, ReadOptions, Release, WriteOptions};
use nd_files::nd_serde::dataset::DataSet;
use nd_files::nd_serde::nd4j::{Compression, Record};
use nd_files::{Document, OpenOptions};
use nd_io::zip::Packing;
use nd_testkit::damage::{model_with, replaced, zip};

use crate::{gzip, latest};

fn describe(file: &[u8], limits: Limits) -> Result<Document, Error> {
    let options = OpenOptions::new().with_read_options(ReadOptions::new().with_limits(limits));
    Document::read_with(file, &options)
}

/// Also reads every value.
fn open(file: &[u8], limits: Limits) -> Result<(), Error> {
    describe(file, limits)?.statistics()?;
    Ok(())
}

#[track_caller]
fn assert_refused(file: &[u8], limits: Limits, limit: Limit) {
    let error = open(file, limits).expect_err(limit.name());
    assert_eq!(error.code(), Code::Limit, "{error}");
    assert_eq!(error.hints()[0].value(), Some(format!("{limit}=N").as_str()), "{error}");
}

fn sparse(len: usize) -> Vec<u8> {
    let mut values = Array1::<f32>::zeros(len);
    values[0] = 1.0;
    let record =
        Record::from(nd_core::Array::from(values)).with_compression(Compression::Threshold(0.5));

    let mut bytes = Vec::new();
    record.write_with(&mut bytes, &WriteOptions::new().with_release(Release::V0_9_1)).unwrap();
    bytes
}

#[test]
fn each_limit_refuses_a_sound_file_by_name_once_it_is_lowered() {
    let model = latest("models/adam.zip");
    let cases = [
        (Limit::Rank, latest("arrays/float32.npy"), 1),
        (Limit::Rank, latest("datasets/table.bin"), 1),
        (Limit::Entries, model.clone(), 2),
        (Limit::Text, model.clone(), 100),
        (Limit::Text, latest("arrays/float32.npy"), 50),
        (Limit::Text, latest("vectors/table-5.txt"), 20),
        (Limit::Expanded, model.clone(), 100),
        (Limit::Expanded, gzip(&latest("arrays/float32.npy")), 100),
        (Limit::Expanded, latest("arrays/gzip-float32.nd4j"), 10),
        (Limit::Sparse, sparse(100), 399),
        (Limit::Sparse, sparse(100).repeat(4), 1300),
        (Limit::Depth, model, 3),
        (Limit::Depth, latest("arrays/float32.java"), 1),
    ];
    for (limit, file, value) in cases {
        open(&file, Limits::default()).unwrap();
        assert_refused(&file, Limits::default().with(limit, value), limit);
    }
}

#[test]
fn zeros_may_be_compressed_once_but_not_twice() {
    let mut npy = Vec::new();
    nd_files::nd_serde::npy::write(&mut npy, &Array1::<f64>::zeros(3 << 20)).unwrap();
    let once = zip(&[("zeros.npy", npy)], Packing::Deflated);
    describe(&once, Limits::default()).unwrap();
    assert_refused(&gzip(&once), Limits::default(), Limit::Ratio);
    describe(&gzip(&once), Limits::default().with(Limit::Ratio, u64::MAX)).unwrap();
}

#[test]
fn layer_wrappers_nest_up_to_the_limit() {
    let wrapped = |count: usize| {
        model_with("layers/dense.zip", "configuration.json", |json| {
            let start =
                r#"{"@class":"org.deeplearning4j.nn.conf.layers.misc.FrozenLayer","layer":"#;
            let json = replaced(json, "\"layer\" :", format!("\"layer\":{}", start.repeat(count)));
            replaced(&json, ",\n    \"maxNum", format!("{},\"maxNum", "}".repeat(count)))
        })
    };
    let deepest = wrapped(Limits::default().get(Limit::Wrappers) as usize);
    open(&deepest, Limits::default()).unwrap();
    nd_stress::Target::named("models").unwrap().exercise(&deepest);
    assert_refused(&wrapped(17), Limits::default(), Limit::Wrappers);
    assert_refused(&wrapped(100_000), Limits::default(), Limit::Depth);
}

#[test]
fn a_configuration_at_the_limit_of_depth_fits_on_a_small_stack() {
    let levels = Limits::default().get(Limit::Depth) as usize - 5;
    let deep = format!("\"deep\":{}1{},\"nin\"", "{\"a\":".repeat(levels), "}".repeat(levels));
    let model = model_with("layers/dense.zip", "configuration.json", |json| {
        replaced(json, "\"nin\"", deep)
    });
    open(&model, Limits::default()).unwrap();
    nd_stress::Target::named("models").unwrap().exercise(&model);
}

#[test]
fn the_long_sides_of_an_empty_array_cost_nothing() {
    const LONG: usize = 1 << 40;
    let empty = |shape: &[usize]| DataSet::new(ArrayD::<f32>::zeros(shape));
    assert_eq!(empty(&[LONG, 0]).shuffled(1).unwrap().len(), LONG);

    let short = DataSet::new(ArrayD::<f32>::zeros(&[1, 3, 1][..]));
    for long in [empty(&[LONG, 3, 0]), empty(&[0, 3, LONG])] {
        assert_eq!(DataSet::join([&short, &long]).unwrap_err().code(), Code::Unsupported);
    }
}
