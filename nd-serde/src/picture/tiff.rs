//! What the `image` crate leaves out of TIFF: palettes, and grey with alpha or with other depths.

use std::io::Cursor;

use image::metadata::Orientation;
use nd_core::internal::zeroed_vec;
use nd_core::{Error, Result};
use tiff::decoder::{BufferLayoutPreference, Decoder, DecodingSampleType};
use tiff::tags::{ByteOrder, ExtraSamples, PhotometricInterpretation, Tag};
use tiff::{ColorType, TiffError};

use super::decode::Alpha;
use super::format::{damaged, of_reading, oversized, unsupported};
use super::options::Size;
use super::pixels::{AnyPixels, Pixels};
use super::sample::Sample;

/// The tags of a file's first page.
#[derive(Debug)]
pub(super) struct Tags {
    pub size: Size,
    pub orientation: Orientation,
    pub colours: Colours,
}

#[derive(Debug)]
pub(super) enum Colours {
    Grey,
    /// All the reds, then the greens, then the blues.
    Palette(Vec<u16>),
    /// Several samples for each pixel, which the `image` crate decodes.
    Direct(Alpha),
}

type FileDecoder<'f> = Decoder<Cursor<&'f [u8]>>;

impl Tags {
    pub fn read(file: &[u8]) -> Result<Self> {
        Self::of(&mut open(file)?).map_err(of_decoder)
    }

    fn of(decoder: &mut FileDecoder<'_>) -> Result<Self, TiffError> {
        use PhotometricInterpretation::{BlackIsZero, RGBPalette, WhiteIsZero};

        let (width, height) = decoder.dimensions()?;
        let orientation = decoder.find_tag_unsigned(Tag::Orientation)?;
        let extra_samples = decoder.find_tag_unsigned_vec::<u16>(Tag::ExtraSamples)?;
        let has_plain_alpha = extra_samples == Some(vec![ExtraSamples::UnassociatedAlpha.to_u16()]);

        let interpretation = decoder.get_tag_unsigned(Tag::PhotometricInterpretation)?;
        let colours = match PhotometricInterpretation::from_u16(interpretation) {
            Some(BlackIsZero | WhiteIsZero) => Colours::Grey,
            Some(RGBPalette) => Colours::Palette(decoder.get_tag_u16_vec(Tag::ColorMap)?),
            _ if has_plain_alpha => Colours::Direct(Alpha::OverBlack),
            _ => Colours::Direct(Alpha::Dropped),
        };
        Ok(Self {
            size: Size { height: height as usize, width: width as usize },
            orientation: orientation
                .and_then(Orientation::from_exif)
                .unwrap_or(Orientation::NoTransforms),
            colours,
        })
    }
}

/// Decodes a grey page whose size has been checked.
pub(super) fn grey_pixels(file: &[u8], size: Size) -> Result<AnyPixels> {
    let mut page = Page::open(file, size)?;
    let stride = page.samples_per_pixel;

    Ok(match (page.layout.sample_type, page.bits) {
        (_, bits @ (1 | 2 | 4 | 8)) => {
            let level = u8::MAX / (u8::MAX >> (8 - bits));
            let mut samples = page.small_samples()?;
            for sample in &mut samples {
                *sample *= level;
            }
            AnyPixels::U8(Pixels::grey(size, samples, stride))
        }
        (Some(DecodingSampleType::U16), 16) if stride == 1 => {
            AnyPixels::U16(Pixels::grey(size, page.stored_samples()?, 1))
        }
        // Beside alpha, OpenCV keeps only the high byte.
        (Some(DecodingSampleType::U16), 16) => {
            let samples = page.stored_samples::<u16>()?;
            let high_bytes = samples.iter().map(|sample| (sample >> 8) as u8).collect();
            AnyPixels::U8(Pixels::grey(size, high_bytes, stride))
        }
        (Some(DecodingSampleType::F32), 32) => {
            AnyPixels::F32(Pixels::grey(size, page.stored_samples()?, stride))
        }
        (_, bits) => {
            return Err(unsupported(format_args!("its grey has {bits} bits of a rare type")));
        }
    })
}

/// Decodes a page of indices whose size has been checked.
pub(super) fn palette_pixels(file: &[u8], size: Size, palette: &[u16]) -> Result<AnyPixels> {
    let file = relabelled_as_grey(file)?;
    let mut page = Page::open(&file, size)?;
    if !matches!(page.bits, 1 | 2 | 4 | 8) {
        return Err(unsupported(format_args!("its palette has indices of {} bits", page.bits)));
    }
    let count = 1 << page.bits;
    if palette.len() != 3 * count {
        return Err(damaged(format_args!("its palette does not have {count} colours")));
    }

    // Some old programs store bytes where there should be 16 bits.
    let shift = if palette.iter().all(|&value| value < 256) { 0 } else { 8 };
    let indices = page.small_samples()?;
    let mut samples = zeroed_vec(3 * size.area())?;
    let (colours, _) = samples.as_chunks_mut::<3>();
    for (colour, &index) in colours.iter_mut().zip(indices.iter().step_by(page.samples_per_pixel)) {
        *colour = [0, 1, 2].map(|band| (palette[band * count + usize::from(index)] >> shift) as u8);
    }
    Ok(AnyPixels::U8(Pixels::rgb(size, samples, 3)))
}

/// A page of grey, of which only the first plane is read.
struct Page<'f> {
    decoder: FileDecoder<'f>,
    layout: BufferLayoutPreference,
    size: Size,
    bits: u8,
    samples_per_pixel: usize,
}

impl<'f> Page<'f> {
    fn open(file: &'f [u8], size: Size) -> Result<Self> {
        let mut decoder = open(file)?;
        let layout = decoder.image_buffer_layout().map_err(of_decoder)?;
        let (bits, bands) = match decoder.colortype().map_err(of_decoder)? {
            ColorType::Gray(bits) => (bits, 1),
            ColorType::Multiband { bit_depth, num_samples: 2 } => (bit_depth, 2),
            colour => return Err(unsupported(format_args!("its colours are {colour:?}"))),
        };
        let samples_per_pixel = if layout.planes > 1 { 1 } else { bands };
        Ok(Self { decoder, layout, size, bits, samples_per_pixel })
    }

    fn stored_samples<T: Sample>(&mut self) -> Result<Vec<T>> {
        let row_bytes = (self.row_len() * usize::from(self.bits)).div_ceil(8);
        if self.layout.len != row_bytes * self.size.height {
            return Err(damaged("its tags disagree on the length of a row"));
        }

        let mut samples = zeroed_vec(self.layout.len / size_of::<T>())?;
        let bytes = bytemuck::cast_slice_mut(&mut samples);
        self.decoder.read_image_bytes(bytes).map_err(of_decoder)?;
        Ok(samples)
    }

    /// Gives each sample of up to 8 bits a byte of its own.
    fn small_samples(&mut self) -> Result<Vec<u8>> {
        let packed = self.stored_samples::<u8>()?;
        if self.bits == 8 {
            return Ok(packed);
        }

        let bits = usize::from(self.bits);
        let packed_rows = packed.chunks_exact(packed.len() / self.size.height);
        let mut samples = zeroed_vec(self.row_len() * self.size.height)?;
        for (row, packed_row) in samples.chunks_exact_mut(self.row_len()).zip(packed_rows) {
            for (index, sample) in row.iter_mut().enumerate() {
                let first_bit = index * bits;
                *sample = packed_row[first_bit / 8] << (first_bit % 8) >> (8 - bits);
            }
        }
        Ok(samples)
    }

    fn row_len(&self) -> usize {
        self.size.width * self.samples_per_pixel
    }
}

/// The decoder refuses a page with a palette, but gives its indices if they are called grey.
fn relabelled_as_grey(file: &[u8]) -> Result<Vec<u8>> {
    const SHORT: u16 = 3;
    let mut decoder = open(file)?;
    let order = decoder.byte_order();
    let directory = decoder.ifd_pointer().map_or(0, |pointer| pointer.0 as usize);

    // A directory's entry is a tag, a type, a count of 32 bits, and the value.
    let entry = |interpretation: PhotometricInterpretation| {
        let tag = Tag::PhotometricInterpretation.to_u16();
        let value = interpretation.to_u16();
        match order {
            ByteOrder::BigEndian => [tag, SHORT, 0, 1, value].map(u16::to_be_bytes).concat(),
            ByteOrder::LittleEndian => [tag, SHORT, 1, 0, value].map(u16::to_le_bytes).concat(),
        }
    };
    let of_palette = entry(PhotometricInterpretation::RGBPalette);
    let of_grey = entry(PhotometricInterpretation::BlackIsZero);

    let mut file = file.to_vec();
    let entries = file.get_mut(directory + 2..).unwrap_or_default();
    let Some(stored) = entries.chunks_mut(12).find(|stored| stored.starts_with(&of_palette)) else {
        return Err(unsupported("it is a BigTIFF with a palette, or has unusual tags"));
    };
    stored[..of_grey.len()].copy_from_slice(&of_grey);
    Ok(file)
}

fn open(file: &[u8]) -> Result<FileDecoder<'_>> {
    Decoder::new(Cursor::new(file)).map_err(of_decoder)
}

fn of_decoder(error: TiffError) -> Error {
    match error {
        TiffError::IoError(error) => of_reading(&error),
        TiffError::UnsupportedError(cause) => unsupported(cause),
        TiffError::LimitsExceeded => oversized(),
        error => damaged(error),
    }
}
