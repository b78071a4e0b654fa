//! Writing data sets, from memory or from named tensors.

use std::collections::BTreeMap;

use nd_core::internal::list;
use nd_core::ndarray::{arr1, arr2};
use nd_core::{Array, Code, Error, Release, Result};
use nd_io::java::encode_string_list;
use nd_io::{Tensors, Writer};

use super::outline::{Flavor, Outline};
use super::parser::METADATA_MARKER;
use super::{Examples, Extras, Mask, Part, Role, count_examples};
use crate::nd4j::Record;
use crate::nd4j::encode::Encoding;
use crate::target::require_release;

impl Examples {
    pub fn encode(&self, out: &mut Writer<'_>) -> Result<()> {
        let counts = [
            self.features.arrays.len(),
            self.labels.arrays.len(),
            self.features.masks.len(),
            self.labels.masks.len(),
        ];
        encode(out, self.is_multi, counts, &self.extras, |out, part| {
            let (side, name) = (self.side(part.role), part.name(self.is_multi));
            match part.is_mask.then(|| &side.masks[part.index]) {
                Some(Mask::Present(mask)) => mask.encode(out, &name),
                Some(Mask::Absent(Some(placeholder))) if out.cx().target().is_none() => {
                    placeholder.encode(out, &name)
                }
                Some(Mask::Absent(_)) => write_gap(out),
                None => side
                    .arrays
                    .get(part.index)
                    .unwrap_or_else(|| &self.features.arrays[0])
                    .encode(out, &name),
            }
        })
    }
}

/// Writes tensors that have the names of a data set's parts.
pub fn encode_tensors(
    out: &mut Writer<'_>,
    tensors: &mut dyn Tensors,
    is_multi: bool,
    extras: &Extras,
    encoding: Encoding,
) -> Result<()> {
    let positions = positions_of_parts(tensors, is_multi)?;
    let mut counts = [0; 4];
    for part in positions.keys() {
        let arrays =
            positions.keys().filter(|other| !other.is_mask && other.role == part.role).count();
        if is_multi && part.index >= arrays {
            return Err(Error::new(
                Code::Unsupported,
                format!("there is no place for {}: an array before it is missing", part.name(true)),
            ));
        }
        counts[part.list()] = arrays.max(1);
    }
    let extras = Extras {
        labels_are_features: extras.labels_are_features && counts[..2] == [1, 1],
        idle_flags: 0,
        is_unflagged: false,
        ..extras.clone()
    };
    counts[1] -= usize::from(extras.labels_are_features);
    encode(out, is_multi, counts, &extras, |out, part| match positions.get(&part) {
        Some(&position) => encoding.write(out, tensors.open(position)?),
        None => write_gap(out),
    })
}

fn positions_of_parts(tensors: &dyn Tensors, is_multi: bool) -> Result<BTreeMap<Part, usize>> {
    let mut positions = BTreeMap::new();
    for (position, info) in tensors.list().iter().enumerate() {
        let part = Part::parse(&info.name)
            .map(|(part, _)| part)
            .filter(|part| is_multi || part.index == 0);
        if part.is_none_or(|part| positions.insert(part, position).is_some()) {
            let names = list(Part::LISTS.map(|part| part.name(is_multi)));
            let (kind, more) = if is_multi {
                ("multi-data set", ", features_1 and so on")
            } else {
                ("data set", "")
            };
            return Err(Error::new(
                Code::Unsupported,
                format!("a {kind} has no place for {:?}; its tensors are {names}{more}", info.name),
            ));
        }
    }
    count_examples(tensors.list().iter().map(|info| (info.name.clone(), info.shape())))
        .map(|_| positions)
}

fn encode(
    out: &mut Writer<'_>,
    is_multi: bool,
    mut counts: [usize; 4],
    extras: &Extras,
    mut write_part: impl FnMut(&mut Writer<'_>, Part) -> Result<()>,
) -> Result<()> {
    let release = out.cx().target();
    let flavor = match release.map_or(extras.is_unflagged, |release| release < Release::V0_4_0) {
        _ if is_multi => {
            require_release(out, "a multi-data set", Release::V0_4_0).map(|()| Flavor::Multi)?
        }
        true => Flavor::Unflagged,
        false => Flavor::Single,
    };
    counts[Role::Labels as usize] +=
        usize::from(flavor == Flavor::Unflagged && extras.labels_are_features);

    let suits_metadata =
        release.is_none_or(|release| extras.written_by.is_none_or(|range| range.contains(release)));
    let metadata =
        extras.metadata.as_ref().filter(|_| suits_metadata && out.release() >= Release::Beta2);
    if metadata.is_none() && extras.metadata.is_some() {
        out.findings().caution(
            Code::Lossy,
            format!(
                "the example metadata is left out, as DL4J {} could not load its classes",
                out.release()
            ),
        );
    }
    let names = match &extras.stored_names {
        None if extras.label_names.is_empty() => None,
        _ if is_multi || flavor == Flavor::Unflagged || out.release() < Release::M2 => {
            out.findings().caution(Code::Lossy, "the label names are left out, as only a DataSet of DL4J 1.0.0-M2 or later holds them");
            None
        }
        Some(stored) => Some(stored.clone()),
        None => Some(encode_string_list(&extras.label_names)?),
    };

    let Extras { labels_are_features, idle_flags, .. } = *extras;
    let (has_metadata, has_label_names) = (metadata.is_some(), names.is_some());
    Outline { flavor, counts, labels_are_features, has_metadata, has_label_names, idle_flags }
        .write(out)?;
    Part::all(counts).try_for_each(|part| write_part(out, part))?;
    if is_multi && has_metadata {
        out.put(METADATA_MARKER)?;
    }
    metadata.into_iter().chain(&names).try_for_each(|stream| out.put(stream))
}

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
