//! Pictures as examples.

use std::sync::OnceLock;

use nd_core::{Array, Code, DType, Order, Result, Warning};
use nd_serde::internal::{Part, PictureFile, PictureOptionsExt, Size};
use nd_serde::picture::PictureOptions;

use super::files::Files;
use super::reader::{ExampleReader, FEATURES, LABELS, stack};
use super::subfolders::FolderClasses;

/// What every picture of a data set becomes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PictureForm {
    pub size: Size,
    pub channels: usize,
    pub has_channels_last: bool,
    /// Whether its values come in one row.
    pub is_flat: bool,
}

#[derive(Debug)]
pub(crate) struct Pictures {
    files: Files,
    options: PictureOptions,
    example_shape: Vec<usize>,
    classes: Option<FolderClasses>,
    /// Of the first picture with 16 bits, which stands for all.
    depth_warning: OnceLock<Warning>,
}

impl Pictures {
    pub fn new(
        files: Files,
        form: PictureForm,
        options: PictureOptions,
        classes: Option<FolderClasses>,
    ) -> Result<Self> {
        let PictureForm { size: Size { height, width }, channels, .. } = form;
        let options = options.with_size(height, width).with_channels(channels);
        let options = options.with_layout(form.has_channels_last);
        options.check()?;

        let example_shape = if form.is_flat {
            vec![channels * height * width]
        } else if form.has_channels_last {
            vec![height, width, channels]
        } else {
            vec![channels, height, width]
        };
        Ok(Self { files, options, example_shape, classes, depth_warning: OnceLock::new() })
    }

    fn features(&self, examples: &[usize]) -> Result<Array> {
        let batch_of_one = [&[1], &self.example_shape[..]].concat();
        let decoded = self.files.map_with_progress(examples, |blob| {
            let picture = PictureFile::read(blob)?.decode()?;
            let deep_file = picture.has_16_bits().then(|| blob.place().clone());
            Ok((picture.into_array(&self.options)?.reshape(&batch_of_one, Order::C)?, deep_file))
        })?;

        let (arrays, deep_files): (Vec<_>, Vec<_>) = decoded.into_iter().unzip();
        if let Some(place) = deep_files.into_iter().flatten().next() {
            let message = "this picture has 16 bits for each colour, so as in DataVec its values run to 65535, and not to 255; so do those of any others like it";
            let warning =
                self.depth_warning.get_or_init(|| Warning::new(Code::Ambiguous, place, message));
            self.files.cx().findings().warn(warning.clone());
        }
        stack(&arrays, &self.example_shape, self.dtype())
    }
}

impl ExampleReader for Pictures {
    fn files(&self) -> &Files {
        &self.files
    }

    fn dtype(&self) -> DType {
        self.options.dtype()
    }

    fn class_names(&self) -> &[String] {
        self.classes.as_ref().map_or(&[], FolderClasses::names)
    }

    fn example_shapes(&self, _examples: &[usize]) -> Vec<(Part, Vec<usize>)> {
        let mut shapes = vec![(FEATURES, self.example_shape.clone())];
        if let Some(classes) = &self.classes {
            shapes.push((LABELS, vec![classes.names().len()]));
        }
        shapes
    }

    fn read(&self, part: Part, _example_shape: &[usize], examples: &[usize]) -> Result<Array> {
        match &self.classes {
            Some(classes) if part == LABELS => classes.one_hot(examples, self.dtype()),
            _ => self.features(examples),
        }
    }
}
