//! The parsers in families, with the files that each starts from.

use std::fs;

use nd_core::{Release, WriteOptions};
use nd_files::nd_serde::nd4j::Compression;
use nd_files::{ConvertOptions, Document, Format, Output};
use nd_io::zip::{Packing, has_magic};
use nd_testkit::{Fixture, damage, entries, exports_folder, exports_in, fixture, fixtures};

use crate::exercise;

/// Starts each entry of a zip that is taken apart, so that its checksums need not be guessed.
const ENTRY: &[u8] = b"\n--entry ";
const GROUPS: [&str; 9] = [
    "arrays",
    "datasets",
    "graphs",
    "layers",
    "models",
    "normalizers",
    "records",
    "samediff",
    "vectors",
];

/// Formats that are damaged and tried together.
#[derive(Clone, Copy, Debug)]
pub struct Target {
    /// The name that `cargo xtask fuzz` takes.
    pub name: &'static str,
    family: Family,
}

#[derive(Clone, Copy, Debug)]
enum Family {
    Formats(&'static [Format]),
    /// Zips and gzips as they are, and the index of a folder of checkpoints.
    Containers,
    Pictures,
}

/// Together they reach every parser.
pub const TARGETS: [Target; 14] = {
    #[allow(clippy::enum_glob_use)]
    use Format::*;
    const fn target(name: &'static str, formats: &'static [Format]) -> Target {
        Target { name, family: Family::Formats(formats) }
    }
    [
        target("records", &[Nd4j, Base64, Kryo, BinarySerde, Aeron]),
        target("array-text", &[Nd4jText, Json]),
        target("csv", &[Csv]),
        target("numpy", &[Npy, Npz, Safetensors]),
        target("java", &[Java]),
        target("datasets", &[DataSet, MultiDataSet]),
        target("normalizers", &[Normalizer]),
        target("models", &[Model]),
        target("samediff", &[SameDiff]),
        target("onnx", &[Onnx]),
        target(
            "vectors",
            &[
                Word2VecBinary,
                Word2VecText,
                Glove,
                Dl4jTable,
                Dl4jSequenceText,
                Dl4jParagraphText,
                Dl4jLookupTable,
                Dl4jFullModel,
                Dl4jVocabulary,
            ],
        ),
        target("vector-zips", &[Dl4jWord2Vec, Dl4jParagraphVectors, Dl4jSequenceVectors]),
        Target { name: "containers", family: Family::Containers },
        Target { name: "pictures", family: Family::Pictures },
    ]
};

impl Target {
    /// The target of this name.
    pub fn named(name: &str) -> Option<Self> {
        TARGETS.into_iter().find(|target| target.name == name)
    }

    /// Sound inputs: DL4J's fixtures and PyTorch's, and ours for the formats that DL4J does not write.
    pub fn seeds(self) -> Vec<Vec<u8>> {
        let formats = match self.family {
            Family::Formats(formats) => formats,
            Family::Containers => return containers(),
            Family::Pictures => return fixtures("pictures").iter().map(Fixture::bytes).collect(),
        };

        let mut files = Vec::new();
        for fixture in GROUPS.into_iter().flat_map(fixtures) {
            let is_in_family = formats.iter().any(|format| format.name() == fixture.format());
            if is_in_family && fixture.path.is_file() {
                files.push(fixture.bytes());
            }
        }
        if formats.contains(&Format::Onnx) {
            let exports = exports_in(&exports_folder());
            files.extend(exports.iter().map(|export| fs::read(&export.path).unwrap()));
        }
        for &format in formats {
            files.extend(seeds_that_we_write(format));
        }
        files.into_iter().map(taken_apart).collect()
    }

    /// The file that an input stands for.
    pub fn file(self, input: &[u8]) -> Vec<u8> {
        let mut entries = Vec::new();
        for part in parts(input) {
            let mut halves = part.splitn(2, |&byte| byte == b'\n');
            let name = String::from_utf8_lossy(halves.next().unwrap_or_default()).into_owned();
            let contents = halves.next().unwrap_or_default();

            let is_new = entries.iter().all(|(earlier, _)| *earlier != name);
            if is_new && name.len() < 100 {
                entries.push((name, contents));
            }
        }
        if entries.is_empty() { input.to_vec() } else { damage::zip(&entries, Packing::Stored) }
    }

    /// Checks, describes, loads and converts an input. Errors are fine; nothing may panic.
    pub fn exercise(self, input: &[u8]) {
        let file = self.file(input);
        exercise::any_file(&file, None);
        match self.family {
            // Detection keeps most damaged files from their parser.
            Family::Formats(formats) => {
                exercise::any_file(&file, Some(formats[input.len() % formats.len()]))
            }
            Family::Containers => exercise::container(&file),
            Family::Pictures => exercise::picture(&file),
        }
    }

    /// Whether its files are read only as the input of a model, or to be packed.
    pub fn is_pictures(self) -> bool {
        matches!(self.family, Family::Pictures)
    }
}

/// What stands after each [`ENTRY`], if the input starts with one.
fn parts(input: &[u8]) -> Vec<&[u8]> {
    let mut parts = Vec::new();
    let Some(mut rest) = input.strip_prefix(ENTRY) else { return parts };
    while let Some(end) = rest.windows(ENTRY.len()).position(|window| window == ENTRY) {
        parts.push(&rest[..end]);
        rest = &rest[end + ENTRY.len()..];
    }
    parts.push(rest);
    parts
}

fn taken_apart(file: Vec<u8>) -> Vec<u8> {
    if !has_magic(&file) {
        return file;
    }

    let mut input = Vec::new();
    for (name, mut contents) in entries(&file) {
        if name == "configuration.json" {
            contents.retain(|byte| !byte.is_ascii_whitespace());
        }
        input.extend([ENTRY, name.as_bytes(), b"\n", &contents].concat());
    }
    input
}

fn converted(path: &str, options: &ConvertOptions) -> Vec<u8> {
    let mut bytes = Vec::new();
    let document = Document::open(fixture(Release::LATEST, path).path).unwrap();
    document.convert(Output::stream(&mut bytes), options).unwrap();
    bytes
}

fn seeds_that_we_write(format: Format) -> Vec<Vec<u8>> {
    let sources: &[_] = match format {
        Format::Npy => {
            &["arrays/float32.json", "arrays/bool.json", "arrays/empty.json", "arrays/scalar.json"]
        }
        Format::Npz | Format::Safetensors => &["datasets/masked.bin", "vectors/paragraphs.zip"],
        Format::Word2VecBinary | Format::Word2VecText | Format::Glove => &["vectors/words-5.zip"],
        Format::Onnx => &[
            "layers/dense.zip",
            "layers/convolution-1d.zip",
            "layers/graph-sequences.zip",
            "layers/graph-vertices.zip",
            "layers/mask-zero.zip",
            "layers/resizing.zip",
        ],
        Format::Csv => {
            let tables = [
                "Title\r\n\r\na;\"b;\"\"\";c\r\n1,5;1.000,25;NA\r\n",
                "sep=|\n# note\n1|2|x\n3|-4e2|'=y\n",
                "\u{FEFF}x\ty\n1\ttrue\n",
            ];
            return tables.map(Vec::from).into();
        }
        _ => &[],
    };
    let options = ConvertOptions::new().with_format(format).with_escaping();
    sources.iter().map(|path| converted(path, &options)).collect()
}

fn containers() -> Vec<Vec<u8>> {
    let gzip = |bytes: &[u8]| {
        nd_io::to_bytes(&WriteOptions::new(), |out| out.gzip(|out| out.put(bytes))).unwrap()
    };
    let latest = |path| fixture(Release::LATEST, path).bytes();
    let model = latest("models/with-normalizer.zip");
    let words = latest("vectors/words-1.zip");
    let array = latest("arrays/float32.npy");
    let npz = ConvertOptions::new().with_format(Format::Npz);
    let index = "checkpointNum,timestamp,iteration,epoch,modelType,filename\n0,1700000000000,5,1,MultiLayerNetwork,checkpoint_0_MultiLayerNetwork.zip\n";
    vec![
        damage::zip(&[("folder/model.zip", &model), ("__MACOSX/x", &array)], Packing::Stored),
        converted("datasets/table.bin", &npz),
        converted("datasets/table.bin", &npz.with_compression(Compression::Gzip)),
        gzip(&array),
        gzip(&words),
        gzip(b"1 2\nday 0.5 1\n"),
        index.into(),
        model,
        words,
    ]
}
