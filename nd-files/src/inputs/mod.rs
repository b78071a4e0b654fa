//! Opening pictures and tables of sequences, in the shape that a model takes.

mod listing;
mod picture_form;
mod sequence_form;
mod sizes;

use std::io::Read;
use std::path::Path;

use nd_core::{Code, Error, Hint, Place, Result, Setting};
use nd_io::{Blob, Context};
use nd_model_io::internal::network::Intake;
use nd_model_io::internal::{ConfigurationExt, samediff};
use nd_serde::csv::Labels;
use nd_serde::internal::{LabelsExt, PICTURE_FORMATS, PictureOptionsExt, SequenceReader};

use self::listing::{Listing, Sort, TablesAre, Wish};
use crate::document::Origin;
use crate::kinds::examples::{FileExamples, FolderClasses, Pictures, Sequences};
use crate::open::open_file;
use crate::{Document, Format, OpenOptions};

impl Document {
    /// Opens the inputs of a model, which may also be pictures or sequences.
    ///
    /// Pictures, and folders of them, become a data set of the size, the channels and the layout
    /// that the model takes. For a model of sequences, a table is one sequence with a row for each
    /// step, and several are padded and masked. If the model has one input, all such paths make one
    /// document. Any other path is opened as by [`open_with`](Self::open_with).
    ///
    /// The files are read a few at a time, when the values are asked for.
    ///
    /// ```no_run
    /// use nd_files::{Document, OpenOptions};
    ///
    /// let model = Document::open("lenet.zip")?;
    /// let inputs = Document::open_inputs(&model, &["digits"], &OpenOptions::new())?;
    /// println!("{:?} from {:?}", inputs[0].tensors()[0].shape(), inputs[0].example_files());
    /// # Ok::<(), nd_files::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`open_with`](Self::open_with), if the files do not fit the model or each other, or
    /// if neither the model, the options nor the pictures settle their size.
    pub fn open_inputs(
        model: &Self,
        paths: &[impl AsRef<Path>],
        options: &OpenOptions,
    ) -> Result<Vec<Self>> {
        let paths: Vec<_> = paths.iter().map(AsRef::as_ref).collect();
        let intakes = intakes(model);
        let opening =
            |index: usize| Opening { intake: intakes.get(index).copied(), labels: None, options };

        let is_one_batch = intakes.len() <= 1 && paths.len() > 1;
        if is_one_batch && let Some(batch) = opening(0).examples(&paths)? {
            return Ok(vec![batch]);
        }
        paths.iter().enumerate().map(|(index, path)| opening(index).input(path)).collect()
    }

    /// Like [`open_inputs`](Self::open_inputs), for the model's first input in a stream.
    ///
    /// # Errors
    ///
    /// As for [`open_inputs`](Self::open_inputs).
    pub fn read_input(model: &Self, mut stream: impl Read, options: &OpenOptions) -> Result<Self> {
        let blob = Blob::spool(&mut stream, &Context::reading(&options.read))?;
        Opening { intake: intakes(model).first().copied(), labels: None, options }.stream(&blob)
    }

    /// Opens pictures or tables of sequences as one data set with labels. It is `None` if the paths
    /// are something else, such as a data set or a table of rows.
    ///
    /// Without a model, the options and the files give the shape, and tables are sequences if there
    /// are several, if they lie in a folder, or if the [options](OpenOptions::with_sequences) say so.
    ///
    /// # Errors
    ///
    /// As for [`open_inputs`](Self::open_inputs), or if a file has no label.
    pub fn open_labelled(
        model: Option<&Self>,
        paths: &[impl AsRef<Path>],
        labels: &Labels,
        options: &OpenOptions,
    ) -> Result<Option<Self>> {
        let paths: Vec<_> = paths.iter().map(AsRef::as_ref).collect();
        let intake = model.and_then(|model| intakes(model).first().copied());
        Opening { intake, labels: Some(labels), options }.examples(&paths)
    }
}

/// Whether a table that comes by itself is one sequence to the model's first input.
#[cfg(feature = "predict")]
pub(crate) fn takes_table_as_sequence(model: &Document, options: &OpenOptions) -> bool {
    let opening = Opening { intake: intakes(model).first().copied(), labels: None, options };
    opening.wish().tables == TablesAre::Sequences
}

fn intakes(model: &Document) -> Vec<Intake<'_>> {
    if let Some(graph) = model.samediff() {
        return samediff::intakes(graph);
    }
    if let Some(intakes) = model.onnx_intakes() {
        return intakes;
    }
    model.configuration().map_or(Vec::new(), |known| Intake::all(known.network(), known.shapes()))
}

/// What files are opened for.
struct Opening<'a> {
    intake: Option<Intake<'a>>,
    labels: Option<&'a Labels>,
    options: &'a OpenOptions,
}

impl Opening<'_> {
    fn input(&self, path: &Path) -> Result<Document> {
        if let Some(examples) = self.examples(&[path])? {
            return Ok(examples);
        }
        if path.is_dir() {
            return Document::open_with(path, self.options)
                .map_err(|error| self.about_folder(error, path));
        }

        let blob = Blob::open(path, &Context::reading(&self.options.read))?;
        // Only a pipe has not been looked into yet.
        let document = if path.is_file() { self.plain(&blob) } else { self.stream(&blob) };
        document.map_err(|error| error.at(&Place::file(path)))
    }

    /// Says what else was looked for, in a folder that holds no batches.
    fn about_folder(&self, error: Error, folder: &Path) -> Error {
        if error.code() != Code::UnknownFormat || error.place().path() != Some(folder) {
            return error;
        }
        let message = match self.wish().preferred {
            Sort::Picture => format!("{}, and no {PICTURE_FORMATS} picture", error.message()),
            Sort::Table => format!("{}, and no table", error.message()),
        };
        Error::new(error.code(), message).at(error.place())
    }

    fn stream(&self, blob: &Blob<'static>) -> Result<Document> {
        match Listing::of_blob(blob, self.wish(), self.options)? {
            Some(listing) => self.document(listing),
            None => self.plain(blob),
        }
    }

    fn plain(&self, blob: &Blob<'static>) -> Result<Document> {
        let document = open_file(blob, self.options)?;
        sequence_form::warn_of_column_of_indices(&document, self.intake);
        Ok(document)
    }

    fn examples(&self, paths: &[&Path]) -> Result<Option<Document>> {
        let listing = Listing::of_paths(paths, self.wish(), self.options)?;
        listing.map(|listing| self.document(listing)).transpose()
    }

    fn wish(&self) -> Wish {
        let takes_sequences =
            self.intake.and_then(Intake::shape).is_some_and(|dims| dims.len() == 3);
        let tables = if takes_sequences || self.options.sequences.is_some() {
            TablesAre::Sequences
        } else if self.intake.is_none_or(Intake::takes_indices) {
            TablesAre::SequencesIfMany
        } else {
            TablesAre::Rows
        };

        let prefers_tables = match self.intake {
            Some(_) => tables != TablesAre::Rows,
            None => self.labels.is_some_and(LabelsExt::are_in_columns),
        };
        Wish { tables, preferred: if prefers_tables { Sort::Table } else { Sort::Picture } }
    }

    fn document(&self, listing: Listing) -> Result<Document> {
        let place = listing.place.clone();
        let cx = listing.files.cx().clone();
        let content = self.content(listing).map_err(|error| error.at(&place))?;

        let origin = Origin { format: Format::DataSet, place, blob: None, cx };
        Document::new(Box::new(content), origin, self.options)
    }

    fn content(&self, listing: Listing) -> Result<FileExamples> {
        let classes = self.folder_classes(&listing)?;
        let Listing { sort, files, place, .. } = listing;

        Ok(match sort {
            Sort::Picture => {
                let dtype = self.options.pictures.dtype();
                let read = self.options.read.clone().with_dtype(dtype);
                let options = self.options.pictures.clone().with_read_options(read);
                options.check()?;

                let form = picture_form::choose(self.intake, &options, &files, &place)?;
                FileExamples::of_pictures(Pictures::new(files, form, options, classes)?)
            }
            Sort::Table => {
                let columns = self.labels.filter(|labels| labels.are_in_columns());
                let options = self.options.sequences.unwrap_or_default();
                let form = sequence_form::choose(self.intake, options, columns)?;

                let mut tables = SequenceReader::new(&self.options.table, columns);
                if self.intake.is_some() {
                    tables = tables.for_model();
                }
                FileExamples::of_sequences(Sequences::survey(files, tables, form, classes, &place)?)
            }
        })
    }

    fn folder_classes(&self, listing: &Listing) -> Result<Option<FolderClasses>> {
        let Some(labels) = self.labels else { return Ok(None) };
        match (labels.are_in_columns(), listing.sort) {
            (true, Sort::Table) => return Ok(None),
            (true, Sort::Picture) => {
                let message = "pictures have no columns: the folder that each lies in is its class";
                return Err(Error::new(Code::Argument, message));
            }
            (false, _) => {}
        }

        listing.check_lie_in_subfolders().map_err(|error| match listing.sort {
            Sort::Picture => error,
            Sort::Table => {
                error.with_hint(Hint::new(Setting::LabelColumn, "takes labels from the tables"))
            }
        })?;
        FolderClasses::of(listing.files.paths(), labels.classes().unwrap_or_default()).map(Some)
    }
}
