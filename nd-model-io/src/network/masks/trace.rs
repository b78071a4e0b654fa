//! Takes the shapes of masks through a network, and checks each where it is read.

use std::collections::HashMap;

use nd_core::{Code, Error, Place, Release, Result, Warning};

use super::given::{Masks, fits_input, fits_output, misfit};
use super::passed::{alike, as_column, pooled, reshaped, stacked};
use super::{Passage, Span};
use crate::network::dims::cells;
use crate::network::layers::recurrent::Cell;
use crate::network::layers::wrappers::{Wrapper, Wrapping};
use crate::network::{Channels, Dims, Inputs, Network, NetworkInputs, Op, Shown, Unit};

/// What follows from masks that fit.
#[derive(Debug, Default)]
pub struct Review {
    /// Whether the mask of one example can act on another.
    pub mixes_examples: bool,
    pub warnings: Vec<Warning>,
}

impl Masks {
    /// Fails unless these masks fit the network, on `inputs` that fit it.
    ///
    /// `layouts` says where the channels lie in each input of sequences, if the layers show it.
    pub fn review(
        &self,
        network: &Network,
        inputs: &[Dims],
        layouts: &[Option<Channels>],
    ) -> Result<Review> {
        let mut tracer = Tracer {
            network,
            input_shapes: NetworkInputs::new(&network.inputs, inputs.iter().cloned().map(Some)),
            traced: HashMap::new(),
            scrambles_steps: false,
            reshapes_masks: false,
            differs_in_old_releases: false,
        };
        for (index, (name, dims)) in network.inputs.iter().zip(inputs).enumerate() {
            let mask = self.features.get(&index).cloned();
            if let Some(mask) = &mask
                && !fits_input(mask, dims, layouts[index])
            {
                return Err(misfit(&format!("the mask of {name}"), mask, dims, layouts[index]));
            }
            tracer.traced.insert(name, Traced { dims: dims.clone(), mask });
        }

        for node in &network.nodes {
            let labels_mask = self.labels.get(&node.name);
            let mut current: Vec<_> =
                node.inputs.iter().map(|name| tracer.traced[name.as_str()].clone()).collect();
            for (position, unit) in node.units().enumerate() {
                let imposed = labels_mask.filter(|_| position == node.adapters.len());
                let output = tracer.step(unit, &current, imposed);
                current = vec![output.map_err(|error| error.about(node.title(unit)))?];
            }

            let output = current.remove(0);
            if let Some(mask) = labels_mask
                && !fits_output(mask, &output.dims)
            {
                let what = format!("the labels mask of layer {}", node.name);
                return Err(misfit(&what, mask, &output.dims, None));
            }
            tracer.traced.insert(&node.name, output);
        }
        Ok(tracer.into_review())
    }
}

/// The shapes of some values, and of the mask that goes with them.
#[derive(Clone)]
struct Traced {
    dims: Dims,
    mask: Option<Dims>,
}

struct Tracer<'n> {
    network: &'n Network,
    input_shapes: NetworkInputs,
    traced: HashMap<&'n str, Traced>,
    scrambles_steps: bool,
    reshapes_masks: bool,
    differs_in_old_releases: bool,
}

impl Tracer<'_> {
    fn step(&mut self, unit: &Unit, inputs: &[Traced], imposed: Option<&Dims>) -> Result<Traced> {
        let shapes: Vec<_> = inputs.iter().map(|input| input.dims.clone()).collect();
        let dims = unit.output(Inputs { shapes: &shapes, network: &self.input_shapes })?;
        let mask = match &unit.op {
            Op::Wrapper(wrapper) => self.through_wrapper(wrapper, inputs, imposed)?,
            Op::Chain(chain) => {
                let mut current = inputs[0].clone();
                for member in &chain.members {
                    current = self.step(member, &[current], None)?;
                }
                current.mask
            }
            _ => {
                self.check_reading(unit, inputs, imposed, &dims)?;
                self.pass_on(&unit.mask_passage(shapes[0].len()), inputs)?
            }
        };
        Ok(Traced { dims, mask })
    }

    fn through_wrapper(
        &mut self,
        wrapper: &Wrapper,
        inputs: &[Traced],
        imposed: Option<&Dims>,
    ) -> Result<Option<Dims>> {
        let input = &inputs[0];
        let held = imposed.or(input.mask.as_ref());
        match wrapper.wrapping {
            Wrapping::Frozen { .. } | Wrapping::Bidirectional(_) => {
                Ok(self.step(&wrapper.inner, inputs, imposed)?.mask)
            }
            Wrapping::LastStep => {
                let steps = self.step(&wrapper.inner, inputs, held)?;
                if let Some(mask) = held {
                    require(Span::Step(wrapper.sequence_channels()), mask, &steps.dims)?;
                    self.differs_in_old_releases = true;
                }
                Ok(None)
            }
            Wrapping::MaskZero { .. } => Ok(None),
            Wrapping::TimeDistributed(channels) => {
                let dims = wrapper.inner_input(&input.dims);
                if let Some(mask) = held
                    && wrapper.inner.core().mask_reading(dims.len()).is_some()
                {
                    require(Span::Step(channels), mask, &input.dims)?;
                    let rows = Traced { dims, mask: Some(vec![cells(mask), Some(1)]) };
                    self.step(&wrapper.inner, &[rows], None)?;
                    self.scrambles_steps = true;
                }
                Ok(input.mask.clone().filter(|_| wrapper.passes_mask_over_time(input.dims.len())))
            }
        }
    }

    fn check_reading(
        &mut self,
        unit: &Unit,
        inputs: &[Traced],
        imposed: Option<&Dims>,
        output: &Dims,
    ) -> Result<()> {
        if let Some(mask) = unit.mask_source().and_then(|name| self.mask_of_input(name)) {
            if inputs[0].dims.len() != 3 {
                return Err(Error::new(Code::Unsupported, "it takes a mask only for sequences"));
            }
            return require(Span::Step(Channels::First), mask, &inputs[0].dims);
        }
        let Some(reading) = unit.mask_reading(inputs[0].dims.len()) else { return Ok(()) };
        for input in inputs {
            let arriving = input.mask.as_ref().filter(|_| reading.takes_arriving);
            let Some(mask) = imposed.or(arriving) else { continue };
            if let Op::GlobalPooling(pooling) = &unit.op
                && !pooling.spans_all_places(input.dims.len())
            {
                let message = "with a mask, it can only pool over all steps or pixels";
                return Err(Error::new(Code::Unsupported, message));
            }
            require(reading.span, mask, if reading.multiplies { output } else { &input.dims })?;
            self.differs_in_old_releases |= matches!(&unit.op, Op::Recurrent(layer) if matches!(layer.cell, Cell::Simple { .. }));
        }
        Ok(())
    }

    fn pass_on(&mut self, passage: &Passage<'_>, inputs: &[Traced]) -> Result<Option<Dims>> {
        let all_masks: Option<Vec<_>> = inputs.iter().map(|input| input.mask.as_ref()).collect();
        let has_any = inputs.iter().any(|input| input.mask.is_some());
        let mask = match (passage, &inputs[0].mask) {
            (Passage::OfInput(name), _) => return Ok(self.mask_of_input(name).cloned()),
            (Passage::United, _) => return all_masks.map(|masks| alike(&masks, 0)).transpose(),
            (Passage::Stacked, _) if has_any && all_masks.is_none() => {
                return Err(Error::new(Code::Mismatch, "only some of its inputs have a mask"));
            }
            (Passage::Stacked, _) => return all_masks.map(|masks| stacked(&masks)).transpose(),
            (Passage::Ended, _) | (_, None) => return Ok(None),
            (_, Some(mask)) => mask,
        };

        let passed = match passage {
            Passage::Pooled(window) => pooled(window, mask),
            &Passage::Folded { rank } => {
                (mask.len() == 2).then(|| [vec![cells(mask)], vec![Some(1); rank - 1]].concat())
            }
            Passage::Unfolded => as_column(mask).map(|column| {
                let batch = self.input_shapes.batch;
                vec![batch, column[0].zip(batch).map(|(rows, batch)| rows / batch)]
            }),
            Passage::Flattened if mask.len() > 2 => as_column(mask),
            Passage::Unstacked(unstack) => {
                Some([&[mask[0].map(|rows| rows / unstack.parts)], &mask[1..]].concat())
            }
            Passage::Reshaped { shape, .. } => {
                self.reshapes_masks = true;
                reshaped(mask, shape)
            }
            _ => Some(mask.clone()),
        };
        let Some(passed) = passed else {
            let message = format!(
                "it cannot pass on a mask of the shape {} beside values of the shape {}",
                Shown(mask),
                Shown(&inputs[0].dims)
            );
            return Err(Error::new(Code::Mismatch, message));
        };
        Ok(Some(passed))
    }

    fn mask_of_input(&self, name: &str) -> Option<&Dims> {
        let is_input = self.input_shapes.by_name.contains_key(name);
        self.traced.get(name).filter(|_| is_input)?.mask.as_ref()
    }

    fn into_review(self) -> Review {
        let mut warnings = Vec::new();
        let mut warn = |message| {
            warnings.push(Warning::new(Code::Compatibility, Place::default(), message));
        };
        if self.scrambles_steps {
            warn(
                "as in DL4J, a TimeDistributed layer masks the wrong steps of a batch; give it one example at a time",
            );
        }
        if self.differs_in_old_releases && self.network.written_by.latest() < Release::Beta7 {
            warn(OLD_RELEASES_DIFFER);
        }
        Review { mixes_examples: self.scrambles_steps || self.reshapes_masks, warnings }
    }
}

/// The warning for masks in a model from before 1.0.0-beta7.
pub const OLD_RELEASES_DIFFER: &str = "masked steps are treated as in 1.0.0-beta7; older releases differ for SimpleRnn and LastTimeStep";

fn require(span: Span, mask: &Dims, values: &Dims) -> Result<()> {
    if span.fits(mask, values) {
        return Ok(());
    }
    let message = format!(
        "a mask of the shape {} reaches it, but its values of the shape {} take one of {}",
        Shown(mask),
        Shown(values),
        Shown(&span.mask_for(values))
    );
    Err(Error::new(Code::Mismatch, message))
}
