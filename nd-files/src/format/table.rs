//! The table of formats.

/// Hands the table to `$expand`: once to declare [`Format`](super::Format), and once in `codec.rs`,
/// which explains the last three columns and has their names in scope.
///
/// A row is: variant = name, extensions, how it is recognised, who opens it, who writes it.
macro_rules! with_formats {
    ($expand:ident) => {
        $expand! {
            /// the records of `Nd4j.write`, compressed or not.
            Nd4j = "nd4j", ["bin", "zip"], Structure(arrays::shows_nd4j), Stream(arrays::OPEN_ND4J), Tensors(arrays::write_nd4j);
            /// the text of `Nd4j.writeTxt`.
            Nd4jText = "nd4j-text", ["txt"], Text(ArrayCodec::ND4J_TEXT.has_magic), Stream(ArrayCodec::ND4J_TEXT.open), OneArray(ArrayCodec::ND4J_TEXT.encode);
            /// `BinarySerde`.
            BinarySerde = "binary-serde", [], Pattern(ArrayCodec::BINARY_SERDE.has_magic), Stream(ArrayCodec::BINARY_SERDE.open), OneArray(ArrayCodec::BINARY_SERDE.encode);
            /// Aeron's array message.
            Aeron = "aeron", [], Magic(ArrayCodec::AERON.has_magic), Stream(ArrayCodec::AERON.open), OneArray(ArrayCodec::AERON.encode);
            /// a record behind Kryo's markers.
            Kryo = "kryo", [], Pattern(ArrayCodec::KRYO.has_magic), Stream(ArrayCodec::KRYO.open), OneArray(ArrayCodec::KRYO.encode);
            /// a record as Base64.
            Base64 = "base64", [], Text(ArrayCodec::BASE64.has_magic), Stream(arrays::OPEN_BASE64), OneArray(ArrayCodec::BASE64.encode);
            /// the JSON of ND4J's Jackson serializers.
            Json = "json", ["json"], Text(arrays::shows_json), Stream(ArrayCodec::JSON.open), Tensors(arrays::write_json);
            /// a Java object stream, which is only read.
            Java = "java", [], Magic(java::shows), Opens(java::open), OnlyCopied;
            /// NumPy's single array.
            Npy = "npy", ["npy"], Magic(ArrayCodec::NPY.has_magic), Stream(ArrayCodec::NPY.open), OneArray(ArrayCodec::NPY.encode);
            /// NumPy's zip of arrays.
            Npz = "npz", ["npz"], Entries(bundle::shows_npz), Opens(bundle::open_npz), Tensors(bundle::write_npz);
            /// delimited text.
            Csv = "csv", ["csv", "tsv"], Rows(table::shows), Opens(table::open), Tensors(table::write);
            /// Hugging Face's file of tensors.
            Safetensors = "safetensors", ["safetensors"], Pattern(internal::has_safetensors_magic), Opens(bundle::open_safetensors), Tensors(bundle::write_safetensors);
            /// `DataSet.save`.
            DataSet = "dataset", ["bin", "zip"], Structure(data_sets::shows_single), Opens(data_sets::open_single), Tensors(data_sets::write_single);
            /// `MultiDataSet.save`.
            MultiDataSet = "multi-dataset", ["bin", "zip"], Structure(data_sets::shows_multi), Opens(data_sets::open_multi), Tensors(data_sets::write_multi);
            /// `NormalizerSerializer`.
            Normalizer = "normalizer", ["bin", "zip"], Structure(records::is_normalizer), Opens(normalizer::open), Whole(normalizer::write);
            /// the zip of `ModelSerializer`.
            Model = "model", ["zip", "bin"], Entries(model::shows_zip), Opens(model::open_zip), Whole(model::write_zip);
            /// a model's `configuration.json` by itself.
            Configuration = "configuration", ["json"], Text(model::shows_configuration), Opens(model::open_configuration), Whole(model::write_configuration);
            /// the FlatBuffer of `SameDiff.save`, which is only read.
            SameDiff = "samediff", ["bin", "zip"], Structure(samediff::shows), Opens(samediff::open), OnlyCopied;
            /// a model as an ONNX graph.
            Onnx = "onnx", ["onnx"], Pattern(onnx::shows), Opens(onnx::open), Files(model::write_onnx);
            /// the binary of word2vec and gensim.
            Word2VecBinary = "word2vec-binary", ["bin"], Words, Opens(vectors::open), Whole(vectors::write);
            /// word2vec's text, and fastText's `.vec`.
            Word2VecText = "word2vec-text", ["txt", "vec"], Words, Opens(vectors::open), Whole(vectors::write);
            /// the same without a header.
            Glove = "glove", [], Words, Opens(vectors::open), Whole(vectors::write);
            /// the zip of `writeWord2VecModel`.
            Dl4jWord2Vec = "dl4j-word2vec", ["zip"], Words, Opens(vectors::open), Whole(vectors::write);
            /// the zip of `writeParagraphVectors`.
            Dl4jParagraphVectors = "dl4j-paragraph-vectors", ["zip"], Words, Opens(vectors::open), Whole(vectors::write);
            /// the zip of `writeSequenceVectors`.
            Dl4jSequenceVectors = "dl4j-sequence-vectors", [], Words, Opens(vectors::open), Whole(vectors::write);
            /// the text of `writeSequenceVectors`.
            Dl4jSequenceText = "dl4j-sequence-text", [], Words, Opens(vectors::open), Whole(vectors::write);
            /// the text of `writeWordVectors`.
            Dl4jTable = "dl4j-table", [], Words, Opens(vectors::open), Whole(vectors::write);
            /// the same for paragraph vectors, which is only read.
            Dl4jParagraphText = "dl4j-paragraph-text", [], Words, Opens(vectors::open), Whole(vectors::write);
            /// the text of `writeLookupTable`, which is only read.
            Dl4jLookupTable = "dl4j-lookup-table", [], Words, Opens(vectors::open), Whole(vectors::write);
            /// the text of `writeFullModel`, which is only read.
            Dl4jFullModel = "dl4j-full-model", [], Words, Opens(vectors::open), Whole(vectors::write);
            /// the text of `writeVocabCache`, which is only read.
            Dl4jVocabulary = "dl4j-vocabulary", [], Words, Opens(vectors::open), Whole(vectors::write);
        }
    };
}

pub(crate) use with_formats;
