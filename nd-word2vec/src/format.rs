//! The formats of vectors, and their names.

use std::fmt;

/// The layout of a file of vectors.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// The binary of Google's word2vec and of gensim.
    Word2VecBinary,
    /// Rows of text under a header of two counts; also fastText's `.vec`.
    Word2VecText,
    /// Rows of text without a header.
    Glove,
    /// The zip of `writeWord2VecModel`, from which DL4J can go on training.
    Dl4jWord2Vec,
    /// The zip of `writeParagraphVectors`.
    Dl4jParagraphVectors,
    /// The binary zip of `writeSequenceVectors`.
    Dl4jSequenceVectors,
    /// The text of `writeSequenceVectors`, with one element on each line.
    Dl4jSequenceText,
    /// The text of `writeWordVectors`: a header of three counts, and words in Base64.
    Dl4jTable,
    /// The text of `writeWordVectors` for paragraph vectors. Only read.
    Dl4jParagraphText,
    /// The text of `writeLookupTable`. Only read.
    Dl4jLookupTable,
    /// The text of `writeFullModel`. Only read.
    Dl4jFullModel,
    /// The text of `writeVocabCache`, which has words but no vectors. Only read.
    Dl4jVocabulary,
}

impl Format {
    pub(crate) const ALL: [Self; 12] = [
        Self::Word2VecBinary,
        Self::Word2VecText,
        Self::Glove,
        Self::Dl4jWord2Vec,
        Self::Dl4jParagraphVectors,
        Self::Dl4jSequenceVectors,
        Self::Dl4jSequenceText,
        Self::Dl4jTable,
        Self::Dl4jParagraphText,
        Self::Dl4jLookupTable,
        Self::Dl4jFullModel,
        Self::Dl4jVocabulary,
    ];

    /// The name that the `nd` command takes and prints.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Word2VecBinary => "word2vec-binary",
            Self::Word2VecText => "word2vec-text",
            Self::Glove => "glove",
            Self::Dl4jWord2Vec => "dl4j-word2vec",
            Self::Dl4jParagraphVectors => "dl4j-paragraph-vectors",
            Self::Dl4jSequenceVectors => "dl4j-sequence-vectors",
            Self::Dl4jSequenceText => "dl4j-sequence-text",
            Self::Dl4jTable => "dl4j-table",
            Self::Dl4jParagraphText => "dl4j-paragraph-text",
            Self::Dl4jLookupTable => "dl4j-lookup-table",
            Self::Dl4jFullModel => "dl4j-full-model",
            Self::Dl4jVocabulary => "dl4j-vocabulary",
        }
    }

    /// Whether a [`RowWriter`](crate::RowWriter) can write it.
    pub fn is_flat(self) -> bool {
        matches!(self, Self::Word2VecBinary | Self::Word2VecText | Self::Glove | Self::Dl4jTable)
    }

    /// Whether its rows can be read without holding them all.
    pub(crate) fn streams(self) -> bool {
        self.is_flat()
            || matches!(
                self,
                Self::Dl4jParagraphText | Self::Dl4jWord2Vec | Self::Dl4jParagraphVectors
            )
    }

    pub(crate) fn is_archive(self) -> bool {
        matches!(self, Self::Dl4jWord2Vec | Self::Dl4jParagraphVectors | Self::Dl4jSequenceVectors)
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
