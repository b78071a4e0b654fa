//! Word vectors made from nothing but words and a matrix, and paragraph vectors that we rewrote.

use anyhow::{Result, ensure};
use nd_core::{Array, Release};
use nd_files::nd_word2vec::{Embeddings, Format, SaveOptions};
use nd_testkit::fixture;
use serde_json::Value;

use super::{Exam, data, expect};

pub(super) fn ask(exam: &mut Exam) -> Result<()> {
    if exam.release < Release::V0_9_1 {
        return Ok(());
    }
    let matrix = data::random(21, &[5, 4])?.into_typed::<f32>()?.into_dimensionality()? / 40.0;
    let words = Embeddings::new(["day", "caf\u{e9}", "new york", "42", "\u{732b}"], matrix)?;
    let paragraphs = words.clone().with_labels(["42"])?;
    ask_about(exam, "word-vectors", &words, Format::Dl4jWord2Vec)?;
    ask_about(exam, "word-vectors", &words, Format::Dl4jTable)?;
    ask_about(exam, "sequence-text", &words, Format::Dl4jSequenceText)?;
    ask_about(exam, "paragraph-vectors", &paragraphs, Format::Dl4jParagraphVectors)?;

    // The other format on the way makes us write every entry ourselves.
    let mut between = Vec::new();
    Embeddings::load(fixture(Release::LATEST, "vectors/paragraphs.zip").path)?
        .write(&mut between, Format::Dl4jSequenceVectors)?;
    let rewritten = Embeddings::read(between.as_slice())?;
    ask_about(exam, "paragraph-vectors", &rewritten, Format::Dl4jParagraphVectors)?;

    if exam.release >= Release::Beta4 {
        ask_about(exam, "sequence-vectors", &paragraphs, Format::Dl4jSequenceVectors)?;
    }
    if exam.release == Release::LATEST {
        let file = exam.file("vectors");
        let before = matrix_of(&words);
        words.save(&file, Format::Dl4jWord2Vec)?;
        exam.ask("fit-vectors", &[&file], move |answer, _| {
            ensure!(expect(answer, &before, 0.0).is_err(), "training changed nothing");
            expect(answer, &before, 1.0)
        });
    }
    Ok(())
}

fn matrix_of(embeddings: &Embeddings) -> super::Named {
    vec![("vectors".to_owned(), Array::from(embeddings.vectors().to_owned()))]
}

fn ask_about(
    exam: &mut Exam,
    question: &str,
    embeddings: &Embeddings,
    format: Format,
) -> Result<()> {
    let file = exam.file(format!("{format:?}"));
    embeddings.save_with(&file, format, &SaveOptions::new().with_write_options(exam.options()))?;

    let matrix = matrix_of(embeddings);
    let words: Vec<_> = embeddings
        .words()
        .iter()
        .map(|word| (Value::from(word.text()), Value::from(word.is_label())))
        .collect();
    exam.ask(question, &[&file], move |answer, _| {
        let listed = answer["words"].as_array().into_iter().flatten();
        let seen = listed.map(|word| (word[0].clone(), word[1].clone()));
        ensure!(seen.eq(words), "DL4J saw the words {}", answer["words"]);
        if let Some(length) = answer.get("inferred") {
            ensure!(length.as_f64() > Some(0.0), "DL4J inferred no vector");
        }
        expect(answer, &matrix, 0.0)
    });
    Ok(())
}
