//! Decoded pixels, and the steps from them to DataVec's array.

use image::metadata::Orientation;
use multiversion::multiversion;
use nd_core::Result;
use nd_core::internal::{roomy_vec, zeroed_vec};

use super::options::{PictureOptions, Size};
use super::resize::resize;
use super::sample::Sample;

/// Rows of pixels that are grey, or red, green and blue. Neither side is 0.
#[derive(Debug)]
pub(super) struct Pixels<T> {
    size: Size,
    is_grey: bool,
    samples: Vec<T>,
    /// Whether all pixels had one colour, and differed only in the alpha that was dropped.
    pub was_only_alpha: bool,
}

/// [`Pixels`] of any type of sample.
#[derive(Debug)]
pub(super) enum AnyPixels {
    U8(Pixels<u8>),
    U16(Pixels<u16>),
    F32(Pixels<f32>),
}

/// What an orientation does: it may swap the axes, and then turn either of them around.
struct Turn {
    transposes: bool,
    reverses_rows: bool,
    reverses_columns: bool,
}

impl Turn {
    fn of(orientation: Orientation) -> Self {
        let code = orientation.to_exif();
        Self {
            transposes: code >= 5,
            reverses_rows: matches!(code, 3 | 4 | 7 | 8),
            reverses_columns: matches!(code, 2 | 3 | 6 | 7),
        }
    }
}

/// The size of a picture once it stands upright.
pub(super) fn upright_size(stored: Size, orientation: Orientation) -> Size {
    if Turn::of(orientation).transposes { stored.transposed() } else { stored }
}

impl<T: Sample> Pixels<T> {
    /// Takes the first of every `stride` samples.
    pub fn grey(size: Size, samples: Vec<T>, stride: usize) -> Self {
        Self::of_bands::<1>(size, samples, stride)
    }

    /// Takes the first three of every `stride` samples.
    pub fn rgb(size: Size, samples: Vec<T>, stride: usize) -> Self {
        Self::of_bands::<3>(size, samples, stride)
    }

    fn of_bands<const BANDS: usize>(size: Size, samples: Vec<T>, stride: usize) -> Self {
        let all_agree_on = |bands: usize| {
            samples.chunks_exact(stride).all(|pixel| pixel[..bands] == samples[..bands])
        };
        let was_only_alpha = stride > BANDS && all_agree_on(BANDS) && !all_agree_on(stride);
        let samples = first_bands::<T, BANDS>(samples, stride);
        Self { size, is_grey: BANDS == 1, samples, was_only_alpha }
    }

    fn bands(&self) -> usize {
        if self.is_grey { 1 } else { 3 }
    }

    /// The values of the array, in its order, and its shape.
    pub fn into_values(
        self,
        orientation: Orientation,
        options: &PictureOptions,
    ) -> Result<(Vec<f32>, [usize; 4])> {
        let channels = options.channels.unwrap_or(self.bands());
        let pixels = if channels == 1 { self.into_grey() } else { self };
        let pixels = pixels.into_upright(orientation)?;
        let pixels = match options.size {
            Some(size) if size != pixels.size => pixels.resized(size)?,
            _ => pixels,
        };

        let Size { height, width } = pixels.size;
        let shape = if options.has_channels_last {
            [1, height, width, channels]
        } else {
            [1, channels, height, width]
        };
        Ok((pixels.spread(channels, options)?, shape))
    }

    fn into_grey(mut self) -> Self {
        if self.is_grey {
            return self;
        }
        for pixel in 0..self.size.area() {
            let colour = &self.samples[3 * pixel..][..3];
            self.samples[pixel] = T::grey([colour[0], colour[1], colour[2]]);
        }
        self.samples.truncate(self.size.area());
        Self { is_grey: true, ..self }
    }

    fn into_upright(self, orientation: Orientation) -> Result<Self> {
        if orientation == Orientation::NoTransforms {
            return Ok(self);
        }
        let turn = Turn::of(orientation);
        let size = upright_size(self.size, orientation);
        let bands = self.bands();

        let mut samples = zeroed_vec(self.samples.len())?;
        for (y, row) in samples.chunks_exact_mut(size.width * bands).enumerate() {
            let y = if turn.reverses_rows { size.height - 1 - y } else { y };
            for (x, pixel) in row.chunks_exact_mut(bands).enumerate() {
                let x = if turn.reverses_columns { size.width - 1 - x } else { x };
                let stored = if turn.transposes { x * size.height + y } else { y * size.width + x };
                pixel.copy_from_slice(&self.samples[stored * bands..][..bands]);
            }
        }
        Ok(Self { size, samples, ..self })
    }

    fn resized(self, size: Size) -> Result<Self> {
        let bands = self.bands();
        let samples = resize(self.samples, bands, self.size, size)?;
        Ok(Self { size, samples, ..self })
    }

    /// Puts each band into the channels that show it.
    fn spread(&self, channels: usize, options: &PictureOptions) -> Result<Vec<f32>> {
        let area = self.size.area();
        let band_of = |channel: usize| match channel {
            3 => None,
            _ if self.is_grey => Some(0),
            _ if options.is_rgb || channels == 4 => Some(channel),
            _ => Some(2 - channel),
        };

        let mut values = roomy_vec(area * channels)?;
        if options.has_channels_last {
            let bands: Vec<_> = (0..channels).map(band_of).collect();
            for pixel in self.samples.chunks_exact(self.bands()) {
                values.extend(
                    bands.iter().map(|band| band.map_or(T::OPAQUE, |band| pixel[band].into())),
                );
            }
            return Ok(values);
        }

        for band in (0..channels).map(band_of) {
            match band {
                None => values.extend(std::iter::repeat_n(T::OPAQUE, area)),
                Some(_) if self.is_grey => {
                    values.extend(self.samples.iter().map(|&grey| grey.into()))
                }
                Some(band) => push_plane(&self.samples[band..], &mut values),
            }
        }
        Ok(values)
    }
}

/// Adds every third sample, from the first on.
#[multiversion(targets("x86_64+avx2"))]
fn push_plane<T: Sample>(samples: &[T], values: &mut Vec<f32>) {
    let (pixels, last) = samples.as_chunks::<3>();
    let start = values.len();
    values.resize(start + pixels.len(), 0.0);
    for (value, pixel) in values[start..].iter_mut().zip(pixels) {
        *value = pixel[0].into();
    }
    values.extend(last.first().map(|&sample| sample.into()));
}

/// Keeps the first `BANDS` of every `stride` samples.
fn first_bands<T: Copy, const BANDS: usize>(mut samples: Vec<T>, stride: usize) -> Vec<T> {
    if stride == BANDS {
        return samples;
    }
    let pixels = samples.len() / stride;
    for pixel in 0..pixels {
        let start = pixel * stride;
        samples.copy_within(start..start + BANDS, pixel * BANDS);
    }
    samples.truncate(pixels * BANDS);
    samples
}
