//! Running a model on labelled documents, and scoring it.

use std::ops::ControlFlow;
use std::sync::mpsc;

use nd_files::nd_onnx::PredictOptions;
use nd_files::nd_serde::csv::TableOptions;
use nd_files::nd_serde::folder::Naming;
use nd_files::{
    ClassNames, Document, EvaluateOptions, Evaluation, OpenOptions, Output, PackOptions, Progress,
    ReadOptions, Release, Result, evaluate, pack_document,
};
use serde_json::{Value, json};

use crate::open;

/// Its predictions are its three features.
const ECHO: &str = "scores/ties-and-unclear-labels.zip";
const ANIMALS: [&str; 3] = ["dog", "cat", "hen"];

fn table(text: &str, label_columns: &[&str]) -> Document {
    let table = TableOptions::new().with_label_columns(label_columns.iter().copied());
    Document::read_with(text.as_bytes(), &OpenOptions::new().with_table(table)).unwrap()
}

/// Scores rows that have these classes, and are predicted as class 0, 1, 2, 0 and so on.
fn score_classes(classes: &[&str], names: &[&str]) -> Result<Evaluation> {
    let rows = ["1,0,0", "0,1,0", "0,0,1"].iter().cycle().zip(classes);
    let rows: Vec<_> = rows.map(|(features, class)| format!("{features},{class}")).collect();
    let data = table(&format!("a,b,c,class\n{}", rows.join("\n")), &["class"]);

    let names = (!names.is_empty()).then(|| names.iter().copied().collect::<ClassNames>());
    evaluate(&open(Release::LATEST, ECHO), &[data], &EvaluateOptions::new().with_class_names(names))
}

fn first_output(evaluation: &Evaluation) -> Value {
    json!(evaluation)["outputs"][0].take()
}

#[test]
fn the_scores_are_those_of_dl4j_in_batches_of_any_size() {
    let mut scored = 0;
    for fixture in nd_testkit::fixtures("scores") {
        let Some(model) = fixture.report["model"].as_str() else { continue };
        let model = open(fixture.release, &format!("scores/{model}"));
        for batch_size in [0, 5] {
            let predict = PredictOptions::new().with_batch_size(batch_size);
            let options = EvaluateOptions::new().with_predict_options(predict);
            let outcome = evaluate(&model, &[Document::open(&fixture.path).unwrap()], &options);
            if fixture.report["refused"] == true {
                assert!(outcome.unwrap_err().message().starts_with("example "), "{fixture}");
                continue;
            }

            let ours = json!(outcome.unwrap());
            let differences = nd_testkit::score_differences(&ours, &fixture.report["computed"]);
            assert_eq!(differences, [""; 0], "{fixture}");
            scored += 1;
        }
    }
    assert!(scored > 40, "{scored}");
}

#[test]
fn the_progress_through_a_folder_goes_by_its_examples() {
    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path().join("batches");
    let batches = PackOptions::new().with_batches(1, Naming::Numbered);
    pack_document(&open(Release::LATEST, "scores/regression.bin"), Output::path(&folder), &batches)
        .unwrap();

    let (sender, reports) = mpsc::channel();
    let progress = Progress::new(move |done, total| {
        sender.send((done, total)).unwrap();
        ControlFlow::Continue(())
    });
    let reading = OpenOptions::new().with_read_options(ReadOptions::new().with_progress(progress));
    let data = Document::open_with(&folder, &reading).unwrap();
    let options =
        EvaluateOptions::new().with_predict_options(PredictOptions::new().with_batch_size(6));
    evaluate(&open(Release::LATEST, "scores/regression.zip"), &[data], &options).unwrap();

    // Each of the 12 examples has six floats.
    let reports: Vec<_> = reports.try_iter().collect();
    assert!(reports.contains(&(144, Some(288))), "{reports:?}");
    assert_eq!(reports.last(), Some(&(288, Some(288))));
}

#[test]
fn the_classes_of_a_table_are_paired_with_those_of_the_model() {
    let cases: [(&[&str], &[&str], &str); 10] = [
        (&["dog", "cat", "hen"], &ANIMALS, ""),
        (&["Dog", " CAT", "hen", "dog"], &ANIMALS, ""),
        (&["dog", "cat"], &ANIMALS, ""),
        (&["0", "1.0", "2"], &ANIMALS, ""),
        (&["0", "1"], &[], ""),
        (&["false", "TRUE"], &[], ""),
        (&["2", "0", "1"], &["2", "0", "1"], ""),
        (&["ant", "bee", "cow"], &[], r#"sorted order: "ant", "bee", "cow""#),
        (&["8", "9", "10"], &[], r#"sorted order: "8", "9", "10""#),
        (&["ant", "bee", "cow"], &ANIMALS, r#""ant" is "dog""#),
    ];
    for (classes, names, warning) in cases {
        let evaluation = score_classes(classes, names).unwrap();
        assert_eq!(first_output(&evaluation)["accuracy"], 1.0, "{classes:?}");

        let mut warnings = evaluation.warnings();
        warnings.retain(|warning| !warning.message().contains("normalizer"));
        assert_eq!(warnings.len(), usize::from(!warning.is_empty()), "{warnings:?}");
        assert!(warnings.iter().all(|told| told.message().contains(warning)), "{warnings:?}");
    }
}

#[test]
fn classes_that_cannot_be_paired_are_named() {
    let cases: [(&[&str], &[&str], &str); 5] = [
        (&["dog", "cat", "fox"], &ANIMALS, r#""fox" is not one of the model's: "dog", "cat""#),
        (&["dog", "cat"], &[], r#"3 classes without names, but the data has 2: "cat", "dog""#),
        (&["0", "1", "2", "3"], &[], "the data has 4"),
        (&["dog", "hen"], &["dog", "dog", "hen"], r#""dog" is not one"#),
        (&["dog", ""], &ANIMALS, "line 3, column 4: the class is missing"),
    ];
    for (classes, names, cause) in cases {
        let error = score_classes(classes, names).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn a_later_table_has_the_classes_of_the_first() {
    let first = table("a,b,c,kind\n1,0,0,ant\n0,1,0,bee\n0,0,1,cow\n", &["-1"]);
    let later = table("b,a,c,kind\n0,0,1,cow\n0,0,1,bee\n", &["-1"]);
    let model = open(Release::LATEST, ECHO);
    let evaluation = evaluate(&model, &[first, later], &EvaluateOptions::new()).unwrap();
    assert_eq!(first_output(&evaluation)["confusion"], json!([[1, 0, 0], [0, 1, 1], [0, 0, 2]]));
    assert_eq!(evaluation.examples(), 5);
    assert!(
        evaluation.warnings().iter().any(|told| told.message().contains("features are b, a, c"))
    );
}

#[test]
fn the_targets_of_a_table_keep_their_names_and_are_never_filled_in() {
    let model = open(Release::LATEST, "scores/nan-and-constant-labels.zip");
    let score = |text| evaluate(&model, &[table(text, &["x", "y", "z"])], &EvaluateOptions::new());

    let scores = first_output(&score("x;a;b;c;z;y\n1,5;1;2;3;3;4\n0,5;1;2;3;6;2\n").unwrap());
    assert_eq!(scores["columns"], json!(["x", "y", "z"]));
    assert_eq!(scores["mae"], json!([0.5, 1.0, 1.5]));

    let error = score("a,b,c,x,y,z\n1,2,3,4,5,6\n1,2,3,4,NA,6\n").unwrap_err();
    assert!(error.to_string().contains("line 3, column 5: the label is missing"), "{error}");
}
