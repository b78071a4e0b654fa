//! Writing data sets, from memory or from named tensors.

use std::collections::BTreeMap;

use nd_core::internal::list;
use nd_core::ndarray::{arr1, arr2};
use nd_core::{Array, Code, Error, Release, Result};
use nd_io::java::encode_string_list;
use nd_io::{TensorInfo, Tensors, Writer};

use super::outline::{METADATA_MARKER, Opening, Outline};
use super::part::Counts;
use super::{Arity, Examples, Extras, Mask, Part, Role, count_examples, no_place_for};
use crate::nd4j::encode::Encoding;
use crate::nd4j::record::{Record, RecordExt};
use crate::target::require_release;

impl Examples {
    /// Writes the data set as `save` does.
    ///
    /// # Errors
    ///
    /// If the output fails, or the release cannot hold the data.
    pub fn encode(&self, out: &mut Writer<'_>) -> Result<()> {
        encode(out, self.arity, self.counts(), &self.extras, |out, part| self.write_part(out, part))
    }

    fn write_part(&self, out: &mut Writer<'_>, part: Part) -> Result<()> {
        let side = self.side(part.role);
        let name = part.name(self.arity);
        if !part.is_mask {
            // A file without flags repeats the features where they are the labels.
            let array = side.arrays.get(part.index).unwrap_or_else(|| &self.features.arrays[0]);
            return array.encode(out, &name);
        }

        match &side.masks[part.index] {
            Mask::Present(mask) => mask.encode(out, &name),
            Mask::Absent(Some(placeholder)) if out.cx().target().is_none() => {
                placeholder.encode(out, &name)
            }
            Mask::Absent(_) => write_gap(out),
        }
    }
}

/// Writes tensors that have the names of a data set's parts.
///
/// # Errors
///
/// If the output fails, the tensors make no such data set, or the release cannot hold them.
pub fn encode_tensors(
    out: &mut Writer<'_>,
    tensors: &mut dyn Tensors,
    arity: Arity,
    extras: &Extras,
    encoding: Encoding,
) -> Result<()> {
    let positions = positions_of_parts(tensors.list(), arity)?;
    let mut counts = counts_of_parts(&positions, arity)?;

    let labels_are_features = extras.labels_are_features && matches!(counts, [1, 1, _, _]);
    if labels_are_features {
        counts[Role::Labels as usize] = 0;
    }
    let extras =
        Extras { labels_are_features, idle_flags: 0, is_unflagged: false, ..extras.clone() };

    encode(out, arity, counts, &extras, |out, part| match positions.get(&part) {
        Some(&position) => encoding.write(out, tensors.open(position)?),
        None => write_gap(out),
    })
}

/// Where each part is among the tensors.
fn positions_of_parts(tensors: &[TensorInfo], arity: Arity) -> Result<BTreeMap<Part, usize>> {
    let mut positions = BTreeMap::new();
    for (position, info) in tensors.iter().enumerate() {
        match Part::parse(&info.name) {
            Some((part, _)) if arity.allows(part) && !positions.contains_key(&part) => {
                positions.insert(part, position);
            }
            _ => return Err(no_such_part(&info.name, arity)),
        }
    }

    count_examples(tensors.iter().map(|info| (info.name.clone(), info.shape())))?;
    Ok(positions)
}

fn no_such_part(name: &str, arity: Arity) -> Error {
    let names = list(Part::LISTS.map(|part| part.name(arity)));
    let message = match arity {
        Arity::Single => format!("a data set has no place for {name:?}; its tensors are {names}"),
        Arity::Multi => format!(
            "a multi-data set has no place for {name:?}; its tensors are {names}, features_1 and so on"
        ),
    };
    Error::new(Code::Unsupported, message)
}

/// A list of masks is as long as its list of arrays, with gaps where masks are missing.
fn counts_of_parts(positions: &BTreeMap<Part, usize>, arity: Arity) -> Result<Counts> {
    let array_counts = Role::BOTH
        .map(|role| positions.keys().filter(|part| !part.is_mask && part.role == role).count());

    let mut counts = Counts::default();
    for &part in positions.keys() {
        let array_count = array_counts[part.role as usize];
        if arity == Arity::Multi && part.index >= array_count {
            return Err(no_place_for(part, arity, Code::Unsupported));
        }
        counts[part.list()] = array_count.max(1);
    }
    Ok(counts)
}

fn encode(
    out: &mut Writer<'_>,
    arity: Arity,
    mut counts: Counts,
    extras: &Extras,
    mut write_part: impl FnMut(&mut Writer<'_>, Part) -> Result<()>,
) -> Result<()> {
    let opening = choose_opening(out, arity, extras)?;
    if opening == Opening::Bare && extras.labels_are_features {
        counts[Role::Labels as usize] += 1;
    }
    let metadata = writable_metadata(out, extras);
    let label_names = writable_label_names(out, opening, extras)?;

    let outline = Outline {
        opening,
        counts,
        labels_are_features: extras.labels_are_features,
        has_metadata: metadata.is_some(),
        has_label_names: label_names.is_some(),
        idle_flags: extras.idle_flags,
    };
    outline.write(out)?;
    for part in Part::all(counts) {
        write_part(out, part)?;
    }

    if let Some(metadata) = metadata {
        if arity == Arity::Multi {
            out.put(METADATA_MARKER)?;
        }
        out.put(metadata)?;
    }
    if let Some(label_names) = label_names {
        out.put(label_names)?;
    }
    Ok(())
}

fn choose_opening(out: &Writer<'_>, arity: Arity, extras: &Extras) -> Result<Opening> {
    if arity == Arity::Multi {
        require_release(out, "a multi-data set", Release::V0_4_0)?;
        return Ok(Opening::Counts);
    }

    let is_unflagged = match out.cx().target() {
        Some(release) => release < Release::V0_4_0,
        None => extras.is_unflagged,
    };
    Ok(if is_unflagged { Opening::Bare } else { Opening::Flags })
}

/// The example metadata, unless it has to be left out.
fn writable_metadata<'e>(out: &Writer<'_>, extras: &'e Extras) -> Option<&'e [u8]> {
    let metadata = extras.metadata.as_deref()?;
    let is_from_another_era = match (out.cx().target(), extras.written_by) {
        (Some(target), Some(written_by)) => !written_by.contains(target),
        _ => false,
    };

    let release = out.release();
    if is_from_another_era || release < Release::Beta2 {
        let message = format!(
            "the example metadata is left out, as DL4J {release} could not load its classes"
        );
        out.findings().caution(Code::Lossy, message);
        return None;
    }
    Some(metadata)
}

/// The label names as a Java stream, unless they have to be left out.
fn writable_label_names(
    out: &Writer<'_>,
    opening: Opening,
    extras: &Extras,
) -> Result<Option<Vec<u8>>> {
    if extras.stored_names.is_none() && extras.label_names.is_empty() {
        return Ok(None);
    }
    if opening != Opening::Flags || out.release() < Release::M2 {
        let message =
            "the label names are left out, as only a DataSet of DL4J 1.0.0-M2 or later holds them";
        out.findings().caution(Code::Lossy, message);
        return Ok(None);
    }

    match &extras.stored_names {
        Some(stream) => Ok(Some(stream.clone())),
        None => encode_string_list(&extras.label_names).map(Some),
    }
}

/// Writes the placeholder for a missing mask.
fn write_gap(out: &mut Writer<'_>) -> Result<()> {
    require_release(out, "a list of masks with a gap", Release::V0_7_2)?;
    if out.cx().target().is_some_and(|release| release >= Release::Alpha) {
        let message = "DL4J takes the placeholder of a missing mask for a real one, unless the same thread has saved one before";
        out.findings().caution(Code::Compatibility, message);
    }

    let placeholder: Array = if out.release() >= Release::Beta4 {
        arr1(&[-1.0_f32]).into()
    } else {
        arr2(&[[-1.0_f32]]).into()
    };
    Record::from(placeholder).encode(out, "placeholder")
}
