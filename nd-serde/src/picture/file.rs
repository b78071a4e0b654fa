//! A picture's way from its file to an array: the header and its checks first, and then the pixels.

#![expect(clippy::missing_errors_doc, reason = "each method fails where the picture does")]

use image::metadata::Orientation;
use image::{ImageDecoder, ImageFormat};
use nd_core::internal::{Buffer, Layout};
use nd_core::{Array, Code, Error, Limit, Order, Place, Result};
use nd_io::{Blob, Context};

use super::decode::{self, Alpha};
use super::format::{self, FORMATS};
use super::jpeg;
use super::options::{PictureOptions, PictureOptionsExt, Size};
use super::pixels::{AnyPixels, upright_size};
use super::tiff::{self, Colours, Tags};

/// A picture whose header has been read, and whose size is within the limits.
#[derive(Debug)]
pub struct PictureFile {
    bytes: Vec<u8>,
    place: Place,
    header: Header,
}

#[derive(Debug)]
struct Header {
    format: ImageFormat,
    stored_size: Size,
    orientation: Orientation,
    is_grey: bool,
    /// Only a TIFF has these.
    colours: Option<Colours>,
}

/// A decoded picture.
#[derive(Debug)]
pub struct Picture {
    pixels: AnyPixels,
    orientation: Orientation,
}

impl PictureFile {
    /// Reads the file, and decodes no pixel.
    pub fn read(blob: &Blob<'_>) -> Result<Self> {
        let place = blob.place().clone();
        let bytes = blob.reader().up_to(u64::MAX)?;
        let header = Header::read(&bytes).map_err(|error| error.at(&place))?;
        check_size(header.stored_size, blob.cx()).map_err(|error| error.at(&place))?;
        Ok(Self { bytes, place, header })
    }

    /// The size when it stands upright.
    pub fn size(&self) -> Size {
        upright_size(self.header.stored_size, self.header.orientation)
    }

    /// Whether it is stored without colours.
    pub fn is_grey(&self) -> bool {
        self.header.is_grey
    }

    /// Decodes the pixels.
    pub fn decode(&self) -> Result<Picture> {
        let pixels = self.pixels().map_err(|error| error.at(&self.place))?;
        Ok(Picture { pixels, orientation: self.header.orientation })
    }

    fn pixels(&self) -> Result<AnyPixels> {
        let Header { format, stored_size, .. } = self.header;
        let alpha = match &self.header.colours {
            Some(Colours::Grey) => return tiff::grey_pixels(&self.bytes, stored_size),
            Some(Colours::Palette(palette)) => {
                return tiff::palette_pixels(&self.bytes, stored_size, palette);
            }
            Some(Colours::Direct(alpha)) => *alpha,
            None => Alpha::Dropped,
        };
        decode::pixels(decode::open(&self.bytes, format)?, alpha)
    }
}

impl Header {
    fn read(file: &[u8]) -> Result<Self> {
        let Some(format) = format::format_of(file) else {
            return Err(Error::new(Code::UnknownFormat, format!("this is no {FORMATS} picture")));
        };
        if format == ImageFormat::Tiff {
            let Tags { size, orientation, colours } = Tags::read(file)?;
            let is_grey = matches!(colours, Colours::Grey);
            return Ok(Self {
                format,
                stored_size: size,
                orientation,
                is_grey,
                colours: Some(colours),
            });
        }
        if format == ImageFormat::Jpeg && !jpeg::is_whole(file) {
            return Err(format::truncated());
        }

        let mut decoder = decode::open(file, format)?;
        Ok(Self {
            format,
            stored_size: decode::size_of_picture(&decoder),
            orientation: decoder.orientation().map_err(format::of_decoder)?,
            is_grey: !decoder.color_type().has_color(),
            colours: None,
        })
    }
}

fn check_size(size: Size, cx: &Context) -> Result<()> {
    let pixels = size.area() as u64;
    if pixels == 0 {
        return Err(format::damaged(format_args!("its size is {size}")));
    }
    let what = format!("the number of pixels in this picture of {size}");
    cx.limits().check(Limit::Pixels, pixels, &what)?;
    cx.check_ratio(pixels)
}

impl Picture {
    /// What makes it, though read as DataVec does, most likely not what a model expects.
    pub fn caution(&self) -> Option<&'static str> {
        match &self.pixels {
            AnyPixels::U16(_) => Some(
                "this picture has 16 bits for each colour, so as in DataVec its values run to 65535, and not to 255",
            ),
            AnyPixels::U8(pixels) if pixels.was_only_alpha => Some(
                "this picture is drawn only in its alpha, which is dropped as in DataVec, so it is blank; save it on an opaque ground",
            ),
            AnyPixels::U8(_) | AnyPixels::F32(_) => None,
        }
    }

    /// A batch of one.
    pub fn into_array(self, options: &PictureOptions) -> Result<Array> {
        options.check()?;
        let (values, shape) = match self.pixels {
            AnyPixels::U8(pixels) => pixels.into_values(self.orientation, options)?,
            AnyPixels::U16(pixels) => pixels.into_values(self.orientation, options)?,
            AnyPixels::F32(pixels) => pixels.into_values(self.orientation, options)?,
        };

        let array = Layout::packed(&shape, Order::C)?.array(Buffer::new(values))?;
        array.into_cast(options.dtype())
    }
}
