//! How the kernel of a convolution or a pooling slides, and the layers that pad, crop and thin out
//! where DL4J's own modes cannot say it.

use nd_core::Result;
use nd_model_io::internal::network::layers::pooling::{Method, Pooling};
use nd_model_io::internal::network::layers::resizing::Pad;
use nd_model_io::internal::network::{Channels, Op, PaddingMode, Window};

use crate::import::drafts::Drafts;
use crate::import::fault::{misfit, refusal};
use crate::import::inputs::LONGEST_SIDE;
use crate::import::signal::{Signal, side};
use crate::proto::Node;

/// A window's movement along one axis.
#[derive(Clone, Copy)]
pub(super) struct Slide {
    pub taps: usize,
    pub stride: usize,
    pub dilation: usize,
    /// The cells that are added before and after.
    pub pads: [usize; 2],
    /// Whether the pads are, for any side, those of DL4J's mode `Same`.
    pub is_same: bool,
}

impl Slide {
    pub const STILL: Self = Self { taps: 1, stride: 1, dilation: 1, pads: [0; 2], is_same: true };

    /// One for each spatial axis of an input of this shape.
    pub fn all_of(node: &Node, kernel: &[usize], shape: &[usize]) -> Result<Vec<Self>> {
        let rank = kernel.len();
        if shape.len() != rank + 2 {
            return Err(misfit(format!("its kernel of {kernel:?} does not fit {shape:?}")));
        }
        if !(1..=3).contains(&rank) {
            return Err(refusal(format!("slides along {rank} axes")));
        }
        let strides = sizes(node, "strides", rank, 1)?;
        let dilations = sizes(node, "dilations", rank, 1)?;
        let pads = sizes(node, "pads", 2 * rank, 0)?;
        if kernel.iter().any(|taps| !(1..=LONGEST_SIDE).contains(taps)) {
            return Err(misfit(format!("{kernel:?} is no kernel")));
        }

        let mut slides = Vec::new();
        for axis in 0..rank {
            let pads = [pads[axis], pads[rank + axis]];
            let mut slide = Self {
                taps: kernel[axis],
                stride: strides[axis],
                dilation: dilations[axis],
                pads,
                is_same: false,
            };
            let [before, after] = slide.same_pads(shape[axis + 2]);
            let mode = node.text("auto_pad").unwrap_or("NOTSET");
            slide.pads = match mode {
                "NOTSET" => pads,
                "VALID" => [0; 2],
                "SAME_UPPER" => [before, after],
                "SAME_LOWER" => [after, before],
                _ => return Err(misfit(format!("{mode:?} is no way to pad"))),
            };
            // DL4J refuses that mode where it would have to leave cells out.
            let is_for_any_side =
                slide.stride == 1 || (mode == "SAME_UPPER" && slide.extent() >= slide.stride);
            slide.is_same = is_for_any_side && slide.pads == [before, after];
            slides.push(slide);
        }
        Ok(slides)
    }

    /// The cells from the first tap to the last.
    pub fn extent(self) -> usize {
        (self.taps - 1) * self.dilation + 1
    }

    pub fn is_even(self) -> bool {
        self.pads[0] == self.pads[1]
    }

    pub fn with_pads(self, pads: [usize; 2]) -> Self {
        Self { pads, is_same: false, ..self }
    }

    /// The pads that leave one place for each stride of a side, with the odd cell at the end.
    pub fn same_pads(self, side: usize) -> [usize; 2] {
        let last_start = (side - 1) / self.stride * self.stride;
        let total = (last_start + self.extent()).saturating_sub(side);
        [total / 2, total - total / 2]
    }

    /// How many places the window takes along a side.
    pub fn places(self, side: usize) -> Result<usize> {
        let slack = (self.pads[0] + side + self.pads[1]).checked_sub(self.extent());
        let slack = slack.ok_or_else(|| misfit(format!("its kernel exceeds a side of {side}")))?;
        Ok(slack / self.stride + 1)
    }
}

/// An attribute that has `len` sizes, none below the `least`, which is also their default.
pub(super) fn sizes(node: &Node, name: &str, len: usize, least: usize) -> Result<Vec<usize>> {
    let Some(ints) = node.ints(name) else { return Ok(vec![least; len]) };
    let sizes = node.sizes(name).filter(|sizes| {
        sizes.len() == len && sizes.iter().all(|size| (least..=LONGEST_SIDE).contains(size))
    });
    sizes.ok_or_else(|| misfit(format!("its {name} cannot be {ints:?}")))
}

/// In the explicit mode, the pads must be even.
pub(super) fn window(slides: &[Slide], mode: PaddingMode) -> Window {
    let each = |size: fn(&Slide) -> usize| slides.iter().map(size).collect();
    Window {
        kernel: each(|slide| slide.taps),
        stride: each(|slide| slide.stride),
        dilation: each(|slide| slide.dilation),
        padding: if mode == PaddingMode::Explicit {
            each(|slide| slide.pads[0])
        } else {
            each(|_| 0)
        },
        mode,
        channels: Channels::First,
    }
}

/// A signal whose spatial axes are each stored by itself.
pub(super) struct Space {
    pub signal: Signal,
    /// Each axis that is worked on, with its stored position.
    places: Vec<(usize, usize)>,
}

impl Space {
    /// For a signal that is stored with its channels first.
    pub fn whole(signal: Signal) -> Self {
        let places = (2..signal.rank()).map(|axis| (axis, axis)).collect();
        Self { signal, places }
    }

    pub fn along(drafts: &mut Drafts, signal: Signal, axes: &[usize]) -> Result<Self> {
        let (signal, positions) = drafts.with_space(signal, axes)?;
        Ok(Self { signal, places: axes.iter().copied().zip(positions).collect() })
    }

    pub fn sides(&self) -> Vec<usize> {
        self.places.iter().map(|&(axis, _)| side(&self.signal.axes[axis])).collect()
    }

    /// A setting for every stored spatial axis, from one for each that is worked on.
    pub fn spread<T: Copy>(&self, settings: &[T], neutral: T) -> Vec<T> {
        let mut all = vec![neutral; self.signal.stored.len() - 2];
        for (&(_, position), &setting) in self.places.iter().zip(settings) {
            all[position - 2] = setting;
        }
        all
    }

    /// Adds a layer with no weights, which gives the axes these sides.
    pub fn apply(&mut self, drafts: &mut Drafts, op: Op, sides: &[usize]) {
        self.signal.source = drafts.add(vec![self.signal.source], op);
        self.resize(sides);
    }

    pub fn resize(&mut self, sides: &[usize]) {
        for (&(axis, position), &side) in self.places.iter().zip(sides) {
            self.signal.resize(axis, position, side);
        }
    }

    /// Adds zeros before and after each axis, and takes cells away where a number is negative.
    pub fn pad(&mut self, drafts: &mut Drafts, amounts: &[[i64; 2]]) -> Result<()> {
        for part in [i64::max, i64::min] {
            let amounts: Vec<_> =
                amounts.iter().map(|ends| ends.map(|cells| part(cells, 0))).collect();
            if amounts.iter().all(|&ends| ends == [0; 2]) {
                continue;
            }
            let padded = |(side, [before, after]): (usize, &[i64; 2])| {
                let side = (side as i64).saturating_add(*before).saturating_add(*after);
                usize::try_from(side).ok().filter(|side| (1..=LONGEST_SIDE).contains(side))
            };
            let sides: Option<Vec<_>> =
                self.sides().into_iter().zip(&amounts).map(padded).collect();
            let sides = sides
                .ok_or_else(|| misfit(format!("{amounts:?} cannot pad {:?}", self.sides())))?;
            let pad = Pad { amounts: self.spread(&amounts, [0; 2]), channels: Channels::First };
            self.apply(drafts, Op::Pad(pad), &sides);
        }
        Ok(())
    }

    /// Adds the zeros that the slides would, and gives them without their pads.
    pub fn pad_for(&mut self, drafts: &mut Drafts, slides: &[Slide]) -> Result<Vec<Slide>> {
        let amounts: Vec<_> =
            slides.iter().map(|slide| slide.pads.map(|cells| cells as i64)).collect();
        self.pad(drafts, &amounts)?;
        Ok(slides.iter().map(|slide| slide.with_pads([0; 2])).collect())
    }

    /// Keeps one cell for each stride, from the first on.
    pub fn thin_out(&mut self, drafts: &mut Drafts, strides: &[usize]) {
        if strides.iter().all(|&stride| stride == 1) {
            return;
        }
        let slides: Vec<_> =
            strides.iter().map(|&stride| Slide { stride, ..Slide::STILL }).collect();
        let pooling = Pooling::new(
            Method::Max,
            window(&self.spread(&slides, Slide::STILL), PaddingMode::Explicit),
        );
        let sides: Vec<_> =
            self.sides().iter().zip(strides).map(|(side, &stride)| side.div_ceil(stride)).collect();
        self.apply(drafts, Op::Pooling(pooling), &sides);
    }

    /// The sides after these slides.
    pub fn places(&self, slides: &[Slide]) -> Result<Vec<usize>> {
        slides.iter().zip(self.sides()).map(|(slide, side)| slide.places(side)).collect()
    }
}
