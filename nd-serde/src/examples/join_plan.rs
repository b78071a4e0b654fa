//! The shapes of joined batches. Shorter sequences are padded with zeros and masked, as in DL4J.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use nd_core::internal::{Buffer, Layout};
use nd_core::{Array, ArrayView, Code, DType, Error, Order, Place, Result, Scalar, Warning};

use super::{Arity, Part, count_examples};

const SEQUENCE_RANK: usize = 3;
/// The axis of the steps with the channels first, as is DL4J's default, and with them last.
const STEPS_LAST: usize = 2;
const STEPS_FIRST: usize = 1;

/// The type and the shape of an array.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Form {
    pub dtype: DType,
    pub shape: Vec<usize>,
}

impl Form {
    /// The number of values. It saturates.
    pub fn len(&self) -> usize {
        self.shape.iter().copied().fold(1, usize::saturating_mul)
    }

    /// The bytes of the values. It saturates.
    pub fn size(&self) -> u64 {
        (self.len() as u64).saturating_mul(self.dtype.size() as u64)
    }
}

impl fmt::Display for Form {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {:?}", self.dtype, self.shape)
    }
}

/// The form of each part of one batch, or of all batches joined.
pub(super) type Forms = BTreeMap<Part, Form>;

/// How batches fit together. [`add`](Self::add) each, and then [`complete`](Self::complete) it.
pub(super) struct Plan {
    pub arity: Arity,
    /// Most batches are like the one before, and share its forms.
    pub batches: Vec<Arc<Forms>>,
    pub joined: Forms,
    /// For each array of sequences whose lengths differ, the axis along which they do.
    time_axes: BTreeMap<Part, usize>,
}

impl Plan {
    pub fn new(arity: Arity) -> Self {
        Self { arity, batches: Vec::new(), joined: Forms::new(), time_axes: BTreeMap::new() }
    }

    pub fn add(&mut self, batch: Forms) -> Result<()> {
        count_examples(
            batch.iter().map(|(part, form)| (part.name(self.arity), form.shape.as_slice())),
        )?;
        self.check_same_arrays(&batch)?;

        for (&part, form) in &batch {
            self.find_time_axis(part, form);
            let time_axis = self.time_axis(&batch, part, form.shape.len());

            // The number of examples may differ, and so may the length of a sequence.
            let joined = self.joined.entry(part).or_insert_with(|| form.clone());
            let may_differ = |axis: usize| axis == 0 || Some(axis) == time_axis;
            let mut sides = joined.shape.iter().zip(&form.shape).enumerate();
            let fits = joined.dtype == form.dtype
                && joined.shape.len() == form.shape.len()
                && sides.all(|(axis, (longest, side))| longest == side || may_differ(axis));
            if !fits {
                let message =
                    format!("cannot join {} of {form} to {joined}", part.name(self.arity));
                return Err(Error::new(Code::Unsupported, message));
            }

            for (longest, &side) in joined.shape.iter_mut().zip(&form.shape) {
                *longest = side.max(*longest);
            }
        }
        let alike = self.batches.last().filter(|&last| **last == batch).cloned();
        self.batches.push(alike.unwrap_or_else(|| Arc::new(batch)));
        Ok(())
    }

    /// Adds a batch that is just like the last.
    pub fn repeat_last(&mut self) {
        self.batches.extend(self.batches.last().cloned());
    }

    /// A data set does not say where its steps lie, but only their number can differ.
    fn find_time_axis(&mut self, part: Part, form: &Form) {
        let Some(joined) = self.joined.get(&part).filter(|_| !part.is_mask) else { return };
        if joined.shape.len() != SEQUENCE_RANK || form.shape.len() != SEQUENCE_RANK {
            return;
        }
        let differs = |&axis: &usize| joined.shape[axis] != form.shape[axis];
        if let Some(axis) = [STEPS_LAST, STEPS_FIRST].into_iter().find(differs) {
            self.time_axes.entry(part).or_insert(axis);
        }
    }

    /// The axis of the steps in a part of this rank, if it holds or masks sequences.
    fn time_axis(&self, batch: &Forms, part: Part, rank: usize) -> Option<usize> {
        let array = batch.get(&part.to_array())?;
        if array.shape.len() != SEQUENCE_RANK || rank < 2 {
            return None;
        }
        let differing = self.time_axes.get(&part.to_array()).filter(|_| rank == SEQUENCE_RANK);
        Some(differing.copied().unwrap_or(rank - 1))
    }

    /// Batches with differing numbers of channels look like sequences with their channels last,
    /// unless a mask shows otherwise.
    fn check_masks_of_channels_last(&self) -> Result<()> {
        let parts = self.time_axes.iter().filter(|&(_, &axis)| axis == STEPS_FIRST);
        for (part, _) in parts {
            for batch in &self.batches {
                let array = &batch[part];
                if let Some(mask) = batch.get(&part.to_mask())
                    && mask.shape.get(STEPS_FIRST) != array.shape.get(STEPS_FIRST)
                {
                    let name = part.name(self.arity);
                    let message = format!(
                        "cannot join {name} that differ along axis 1: the mask of {array} is {mask}, so that is not the axis of the steps"
                    );
                    return Err(Error::new(Code::Unsupported, message));
                }
            }
        }
        Ok(())
    }

    /// Tells of each array that is padded along axis 1 though no mask shows its steps to lie there.
    pub fn guesses(&self) -> Vec<Warning> {
        let is_masked =
            |part: &Part| self.batches.iter().any(|batch| batch.contains_key(&part.to_mask()));
        let guessed =
            self.time_axes.iter().filter(|&(part, &axis)| axis == STEPS_FIRST && !is_masked(part));
        let warning = |part: &Part| {
            let name = part.name(self.arity);
            let message = format!(
                "the batches' {name} differ along axis 1, so they are taken for sequences with their channels last"
            );
            Warning::new(Code::Ambiguous, Place::default(), message)
        };
        guessed.map(|(part, _)| warning(part)).collect()
    }

    /// Masks may come and go between batches, but arrays may not.
    fn check_same_arrays(&self, batch: &Forms) -> Result<()> {
        let array_names = |forms: &Forms| -> Vec<String> {
            forms.keys().filter(|part| !part.is_mask).map(|part| part.name(self.arity)).collect()
        };
        let names = array_names(batch);
        let expected = array_names(&self.joined);

        if !self.batches.is_empty() && names != expected {
            let message = format!("cannot join a batch of {names:?} to batches of {expected:?}");
            return Err(Error::new(Code::Unsupported, message));
        }
        Ok(())
    }

    pub fn complete(mut self) -> Result<Self> {
        self.check_masks_of_channels_last()?;
        self.add_masks_for_padding();
        self.check_nothing_empty_is_masked()?;

        let count =
            self.batches.iter().map(|batch| examples_in(batch)).fold(0, usize::saturating_add);
        for form in self.joined.values_mut() {
            form.shape[0] = count;
        }
        Ok(self)
    }

    fn add_masks_for_padding(&mut self) {
        for (part, &axis) in &self.time_axes {
            let joined = &self.joined[part];
            let steps = joined.shape[axis];
            let added = Form { dtype: joined.dtype, shape: vec![0, steps] };
            let mask = self.joined.entry(part.to_mask()).or_insert(added);

            // The longest batch may have no mask of its own.
            let mask_axis = axis.min(mask.shape.len() - 1);
            if mask_axis > 0 {
                mask.shape[mask_axis] = steps.max(mask.shape[mask_axis]);
            }
        }
    }

    /// No bytes stand behind the sides of an empty array, so they must not size a mask or padding.
    fn check_nothing_empty_is_masked(&self) -> Result<()> {
        if self.batches.len() < 2 {
            return Ok(());
        }

        for (part, Form { shape, .. }) in self.batches.iter().flat_map(|batch| batch.iter()) {
            if shape.contains(&0) && self.joined.contains_key(&part.to_mask()) {
                let name = part.name(self.arity);
                let message = format!(
                    "cannot pad or mask {name} of the shape {shape:?}, which has no values"
                );
                return Err(Error::new(Code::Unsupported, message));
            }
        }
        Ok(())
    }

    /// The bytes of a [`share`](Self::share). It saturates.
    pub fn share_size(&self, batch: usize, part: Part) -> u64 {
        let joined = &self.joined[&part];
        let example_size = joined.size() / joined.shape[0].max(1) as u64;
        example_size.saturating_mul(examples_in(&self.batches[batch]) as u64)
    }

    /// One batch's share of a joined part, in `C` order. Only a mask can lack a `stored` array.
    pub fn share(&self, batch: usize, part: Part, stored: Option<ArrayView<'_>>) -> Result<Buffer> {
        let batch = &self.batches[batch];
        let mut form = self.joined[&part].clone();
        form.shape[0] = examples_in(batch);

        if let Some(array) = stored {
            return padded(&array, &form);
        }

        let mut unpadded = form.clone();
        if let Some(&array_axis) = self.time_axes.get(&part.to_array())
            && let Some(axis) = self.time_axis(batch, part, form.shape.len())
        {
            let steps = batch[&part.to_array()].shape[array_axis];
            unpadded.shape[axis] = steps.min(form.shape[axis]);
        }
        padded(&ones(&unpadded)?.view(), &form)
    }
}

fn examples_in(batch: &Forms) -> usize {
    batch.values().next().map_or(0, |form| form.shape[0])
}

fn ones(form: &Form) -> Result<Array> {
    let layout = Layout::packed(&form.shape, Order::C)?;
    let mut ones = Buffer::zeros(form.dtype, layout.len())?;
    ones.as_slice_mut().fill_with(|| Ok(Scalar::Int(1)))?;
    layout.array(ones)
}

/// The array with zeros at the end of any axis that is shorter than the form's.
fn padded(array: &ArrayView<'_>, form: &Form) -> Result<Buffer> {
    let layout = Layout::packed(&form.shape, Order::C)?;
    let mut padded = Buffer::zeros(form.dtype, layout.len())?;
    let mut corner = layout.view_mut(padded.as_slice_mut())?;
    for (axis, &side) in array.shape().iter().enumerate() {
        corner = corner.slice_axis(axis, 0..side)?;
    }
    corner.assign(array.view())?;
    Ok(padded)
}
