//! Finding the pictures or the tables among files and below folders, by their content.

use std::path::{Path, PathBuf};

use nd_core::internal::{counted, list_first};
use nd_core::{Code, Error, Place, Result, Warning};
use nd_io::{Blob, Context};
use nd_serde::internal::{
    PICTURE_FORMATS, has_nd4j_magic, has_picture_magic, recognize, visible_files,
};

use crate::detect::identify;
use crate::foreign::HEAD_LEN;
use crate::kinds::examples::Files;
use crate::output::extension_of;
use crate::{Format, OpenOptions};

/// The files that can be one example each.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Sort {
    Picture,
    Table,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum TablesAre {
    Rows,
    /// Unless one is given by itself.
    SequencesIfMany,
    Sequences,
}

/// What is looked for.
#[derive(Clone, Copy)]
pub(super) struct Wish {
    pub tables: TablesAre,
    /// What counts in a folder that has both.
    pub preferred: Sort,
}

pub(super) struct Listing {
    pub sort: Sort,
    pub files: Files,
    /// The only path that was given, if there was only one.
    pub place: Place,
    /// The paths that were given and are folders.
    folders: Vec<PathBuf>,
}

/// A file that was given, or found below a folder.
struct Candidate {
    path: PathBuf,
    len: u64,
    is_picture: bool,
    was_given: bool,
}

impl Listing {
    /// `None` if the file is not one example.
    pub fn of_blob(
        blob: &Blob<'static>,
        wish: Wish,
        options: &OpenOptions,
    ) -> Result<Option<Self>> {
        let sort = if options.format.is_none() && has_picture_magic(&blob.head(HEAD_LEN)?) {
            Sort::Picture
        } else if wish.tables == TablesAre::Sequences && is_table(blob, options) {
            Sort::Table
        } else {
            return Ok(None);
        };
        let place = blob.place().clone();
        Ok(Some(Self { sort, files: Files::of_stream(blob), place, folders: Vec::new() }))
    }

    /// `None` if the paths hold no such examples, or if one is a pipe, which can be read only once.
    pub fn of_paths(paths: &[&Path], wish: Wish, options: &OpenOptions) -> Result<Option<Self>> {
        for &path in paths {
            let metadata =
                path.metadata().map_err(|error| Error::from(error).at(&Place::file(path)))?;
            if !metadata.is_file() && !metadata.is_dir() {
                return Ok(None);
            }
        }
        let cx = Context::reading(&options.read);
        let Some(mut candidates) = candidates(paths, &cx)? else { return Ok(None) };

        let folders: Vec<_> =
            paths.iter().filter(|path| path.is_dir()).map(PathBuf::from).collect();
        let takes_tables = match wish.tables {
            TablesAre::Rows => false,
            TablesAre::SequencesIfMany => paths.len() > 1 || !folders.is_empty(),
            TablesAre::Sequences => true,
        };
        let mut sorts = vec![Sort::Picture];
        if takes_tables {
            sorts.insert(usize::from(wish.preferred == Sort::Picture), Sort::Table);
        }

        for sort in sorts {
            let is_taken = which_are(sort, &candidates, options, &cx)?;
            if !is_taken.contains(&true) {
                continue;
            }
            let mut is_taken = is_taken.into_iter();
            let strays: Vec<_> =
                candidates.extract_if(.., |_| is_taken.next() != Some(true)).collect();

            let place = if let [only] = paths { Place::file(only) } else { Place::default() };
            report_strays(&strays, sort, &place, &cx)?;
            let total_len = candidates.iter().map(|file| file.len).sum();
            let files =
                Files::new(candidates.into_iter().map(|file| file.path).collect(), total_len, &cx);
            return Ok(Some(Self { sort, files, place, folders }));
        }
        Ok(None)
    }

    /// Fails unless the folder that each file lies in can be meant as its class.
    pub fn check_lie_in_subfolders(&self) -> Result<()> {
        let paths = self.files.paths();
        for folder in &self.folders {
            let mut below = paths.iter().filter(|path| path.starts_with(folder));
            let is_loose = |path: &&PathBuf| path.parent() == Some(folder);
            if let Some(loose) = below.clone().find(is_loose)
                && !below.all(|path| is_loose(&path))
            {
                let message = "this lies beside the folders of the classes, so it has no class";
                return Err(Error::new(Code::Value, message).at(&Place::file(loose)));
            }
        }

        let folder = paths[0].parent();
        let is_subfolder =
            !self.folders.is_empty() && self.folders.iter().all(|given| Some(&**given) != folder);
        if !is_subfolder && paths.iter().all(|path| path.parent() == folder) {
            let message =
                "there are no labels: they come from a folder with a subfolder for each class";
            return Err(Error::new(Code::Argument, message));
        }
        Ok(())
    }
}

/// `None` if there is a batch of a data set among them.
fn candidates(paths: &[&Path], cx: &Context) -> Result<Option<Vec<Candidate>>> {
    let mut candidates = Vec::new();
    for &given in paths {
        let was_given = !given.is_dir();
        let files = if was_given {
            vec![given.to_owned()]
        } else {
            visible_files(given).map_err(|error| error.at(&Place::file(given)))?
        };

        candidates.reserve(files.len());
        for path in files {
            let blob = Blob::open(&path, &cx.detached())?;
            let head = blob.head(HEAD_LEN)?;
            if recognize(&head, blob.len()).is_some() || has_nd4j_magic(&head) {
                return Ok(None);
            }
            let is_picture = has_picture_magic(&head);
            candidates.push(Candidate { path, len: blob.len(), is_picture, was_given });
        }
    }
    Ok(Some(candidates))
}

fn which_are(
    sort: Sort,
    files: &[Candidate],
    options: &OpenOptions,
    cx: &Context,
) -> Result<Vec<bool>> {
    let is_of_sort = |file: &Candidate| match sort {
        Sort::Picture => Ok(file.is_picture && options.format.is_none()),
        Sort::Table if file.is_picture => Ok(false),
        // A damaged table must not pass for a stray file, or its example would go missing unseen.
        Sort::Table if !file.was_given && is_named_as_table(&file.path) => Ok(true),
        Sort::Table => Ok(is_table(&Blob::open(&file.path, &cx.detached())?, options)),
    };
    files.iter().map(is_of_sort).collect()
}

fn is_named_as_table(path: &Path) -> bool {
    extension_of(path)
        .is_some_and(|extension| Format::Csv.extensions().contains(&extension.as_str()))
}

fn is_table(blob: &Blob<'static>, options: &OpenOptions) -> bool {
    let trial = blob.with_context(&blob.cx().detached());
    identify(&trial, options).is_ok_and(|file| file.format == Format::Csv)
}

fn report_strays(strays: &[Candidate], sort: Sort, place: &Place, cx: &Context) -> Result<()> {
    let wanted = match sort {
        Sort::Picture => format!("{PICTURE_FORMATS} picture"),
        Sort::Table => "table".to_owned(),
    };
    if let Some(given) = strays.iter().find(|file| file.was_given) {
        let message = format!("this is no {wanted}, so it cannot join the others");
        return Err(Error::new(Code::UnknownFormat, message).at(&Place::file(&given.path)));
    }

    if !strays.is_empty() {
        let folder = place.path().unwrap_or(Path::new(""));
        let names = strays
            .iter()
            .map(|file| file.path.strip_prefix(folder).unwrap_or(&file.path).display());
        let count = counted(strays.len(), "file");
        let message = format!("passed over {count} with no {wanted}: {}", list_first(5, names));
        cx.findings().warn(Warning::new(Code::UnknownFormat, place.clone(), message));
    }
    Ok(())
}
