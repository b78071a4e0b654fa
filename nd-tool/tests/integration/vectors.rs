//! Word vectors: converting, comparing and querying them.

use serde_json::json;

use crate::Sandbox;

#[test]
fn words_and_labels_survive_npz_and_safetensors() {
    let sandbox = Sandbox::with(&["vectors/paragraphs.zip"]);
    sandbox.run("convert paragraphs.zip v.npz", 0);
    sandbox.run("convert v.npz v.safetensors", 0);
    sandbox.run("convert v.safetensors back.zip --to dl4j-paragraph-vectors", 0);
    sandbox.run("diff paragraphs.zip back.zip", 0);
    sandbox.run("convert v.npz old.zip --to dl4j-sequence-vectors --release 0.9.1", 3);
    sandbox.run("convert v.npz labels.npz --only labels", 0);
    let described = sandbox.json("inspect back.zip --only labels");
    assert_eq!(
        (&described["kind"], &described["tensors"][0]["shape"]),
        (&json!("word-vectors"), &json!([4, 3]))
    );
    assert!(sandbox.run("diff labels.npz back.zip", 1).0.contains("5 words only in the second"));
}

#[test]
fn a_word_with_a_space_needs_escaping_and_leaves_no_file() {
    let sandbox = Sandbox::with(&["vectors/words-2.zip"]);
    assert!(sandbox.run("convert words-2.zip v.txt", 3).1.contains("\"new york\""));
    assert!(!sandbox.path("v.txt").exists());
    sandbox.run("convert words-2.zip v.txt.gz --escape", 0);
    sandbox.run("diff words-2.zip v.txt.gz", 0);
}

#[test]
fn diff_pairs_by_word_and_nearest_ranks_by_cosine() {
    let sandbox = Sandbox::with(&[]);
    sandbox.write("a", "east 2 0\nnorth 0 5\nboth 3 4\n");
    sandbox.write("b", "3 2\nboth 3 4\neast 2 0\nnorth 0 6\n");
    sandbox.write("list", "both\r\neast\r\n");
    assert!(sandbox.run("diff a b", 1).0.contains("in the word \"north\""));
    sandbox.run("diff a b --words list", 0);
    let best = &sandbox.json("vectors nearest a east -k 1")["neighbors"];
    assert_eq!(best, &json!([{ "word": "both", "similarity": 0.6, "is_label": false }]));
    assert!(sandbox.run("vectors nearest a south", 2).1.contains("\"south\""));
}

#[test]
fn a_table_of_numbers_is_not_taken_for_vectors() {
    let sandbox = Sandbox::with(&[]);
    for table in
        ["1 2 3\n4 5 6\n", "1 2\n3 4\n", "1, 2\n3, 4\n", "Run 1\n1 2 3\n4 5 6\n", "x y\n1 2\n"]
    {
        sandbox.write("table", table);
        assert_eq!(sandbox.json("inspect table")["format"], "csv", "{table}");
    }
    sandbox.write("vectors", "day 1 2\n42 3 4\n");
    assert_eq!(sandbox.json("inspect vectors")["format"], "glove");
}

#[test]
fn vectors_are_looked_up_and_compared() {
    let sandbox = Sandbox::with(&[]);
    sandbox.write("a", "east 2 0\nnorth 0 0.5\nboth 3 4\n");
    assert_eq!(sandbox.ok("vectors get a north east"), "north\t0.0 0.5\neast\t2.0 0.0\n");
    assert_eq!(
        sandbox.json("vectors get a both")["vectors"],
        json!([{ "word": "both", "vector": [3.0, 4.0], "is_label": false }])
    );
    assert_eq!(sandbox.ok("vectors similarity a east both"), "0.600000\n");
    assert_eq!(sandbox.json("vectors similarity a north both")["similarity"], 0.8);
}

#[test]
fn every_query_suggests_near_spellings() {
    let sandbox = Sandbox::with(&[]);
    sandbox.write("a", "east 2 0\nnorth 0 5\n");
    for query in [
        "nearest a Nroth",
        "nearest a east --minus Nroth",
        "get a east Nroth",
        "similarity a east Nroth",
    ] {
        let (output, errors) = sandbox.run(&format!("vectors {query}"), 2);
        assert!(output.is_empty() && errors.contains("near spellings: \"north\""), "{errors}");
    }
}

#[test]
fn decimal_commas_and_an_empty_list_of_words_are_named() {
    let sandbox = Sandbox::with(&[]);
    sandbox.write("commas", "east 2,5 0,5\nnorth 0,5 5,5\n");
    assert!(sandbox.run("inspect commas", 1).1.contains("decimal comma"));

    sandbox.write("points", "east 2.5 0.5\n");
    sandbox.write("list", "");
    assert!(sandbox.run("inspect points --words list", 0).1.contains("the list of words is empty"));
}

#[test]
fn the_count_of_documents_is_not_dropped_in_silence() {
    let sandbox = Sandbox::with(&["vectors/table-2.txt"]);
    let (_, messages) = sandbox.run("convert table-2.txt table.npz", 0);
    assert!(messages.contains("npz has no place for the number of documents"), "{messages}");

    sandbox.write("plain", "1 2\nday 1 2\n");
    assert_eq!(sandbox.run("convert plain plain.npz", 0).1, "");
}

/// With `--limit` the whole table is loaded, and without it the file passes by.
#[test]
fn a_file_that_passes_by_gives_the_answers_of_a_loaded_one() {
    let sandbox = Sandbox::with(&[]);
    let mut noise = nd_testkit::noise(5).map(|value| (value * 4.0).floor() - 2.0);
    let mut row = |word: usize| {
        let values: Vec<_> = noise.by_ref().take(3).map(|value| format!("{value:.1}")).collect();
        format!("w{} {}\n", word % 290, values.join(" "))
    };
    // So few different values make ties and rows of zeros, and the last words are repeats.
    sandbox.write("v.txt", (0..300).map(&mut row).collect::<String>());
    sandbox.run("convert v.txt v.bin --lenient", 0);
    sandbox.run("convert v.txt v.zip --lenient", 0);

    let answer = |question: &str| {
        let output =
            sandbox.command(&format!("vectors {question} --lenient --json")).output().unwrap();
        (output.status.code(), String::from_utf8(output.stdout).unwrap())
    };
    for file in ["v.txt", "v.bin", "v.zip"] {
        for (question, status) in [
            (format!("nearest {file} w3"), 0),
            (format!("nearest {file} w289 w1 --minus w150 -k 40"), 0),
            (format!("nearest {file} w7 -k 1000"), 0),
            (format!("get {file} w280 w2 w280"), 0),
            (format!("similarity {file} w200 w5"), 0),
            (format!("nearest {file} w3 v12"), 2),
        ] {
            let passing = answer(&question);
            assert_eq!(passing.0, Some(status), "{question}");
            assert_eq!(passing, answer(&format!("{question} --limit 1000")), "{question}");
        }
    }

    sandbox.write("faults", "a 1.5 2\na 3 4\nb 5 6\nc 7\nd 8 9\n");
    assert!(sandbox.run("vectors nearest faults d", 1).1.contains("line 2:"));
}
