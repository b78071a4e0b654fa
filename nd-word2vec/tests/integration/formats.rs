//! What DL4J wrote, and what we write. `cargo xtask interop` has DL4J and gensim read the latter.

use nd_testkit::{assert_same, entries, fixture, fixtures};
use nd_word2vec::ndarray::array;
use nd_word2vec::{Embeddings, Format, LoadOptions, Only, SaveOptions};
use serde_json::json;

use crate::{read, texts, written};

#[test]
fn every_fixture_has_what_dl4j_reported() {
    for fixture in fixtures("vectors") {
        let found = Embeddings::load(&fixture.path).unwrap();
        let format = fixture.format();
        let expected = fixture.report["words"].as_array().unwrap();
        let matrix = fixture.tensors().remove(0).1;
        assert_eq!((found.len(), found.warnings()), (expected.len(), &[][..]), "{fixture}");
        let is_in_hash_order = ["plain.txt", "paragraphs.txt"].contains(&fixture.name.as_str());
        let has_counts = !["dl4j-table", "dl4j-paragraph-text"].contains(&format);
        for (row, expected) in expected.iter().enumerate() {
            let index = found
                .index_of(expected[0].as_str().unwrap())
                .unwrap_or_else(|| panic!("{fixture} lacks {expected}"));
            let word = &found.words()[index];
            assert!(is_in_hash_order || index == row, "{fixture}");
            assert_eq!(
                (json!(word.is_label()), word.count()),
                (expected[1].clone(), expected[2].as_f64().filter(|_| has_counts)),
                "{fixture}"
            );
            if has_counts && format != "dl4j-lookup-table" {
                assert_eq!(json!(word.code()), expected[3], "{fixture}");
            }
            if format != "dl4j-vocabulary" {
                let theirs = matrix.typed::<f32>().unwrap();
                assert_same(
                    &fixture,
                    found.vectors().row(index),
                    theirs.index_axis(nd_word2vec::ndarray::Axis(0), row),
                );
            }
        }
    }
}

#[test]
fn an_archive_is_saved_with_the_same_entries() {
    for fixture in fixtures("vectors") {
        let format = match fixture.format() {
            "dl4j-word2vec" => Format::Dl4jWord2Vec,
            "dl4j-paragraph-vectors" => Format::Dl4jParagraphVectors,
            "dl4j-sequence-vectors" => Format::Dl4jSequenceVectors,
            _ => continue,
        };
        assert_eq!(
            entries(&written(&read(fixture.bytes()), format)),
            entries(&fixture.bytes()),
            "{fixture}"
        );
    }
}

#[test]
fn a_new_archive_has_the_entries_of_dl4j() {
    let theirs = fixture(nd_core::Release::LATEST, "vectors/words-5.zip").bytes();
    let original = read(&theirs);
    let counts: Vec<_> = original.words().iter().map(|word| word.count().unwrap()).collect();
    let fresh = Embeddings::new(texts(&original), original.vectors().to_owned())
        .unwrap()
        .with_counts(&counts)
        .unwrap();
    let (ours, theirs) = (entries(&written(&fresh, Format::Dl4jWord2Vec)), entries(&theirs));
    assert!(ours.iter().map(|(name, _)| name).eq(theirs.iter().map(|(name, _)| name)));
    // The codes and the points, which come from our own Huffman tree.
    assert_eq!(ours[3..5], theirs[3..5]);
}

#[test]
fn every_format_keeps_every_value() {
    let matrix = array![[f32::NAN, -0.0, 1e-45], [f32::MAX, f32::NEG_INFINITY, 0.1]];
    let original = Embeddings::new(["7", "\u{732b}"], matrix).unwrap();
    let folder = tempfile::tempdir().unwrap();
    for format in [
        Format::Word2VecBinary,
        Format::Word2VecText,
        Format::Glove,
        Format::Dl4jWord2Vec,
        Format::Dl4jParagraphVectors,
        Format::Dl4jSequenceVectors,
        Format::Dl4jSequenceText,
        Format::Dl4jTable,
    ] {
        for path in ["plain", "packed.gz"].map(|name| folder.path().join(name)) {
            original.save(&path, format).unwrap();
            let found = Embeddings::load(&path).unwrap();
            assert_eq!(texts(&found), texts(&original), "{format:?}");
            assert_same(format!("{format:?}"), found.vectors(), original.vectors());
        }
    }
}

#[test]
fn a_word_that_a_format_cannot_hold_is_refused_or_escaped() {
    for word in ["new york", "a\nb", "B64:aXQ=", "a_Az92_b"] {
        let original = Embeddings::new([word], array![[1.0]]).unwrap();
        let mut text = Vec::new();
        let error = original.write(Vec::new(), Format::Word2VecText).unwrap_err();
        assert_eq!(error.hints()[0].setting(), nd_core::Setting::Escape);
        original
            .write_with(&mut text, Format::Word2VecText, &SaveOptions::new().with_escaping())
            .unwrap();
        assert_eq!(texts(&read(text)), [word]);
    }
}

#[test]
fn a_selection_takes_only_its_rows() {
    let path = fixture(nd_core::Release::LATEST, "vectors/paragraphs.zip").path;
    let load = |options| Embeddings::load_with(&path, &options).unwrap();
    assert_eq!(texts(&load(LoadOptions::new().with_limit(2))), ["day", "caf\u{e9}"]);
    assert_eq!(load(LoadOptions::new().with_only(Only::Labels)).len(), 4);
    let listed = load(LoadOptions::new().with_words(["42", "day", "absent"]));
    assert_eq!((texts(&listed), listed.syn1()), (vec!["day", "42"], None));
    assert!(listed.warnings()[0].message().contains("absent"));
}
