//! Every reader and writer, over streams that dawdle or fail.

use std::io::{self, Cursor, Read, Seek, SeekFrom, Write};

use nd_core::{ErrorKind, Result};
use nd_files::nd_model_io::internal::ModelExt;
use nd_files::nd_model_io::samediff::SameDiff;
use nd_files::nd_model_io::{Configuration, Model, ModelArchive};
use nd_files::nd_normalize::Normalizer;
use nd_files::nd_onnx::Onnx;
use nd_files::nd_serde::{self as serde, NamedArrays};
use nd_files::nd_word2vec::{Embeddings, Format as Vectors};
use nd_files::{ConvertOptions, Document, Format, Output};

use crate::latest;

const POINTS: usize = 200;

/// Passes `step` bytes at a time, is interrupted before each, and breaks for good after `patience` calls.
struct Faulty {
    bytes: Cursor<Vec<u8>>,
    step: usize,
    patience: usize,
    calls: usize,
}

impl Faulty {
    fn new(bytes: &[u8], step: usize, patience: usize) -> Self {
        Self { bytes: Cursor::new(bytes.to_vec()), step, patience, calls: 0 }
    }

    fn allowance(&mut self, wanted: usize) -> io::Result<usize> {
        self.calls += 1;
        match self.calls {
            calls if calls % 2 == 1 => Err(io::ErrorKind::Interrupted.into()),
            calls if calls / 2 > self.patience => Err(io::Error::other("the cable was pulled")),
            _ => Ok(wanted.min(self.step)),
        }
    }
}

impl Read for Faulty {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let len = self.allowance(out.len())?;
        self.bytes.read(&mut out[..len])
    }
}

impl Write for Faulty {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let len = self.allowance(bytes.len())?;
        self.bytes.write(&bytes[..len])
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Seek for Faulty {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.bytes.seek(to)
    }
}

/// `job` gives the same over a slow stream as over a quick one, and passes on a failure at any call.
fn check(name: &str, input: &[u8], job: impl Fn(&mut Faulty) -> Result<Vec<u8>>) {
    let succeed =
        |stream: &mut Faulty| job(stream).unwrap_or_else(|error| panic!("{name}: {error}"));
    let expected = succeed(&mut Faulty::new(input, usize::MAX, usize::MAX));
    assert_eq!(succeed(&mut Faulty::new(input, 1, usize::MAX)), expected, "{name}");

    // A small file fails after each byte, and a larger one at points spread over it.
    let step = input.len().max(expected.len()).div_ceil(POINTS);
    let mut patient = Faulty::new(input, step, usize::MAX);
    succeed(&mut patient);
    let calls = patient.calls / 2;

    for patience in (0..calls).step_by(calls.div_ceil(2 * POINTS)) {
        let Err(error) = job(&mut Faulty::new(input, step, patience)) else {
            panic!("{name} missed a failure at {patience}");
        };
        let is_passed_on = error.kind() == ErrorKind::Io && error.message().contains("cable");
        assert!(is_passed_on, "{name} at {patience}: {error}");
    }
}

/// A pair of `read` and `write`, starting from a sound file.
fn check_both<T>(
    name: &str,
    file: &[u8],
    read: impl Fn(&mut dyn Read) -> Result<T>,
    write: impl Fn(&mut dyn Write, &T) -> Result<nd_core::Saved>,
) {
    check(&format!("reading {name}"), file, |stream| {
        let mut bytes = Vec::new();
        write(&mut bytes, &read(stream)?)?;
        Ok(bytes)
    });
    let value = read(&mut &*file).unwrap();
    check(&format!("writing {name}"), &[], |stream| {
        write(stream, &value)?;
        Ok(stream.bytes.get_ref().clone())
    });
}

fn converted(path: &str, format: Format) -> Vec<u8> {
    let document = Document::read(latest(path).as_slice()).unwrap();
    let options = ConvertOptions::new().with_format(format).with_escaping();
    let mut bytes = Vec::new();
    document.convert(Output::stream(&mut bytes), &options).unwrap();
    bytes
}

#[test]
fn arrays() {
    macro_rules! formats {
        ($($module:ident: $format:ident),*) => {$(
            let file = converted("arrays/float32.npy", Format::$format);
            check_both(
                stringify!($module),
                &file,
                |stream| serde::$module::read(stream),
                |stream, array| serde::$module::write(stream, array),
            );
        )*};
    }
    formats! {
        aeron: Aeron, base64: Base64, binary_serde: BinarySerde, csv: Csv, json: Json, kryo: Kryo,
        nd4j: Nd4j, nd4j_text: Nd4jText, npy: Npy
    }
    check_both(
        "gzip",
        &latest("arrays/gzip-float32.nd4j"),
        |stream| serde::nd4j::Record::read(stream),
        |stream, record| record.write(stream),
    );
    check_both(
        "java",
        &latest("arrays/float32.java"),
        |stream| serde::java::read(stream),
        |stream, array| serde::npy::write(stream, array),
    );
}

#[test]
fn named_arrays_and_data_sets() {
    let file = |format| converted("datasets/masked.bin", format);
    check_both(
        "npz",
        &file(Format::Npz),
        |stream| serde::npz::read(stream),
        |stream, all: &NamedArrays| serde::npz::compressed::write(stream, all.iter()),
    );
    check_both(
        "safetensors",
        &file(Format::Safetensors),
        |stream| serde::safetensors::read(stream),
        |stream, all| serde::safetensors::write(stream, all.iter()),
    );
    check_both(
        "dataset",
        &latest("datasets/metadata-and-names.bin"),
        |stream| serde::dataset::read(stream),
        |stream, data| serde::dataset::write(stream, data),
    );
    check_both(
        "multi-dataset",
        &latest("datasets/multi-metadata.bin"),
        |stream| serde::multi_dataset::read(stream),
        |stream, data| serde::multi_dataset::write(stream, data),
    );
    check_both(
        "normalizer",
        &latest("normalizers/standardize-float-rank2.bin"),
        |stream| Normalizer::read(stream),
        |stream, normalizer| normalizer.write(stream),
    );
}

#[test]
fn models() {
    let zip = latest("models/with-normalizer.zip");
    check_both("model", &zip, |stream| Model::read(stream), |stream, model| model.write(stream));
    check_both(
        "onnx",
        &zip,
        |stream| Onnx::export(&Model::read(stream)?),
        |stream, onnx| onnx.write(stream),
    );
    check("loading an archive", &zip, |stream| ModelArchive::new(stream)?.load()?.to_bytes());
    check("copying an archive", &zip, |stream| {
        let mut bytes = Vec::new();
        ModelArchive::new(stream)?.write(&mut bytes)?;
        Ok(bytes)
    });
    let model = Model::from_bytes(&zip).unwrap();
    check("saving a model", &[], |stream| {
        nd_io::write_seeking(&mut *stream, &nd_core::WriteOptions::new(), |out| model.encode(out))?;
        Ok(stream.bytes.get_ref().clone())
    });
    let json = model.configuration().json().into_owned();
    check("configuration", json.as_bytes(), |stream| {
        Ok(Configuration::read(stream)?.json().into_owned().into())
    });
    check_both(
        "samediff",
        &latest("samediff/adam.fb"),
        |stream| SameDiff::read(stream),
        |stream, graph| serde::npz::write(stream, graph.arrays()),
    );
}

#[test]
fn word_vectors() {
    let words = Embeddings::read("day 1 0.5\nnight -2 0.25\n".as_bytes()).unwrap();
    let formats = [
        Vectors::Word2VecBinary,
        Vectors::Word2VecText,
        Vectors::Glove,
        Vectors::Dl4jTable,
        Vectors::Dl4jSequenceText,
        Vectors::Dl4jWord2Vec,
        Vectors::Dl4jParagraphVectors,
        Vectors::Dl4jSequenceVectors,
    ];
    for format in formats {
        let mut file = Vec::new();
        words.write(&mut file, format).unwrap();
        check_both(
            format.name(),
            &file,
            |stream| Embeddings::read(stream),
            |stream, words| words.write(stream, format),
        );
    }
}
