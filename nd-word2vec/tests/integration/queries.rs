use nd_word2vec::{Neighbor, Only, Query};

use crate::read;

const WORDS: &str = "east 2 0\nnorth 0 5\nboth 4 4\ntwin 1 1\nzero 0 0\nbroken NaN 1\nwest -1 0\n";

fn names<'a>(neighbors: &[Neighbor<'a>]) -> Vec<&'a str> {
    neighbors.iter().map(|neighbor| neighbor.word()).collect()
}

#[test]
fn ranking_is_by_cosine_and_then_by_row() {
    let words = read(WORDS);
    let found = words.nearest("east", usize::MAX).unwrap();
    assert_eq!(names(&found), ["both", "twin", "north", "zero", "west"]);
    assert!((found[0].similarity() - 0.5_f64.sqrt()).abs() < 1e-15);
    assert_eq!(words.vector("east").unwrap(), [2.0, 0.0]);
}

#[test]
fn inputs_count_at_length_one() {
    let words = read(WORDS);
    let best = words.search(&Query::word("east").plus("north"), 1).unwrap();
    assert!((best[0].similarity() - 1.0).abs() < 1e-15);
    assert_eq!(words.mean(["east", "north"]).unwrap(), [1.0, 2.5]);
    assert_eq!(words.similarity("east", "west").unwrap(), -1.0);
}

#[test]
fn a_batch_answers_each_query_and_may_keep_to_labels() {
    let words = read(WORDS).with_labels(["west"]).unwrap();
    let queries = [Query::vector(&[0.0, 1.0]), Query::word("east").only(Only::Labels)];
    assert_eq!(names(&words.search_all(&queries, 1).unwrap().concat()), ["north", "west"]);
}

#[test]
fn a_query_without_an_answer_says_why() {
    let words = read(WORDS);
    for (query, cause) in [
        (Query::word("south"), "\"south\""),
        (Query::word("zero"), "no direction"),
        (Query::vector(&[1.0]), "1 value"),
    ] {
        assert!(words.search(&query, 1).unwrap_err().message().contains(cause));
    }
}

#[cfg(feature = "mmap")]
#[test]
#[expect(unsafe_code)]
fn a_mapped_file_answers_as_a_loaded_one() {
    use nd_word2vec::{Format, MappedEmbeddings};

    let words = read(WORDS);
    let folder = tempfile::tempdir().unwrap();
    let [plain, packed] = ["v.bin", "v.bin.gz"].map(|name| {
        let path = folder.path().join(name);
        words.save(&path, Format::Word2VecBinary).unwrap();
        // SAFETY: the folder is this test's own.
        unsafe { MappedEmbeddings::open(path) }
    });
    let mapped = plain.unwrap();
    assert_eq!(mapped.nearest("both", 3).unwrap(), words.nearest("both", 3).unwrap());
    assert_eq!(mapped.vector("west").unwrap(), [-1.0, 0.0]);
    assert!(packed.unwrap_err().message().contains("uncompressed"));
}
