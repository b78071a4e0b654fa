//! Good and damaged files, with the verdict that each deserves.

use nd_core::{Code, Release, WriteOptions};
use nd_io::zip::{Packing, Timestamp, ZipWriter};

use crate::{entries, fixture};

/// One file to validate. A binary array has to be `float32`, a table is delimited by commas, and
/// a plain zip needs the entry `a`.
#[derive(Clone, Debug)]
pub struct Case {
    /// What it has to be, by its name in `nd_files::Expected`.
    pub expected: &'static str,
    /// What is special about it.
    pub description: &'static str,
    /// The file.
    pub bytes: Vec<u8>,
    /// The code of an error that it must get, or `None` if it is valid.
    pub fault: Option<Code>,
}

/// A zip of these entries.
pub fn zip(entries: &[(impl AsRef<str>, impl AsRef<[u8]>)], packing: Packing) -> Vec<u8> {
    let write = |zip: &mut ZipWriter<'_>| {
        for (name, bytes) in entries {
            zip.add(name.as_ref(), Timestamp::default(), packing, 0, |out| out.put(bytes))?;
        }
        Ok(())
    };
    nd_io::to_bytes(&WriteOptions::new(), |out| out.zip(write)).unwrap()
}

/// Replaces the first run of `old`.
pub fn replaced(bytes: &[u8], old: impl AsRef<[u8]>, new: impl AsRef<[u8]>) -> Vec<u8> {
    let old = old.as_ref();
    let start = bytes.windows(old.len()).position(|window| window == old).unwrap();
    [&bytes[..start], new.as_ref(), &bytes[start + old.len()..]].concat()
}

/// A model of the newest release in which one entry is changed or added.
pub fn model_with(model: &str, name: &str, change: impl FnOnce(&[u8]) -> Vec<u8>) -> Vec<u8> {
    let mut all = entries(&latest(model));
    match all.iter_mut().find(|(entry, _)| entry == name) {
        Some((_, bytes)) => *bytes = change(bytes),
        None => all.push((name.to_owned(), change(&[]))),
    }
    zip(&all, Packing::Deflated)
}

fn latest(path: &str) -> Vec<u8> {
    fixture(Release::LATEST, path).bytes()
}

fn cut(bytes: &[u8], missing: usize) -> Vec<u8> {
    bytes[..bytes.len() - missing].to_vec()
}

/// A record of six values, whose shape record says what it is told to.
fn record(type_name: &str, width: usize, [rows, columns, stride, flags]: [i64; 4]) -> Vec<u8> {
    let buffer = |count: u64, name: &str, values: &[u8]| {
        let name = [&[0, name.len() as u8], name.as_bytes()].concat();
        [b"\0\x10MIXED_DATA_TYPES", &count.to_be_bytes()[..], &name, values].concat()
    };
    let shape = [2, rows, columns, stride, 1, flags, 1, 99].map(i64::to_be_bytes).concat();
    [buffer(8, "LONG", &shape), buffer(6, type_name, &vec![0; 6 * width])].concat()
}

fn npy(descr: &str, shape: &str, len: usize) -> Vec<u8> {
    let header = format!("{{'descr': '{descr}', 'fortran_order': False, 'shape': {shape}, }}");
    [b"\x93NUMPY\x01\0\x76\0", format!("{header:117}\n").as_bytes(), &vec![0; len]].concat()
}

fn text(shape: &str, rows: &str) -> Vec<u8> {
    let head = "{\n\"filefrom\": \"dl4j\",\n\"ordering\": \"c\",\n\"shape\":\t";
    format!("{head}{shape},\n\"data\":\n{rows}").into()
}

/// The description, the bytes and the fault of a [`Case`].
type Row = (&'static str, Vec<u8>, Option<Code>);

/// A case for each way in which DL4J's validators are wrong, beside sound files.
pub fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    for (expected, rows) in [arrays(), texts(), containers(), models()].concat() {
        for (description, bytes, fault) in rows {
            cases.push(Case { expected, description, bytes, fault });
        }
    }
    cases
}

fn arrays() -> Vec<(&'static str, Vec<Row>)> {
    const FLOAT: i64 = 1 << 13;
    let sound = record("FLOAT", 4, [2, 3, 3, FLOAT]);
    let matrix = npy("<f4", "(2, 3)", 24);
    let npz = |member: &[u8], packing| zip(&[("a.npy", member)], packing);
    let binary = vec![
        ("sound", sound.clone(), None),
        (
            "`float64` where only `float32` is allowed",
            record("DOUBLE", 8, [2, 3, 3, FLOAT << 1]),
            Some(Code::DType),
        ),
        ("cut in its values", cut(&sound, 5), Some(Code::Truncated)),
        ("too few values for its shape", record("FLOAT", 4, [4, 3, 3, FLOAT]), Some(Code::Shape)),
        ("strides past the end", record("FLOAT", 4, [2, 3, 9, FLOAT]), Some(Code::Shape)),
        ("two element types", record("FLOAT", 4, [2, 3, 3, FLOAT << 1]), Some(Code::Structure)),
        ("bytes after the end", [&sound[..], b"more"].concat(), None),
    ];
    let single = vec![
        ("sound", matrix.clone(), None),
        ("cut in its values", cut(&matrix, 5), Some(Code::Truncated)),
        ("bytes after the end", [&matrix[..], b"more"].concat(), Some(Code::TrailingBytes)),
        ("big-endian", npy(">f4", "(2, 3)", 24), None),
    ];
    let stored = npz(&matrix, Packing::Stored);
    let several = vec![
        ("sound", stored.clone(), None),
        ("compressed", npz(&matrix, Packing::Deflated), None),
        ("of `bool`", npz(&npy("|b1", "(2,)", 2), Packing::Stored), None),
        ("of a scalar", npz(&npy("<f4", "()", 4), Packing::Stored), None),
        ("cut in its values", stored[..stored.len() - 80].to_vec(), Some(Code::Truncated)),
        (
            "a changed value",
            replaced(&stored, b" \n\0\0\0\0", b" \n\0\0\0\x01"),
            Some(Code::Checksum),
        ),
    ];
    vec![("nd4j", binary), ("npy", single), ("npz", several)]
}

fn texts() -> Vec<(&'static str, Vec<Row>)> {
    let arrays = vec![
        ("sound", text("[2, 2]", "[[1.0, 2.0], \n [3.0, 4.0]]\n}\n"), None),
        (
            "a word for a number",
            text("[2, 2]", "[[1.0, 2.0], \n [3.0, oops]]\n}\n"),
            Some(Code::Value),
        ),
        ("cut after the first row", text("[2, 2]", "[[1.0, 2.0], \n"), Some(Code::Truncated)),
    ];
    let tables = vec![
        ("sound", b"1,2\n3,4\n".to_vec(), None),
        ("`nan` and `inf`", b"1,nan\ninf,4\n".to_vec(), None),
        ("a comment and a blank line", b"# note\n1, 2\n\n3, 4\n".to_vec(), None),
        ("rows of two lengths", b"1,2\n3,4\n5\n".to_vec(), Some(Code::Shape)),
        ("only line ends", b"\n\n\n".to_vec(), Some(Code::UnknownFormat)),
        ("Java's `1f` and `0x1p3`", b"1,2\n1f,0x1p3\n".to_vec(), Some(Code::Value)),
    ];
    let json = vec![
        ("an object", br#"{"a": 1}"#.to_vec(), None),
        ("a list", b"[1, 2]".to_vec(), None),
        ("text after the end", br#"{"a": 1} and more"#.to_vec(), Some(Code::Structure)),
        ("not UTF-8", b"{\"a\": \"\xFF\"}".to_vec(), Some(Code::Encoding)),
    ];
    vec![("nd4j-text", arrays), ("csv", tables), ("json-value", json)]
}

fn containers() -> Vec<(&'static str, Vec<Row>)> {
    let graph = latest("samediff/adam.fb");
    let graphs = vec![
        ("sound", graph.clone(), None),
        ("cut by a hundred bytes", cut(&graph, 100), Some(Code::Truncated)),
        ("four zero bytes", vec![0; 4], Some(Code::Structure)),
        (
            "a loss that is no variable",
            replaced(&graph, b"\x04\0\0\0loss\0", b"\x04\0\0\0lost\0"),
            Some(Code::Structure),
        ),
    ];
    let two = zip(&[("a", "first"), ("b", "other")], Packing::Stored);
    let renamed_once = replaced(&two, "bother", "aother");
    let mut renamed_twice = renamed_once.clone();
    // The last name of the directory lies right before the 22 bytes that end a zip.
    renamed_twice[two.len() - 23] = b'a';
    let zips = vec![
        ("sound", two.clone(), None),
        ("a changed byte", replaced(&two, "first", "fist!"), Some(Code::Checksum)),
        ("a repeated name", renamed_twice, Some(Code::Structure)),
        ("a local header with another name", renamed_once, Some(Code::Structure)),
        (
            "a folder for the required file",
            zip(&[("a/", "")], Packing::Stored),
            Some(Code::MissingEntry),
        ),
    ];
    vec![("samediff", graphs), ("zip", zips)]
}

fn models() -> Vec<(&'static str, Vec<Row>)> {
    const ADAM: &str = "models/adam.zip";
    let entry_of = |model: &str, name: &str| {
        entries(&latest(model)).into_iter().find(|(entry, _)| entry == name).unwrap().1
    };
    let from = |model, name| model_with(ADAM, name, |_| entry_of(model, name));
    let custom = |json: &[u8]| {
        replaced(json, "org.deeplearning4j.nn.conf.layers.DenseLayer", "com.example.Layer")
    };
    let chains = vec![
        ("sound", latest(ADAM), None),
        ("cut off", cut(&latest(ADAM), 300), Some(Code::Truncated)),
        (
            "empty weights",
            model_with(ADAM, "coefficients.bin", |_| Vec::new()),
            Some(Code::Truncated),
        ),
        (
            "cut weights",
            model_with(ADAM, "coefficients.bin", |bytes| cut(bytes, 8)),
            Some(Code::Truncated),
        ),
        (
            "another model's weights",
            from("models/adam-graph.zip", "coefficients.bin"),
            Some(Code::Mismatch),
        ),
        (
            "another model's updater",
            from("models/adam-graph.zip", "updaterState.bin"),
            Some(Code::Mismatch),
        ),
        (
            "a cut normalizer",
            model_with("models/with-normalizer.zip", "normalizer.bin", |bytes| cut(bytes, 8)),
            Some(Code::Truncated),
        ),
        (
            "a normalizer of another width",
            model_with(ADAM, "normalizer.bin", |_| {
                latest("normalizers/standardize-float-rank2.bin")
            }),
            Some(Code::Mismatch),
        ),
        ("a user-defined layer", model_with(ADAM, "configuration.json", custom), None),
        ("a graph", latest("models/adam-graph.zip"), Some(Code::Mismatch)),
    ];
    let graph = |change: &dyn Fn(&[u8]) -> Vec<u8>| {
        model_with("models/adam-graph.zip", "configuration.json", change)
    };
    let graphs = vec![
        ("sound", latest("models/adam-graph.zip"), None),
        ("a chain of layers", latest(ADAM), Some(Code::Mismatch)),
        ("`{}` for its configuration", graph(&|_| b"{}".to_vec()), Some(Code::UnknownFormat)),
        (
            "an output that is no vertex",
            graph(&|json| {
                replaced(json, "\"networkOutputs\" : [ \"", "\"networkOutputs\" : [ \"no-")
            }),
            Some(Code::Configuration),
        ),
    ];
    vec![("multi-layer-network", chains), ("computation-graph", graphs)]
}
