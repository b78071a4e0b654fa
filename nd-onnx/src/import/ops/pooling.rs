//! Max and average pooling in a sliding window.

use nd_core::Result;
use nd_model_io::internal::network::layers::pooling::{Method, Pooling};
use nd_model_io::internal::network::{Op, PaddingMode};

use super::sliding::{Slide, Space, window};
use crate::import::call::Call;
use crate::import::drafts::{Drafts, Order};
use crate::import::fault::{misfit, refusal};
use crate::import::signal::{Signal, is_fixed};

pub(super) fn sliding(call: &mut Call<'_>) -> Result<Signal> {
    let signal = call.signal(0)?;
    let kernel = call.node.sizes("kernel_shape").ok_or_else(|| misfit("it has no kernel"))?;
    let mut slides = Slide::all_of(call.node, &kernel, &signal.shape())?;
    let order = Order::channels_first(signal.rank());
    let mut space = Space::whole(call.drafts.in_order(signal, &order)?);

    let method = if call.operator() == "MaxPool" { Method::Max } else { Method::Average };
    let rounds_up = call.node.flag("ceil_mode");
    let is_padded = slides.iter().any(|slide| slide.pads != [0; 2]);
    let counts_padding =
        method == Method::Average && call.node.flag("count_include_pad") && is_padded;

    let overhangs: Vec<_> =
        slides.iter().map(|&slide| if rounds_up { overhang(slide) } else { 0 }).collect();
    // DL4J has a setting for it, which 1.0.0-beta7 ignores with explicit padding.
    if counts_padding {
        slides = space.pad_for(call.drafts, &slides)?;
    }
    for (slide, overhang) in slides.iter_mut().zip(overhangs) {
        if overhang > 0 {
            *slide = slide.with_pads([slide.pads[0], slide.pads[1] + overhang]);
        }
    }
    pool(call.drafts, &mut space, method, &slides)?;
    Ok(space.signal)
}

/// The further cells at the end that round the number of places up. No window starts in them.
fn overhang(slide: Slide) -> usize {
    (slide.stride - 1).min((slide.extent() - 1).saturating_sub(slide.pads[1]))
}

/// The padding does not count.
fn pool(drafts: &mut Drafts, space: &mut Space, method: Method, slides: &[Slide]) -> Result<()> {
    if slides.iter().any(|slide| slide.pads.iter().any(|&cells| cells >= slide.extent())) {
        return Err(refusal("has windows that lie wholly in its padding"));
    }
    let sides = space.places(slides)?;
    if let Some(mode) = mode_for(space, slides, &sides) {
        space.apply(drafts, Op::Pooling(Pooling::new(method, window(slides, mode))), &sides);
        return Ok(());
    }

    // A window at every cell, with even padding, and then only those that are wanted.
    let mut dense = Vec::new();
    let mut crops = Vec::new();
    for slide in slides {
        let even = slide.pads[0].max(slide.pads[1]);
        dense.push(Slide { stride: 1, ..slide.with_pads([even; 2]) });
        crops.push(slide.pads.map(|cells| cells as i64 - even as i64));
    }
    let pooling = Pooling::new(method, window(&dense, PaddingMode::Explicit));
    space.apply(drafts, Op::Pooling(pooling), &space.places(&dense)?);
    space.pad(drafts, &crops)?;
    space.thin_out(drafts, &slides.iter().map(|slide| slide.stride).collect::<Vec<_>>());
    Ok(())
}

/// The mode of DL4J's that puts the windows where the slides do: for any sides, or for fixed ones.
fn mode_for(space: &Space, slides: &[Slide], places: &[usize]) -> Option<PaddingMode> {
    let mut is_explicit = true;
    let mut is_same = true;
    for (axis, (&slide, side)) in slides.iter().zip(space.sides()).enumerate() {
        let is_fixed = is_fixed(&space.signal.axes[axis + 2]);
        let gives_the_same = |pads: [usize; 2]| {
            is_fixed
                && pads[0] == slide.pads[0]
                && slide.with_pads(pads).places(side).ok() == Some(places[axis])
        };
        let follows_the_side = slide.is_same && slide.stride > 1;
        is_explicit &= (slide.is_even() && !follows_the_side) || gives_the_same([slide.pads[0]; 2]);
        is_same &= slide.is_same
            || (slide.extent() >= slide.stride && gives_the_same(slide.same_pads(side)));
    }
    if is_explicit { Some(PaddingMode::Explicit) } else { is_same.then_some(PaddingMode::Same) }
}
