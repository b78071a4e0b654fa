//! Whatever a conversion loses, it says, and a comparison sees it.

use nd_files::{
    Code, ConvertOptions, DType, Diff, Document, Format, OpenOptions, Output, Release, Tolerance,
    validate_stream,
};
use nd_io::zip::Packing;
use nd_testkit::damage::zip;
use nd_testkit::{entries, fixture};

use crate::{open, read};

/// The result, and all that the conversion said.
fn convert(document: &Document, options: &ConvertOptions) -> (Document, String) {
    let mut bytes = Vec::new();
    let saved = document.convert(Output::stream(&mut bytes), options).unwrap();
    let warnings = [saved.warnings(), &document.warnings()].concat();
    let said: Vec<_> =
        warnings.iter().map(ToString::to_string).chain(saved.changes().to_vec()).collect();
    (read(bytes), said.join("\n"))
}

fn to(format: Format) -> ConvertOptions {
    ConvertOptions::new().with_format(format)
}

fn diff(left: &Document, right: &Document) -> Diff {
    left.diff(right, Tolerance::EXACT).unwrap()
}

fn npy(descr: &str, shape: &str, values: &[u8]) -> Vec<u8> {
    let header = format!("{{'descr': '{descr}', 'fortran_order': False, 'shape': ({shape}), }}\n");
    let len = (header.len() as u16).to_le_bytes();
    [b"\x93NUMPY\x01\0", &len[..], header.as_bytes(), values].concat()
}

/// An npz with two vectors, and these members.
fn npz(members: &[(&str, Vec<u8>)]) -> Vec<u8> {
    let vectors =
        ("vectors.npy", npy("<f4", "2, 1", &[1.0_f32, 2.0].map(f32::to_le_bytes).concat()));
    zip(&[&[vectors], members].concat(), Packing::Stored)
}

fn safetensors(metadata: &str) -> Document {
    let header = format!(
        r#"{{"__metadata__":{metadata},"w":{{"dtype":"U8","shape":[1],"data_offsets":[0,1]}}}}"#
    );
    read([&(header.len() as u64).to_le_bytes(), header.as_bytes(), &[7]].concat())
}

#[test]
fn what_is_lost_is_said_and_seen() {
    let cases = [
        ("models/with-normalizer.zip", Format::Npz, "the normalizer"),
        ("models/adam.zip", Format::Safetensors, "the updater's state"),
        ("models/adam.zip", Format::Npz, "the configuration"),
        ("samediff/strings.fb", Format::Npz, "the strings of"),
        ("samediff/adam.fb", Format::Npz, "the graph"),
        ("datasets/metadata-and-names.bin", Format::Npz, "the label names"),
        ("datasets/metadata-and-names.bin", Format::Safetensors, "the example metadata"),
        ("vectors/paragraphs.zip", Format::Dl4jWord2Vec, "label"),
        ("vectors/words-5.zip", Format::Word2VecBinary, "the counts"),
        ("vectors/words-5.zip", Format::Dl4jTable, "the Huffman codes"),
        ("vectors/words-5.zip", Format::Npz, "the counts"),
    ];
    for (path, format, lost) in cases {
        let original = open(Release::LATEST, path);
        let (result, said) = convert(&original, &to(format).with_escaping());
        assert!(said.contains(lost), "{path} as {format}: {said}");

        let diff = diff(&original, &result);
        let seen = [diff.differences(), diff.remarks()].concat().join("\n");
        assert!(seen.contains(lost), "{path} as {format}: {seen}");
    }
}

#[test]
fn a_zip_of_vectors_with_labels_is_one_of_paragraph_vectors() {
    let folder = tempfile::tempdir().unwrap();
    let original = open(Release::LATEST, "vectors/paragraphs.zip");
    let (arrays, _) = convert(&original, &to(Format::Npz));
    for source in [&original, &arrays] {
        let path = folder.path().join("copy.zip");
        source.convert(Output::path(&path).replacing(), &ConvertOptions::new()).unwrap();
        assert_eq!(Document::open(path).unwrap().format(), Format::Dl4jParagraphVectors);
    }

    let (unlabelled, _) = convert(&original, &to(Format::Dl4jWord2Vec));
    assert!(!diff(&original, &unlabelled).is_equal());
}

#[test]
fn the_metadata_of_safetensors_is_kept_and_compared() {
    let original = safetensors(r#"{"license":"MIT","words":"many"}"#);
    let (cast, _) = convert(&original, &to(Format::Safetensors).with_dtype(DType::F64));
    assert!(diff(&original, &cast).is_equal());
    assert!(!diff(&cast, &safetensors(r#"{"license":"GPL","words":"many"}"#)).is_equal());
    assert!(!diff(&cast, &safetensors(r#"{"license":"MIT"}"#)).is_equal());

    let (as_npz, said) = convert(&original, &to(Format::Npz));
    assert!(said.contains("license") && diff(&original, &as_npz).is_equal(), "{said}");
}

#[test]
fn words_of_any_string_type_are_kept() {
    let spellings: [(&str, &[u8]); 3] =
        [("|S2", b"a\0\xC3\xA9"), (">U1", b"\0\0\0a\0\0\0\xE9"), ("<U1", b"a\0\0\0\xE9\0\0\0")];
    for (descr, bytes) in spellings {
        let original = read(npz(&[("words.npy", npy(descr, "2,", bytes))]));
        let (result, said) = convert(&original, &to(Format::Safetensors));
        assert_eq!(result.embeddings().unwrap().index_of("\u{e9}"), Some(1), "{descr}");
        assert_eq!(said, "");
    }
}

#[test]
fn a_tensor_beside_word_vectors_is_not_overlooked() {
    let words = ("words.npy", npy("|S1", "2,", b"ab"));
    let original = read(npz(&[words, ("counts.npy", npy("|u1", "2,", &[5, 3]))]));
    let (result, said) = convert(&original, &to(Format::Word2VecText));
    assert!(said.contains("the tensor counts"), "{said}");
    assert!(!diff(&original, &result).is_equal());
}

#[test]
fn a_member_that_is_no_tensor_is_left_out_and_compared() {
    for (name, descr) in
        [("t.npy", "<M8[D]"), ("t.npy", "<c8"), ("t.npy", "|O"), ("words.npy", "|S4")]
    {
        let with = |byte| npz(&[(name, npy(descr, "1, 1", &[byte; 8]))]);
        let options = OpenOptions::new().with_tensors(["vectors"]);
        let (result, said) =
            convert(&Document::read_with(&with(1)[..], &options).unwrap(), &to(Format::Npy));
        assert_eq!(result.tensors()[0].shape(), [2, 1]);
        assert!(said.contains(name), "{said}");
        assert!(!diff(&read(with(1)), &read(with(2))).is_equal(), "{descr}");
    }

    let dates = npz(&[("t.npy", npy("<M8[D]", "1,", &[0; 8]))]);
    let error =
        Document::read_with(&dates[..], &OpenOptions::new().with_tensors(["t"])).unwrap_err();
    assert!(error.message().contains("dates"), "{error}");

    let pickled = npz(&[("t.npy", npy("|O", "1,", b"."))]);
    assert_eq!(validate_stream(&pickled[..]).issues()[0].code(), Code::Unsupported);
}

#[test]
fn models_differ_in_their_normalizers_and_other_entries() {
    let stored = entries(&fixture(Release::LATEST, "models/with-normalizer.zip").bytes());
    let changed = |change: fn(&mut Vec<(String, Vec<u8>)>)| {
        let mut entries = stored.clone();
        change(&mut entries);
        let original = read(zip(&stored, Packing::Stored));
        diff(&original, &read(zip(&entries, Packing::Stored))).differences().join("; ")
    };

    assert_eq!(changed(|_| {}), "");
    assert_eq!(
        changed(|all| all.retain(|(name, _)| name != "normalizer.bin")),
        "only the first has the normalizer"
    );
    assert_eq!(
        changed(|all| all.push(("notes".into(), vec![1]))),
        "only the second has the entry notes"
    );
    let alter_last_statistic = |all: &mut Vec<(String, Vec<u8>)>| {
        let (_, bytes) = all.iter_mut().find(|(name, _)| name == "normalizer.bin").unwrap();
        *bytes.last_mut().unwrap() ^= 1;
    };
    assert_eq!(changed(alter_last_statistic), "they differ in the normalizer");
}

#[test]
fn tables_differ_in_their_column_names() {
    assert!(!diff(&read("a,b\n1,2\n"), &read("b,a\n1,2\n")).is_equal());
    assert!(diff(&read("a,b\n1,2\n"), &read("1,2\n")).is_equal());
}
