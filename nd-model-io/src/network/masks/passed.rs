//! The shapes of the masks that units pass on.

use nd_core::{Code, Error, Result};

use crate::network::dims::{agree, cells, fit, least_cells};
use crate::network::{Dims, Shown, Window};

/// The first of some masks, which must have the same sides from `first_axis` on.
pub(super) fn alike(masks: &[&Dims], first_axis: usize) -> Result<Dims> {
    let first = masks[0];
    let Some(odd) = masks.iter().find(|mask| !fit(&mask[first_axis..], &first[first_axis..]))
    else {
        return Ok(first.clone());
    };
    let message = format!("it cannot join masks of the shapes {} and {}", Shown(first), Shown(odd));
    Err(Error::new(Code::Mismatch, message))
}

pub(super) fn stacked(masks: &[&Dims]) -> Result<Dims> {
    let mut stack = alike(masks, 1)?;
    stack[0] = masks.iter().try_fold(0_usize, |rows, mask| Some(rows.saturating_add(mask[0]?)));
    Ok(stack)
}

/// `None` unless the mask has one value for each row.
pub(super) fn as_column(mask: &Dims) -> Option<Dims> {
    mask[1..].iter().all(|&side| agree(side, Some(1))).then(|| vec![mask[0], Some(1)])
}

/// `None` if the window is longer than the mask.
pub(super) fn pooled(window: &Window, mask: &Dims) -> Option<Dims> {
    let mut pooled = mask.clone();
    match (window.rank(), &mut pooled[..]) {
        (1, [_, steps]) => *steps = slid(window, 0, *steps).ok()?,
        (2, [_, _, sides @ ..]) if sides.len() == 2 => {
            for (axis, side) in sides.iter_mut().enumerate() {
                if *side != Some(1) {
                    *side = slid(window, axis, *side).ok()?;
                }
            }
        }
        (2, [_, _]) => return as_column(mask),
        _ => return None,
    }
    Some(pooled)
}

/// The number of windows along one axis.
fn slid(window: &Window, axis: usize, side: Option<usize>) -> Result<Option<usize>, ()> {
    let Some(side) = side else { return Ok(None) };
    let room = (side + window.most_padding(axis)).checked_sub(window.extent(axis)).ok_or(())?;
    Ok(Some(room / window.stride[axis] + 1))
}

/// `None` if the mask does not fill the shape.
pub(super) fn reshaped(mask: &Dims, shape: &[i64]) -> Option<Dims> {
    let mut dims: Dims = shape.iter().map(|&side| usize::try_from(side).ok()).collect();
    let stated = least_cells(&dims);
    let open_sides = dims.iter().filter(|side| side.is_none()).count();
    if dims.len() < 2 || stated == 0 || open_sides > 1 {
        return None;
    }

    let Some(given) = cells(mask) else { return Some(dims) };
    if let Some(side) = dims.iter_mut().find(|side| side.is_none()) {
        *side = Some(given / stated);
    }
    (cells(&dims) == Some(given)).then_some(dims)
}
