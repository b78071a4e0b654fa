use std::fmt;
use std::str::FromStr;

use nd_core::internal::parse_name;
use nd_core::{Error, Result};
use nd_serde::internal::{self, ArrayCodec};

macro_rules! named_enum {
    ($(#[$meta:meta])* $enum:ident { $($(#[doc = $doc:literal])+ $variant:ident = $name:literal,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum $enum {
            $(#[doc = concat!("`", $name, "`:")] $(#[doc = $doc])+ $variant,)*
        }

        impl $enum {
            /// Every value.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The name that the command takes and prints.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }

        impl fmt::Display for $enum {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(self.name())
            }
        }
    };
}

named_enum! {
    /// How a file's bytes are laid out.
    Format {
        /// the records of `Nd4j.write`, compressed or not.
        Nd4j = "nd4j",
        /// the text of `Nd4j.writeTxt`.
        Nd4jText = "nd4j-text",
        /// `BinarySerde`.
        BinarySerde = "binary-serde",
        /// Aeron's array message.
        Aeron = "aeron",
        /// a record behind Kryo's markers.
        Kryo = "kryo",
        /// a record as Base64.
        Base64 = "base64",
        /// the JSON of ND4J's Jackson serializers.
        Json = "json",
        /// a Java object stream, which is only read.
        Java = "java",
        /// NumPy's single array.
        Npy = "npy",
        /// NumPy's zip of arrays.
        Npz = "npz",
        /// delimited text.
        Csv = "csv",
        /// Hugging Face's file of tensors.
        Safetensors = "safetensors",
        /// `DataSet.save`.
        DataSet = "dataset",
        /// `MultiDataSet.save`.
        MultiDataSet = "multi-dataset",
        /// `NormalizerSerializer`.
        Normalizer = "normalizer",
        /// the zip of `ModelSerializer`.
        Model = "model",
        /// a model's `configuration.json` by itself.
        Configuration = "configuration",
        /// the FlatBuffer of `SameDiff.save`, which is only read.
        SameDiff = "samediff",
        /// a model as an ONNX graph, which is only written.
        Onnx = "onnx",
        /// the binary of word2vec and gensim.
        Word2VecBinary = "word2vec-binary",
        /// word2vec's text, and fastText's `.vec`.
        Word2VecText = "word2vec-text",
        /// the same without a header.
        Glove = "glove",
        /// the zip of `writeWord2VecModel`.
        Dl4jWord2Vec = "dl4j-word2vec",
        /// the zip of `writeParagraphVectors`.
        Dl4jParagraphVectors = "dl4j-paragraph-vectors",
        /// the zip of `writeSequenceVectors`.
        Dl4jSequenceVectors = "dl4j-sequence-vectors",
        /// the text of `writeSequenceVectors`.
        Dl4jSequenceText = "dl4j-sequence-text",
        /// the text of `writeWordVectors`.
        Dl4jTable = "dl4j-table",
        /// the same for paragraph vectors, which is only read.
        Dl4jParagraphText = "dl4j-paragraph-text",
        /// the text of `writeLookupTable`, which is only read.
        Dl4jLookupTable = "dl4j-lookup-table",
        /// the text of `writeFullModel`, which is only read.
        Dl4jFullModel = "dl4j-full-model",
        /// the text of `writeVocabCache`, which is only read.
        Dl4jVocabulary = "dl4j-vocabulary",
    }
}

named_enum! {
    /// What a file holds, which decides the names of its tensors.
    Kind {
        /// one tensor, named `array`.
        Array = "array",
        /// tensors with names of their own.
        Arrays = "arrays",
        /// `features`, `labels`, `features_mask` and `labels_mask`.
        DataSet = "dataset",
        /// `features_0`, `labels_0`, `features_mask_0` and so on.
        MultiDataSet = "multi-dataset",
        /// batches, joined along axis 0.
        DataSetFolder = "dataset-folder",
        /// `features_mean`, `labels_max`, `features_0_std` and the like.
        Normalizer = "normalizer",
        /// the keys of DL4J's `paramTable()`.
        Model = "model",
        /// the names of the trainable variables and the constants.
        SameDiff = "samediff",
        /// `vectors`, and `is_label` where there are labels.
        WordVectors = "word-vectors",
    }
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        parse_name("format", name, Self::ALL)
    }
}

impl Format {
    /// The same format, if it is one of word vectors.
    pub(crate) fn of_vectors(self) -> Option<nd_word2vec::Format> {
        Some(match self {
            Self::Word2VecBinary => nd_word2vec::Format::Word2VecBinary,
            Self::Word2VecText => nd_word2vec::Format::Word2VecText,
            Self::Glove => nd_word2vec::Format::Glove,
            Self::Dl4jWord2Vec => nd_word2vec::Format::Dl4jWord2Vec,
            Self::Dl4jParagraphVectors => nd_word2vec::Format::Dl4jParagraphVectors,
            Self::Dl4jSequenceVectors => nd_word2vec::Format::Dl4jSequenceVectors,
            Self::Dl4jSequenceText => nd_word2vec::Format::Dl4jSequenceText,
            Self::Dl4jTable => nd_word2vec::Format::Dl4jTable,
            Self::Dl4jParagraphText => nd_word2vec::Format::Dl4jParagraphText,
            Self::Dl4jLookupTable => nd_word2vec::Format::Dl4jLookupTable,
            Self::Dl4jFullModel => nd_word2vec::Format::Dl4jFullModel,
            Self::Dl4jVocabulary => nd_word2vec::Format::Dl4jVocabulary,
            _ => return None,
        })
    }

    /// The parser and the encoder of a format that needs nothing more.
    pub(crate) fn codec(self) -> Option<&'static ArrayCodec> {
        Some(match self {
            Self::Nd4jText => &internal::ND4J_TEXT,
            Self::BinarySerde => &internal::BINARY_SERDE,
            Self::Aeron => &internal::AERON,
            Self::Kryo => &internal::KRYO,
            Self::Base64 => &internal::BASE64,
            Self::Json => &internal::JSON,
            Self::Npy => &internal::NPY,
            _ => return None,
        })
    }
}
