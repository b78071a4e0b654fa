use nd_core::{Code, Release};
use nd_testkit::fixtures;
use nd_word2vec::{Embeddings, Format, LoadOptions};

use crate::{read, texts, written};

#[test]
fn text_as_people_save_it_reads_like_the_clean_file() {
    let clean = read("2 2\na 1 2\nb 3 4\n");
    for text in [
        "\u{feff}2 2\r\na 1 2 \r\nb 3 4\r\n\r\n",
        "a\t1\t2\nb\t3\t4",
        "2 2 0\n\nB64:YQ== 1  2\nb 3e0 4.0\n",
    ] {
        let found = read(text);
        assert_eq!(
            (texts(&found), found.vectors(), found.warnings()),
            (texts(&clean), clean.vectors(), &[][..])
        );
    }
}

#[test]
fn a_first_row_of_integers_is_no_header() {
    assert_eq!(texts(&read("5 7\na 1\n")), ["5", "a"]);
}

#[test]
fn a_false_header_is_a_warning() {
    let found = read("999994 300\na 1 2\n");
    assert_eq!(
        found.warnings()[0].message(),
        "the header says 999994 x 300, but the rows are 1 x 2"
    );
}

#[test]
fn a_bad_row_is_named_by_its_line() {
    for (text, code) in [
        ("2 2\na 1 2\nb 3\n", Code::Shape),
        ("2 2\na 1 2\nb 3 4 5\n", Code::Shape),
        ("2 2\na 1 2\nb 3 x\n", Code::Value),
    ] {
        let error = Embeddings::read(text.as_bytes()).unwrap_err();
        assert_eq!((error.code(), error.place().line()), (code, Some(3)), "{error}");
    }
}

#[test]
fn a_bad_word_is_an_error_unless_lenient_and_never_shifts_a_row() {
    for (row, words) in [
        (&b"a 3 4"[..], &["a", "z"][..]),
        (b" 3 4", &["a", "z"]),
        (b"\xE7\x8C 3 4", &["a", "\u{fffd}", "z"]),
    ] {
        let text = [b"3 2\na 1 2\n", row, b"\nz 5 6\n"].concat();
        assert!(Embeddings::read(text.as_slice()).unwrap_err().message().contains("of row 2"));
        let found =
            Embeddings::read_with(text.as_slice(), &LoadOptions::new().with_leniency()).unwrap();
        assert_eq!((&texts(&found)[..], found.warnings().len()), (words, 1));
        assert_eq!(
            [found.vector("a").unwrap(), found.vector("z").unwrap()],
            [[1.0, 2.0], [5.0, 6.0]]
        );
    }
}

#[test]
fn a_cut_binary_is_not_filled_up() {
    let bytes = written(&read("a 1 2\nb 3 4\n"), Format::Word2VecBinary);
    assert_eq!(Embeddings::read(&bytes[..bytes.len() - 3]).unwrap_err().code(), Code::Truncated);
}

#[test]
fn other_programs_files_are_named_with_a_way_out() {
    let tar = [&[0; 257][..], b"ustar\0"].concat();
    for (bytes, advice) in [
        (&b"\x80\x04\x95..gensim.models"[..], "save_word2vec_format"),
        (b"\xBA\x16\x4F\x2F", ".vec"),
        (&tar, "tar xf"),
    ] {
        assert!(Embeddings::read(bytes).unwrap_err().message().contains(advice));
    }
}

#[test]
fn damage_never_panics_or_leaves_a_ragged_matrix() {
    for fixture in fixtures("vectors").iter().filter(|fixture| fixture.release == Release::LATEST) {
        let bytes = fixture.bytes();
        for at in (0..bytes.len()).step_by(bytes.len() / 100 + 1) {
            for damaged in [bytes[..at].to_vec(), [&bytes[..at], b" 9", &bytes[at + 1..]].concat()]
            {
                if let Ok(found) = Embeddings::read(damaged.as_slice()) {
                    assert_eq!(
                        found.vectors().dim(),
                        (found.len(), found.dimensions()),
                        "{fixture} at {at}"
                    );
                }
            }
        }
    }
}
