//! Which of a document's tensors are a model's inputs, their masks, and labels.

use std::collections::{BTreeMap, BTreeSet};

use nd_core::internal::counted;
use nd_core::{Code, Error, Result};
use nd_onnx::internal::Port;
use nd_serde::internal::{Part, Role};

use super::feed::Feed;
use super::supply::Supply;
use crate::{Document, Kind};

/// Whether a job takes the labels of data sets. Their masks it takes in any case.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::jobs) enum Labels {
    Skipped,
    Read,
}

/// Adds a document's tensors after those that the supply has.
pub(super) fn add<'d>(
    supply: &mut Supply<'d>,
    document: &'d Document,
    wanted: &[Port],
    labels: Labels,
) -> Result<()> {
    if document.arity().is_some() {
        let parts = parts_of(document);
        let has_features = parts.keys().any(|part| part.role == Role::Features && !part.is_mask);
        // Without features among them, the tensors that the caller chose are the inputs.
        if has_features || !document.options.is_selection() {
            return add_data_set(supply, document, &parts, labels);
        }
    } else {
        require_arrays(document, "an array, a table or a data set")?;
    }

    let tensors = document.tensors();
    let input_position =
        |index: usize| wanted.iter().position(|input| input.name() == tensors[index].name());
    let mut indices: Vec<_> = (0..tensors.len()).collect();
    // A file that has every input by name may have more, such as the labels.
    let named: Vec<_> =
        indices.iter().copied().filter(|&index| input_position(index).is_some()).collect();
    if named.len() == indices.len() || (named.len() == wanted.len() && !named.is_empty()) {
        indices = named;
        indices.sort_by_key(|&index| input_position(index));
    }
    for index in indices {
        let part = supply.add(Role::Features);
        supply.insert(part, Feed::new(document, index, &[]));
    }
    Ok(())
}

/// Adds masks that come in documents of their own, in place of any that the inputs have.
///
/// A mask that is named after an input is that input's. Otherwise there is one for each input, or
/// they go to the inputs at the positions `sequences`, in order.
pub(super) fn add_masks<'d>(
    supply: &mut Supply<'d>,
    documents: &'d [Document],
    wanted: &[Port],
    sequences: &[usize],
) -> Result<()> {
    let mut masks = Vec::new();
    for document in documents {
        masks.extend(masks_in(document)?.into_iter().map(|index| (document, index)));
    }
    let examples: Vec<_> = supply.inputs().map(Feed::remaining).collect();
    let is_one_for_each = masks.len() == examples.len() || sequences.is_empty();
    let mut positions =
        if is_one_for_each { (0..examples.len()).collect() } else { sequences.to_vec() };
    positions.reverse();

    let count = masks.len();
    for (document, index) in masks {
        let named = input_named_by(document.tensors()[index].name(), wanted);
        let Some(input) = named.filter(|&input| input < examples.len()).or(positions.pop()) else {
            let inputs = counted(examples.len(), "input");
            let message = format!("there are {}, too many for {inputs}", counted(count, "mask"));
            return Err(Error::new(Code::Mismatch, message).at(&document.place));
        };

        let mut feed = Feed::new(document, index, &[]);
        match *feed.shape() {
            [steps] if examples[input] == 1 => feed.reshape(&[1, steps])?,
            [rows] => feed.reshape(&[rows, 1])?,
            _ => {}
        }
        supply.insert(Part::mask(Role::Features, input), feed);
    }
    Ok(())
}

/// The position of each mask in the document's list. Of a data set, those of its features.
fn masks_in(document: &Document) -> Result<Vec<usize>> {
    let masks: Vec<_> = if document.arity().is_some() {
        let parts = parts_of(document).into_iter();
        let masks = parts.filter(|(part, _)| part.is_mask && part.role == Role::Features);
        masks.map(|(_, index)| index).collect()
    } else {
        require_arrays(document, "a mask")?;
        (0..document.tensors().len()).collect()
    };
    if masks.is_empty() {
        return Err(Error::new(Code::Mismatch, "it holds no features mask").at(&document.place));
    }
    Ok(masks)
}

/// From `NAME`, `NAME_mask`, or the name that a data set gives the mask.
fn input_named_by(mask: &str, wanted: &[Port]) -> Option<usize> {
    let names = [Some(mask), mask.strip_suffix("_mask")];
    let by_name = wanted.iter().position(|input| names.contains(&Some(input.name())));
    by_name.or_else(|| Part::parse(mask).map(|(part, _)| part.index))
}

fn require_arrays(document: &Document, expected: &str) -> Result<()> {
    if [Kind::Array, Kind::Arrays].contains(&document.kind()) {
        return Ok(());
    }
    let message = format!("expected {expected}, but this is of the kind {}", document.kind());
    Err(Error::new(Code::Unsupported, message).at(&document.place))
}

/// The position of each part in the document's list.
fn parts_of(document: &Document) -> BTreeMap<Part, usize> {
    let tensors = document.tensors().iter().enumerate();
    tensors.filter_map(|(index, tensor)| Some((Part::parse(tensor.name())?.0, index))).collect()
}

fn add_data_set<'d>(
    supply: &mut Supply<'d>,
    document: &'d Document,
    parts: &BTreeMap<Part, usize>,
    labels: Labels,
) -> Result<()> {
    let batches = document.batch_outlines()?;
    let mask_of = |part: Part| {
        let feed = Feed::new(document, *parts.get(&part.to_mask())?, &batches);
        // Joining batches of different lengths makes a mask, but they are run without the padding.
        feed.has_stored_values().then_some(feed)
    };

    // An output may have a mask, though it has no labels.
    let has_place = |part: &&Part| !part.is_mask || part.role == Role::Labels;
    let arrays = parts.keys().filter(has_place).map(|part| Part::array(part.role, part.index));
    for part in arrays.collect::<BTreeSet<_>>() {
        let placed = supply.add(part.role);
        if let Some(&index) = parts.get(&part)
            && (part.role == Role::Features || labels == Labels::Read)
        {
            supply.insert(placed, Feed::new(document, index, &batches));
        }
        if let Some(mask) = mask_of(part) {
            supply.insert(placed.to_mask(), mask);
        }
    }
    Ok(())
}
