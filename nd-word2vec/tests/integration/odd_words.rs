//! Words that are easy to misread. The expected ones are what gensim 4 reads from the same bytes.

use nd_word2vec::ndarray::array;
use nd_word2vec::{Code, Embeddings, Format, SaveOptions};

use crate::{read, texts, written};

#[test]
fn a_word_in_text_may_have_any_character_but_a_space_or_a_newline() {
    let words = [
        "b\t", "\td", "a\tb", "a\t1", "\t", "\u{1}", "\0", "\u{c}", "x\ry", "\r", "B64:x",
        "B64:test", "B64:",
    ];
    for word in words {
        for (text, expected) in [
            (format!("2 2\n{word} 1 2\nb 3 4\n"), [word, "b"]),
            (format!("2 2\nb 1 2\n{word} 3 4\n"), ["b", word]),
            (format!("b 1 2\n{word} 3 4\n"), ["b", word]),
        ] {
            let embeddings = Embeddings::read(text.as_bytes()).expect(&text);
            assert_eq!(texts(&embeddings), expected, "{text:?}");
            assert_eq!(embeddings.vectors(), array![[1.0, 2.0], [3.0, 4.0]], "{text:?}");
        }
    }
}

#[test]
fn a_tab_that_separates_is_no_part_of_a_word() {
    for text in
        ["a\t1 2\nb\t3 4\n", "2 2\na\t1 2\nb\t3 4\n", "a\t 1\t 2\nb\t 3\t 4\n", "a 1 2\rb 3 4\r"]
    {
        assert_eq!(texts(&read(text)), ["a", "b"], "{text:?}");
    }
    assert_eq!(Embeddings::read(&b"a\t1 2\nb\t3 4 5\n"[..]).unwrap_err().code(), Code::Shape);
}

#[test]
fn a_word_with_a_tab_is_written_as_gensim_writes_it() {
    let text = "2 1\n\t 1.0\nb\t 2.0\n";
    assert_eq!(written(&read(text), Format::Word2VecText), text.as_bytes());
}

#[test]
fn newlines_before_a_binary_word_are_no_part_of_it() {
    let one = 1.0_f32.to_le_bytes();
    let bytes = [&b"3 1\n\na "[..], &one, b"\n\n\nb ", &one, b"c ", &one, b"\n\n"].concat();
    assert_eq!(texts(&read(bytes)), ["a", "b", "c"]);
}

#[test]
fn escaping_into_a_binary_is_one_way_and_never_repeats_a_word() {
    let write = |words: [&str; 2]| {
        let embeddings = Embeddings::new(words, array![[1.0], [2.0]]).unwrap();
        embeddings.write_with(
            Vec::new(),
            Format::Word2VecBinary,
            &SaveOptions::new().with_escaping(),
        )
    };
    assert!(write(["red pine", "x"]).unwrap().warnings()[0].message().contains("one-way"));
    for words in [["red pine", "B64:cmVkIHBpbmU="], ["B64:cmVkIHBpbmU=", "red pine"]] {
        assert_eq!(write(words).unwrap_err().code(), Code::Unsupported);
    }
}

#[test]
fn the_row_that_disagrees_with_the_header_is_blamed() {
    for (text, line) in [
        ("2 2\ntop 10 1 2\nx 3 4\n", 2),
        ("2 2\nx 3 4\ntop 10 1 2\n", 3),
        ("2 2\na 1 2 3 4\nx 3 4\n", 2),
    ] {
        let error = Embeddings::read(text.as_bytes()).unwrap_err();
        assert_eq!(error.place().line(), Some(line), "{error}");
        assert!(error.message().contains("the header says 2"), "{error}");
    }
}

#[test]
fn a_decimal_comma_is_named() {
    for text in ["2 2\na 0,5 1,5\nb 2,5 3,5\n", "a 0,5 1,5\n", "a 1 2\nb 2,5 3\n"] {
        let error = Embeddings::read(text.as_bytes()).unwrap_err();
        assert!(error.message().contains("decimal comma"), "{error}");
    }
}
