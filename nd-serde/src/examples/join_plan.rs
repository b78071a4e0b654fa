//! The shapes of joined batches. Shorter sequences are padded with zeros and masked, as in DL4J.

use std::collections::BTreeMap;
use std::fmt;

use nd_core::internal::{Buffer, Layout};
use nd_core::{Array, ArrayView, Code, DType, Error, Order, Result, Scalar};

use super::{Arity, Part, count_examples};

const SEQUENCE_RANK: usize = 3;
const TIME_AXIS: usize = 2;

/// The type and the shape of an array.
#[derive(Clone, Debug)]
pub(super) struct Form {
    pub dtype: DType,
    pub shape: Vec<usize>,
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
    pub batches: Vec<Forms>,
    pub joined: Forms,
}

impl Plan {
    pub fn new(arity: Arity) -> Self {
        Self { arity, batches: Vec::new(), joined: Forms::new() }
    }

    pub fn add(&mut self, batch: Forms) -> Result<()> {
        count_examples(
            batch.iter().map(|(part, form)| (part.name(self.arity), form.shape.as_slice())),
        )?;
        self.check_same_arrays(&batch)?;

        for (&part, form) in &batch {
            let rank = form.shape.len();
            // The number of examples may differ, and so may the length of a sequence.
            let ends_with_time = rank > 1 && sequence_length(&batch, part).is_some();
            let fixed_axes = if ends_with_time { 1..rank - 1 } else { 1..rank };

            let joined = self.joined.entry(part).or_insert_with(|| form.clone());
            let fits = joined.dtype == form.dtype
                && joined.shape.len() == rank
                && joined.shape[fixed_axes.clone()] == form.shape[fixed_axes];
            if !fits {
                let message =
                    format!("cannot join {} of {form} to {joined}", part.name(self.arity));
                return Err(Error::new(Code::Unsupported, message));
            }

            for (longest, &side) in joined.shape.iter_mut().zip(&form.shape) {
                *longest = side.max(*longest);
            }
        }
        self.batches.push(batch);
        Ok(())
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
        self.add_masks_for_padding();
        self.check_nothing_empty_is_masked()?;

        let count = self.batches.iter().map(examples_in).fold(0, usize::saturating_add);
        for form in self.joined.values_mut() {
            form.shape[0] = count;
        }
        Ok(self)
    }

    fn add_masks_for_padding(&mut self) {
        for (part, joined) in self.joined.clone() {
            let mut forms = self.batches.iter().filter_map(|batch| batch.get(&part));
            let is_padded = forms.any(|form| form.shape[1..] != joined.shape[1..]);
            if !is_padded || part.is_mask {
                continue;
            }

            let steps = joined.shape[TIME_AXIS];
            let added = Form { dtype: joined.dtype, shape: vec![0, steps] };
            let mask = self.joined.entry(part.to_mask()).or_insert(added);
            // The longest batch may have no mask of its own.
            if let [_, .., mask_steps] = &mut mask.shape[..] {
                *mask_steps = steps.max(*mask_steps);
            }
        }
    }

    /// No bytes stand behind the sides of an empty array, so they must not size a mask or padding.
    fn check_nothing_empty_is_masked(&self) -> Result<()> {
        if self.batches.len() < 2 {
            return Ok(());
        }

        for (part, Form { shape, .. }) in self.batches.iter().flatten() {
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

    /// One batch's share of a joined part, in `C` order. Only a mask can lack a `stored` array.
    pub fn share(&self, batch: usize, part: Part, stored: Option<ArrayView<'_>>) -> Result<Array> {
        let batch = &self.batches[batch];
        let mut form = self.joined[&part].clone();
        form.shape[0] = examples_in(batch);

        if let Some(array) = stored {
            return padded(&array, &form);
        }
        let mask = mask_of_ones(&form, sequence_length(batch, part))?;
        padded(&mask.view(), &form)
    }
}

fn examples_in(batch: &Forms) -> usize {
    batch.values().next().map_or(0, |form| form.shape[0])
}

/// The number of steps in the sequences that a part holds or masks.
fn sequence_length(batch: &Forms, part: Part) -> Option<usize> {
    let shape = &batch.get(&part.to_array())?.shape;
    (shape.len() == SEQUENCE_RANK).then(|| shape[TIME_AXIS])
}

/// The mask of a batch that has none, before it is padded to `form`.
fn mask_of_ones(form: &Form, sequence_length: Option<usize>) -> Result<Array> {
    let mut shape = form.shape.clone();
    if let Some(length) = sequence_length
        && let [_, .., steps] = shape.as_mut_slice()
    {
        *steps = length.min(*steps);
    }

    let layout = Layout::packed(&shape, Order::C)?;
    let mut ones = Buffer::zeros(form.dtype, layout.len())?;
    ones.as_slice_mut().fill_with(|| Ok(Scalar::Int(1)))?;
    layout.array(ones)
}

/// The array with zeros at the end of its last axis.
fn padded(array: &ArrayView<'_>, form: &Form) -> Result<Array> {
    let last_axis = form.shape.len() - 1;
    let length = array.shape().last().copied().unwrap_or(0);

    let mut padded = Array::zeros(form.dtype, &form.shape, Order::C)?;
    padded.view_mut().slice_axis(last_axis, 0..length)?.assign(array.view())?;
    Ok(padded)
}
