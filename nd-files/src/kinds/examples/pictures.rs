//! Pictures as examples.

use std::collections::HashSet;
use std::sync::{Mutex, PoisonError};

use nd_core::{Array, Code, DType, Order, Place, Result, Warning};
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
    /// Each is told for the first picture that it applies to, which stands for all.
    told_cautions: Mutex<HashSet<&'static str>>,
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
        Ok(Self { files, options, example_shape, classes, told_cautions: Mutex::default() })
    }

    fn features(&self, examples: &[usize]) -> Result<Array> {
        let batch_of_one = [&[1], &self.example_shape[..]].concat();
        let decoded = self.files.map_with_progress(examples, |blob| {
            let picture = PictureFile::read(blob)?.decode()?;
            let caution = picture.caution().map(|caution| (caution, blob.place().clone()));
            let array = picture.into_array(&self.options)?.reshape(&batch_of_one, Order::C)?;
            Ok((array, caution))
        })?;

        let (arrays, cautions): (Vec<_>, Vec<_>) = decoded.into_iter().unzip();
        for (caution, place) in cautions.into_iter().flatten() {
            self.warn_once(caution, place);
        }
        stack(&arrays, &self.example_shape, self.dtype())
    }

    fn warn_once(&self, caution: &'static str, place: Place) {
        let mut told = self.told_cautions.lock().unwrap_or_else(PoisonError::into_inner);
        if told.insert(caution) {
            let others = if self.files.len() > 1 { " (others like it are not named)" } else { "" };
            let warning = Warning::new(Code::Ambiguous, place, format!("{caution}{others}"));
            self.files.cx().findings().warn(warning);
        }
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
