//! Decoding with the `image` crate.

use std::io::Cursor;

use image::{ColorType, ImageDecoder, ImageFormat, ImageReader, Limits};
use nd_core::Result;
use nd_core::internal::zeroed_vec;

use super::format::{of_decoder, unsupported};
use super::options::Size;
use super::pixels::{AnyPixels, Pixels};
use super::resize::LANES;
use super::sample::Sample;

/// What a decoder may use for metadata and for compressed data, beside copies of the pixels.
const SPARE_BYTES: u64 = 64 << 20;

/// What is done about an alpha channel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Alpha {
    Dropped,
    /// A colour of 8 bits is laid over black, as libtiff does.
    OverBlack,
}

/// Reads the header.
pub(super) fn open(file: &[u8], format: ImageFormat) -> Result<impl ImageDecoder> {
    let mut reader = ImageReader::with_format(Cursor::new(file), format);
    reader.limits(memory_limit(0));
    reader.into_decoder().map_err(of_decoder)
}

pub(super) fn size_of_picture(decoder: &impl ImageDecoder) -> Size {
    let (width, height) = decoder.dimensions();
    Size { height: height as usize, width: width as usize }
}

/// Decodes a picture whose size has been checked.
pub(super) fn pixels(mut decoder: impl ImageDecoder, alpha: Alpha) -> Result<AnyPixels> {
    decoder.set_limits(memory_limit(decoder.total_bytes())).map_err(of_decoder)?;
    let size = size_of_picture(&decoder);
    let colour = decoder.color_type();

    Ok(match colour.bytes_per_pixel() / colour.channel_count() {
        1 => {
            let mut samples = read_samples(decoder)?;
            if colour == ColorType::Rgba8 && alpha == Alpha::OverBlack {
                lay_over_black(&mut samples);
            }
            AnyPixels::U8(without_alpha(size, samples, colour))
        }
        2 => AnyPixels::U16(without_alpha(size, read_samples(decoder)?, colour)),
        4 => AnyPixels::F32(without_alpha(size, read_samples(decoder)?, colour)),
        _ => return Err(unsupported(format_args!("its colours are {colour:?}"))),
    })
}

fn memory_limit(pixel_bytes: u64) -> Limits {
    let mut limits = Limits::no_limits();
    limits.max_alloc = Some(pixel_bytes.saturating_mul(3).saturating_add(SPARE_BYTES));
    limits
}

fn read_samples<T: Sample>(decoder: impl ImageDecoder) -> Result<Vec<T>> {
    let bytes = usize::try_from(decoder.total_bytes()).unwrap_or(usize::MAX);
    let len = bytes / size_of::<T>();
    // Resizing pads them, which must not move them.
    let mut samples = zeroed_vec(len.saturating_add(LANES))?;
    samples.truncate(len);
    decoder.read_image(bytemuck::cast_slice_mut(&mut samples)).map_err(of_decoder)?;
    Ok(samples)
}

fn without_alpha<T: Sample>(size: Size, samples: Vec<T>, colour: ColorType) -> Pixels<T> {
    let stride = usize::from(colour.channel_count());
    if colour.has_color() {
        Pixels::rgb(size, samples, stride)
    } else {
        Pixels::grey(size, samples, stride)
    }
}

fn lay_over_black(samples: &mut [u8]) {
    let (pixels, _) = samples.as_chunks_mut::<4>();
    for [colour @ .., alpha] in pixels {
        for sample in colour {
            *sample = ((u32::from(*sample) * u32::from(*alpha) + 127) / 255) as u8;
        }
    }
}
