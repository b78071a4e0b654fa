//! The classes of normalizer that DL4J has.

use std::fmt;

/// Which of DL4J's normalizers something is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// `NormalizerStandardize`
    Standardize,
    /// `NormalizerMinMaxScaler`
    MinMax,
    /// `MultiNormalizerStandardize`
    MultiStandardize,
    /// `MultiNormalizerMinMaxScaler`
    MultiMinMax,
    /// `MultiNormalizerHybrid`
    Hybrid,
    /// `ImagePreProcessingScaler`
    Image,
    /// `VGG16ImagePreProcessor`, which DL4J cannot save.
    Vgg16,
    /// A user's own class. Its bytes are kept, but it cannot be applied.
    Custom,
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Standardize => "standardize",
            Self::MinMax => "min-max",
            Self::MultiStandardize => "multi-standardize",
            Self::MultiMinMax => "multi-min-max",
            Self::Hybrid => "hybrid",
            Self::Image => "image",
            Self::Vgg16 => "vgg16",
            Self::Custom => "custom",
        })
    }
}
