//! Scores of arrays in memory, and the names of classes.

use nd_files::nd_model_io::Model;
use nd_files::nd_serde::npz;
use nd_files::ndarray::{Array1, Array2, array, s};
use nd_files::{
    Array, ClassNames, Code, EvaluateOptions, Evaluation, Release, Scores, Task, top_classes,
};
use nd_testkit::damage::{model_with, replaced};
use serde_json::{Value, json};

use crate::read;

fn first_output(evaluation: &Evaluation) -> Value {
    json!(evaluation)["outputs"][0].take()
}

fn model(path: &str) -> Model {
    Model::load(nd_testkit::fixture(Release::LATEST, path).path).unwrap()
}

#[test]
fn labels_may_be_one_hot_or_the_numbers_of_classes() {
    let predictions = array![[0.6, 0.3, 0.1], [0.2, 0.2, 0.6], [0.1, 0.8, 0.1]];
    let labels: [Array; 3] = [
        array![[true, false, false], [false, true, false], [false, true, false]].into(),
        array![0_u8, 1, 1].into(),
        array![[0.0], [1.0], [1.0]].into(),
    ];
    for labels in &labels {
        let mut evaluation = Evaluation::new([Task::Classification]);
        evaluation.add(0, labels, &predictions, None).unwrap();
        assert_eq!(
            first_output(&evaluation)["confusion"],
            json!([[1, 0, 0], [0, 1, 1], [0, 0, 0]])
        );
    }
}

#[test]
fn a_batch_that_is_refused_changes_nothing() {
    let mut evaluation = Evaluation::new([Task::Classification]);
    let predictions = array![[0.6, 0.4], [0.2, 0.8]];
    evaluation.add(0, &array![0, 1], &predictions, None).unwrap();
    let before = evaluation.clone();

    let cases: [(Array, Option<Array>, &str); 6] = [
        (array![0, 2].into(), None, "example 3, from 0: the label 2 is none of the classes 0 to 1"),
        (array![0.0, f64::NAN].into(), None, "the label is NaN"),
        (array![0, 1, 1].into(), None, "the shape [3], but the predictions [2, 2]"),
        (Array2::<f32>::zeros((2, 3)).into(), None, "the shape [2, 3], but the predictions [2, 2]"),
        (
            array![0, 1].into(),
            Some(array![1, 1, 0].into()),
            "shape [3], but the predictions [2, 2]",
        ),
        (array![0, 1].into(), Some(array![1.0, 0.5].into()), "holds 0.5"),
    ];
    for (labels, mask, cause) in &cases {
        let mask = mask.as_ref().map(Array::view);
        let error = evaluation.add(0, labels, &predictions, mask).unwrap_err();
        assert!(error.message().contains(cause), "{error}");
    }
    assert!(evaluation.add(0, &array![0], &array![[0.2, 0.3, 0.5]], None).is_err());
    assert!(evaluation.add(1, &array![0, 1], &predictions, None).is_err());
    assert!(evaluation.merge(&Evaluation::new([Task::Regression])).is_err());
    assert_eq!(evaluation, before);
}

#[test]
fn nan_that_a_mask_hides_does_not_count() {
    let labels = array![[1.0, f64::NAN], [3.0, 2.0]];
    let mask = array![[1, 0], [1, 1]];
    let mut evaluation = Evaluation::new([Task::Regression]);
    evaluation.add(0, &labels, &array![[2.0, 0.0], [3.0, 5.0]], Some((&mask).into())).unwrap();
    assert_eq!(first_output(&evaluation)["mse"], json!([0.5, 9.0]));
    assert_eq!(evaluation.warnings(), []);
}

#[test]
fn r2_of_huge_labels_survives_cutting_and_merging() {
    // The labels are 1 from their mean and the predictions 0.5 from them, so R² is 0.75.
    let labels =
        Array1::from_shape_fn(1000, |row| if row % 2 == 0 { 1e9 + 1.0 } else { 1e9 - 1.0 });
    let predictions = &labels + 0.5;

    let mut total = Evaluation::new([Task::Regression]);
    for rows in [0..1, 1..1, 1..334, 334..1000] {
        let mut part = Evaluation::new([Task::Regression]);
        let rows = s![rows];
        part.add(0, labels.slice(rows), predictions.slice(rows), None).unwrap();
        total.merge(&part).unwrap();
    }
    let Some(Scores::Regression(scores)) = total.output(0) else { panic!("{total:?}") };
    assert!((scores.columns()[0].r2() - 0.75).abs() < 1e-7, "{scores:?}");
}

#[test]
fn the_state_comes_back_from_an_npz_and_no_other_arrays_do() {
    let mut evaluation = Evaluation::new([Task::Classification, Task::Regression]);
    evaluation.add(0, &array![0, 1, 1], &array![0.1, 0.4, 0.9], None).unwrap();
    evaluation.add(1, &array![0.1, 0.7, 0.3], &array![0.2, 0.2, 0.2], None).unwrap();

    let state = evaluation.state();
    let mut file = Vec::new();
    npz::write(&mut file, state.iter().map(|(name, array)| (name.as_str(), array))).unwrap();
    let arrays = read(file);
    let arrays = arrays.arrays().map(Result::unwrap).map(|(name, array)| (name.to_owned(), array));
    assert_eq!(Evaluation::from_state(arrays).unwrap(), evaluation);

    for changed in 0..state.len() {
        let mut damaged = state.clone();
        damaged[changed].1 = array![[u64::MAX / 2, 7, 1]].into();
        assert_eq!(Evaluation::from_state(damaged).unwrap_err().code(), Code::Argument);
    }
}

#[test]
fn the_loss_chooses_the_task_in_every_release() {
    for fixture in nd_testkit::fixtures("layers").iter().filter(|found| found.name == "dense.zip") {
        let model = Model::load(&fixture.path).unwrap();
        let evaluation = Evaluation::for_model(&model, &EvaluateOptions::new()).unwrap();
        assert_eq!(evaluation.output(0).unwrap().task(), Task::Classification, "{fixture}");
    }

    let custom = |json: &[u8]| replaced(json, "org.nd4j.linalg.lossfunctions.impl", "com.example");
    let model = model_with("scores/regression.zip", "configuration.json", custom);
    let model = Model::from_bytes(&model).unwrap();
    let error = Evaluation::for_model(&model, &EvaluateOptions::new()).unwrap_err();
    assert!(error.to_string().contains("with_task"), "{error}");
    Evaluation::for_model(&model, &EvaluateOptions::new().with_task(Task::Regression)).unwrap();
}

#[test]
fn names_come_from_the_zip_unless_others_are_given() {
    let with_object = model("models/with-normalizer.zip");
    assert_eq!(ClassNames::in_model(&with_object).unwrap().names(), ["cat", "dog"]);
    let with_map = model("scores/flowers.zip");
    assert_eq!(ClassNames::in_model(&with_map).unwrap().names(), ["daisy", "iris", "poppy"]);
    assert_eq!(ClassNames::in_model(&model("models/adam.zip")), None);
    let with_text = model_with("models/adam.zip", "Classes.txt", |_| b"no\nyes\n".to_vec());
    assert_eq!(read(with_text).class_names().unwrap().names(), ["no", "yes"]);

    let start = |names: &[&str]| {
        let names: ClassNames = names.iter().copied().collect();
        Evaluation::for_model(&with_object, &EvaluateOptions::new().with_class_names(names))
    };
    let mut given = start(&["a", "b"]).unwrap();
    assert_eq!(first_output(&given)["classes"][1]["name"], "b");
    assert!(given.merge(&start(&["b", "a"]).unwrap()).is_err());
    let error = start(&["name", "a", "b"]).unwrap_err();
    assert!(error.message().contains(r#"needs 2 names, but the list has 3: "name""#), "{error}");
}

#[test]
fn a_file_of_names_may_be_utf_16_but_not_binary_or_empty() {
    let utf_16: Vec<_> = "\u{FEFF}a\r\nb".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(ClassNames::read(utf_16.as_slice()).unwrap().names(), ["a", "b"]);

    let refusals: [(&[u8], Code); 3] =
        [(b"PK\0\xFF", Code::UnknownFormat), (b"caf\xE9", Code::Encoding), (b"\n", Code::Value)];
    for (bytes, code) in refusals {
        assert_eq!(ClassNames::read(bytes).unwrap_err().code(), code);
    }
}

#[test]
fn only_rows_have_top_classes() {
    assert_eq!(top_classes(&array![[0.25_f32]], 5).unwrap()[0].len(), 2);
    assert!(top_classes(&array![[[0.25_f32]]], 1).is_err());
}
