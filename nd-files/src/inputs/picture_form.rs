//! The shape that pictures get: what the options say, or else the model, or else the pictures.

use nd_core::{Code, Error, Hint, Place, Result, Setting, Warning};
use nd_model_io::internal::network::{Channels, Dims, Intake, Shown};
use nd_serde::internal::{PictureFile, PictureOptionsExt, Size};
use nd_serde::picture::PictureOptions;

use super::sizes::FittingSizes;
use crate::kinds::examples::{Files, PictureForm};

const CHANNEL_COUNTS: [usize; 3] = [1, 3, 4];
/// A model of fewer values more likely takes a table's rows than the pixels of a picture.
const SMALLEST_GUESSED_SIDE: usize = 8;

pub(super) fn choose(
    intake: Option<Intake<'_>>,
    options: &PictureOptions,
    files: &Files,
    place: &Place,
) -> Result<PictureForm> {
    let choice = Choice { options, files, place };
    let Some(intake) = intake else { return choice.without_model() };
    match intake.shape().map(Vec::as_slice) {
        None | Some([_, _, _, _]) => choice.for_pictures(intake),
        Some(&[_, Some(values)]) => choice.for_rows(intake, values),
        Some(dims) => {
            let message = format!("the model takes {}, which are no pictures", Shown(dims));
            Err(Error::new(Code::Mismatch, message))
        }
    }
}

struct Choice<'a> {
    options: &'a PictureOptions,
    files: &'a Files,
    place: &'a Place,
}

impl Choice<'_> {
    fn without_model(&self) -> Result<PictureForm> {
        let size = match self.options.size() {
            Some(size) => size,
            None => self.shared_size("nothing says which size they should have")?,
        };
        let has_channels_last = self.options.has_channels_last();
        Ok(PictureForm { size, channels: self.channels(None)?, has_channels_last, is_flat: false })
    }

    fn for_pictures(&self, intake: Intake<'_>) -> Result<PictureForm> {
        let layout = intake.channels();
        let wanted_channels = intake.shape().and_then(|dims| layout.count(dims));
        if let (Some(dims), Some(channels)) = (intake.shape(), wanted_channels)
            && !CHANNEL_COUNTS.contains(&channels)
        {
            let message = format!(
                "the model takes {}, but a picture has 1, 3 or 4 channels, and not {channels}",
                Shown(dims)
            );
            return Err(Error::new(Code::Mismatch, message));
        }

        let channels = self.channels(wanted_channels)?;
        let stated_size = intake.shape().and_then(|dims| size_in(dims, layout));
        let size = match self.options.size().or(stated_size) {
            Some(size) => size,
            None => self.fitting_size(intake, channels)?,
        };
        Ok(PictureForm {
            size,
            channels,
            has_channels_last: layout == Channels::Last,
            is_flat: false,
        })
    }

    fn fitting_size(&self, intake: Intake<'_>, channels: usize) -> Result<Size> {
        let Some(fitting) = FittingSizes::of(intake) else {
            let reason = "the model does not say which size it was trained on";
            let size = self.shared_size(reason)?;
            self.warn_of_guess(format!("{reason}, so pictures keep theirs, {size}"));
            return Ok(size);
        };

        let likeliest = fitting.likeliest(channels);
        let first = self.header(0)?.size();
        if first == likeliest {
            return Ok(likeliest);
        }

        let (height, width) = (Some(first.height), Some(first.width));
        let first_fits = [[height, None], [None, width], [height, width]]
            .into_iter()
            .all(|sides| intake.fits(sides));
        if first_fits && self.first_of_another_size(first)?.is_none() {
            self.warn_of_guess(format!(
                "the model fits several sizes, so pictures keep theirs, {first}"
            ));
            return Ok(first);
        }
        if fitting.are_many() {
            self.warn_of_guess(format!("the model fits sizes from {fitting}, so pictures are resized to the likeliest, {likeliest}"));
        }
        Ok(likeliest)
    }

    fn for_rows(&self, intake: Intake<'_>, values: usize) -> Result<PictureForm> {
        let stated = intake.unflattened().filter(|(dims, _)| dims.len() == 4);
        let stated_size = stated.as_ref().and_then(|(dims, layout)| size_in(dims, *layout));
        let has_channels_last = match stated {
            Some((_, layout)) => layout == Channels::Last,
            None => self.options.has_channels_last(),
        };

        let size = match self.options.size().or(stated_size) {
            Some(size) => size,
            None => self.size_in_row(values)?,
        };
        let Some(channels) = self.channels_in_row(values, size) else {
            let channels = self.options.channels().map_or("?".into(), |count| count.to_string());
            let Size { height, width } = size;
            let message = format!(
                "the model takes [?, {values}], but a picture is [{channels}, {height}, {width}]"
            );
            let hint =
                Hint::new(Setting::ImageSize, "gives the size that the model was trained on");
            return Err(Error::new(Code::Mismatch, message).with_hint(hint));
        };
        Ok(PictureForm { size, channels, has_channels_last, is_flat: true })
    }

    /// The first picture's own size, unless only a square fills the row.
    fn size_in_row(&self, values: usize) -> Result<Size> {
        let first = self.header(0)?.size();
        let fills_row = |size: &Size| self.channels_in_row(values, *size).is_some();
        let squares = CHANNEL_COUNTS.map(|channels| (values / channels).isqrt()).into_iter();
        let square = squares
            .filter(|&side| side >= SMALLEST_GUESSED_SIDE)
            .map(|side| Size { height: side, width: side })
            .find(fills_row);

        // A picture that happens to have a quarter of the pixels is not meant to get four channels.
        let first_fills_row =
            self.channels_in_row(values, first).is_some_and(|channels| channels < 4);
        Ok(if first_fills_row { first } else { square.unwrap_or(first) })
    }

    fn channels_in_row(&self, values: usize, size: Size) -> Option<usize> {
        let is_allowed =
            |count: &usize| self.options.channels().is_none_or(|given| given == *count);
        CHANNEL_COUNTS
            .into_iter()
            .filter(is_allowed)
            .find(|count| size.area().saturating_mul(*count) == values)
    }

    /// Where nothing fixes them, pictures stay grey if all of them are.
    fn channels(&self, wanted: Option<usize>) -> Result<usize> {
        if let Some(channels) = self.options.channels().or(wanted) {
            return Ok(channels);
        }
        for index in 0..self.files.len() {
            if !self.header(index)?.is_grey() {
                return Ok(3);
            }
        }
        Ok(1)
    }

    /// The size that all pictures have. `reason` says why they need one.
    fn shared_size(&self, reason: &str) -> Result<Size> {
        let size = self.header(0)?.size();
        let Some((index, other_size)) = self.first_of_another_size(size)? else { return Ok(size) };

        let paths = self.files.paths();
        let message = format!(
            "this picture is {other_size}, but {} is {size}, and {reason}",
            paths[0].display()
        );
        let error = Error::new(Code::Ambiguous, message).with_hint(size_hint("resizes them all"));
        Err(error.at(&Place::file(&paths[index])))
    }

    fn first_of_another_size(&self, size: Size) -> Result<Option<(usize, Size)>> {
        for index in 1..self.files.len() {
            let other_size = self.header(index)?.size();
            if other_size != size {
                return Ok(Some((index, other_size)));
            }
        }
        Ok(None)
    }

    fn header(&self, index: usize) -> Result<PictureFile> {
        PictureFile::read(&self.files.open(index)?)
    }

    fn warn_of_guess(&self, message: String) {
        let warning = Warning::new(Code::Ambiguous, self.place.clone(), message);
        self.files.cx().findings().warn(warning.with_hint(size_hint("settles it")));
    }
}

fn size_hint(effect: &str) -> Hint {
    Hint::new(Setting::ImageSize, effect)
}

fn size_in(dims: &Dims, layout: Channels) -> Option<Size> {
    let &[Some(height), Some(width)] = layout.space(dims) else { return None };
    Some(Size { height, width })
}
