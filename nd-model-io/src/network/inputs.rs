//! The shapes that reach one unit, and the checks that units make of them.

use std::collections::HashMap;
use std::fmt;

use nd_core::internal::{counted, list};
use nd_core::{Code, Error, Result};

use super::dims::{Channels, Dims, Shown, complete, fit};

/// The shapes of the whole network's inputs, from which some units take a size.
#[derive(Clone, Debug, Default)]
pub struct NetworkInputs {
    /// The first side of the first input, which is never 0.
    pub(super) batch: Option<usize>,
    /// `None` for an input of unknown rank.
    pub(super) by_name: HashMap<String, Option<Dims>>,
}

impl NetworkInputs {
    pub fn new(names: &[String], shapes: impl IntoIterator<Item = Option<Dims>>) -> Self {
        let by_name: HashMap<_, _> = names.iter().cloned().zip(shapes).collect();
        let first = names.first().and_then(|name| by_name.get(name)?.as_ref());
        let batch = first.and_then(|dims| *dims.first()?).filter(|&batch| batch > 0);
        Self { batch, by_name }
    }
}

/// The shapes that reach one unit. None of them is empty.
#[derive(Clone, Copy, Debug)]
pub struct Inputs<'a> {
    pub shapes: &'a [Dims],
    pub network: &'a NetworkInputs,
}

impl<'a> Inputs<'a> {
    /// The input of a unit that takes one.
    pub(super) fn only(self) -> Result<&'a Dims> {
        let [only] = self.exactly()?;
        Ok(only)
    }

    pub(super) fn exactly<const COUNT: usize>(self) -> Result<&'a [Dims; COUNT]> {
        self.shapes.try_into().map_err(|_| {
            let wanted = counted(COUNT, "input");
            let message = format!("it takes {wanted}, but gets {}", self.shapes.len());
            Error::new(Code::Configuration, message)
        })
    }

    /// The first input of a unit that takes any number.
    pub(super) fn first(self) -> Result<&'a Dims> {
        self.shapes.first().ok_or_else(|| Error::new(Code::Configuration, "it has no input"))
    }

    pub(super) fn of_rank(self, rank: usize) -> Result<Dims> {
        self.fitting(&vec![None; rank])
    }

    /// The only input, with the sides that `wanted` fixes filled in.
    pub(super) fn fitting(self, wanted: &[Option<usize>]) -> Result<Dims> {
        let mut dims = self.only()?.clone();
        self.require(fit(&dims, wanted), Shown(wanted))?;
        complete(&mut dims, wanted);
        Ok(dims)
    }

    /// Fails with both shapes unless the inputs are as `wanted` describes them.
    pub(super) fn require(self, holds: bool, wanted: impl fmt::Display) -> Result<()> {
        if holds { Ok(()) } else { Err(self.misfit(wanted)) }
    }

    pub(super) fn misfit(self, wanted: impl fmt::Display) -> Error {
        let given = list(self.shapes.iter().map(|dims| Shown(dims)));
        Error::new(Code::Mismatch, format!("it takes {wanted}, but gets {given}"))
    }

    /// The same network, for a unit within this one.
    pub(super) fn with_shape<'s>(self, dims: &'s Dims) -> Inputs<'s>
    where
        'a: 's,
    {
        Inputs { shapes: std::slice::from_ref(dims), network: self.network }
    }
}

/// Gives each known spatial side a new length, which `resize` gets from its axis and its length.
pub(super) fn resized(
    dims: &Dims,
    channels: Channels,
    resize: impl Fn(usize, i128) -> i128,
) -> Result<Dims> {
    let mut resized = dims.clone();
    for (spatial_axis, side) in channels.space(dims).iter().enumerate() {
        let Some(side) = *side else { continue };
        let axis = channels.time_axis() + spatial_axis;
        let length = resize(spatial_axis, side as i128);
        if length < 0 {
            let message = format!(
                "its output would have a negative size, {length} along axis {axis}, for {}",
                Shown(dims)
            );
            return Err(Error::new(Code::Mismatch, message));
        }
        resized[axis] = Some(usize::try_from(length).unwrap_or(usize::MAX));
    }
    Ok(resized)
}
