//! Classes from the names of folders, as DataVec's `ParentPathLabelGenerator` takes them.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use nd_core::internal::list_first;
use nd_core::ndarray::Array2;
use nd_core::{Array, Code, DType, Error, Place, Result};

#[derive(Debug)]
pub(crate) struct FolderClasses {
    names: Vec<String>,
    /// For each file, the position of its class.
    labels: Vec<usize>,
}

impl FolderClasses {
    /// With no classes `given`, they are the folders that the files lie in.
    pub fn of(files: &[PathBuf], given: &[String]) -> Result<Self> {
        let names = if given.is_empty() { sorted_classes(files)? } else { given.to_vec() };
        let positions: HashMap<_, _> = names.iter().map(String::as_str).zip(0..).collect();

        let mut labels = Vec::with_capacity(files.len());
        for file in files {
            let class = class_of(file)?;
            let Some(&position) = positions.get(class.as_str()) else {
                let message = format!(
                    "its folder, {class:?}, is not one of the classes {}",
                    list_first(12, &names)
                );
                return Err(Error::new(Code::Value, message).at(&Place::file(file)));
            };
            labels.push(position);
        }
        Ok(Self { names, labels })
    }

    pub(super) fn names(&self) -> &[String] {
        &self.names
    }

    /// A row for each of these files, with a 1 in the column of its class.
    pub(super) fn one_hot(&self, files: &[usize], dtype: DType) -> Result<Array> {
        let is_hot = |(row, class): (usize, usize)| self.labels[files[row]] == class;
        Array::from(Array2::from_shape_fn((files.len(), self.names.len()), is_hot)).into_cast(dtype)
    }
}

/// Java compares strings by their UTF-16.
fn sorted_classes(files: &[PathBuf]) -> Result<Vec<String>> {
    let mut classes = HashSet::new();
    for file in files {
        classes.insert(class_of(file)?);
    }
    let mut classes: Vec<_> = classes.into_iter().collect();
    classes.sort_by(|left, right| left.encode_utf16().cmp(right.encode_utf16()));
    Ok(classes)
}

fn class_of(file: &Path) -> Result<String> {
    let name_of_parent =
        |path: &Path| Some(path.parent()?.file_name()?.to_string_lossy().into_owned());
    if let Some(name) = name_of_parent(file) {
        return Ok(name);
    }
    // A path such as `1.png` or `../1.png` does not spell the name out.
    let whole_path =
        file.canonicalize().map_err(|error| Error::from(error).at(&Place::file(file)))?;
    Ok(name_of_parent(&whole_path).unwrap_or_default())
}
