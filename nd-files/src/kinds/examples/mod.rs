//! A data set whose examples lie in files of their own: pictures, or tables of sequences.

mod files;
mod pictures;
mod reader;
mod sequences;
mod source;
mod subfolders;

use std::path::PathBuf;
use std::sync::Arc;

use nd_core::Result;
use nd_io::Source;
use nd_serde::internal::{Arity, Examples, check_batch_size, permutation};

pub(crate) use self::files::Files;
pub(crate) use self::pictures::{PictureForm, Pictures};
use self::reader::ExampleReader;
pub(crate) use self::sequences::{SequenceForm, Sequences, StepLayout};
use self::source::ExampleSource;
pub(crate) use self::subfolders::FolderClasses;
use crate::document::{Attached, Attachment, Content};
use crate::{Document, Format, Kind};

#[derive(Debug)]
pub(crate) struct FileExamples {
    reader: Arc<dyn ExampleReader>,
    /// The file of each example, by its position among the reader's.
    order: Arc<[usize]>,
    /// Whether the labels are in the files, and not in the names of their folders.
    has_label_columns: bool,
}

impl Document {
    /// The file that each example comes from, if this was [opened](Self::open_inputs) from pictures
    /// or from tables of sequences. Otherwise there are none.
    pub fn example_files(&self) -> &[PathBuf] {
        self.file_examples().map_or(&[], |examples| examples.reader.files().paths())
    }

    pub(crate) fn file_examples(&self) -> Option<&FileExamples> {
        self.content_as()
    }
}

impl FileExamples {
    pub fn of_pictures(pictures: Pictures) -> Self {
        Self::new(Arc::new(pictures))
    }

    pub fn of_sequences(sequences: Sequences) -> Self {
        Self { has_label_columns: sequences.has_label_columns(), ..Self::new(Arc::new(sequences)) }
    }

    fn new(reader: Arc<dyn ExampleReader>) -> Self {
        Self { order: (0..reader.files().len()).collect(), reader, has_label_columns: false }
    }

    #[cfg_attr(not(feature = "predict"), expect(dead_code, reason = "only scoring asks"))]
    pub fn has_label_columns(&self) -> bool {
        self.has_label_columns
    }

    /// The same examples, shuffled as a data set in memory would be if there is a seed.
    pub fn in_order_of(&self, seed: Option<u64>) -> Self {
        let order = match seed {
            Some(seed) => permutation(self.order.len(), seed).into(),
            None => self.order.clone(),
        };
        Self { reader: self.reader.clone(), order, ..*self }
    }

    /// Loads one batch at a time. Sequences are padded only to the longest of their batch.
    pub fn batches(&self, size: usize) -> Result<impl Iterator<Item = Result<Examples>>> {
        check_batch_size(size)?;
        self.reader.files().begin_progress();
        Ok(self.order.chunks(size).map(|examples| {
            let mut batch = Examples::new(Arity::Single);
            batch.extras.label_names = self.label_names().to_vec();
            for (part, shape) in self.reader.example_shapes(examples) {
                batch.insert(part, self.reader.read(part, &shape, examples)?)?;
            }
            Ok(batch)
        }))
    }
}

impl Content for FileExamples {
    fn kind(&self) -> Kind {
        Kind::DataSet
    }

    fn source(&self) -> Result<Box<dyn Source>> {
        Ok(Box::new(ExampleSource::new(self.reader.clone(), self.order.clone())))
    }

    fn label_names(&self) -> &[String] {
        self.reader.class_names()
    }

    fn attachments(&self) -> Result<Vec<Attached>> {
        let names = Some(self.label_names()).filter(|names| !names.is_empty());
        Ok(names.iter().map(|names| Attachment::LabelNames.with_value(names)).collect())
    }

    fn usual_format(&self) -> Option<Format> {
        Some(Format::DataSet)
    }
}
