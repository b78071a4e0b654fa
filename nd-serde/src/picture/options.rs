//! What a picture is to become.

use nd_core::{Code, DType, Error, Limit, ReadOptions, Result};

/// The array that a picture becomes. What is not set stays as the picture has it.
#[derive(Clone, Debug, Default)]
pub struct PictureOptions {
    pub(super) read: ReadOptions,
    pub(super) size: Option<Size>,
    pub(super) channels: Option<usize>,
    pub(super) is_rgb: bool,
    pub(super) has_channels_last: bool,
}

/// The sides of a picture, in pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size {
    /// The number of rows.
    pub height: usize,
    /// The number of columns.
    pub width: usize,
}

impl Size {
    /// The number of pixels. It saturates, so that a check of size refuses it.
    pub fn area(self) -> usize {
        self.height.saturating_mul(self.width)
    }

    pub(super) fn transposed(self) -> Self {
        Self { height: self.width, width: self.height }
    }
}

impl std::fmt::Display for Size {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}x{}", self.height, self.width)
    }
}

impl PictureOptions {
    /// The defaults: the picture's own size and channels, channels first, and blue first.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the element type, the limits and the progress callback.
    #[must_use]
    pub fn with_read_options(self, read: ReadOptions) -> Self {
        Self { read, ..self }
    }

    /// Resizes the picture as OpenCV's `INTER_LINEAR` does: without smoothing, cropping or keeping
    /// its proportions.
    #[must_use]
    pub fn with_size(self, height: usize, width: usize) -> Self {
        Self { size: Some(Size { height, width }), ..self }
    }

    /// Gives it 1 channel (grey), 3 (colour), or 4: as in DataVec, red, green, blue and an opaque alpha.
    #[must_use]
    pub fn with_channels(self, channels: usize) -> Self {
        Self { channels: Some(channels), ..self }
    }

    /// Puts red first and blue last, for a model that was trained outside DL4J.
    #[must_use]
    pub fn with_rgb(self) -> Self {
        Self { is_rgb: true, ..self }
    }

    /// Gives `[1, height, width, channels]`.
    #[must_use]
    pub fn with_channels_last(self) -> Self {
        Self { has_channels_last: true, ..self }
    }
}

/// What the crates above ask of [`PictureOptions`].
#[doc(hidden)]
pub trait PictureOptionsExt {
    /// The size that the caller set.
    fn size(&self) -> Option<Size>;

    /// The number of channels that the caller set.
    fn channels(&self) -> Option<usize>;

    /// Whether the channels are the last axis.
    fn has_channels_last(&self) -> bool;

    /// Puts the channels last or first, as a model needs them.
    #[must_use]
    fn with_layout(self, has_channels_last: bool) -> Self;

    /// The element type of the array.
    fn dtype(&self) -> DType;

    /// Fails if the size or the channels are such as no picture can have.
    fn check(&self) -> Result<()>;
}

impl PictureOptionsExt for PictureOptions {
    fn size(&self) -> Option<Size> {
        self.size
    }

    fn channels(&self) -> Option<usize> {
        self.channels
    }

    fn has_channels_last(&self) -> bool {
        self.has_channels_last
    }

    fn with_layout(self, has_channels_last: bool) -> Self {
        Self { has_channels_last, ..self }
    }

    fn dtype(&self) -> DType {
        self.read.dtype().unwrap_or(DType::F32)
    }

    fn check(&self) -> Result<()> {
        if let Some(channels @ (0 | 2 | 5..)) = self.channels {
            let message = format!("a picture can have 1, 3 or 4 channels, but not {channels}");
            return Err(Error::new(Code::Argument, message));
        }

        let Some(size) = self.size else { return Ok(()) };
        if size.area() == 0 {
            let message = format!("a picture cannot be resized to {size}");
            return Err(Error::new(Code::Argument, message));
        }
        let what = format!("the number of pixels in a picture resized to {size}");
        self.read.limits().check(Limit::Pixels, size.area() as u64, &what)
    }
}
