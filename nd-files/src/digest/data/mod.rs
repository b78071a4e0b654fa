//! What the examples of a data set or the rows of a table are like.

mod classes;
mod form;
mod reader;
mod samples;

use std::collections::BTreeMap;

use nd_core::Result;
use nd_io::Tensors;
use nd_serde::internal::{Part, Role};
use serde::Serialize;

pub use self::classes::{Balance, Class};
use self::form::{Form, Mask};
use self::reader::Reader;
pub use self::samples::Samples;
use super::values::{Tally, Tensor};
use crate::Document;
use crate::document::Cursor;

/// One array of features or of labels.
#[derive(Debug, Serialize)]
pub struct DataPart {
    pub name: String,
    /// Its position among the tensors.
    pub tensor: usize,
    pub examples: usize,
    /// If it holds classes.
    pub balance: Option<Balance>,
    /// The first columns or channels, without the steps that a mask leaves out.
    pub columns: Vec<Column>,
    /// How many there are in all.
    pub column_count: usize,
    /// Of the sequences.
    pub lengths: Option<Tally>,
    /// The first examples.
    pub samples: Option<Samples>,
    /// The class of each of those, where it has one.
    pub captions: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Column {
    pub name: String,
    pub tally: Tally,
}

/// Sums up a data set, whose `tensors` get their tallies on the way. `parts` keeps what was read
/// before any failure.
pub(super) fn read_data_set(
    document: &Document,
    tensors: &mut [Tensor],
    parts: &mut Vec<DataPart>,
) -> Result<()> {
    let names = document.tensors().iter().map(|tensor| Part::parse(tensor.name()));
    let known = names.enumerate().filter_map(|(index, part)| Some((index, part?.0)));
    let (masks, arrays): (Vec<_>, Vec<_>) = known.partition(|(_, part)| part.is_mask);
    let mut cursor = Cursor::new(document);

    // They are stored last, but say which of the other values count.
    let mut mask_of = BTreeMap::new();
    for (index, part) in masks {
        let mut mask = Mask::new(&tensors[index].shape);
        tensors[index].tally = Some(pass(&mut cursor, index, |values| mask.add(values))?);
        mask_of.insert(part, mask);
    }

    for (index, part) in arrays {
        let mask = mask_of.get(&part.to_mask());
        let form = Form::of(&tensors[index].shape, part.role, mask);
        let names = if part.role == Role::Labels { document.label_names() } else { &[] };
        let mut reader = form.map(|form| Reader::new(form, part.role, mask, names));

        let tally = pass(&mut cursor, index, |values| {
            if let Some(reader) = &mut reader {
                reader.add(values);
            }
        })?;
        tensors[index].tally = Some(tally);
        parts.extend(reader.map(|reader| reader.finish(index, &tensors[index].name)));
    }
    caption_with_classes(parts);
    cursor.finish()
}

/// A table's columns, under their names.
pub(super) fn read_table(document: &Document) -> Result<Option<DataPart>> {
    let [tensor] = document.tensors() else { return Ok(None) };
    let Some(form) = Form::of_rows(tensor.shape()) else { return Ok(None) };
    let names: Vec<_> = document.column_names().into_iter().map(str::to_owned).collect();

    let mut reader = Reader::new(form, Role::Features, None, &names);
    let mut cursor = Cursor::new(document);
    pass(&mut cursor, 0, |values| reader.add(values))?;
    cursor.finish()?;
    Ok(Some(reader.finish(0, "table")))
}

fn pass(cursor: &mut Cursor<'_>, index: usize, mut visit: impl FnMut(&[f64])) -> Result<Tally> {
    let mut tally = Tally::default();
    cursor.open(index)?.for_each_row_major(&mut |values| {
        let values = values.to_f64s();
        tally.add(&values);
        visit(&values);
        Ok(())
    })?;
    Ok(tally)
}

/// The first labels that are classes caption the examples of all parts.
fn caption_with_classes(parts: &mut [DataPart]) {
    let Some(balance) = parts.iter().find_map(|part| part.balance.as_ref()) else { return };
    let captions = balance.of_first_examples.clone();
    for part in parts {
        part.captions.clone_from(&captions);
    }
}
