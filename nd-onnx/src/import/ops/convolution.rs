//! Convolutions in one to three dimensions: plain, grouped, depthwise and transposed.

use nd_core::{Code, Result};
use nd_model_io::internal::network::PaddingMode;
use nd_model_io::internal::network::layers::convolution::{Convolution, ConvolutionKind};

use super::dense::{Matrix, dense};
use super::kernels::Kernels;
use super::scaling;
use super::sliding::{Slide, Space, sizes, window};
use crate::import::call::Call;
use crate::import::constant::Weights;
use crate::import::drafts::{Drafts, Order};
use crate::import::fault::{misfit, refusal};
use crate::import::signal::{Extent, Signal, side};

pub(super) fn plain(call: &mut Call<'_>) -> Result<Signal> {
    let mut kernels = Kernels::of(call)?;
    let (outputs, inputs) = (kernels.shape[0], kernels.shape[1] * kernels.groups);
    kernels.bias = call.weights(2, &[outputs])?.map(Weights::from);
    let signal = call.signal(0)?;
    let mut slides = Slide::all_of(call.node, &kernels.shape[2..], &signal.shape())?;
    let mut space = with_channels(call.drafts, signal, inputs)?;
    let sides = space.places(&slides)?;

    let is_depthwise = kernels.groups > 1 && kernels.groups == inputs && slides.len() == 2;
    let kind = if is_depthwise {
        ConvolutionKind::Depthwise { multiplier: outputs / inputs }
    } else {
        kernels = ungrouped(call.drafts, kernels);
        ConvolutionKind::Plain
    };

    // With one tap, nothing in a Convolution1D would show which release's order its weights have.
    if let [Slide { taps: 1, stride, .. }] = slides[..] {
        space.pad_for(call.drafts, &slides)?;
        space.thin_out(call.drafts, &[stride]);
        let weights = kernels.weights.reshaped(vec![outputs, inputs]).transposed();
        return dense(
            call.drafts,
            space.signal,
            1,
            Matrix { weights, bias: kernels.bias, inputs, outputs },
        );
    }

    let is_even =
        slides.iter().all(|slide| slide.is_even() && (slide.stride == 1 || !slide.is_same));
    let is_same = !is_even && slides.iter().all(|slide| slide.is_same);
    if !is_same && !slides.iter().all(|slide| slide.is_even()) {
        slides = space.pad_for(call.drafts, &slides)?;
    }
    let window = window(&slides, if is_same { PaddingMode::Same } else { PaddingMode::Explicit });

    let convolution = Convolution::new(kind, inputs, outputs, window);
    space.signal = kernels.apply(call.drafts, space.signal, convolution);
    space.signal.replace(1, 1, outputs, Extent::Fixed);
    space.resize(&sides);
    Ok(space.signal)
}

pub(super) fn transposed(call: &mut Call<'_>) -> Result<Signal> {
    if call.node.ints("output_shape").is_some()
        || call.node.text("auto_pad").is_some_and(|mode| mode.starts_with("SAME"))
    {
        return Err(refusal("does not state its padding"));
    }
    let kernels = Kernels::of(call)?;
    let mut kernels = ungrouped(call.drafts, kernels);
    let (inputs, outputs) = (kernels.shape[0], kernels.shape[1]);
    let mut bias = call.weights(2, &[outputs])?;
    let mut signal = call.signal(0)?;
    let rank = signal.rank();
    let mut slides = Slide::all_of(call.node, &kernels.shape[2..], &signal.shape())?;
    let mut added = sizes(call.node, "output_padding", slides.len(), 0)?;

    // DL4J has none in one dimension, so a sequence is an image of one column.
    if slides.len() == 1 {
        signal.axes.push(Vec::new());
        slides.push(Slide::STILL);
        added.push(0);
    }
    let mut space = with_channels(call.drafts, signal, inputs)?;

    // The layer cuts both ends alike, and the rest is cropped or padded afterwards.
    let mut sides = Vec::new();
    let mut remainders = Vec::new();
    for ((slide, added), side) in slides.iter_mut().zip(added).zip(space.sides()) {
        let cuts = [slide.pads[0] as i64, slide.pads[1] as i64 - added as i64];
        let even_cut = cuts[0].min(cuts[1]).max(0);
        *slide = slide.with_pads([even_cut as usize; 2]);
        remainders.push(cuts.map(|cut| even_cut - cut));

        let uncut = (side - 1) * slide.stride + slide.extent();
        let cut = uncut.checked_sub(2 * slide.pads[0]).filter(|&side| side > 0);
        sides.push(cut.ok_or_else(|| misfit("its padding exceeds its result"))?);
    }

    // Cells that are added hold the bias, so it has to come after them.
    let late_bias = bias.take_if(|_| remainders.as_flattened().iter().any(|&cells| cells > 0));
    kernels.bias = bias.map(Weights::from);
    let convolution = Convolution::new(
        ConvolutionKind::Transposed,
        inputs,
        outputs,
        window(&slides, PaddingMode::Explicit),
    );
    space.signal = kernels.apply(call.drafts, space.signal, convolution);
    space.signal.replace(1, 1, outputs, Extent::Fixed);
    space.resize(&sides);
    space.pad(call.drafts, &remainders)?;

    let mut result = space.signal;
    result.axes.truncate(rank);
    match late_bias {
        Some(bias) => scaling::add_along(call.drafts, result, &[1], bias),
        None => Ok(result),
    }
}

fn with_channels(drafts: &mut Drafts, mut signal: Signal, channels: usize) -> Result<Space> {
    let given = side(&signal.axes[1]);
    if given != channels {
        return Err(misfit(format!("it takes {channels} channels, but gets {given}")));
    }
    signal.pin(1);
    let order = Order::channels_first(signal.rank());
    Ok(Space::whole(drafts.in_order(signal, &order)?))
}

fn ungrouped(drafts: &mut Drafts, kernels: Kernels) -> Kernels {
    if kernels.groups > 1 {
        let remark = format!(
            "has zeros between its {} groups, which further training does not keep",
            kernels.groups
        );
        drafts.warn(Code::Compatibility, &remark);
    }
    kernels.ungrouped()
}
