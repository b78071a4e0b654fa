//! The one pass that takes shapes through a network and checks every layer.
//!
//! Describing, validating, exporting and predicting all use it.

mod advice;
mod expected;
mod intake;
mod lengths;

use std::collections::HashMap;

use nd_core::{Code, Error, Hint, Limit, Limits, Release, Result, Setting};

pub use self::intake::Intake;
pub use self::lengths::fitting_lengths;
use super::dims::{LONGEST_SIDE, least_cells};
use super::operation::TurningPoint;
use super::{Activation, Dims, Inputs, Network, NetworkInputs, Node, Op, Unit};
use crate::json::invalid;

/// One more than a batch of volumes has.
const MOST_AXES: usize = 6;

/// What follows from the shapes of a network's inputs.
#[derive(Clone, Debug, Default)]
pub struct Shapes {
    /// Each input and each node's output, where at least the rank is known.
    by_name: HashMap<String, Dims>,
    /// The first thing that does not fit. Beyond it, only the layers' own settings give shapes.
    fault: Option<Error>,
    turning_points: Vec<(String, TurningPoint)>,
    largest: Largest,
    mixes_examples: bool,
}

/// The layer that holds the most values at once.
#[derive(Clone, Debug, Default)]
struct Largest {
    layer: String,
    /// With each unknown side taken as 1.
    cells: usize,
}

impl Shapes {
    /// For the inputs that the layers expect. It never fails, but [`check`](Self::check) may.
    pub fn infer(network: &Network) -> Self {
        Self::trace(network, expected::inputs(network))
    }

    /// For inputs of these shapes, of which there is one for each of the network's.
    ///
    /// Fails if they do not fit, or if the outputs depend on which release wrote the file.
    pub fn of_inputs(network: &Network, inputs: &[Dims]) -> Result<Self> {
        let shapes = Self::trace_given(network, inputs)?;
        shapes.require_known_writer(network)?;
        shapes.check().map_err(|fault| advice::explain(fault, network, inputs))?;
        Ok(shapes)
    }

    /// Like [`of_inputs`](Self::of_inputs), without the search for advice, which takes long.
    pub fn if_fitting(network: &Network, inputs: &[Dims]) -> Option<Self> {
        Self::trace_given(network, inputs).ok().filter(|shapes| shapes.fault.is_none())
    }

    /// How many axes each input has, if the layers take no other number.
    pub fn only_ranks(network: &Network) -> Option<Vec<usize>> {
        let only_rank = |index: usize| {
            let fitting = (1..=MOST_AXES).filter(|&rank| {
                let mut inputs = vec![None; network.inputs.len()];
                inputs[index] = Some(vec![None; rank]);
                Self::trace(network, inputs).fault.is_none()
            });
            let [rank] = fitting.collect::<Vec<_>>().try_into().ok()?;
            Some(rank)
        };
        (0..network.inputs.len()).map(only_rank).collect()
    }

    /// For inputs with these numbers of axes, where known. Fails if no lengths can make them fit.
    pub fn of_ranks(network: &Network, ranks: &[Option<usize>]) -> Result<Self> {
        let inputs = ranks.iter().map(|rank| rank.map(|rank| vec![None; rank]));
        let shapes = Self::trace(network, inputs.collect());
        shapes.require_known_writer(network)?;
        shapes.check()?;
        Ok(shapes)
    }

    /// The shape of an input, or of a node's output.
    pub fn get(&self, name: &str) -> Option<&Dims> {
        self.by_name.get(name)
    }

    /// Fails with the first thing that does not fit.
    pub fn check(&self) -> Result<()> {
        self.fault.clone().map_or(Ok(()), Err)
    }

    /// The most bytes that one layer holds in `float32`, with each unknown side taken as 1.
    pub fn largest_bytes(&self) -> u64 {
        (self.largest.cells as u64).saturating_mul(size_of::<f32>() as u64)
    }

    /// Fails if that is more than the limit allows.
    pub fn check_size(&self, limits: &Limits) -> Result<()> {
        let what = format!("the size in bytes of what {} computes", self.largest.layer);
        limits.check(Limit::Activations, self.largest_bytes(), &what)
    }

    /// Whether running some of the examples gives the same rows of every output as running all.
    ///
    /// It takes a batch of two or more to tell.
    pub fn has_independent_examples(&self, network: &Network) -> bool {
        let batch_of = |name: &String| self.get(name).and_then(|dims| dims[0]);
        let batch = network.inputs.first().and_then(batch_of);
        let mut ends = network.inputs.iter().chain(&network.outputs);
        batch.is_some() && !self.mixes_examples && ends.all(|name| batch_of(name) == batch)
    }

    /// The layers that two releases compute differently, each with the point between the two.
    pub(crate) fn turning_points_between(
        &self,
        a: Release,
        b: Release,
    ) -> impl Iterator<Item = (&str, TurningPoint)> {
        let between = self.turning_points.iter().filter(move |(_, point)| point.separates(a, b));
        between.map(|(layer, point)| (layer.as_str(), *point))
    }

    /// Fails if the releases that may have written the file do not all compute the same from it.
    pub fn require_known_writer(&self, network: &Network) -> Result<()> {
        let range = network.written_by;
        let Some((layer, point)) =
            self.turning_points_between(range.earliest(), range.latest()).next()
        else {
            return Ok(());
        };
        let message = format!(
            "{layer} computes something else from {} on, and any release of {range} may have written the file",
            point.release
        );
        let hint = Hint::new(Setting::WrittenBy, "names the one that did");
        Err(Error::new(Code::Ambiguous, message).with_hint(hint))
    }

    fn trace_given(network: &Network, inputs: &[Dims]) -> Result<Self> {
        let is_side = |&side: &usize| (1..=LONGEST_SIDE).contains(&side);
        if inputs.iter().any(|dims| dims.is_empty() || !dims.iter().flatten().all(is_side)) {
            let message = format!("an input needs a batch, and sides from 1 to {LONGEST_SIDE}");
            return Err(Error::new(Code::Mismatch, message));
        }
        Ok(Self::trace(network, inputs.iter().cloned().map(Some).collect()))
    }

    fn trace(network: &Network, inputs: Vec<Option<Dims>>) -> Self {
        let network_inputs = NetworkInputs::new(&network.inputs, inputs.iter().cloned());
        let mut shapes = Self { fault: check_ends(network).err(), ..Self::default() };
        for (name, dims) in network.inputs.iter().zip(inputs) {
            if let Some(dims) = dims {
                shapes.by_name.insert(name.clone(), dims);
            }
        }

        for node in &network.nodes {
            for point in node.crossing.turning_points() {
                shapes.turning_points.push((node.title(&node.unit), point));
            }
            let is_settled = node.crossing.is_settled(network.written_by);
            let shape_of = |name: &String| shapes.get(name).filter(|_| is_settled).cloned();
            let mut current: Vec<_> = node.inputs.iter().map(shape_of).collect();
            for unit in node.units() {
                current = vec![shapes.step(node, unit, current, &network_inputs)];
            }
            if let Some(output) = current.pop().flatten() {
                shapes.by_name.insert(node.name.clone(), output);
            }
        }
        shapes
    }

    /// The output of one unit, as far as anything shows it.
    fn step(
        &mut self,
        node: &Node,
        unit: &Unit,
        given: Vec<Option<Dims>>,
        network: &NetworkInputs,
    ) -> Option<Dims> {
        let expected = |slot| unit.op.expects(slot, None);
        let slots = given.into_iter().enumerate();
        let shapes: Option<Vec<_>> =
            slots.map(|(slot, dims)| dims.or_else(|| expected(slot))).collect();
        let rank = shapes.as_ref().and_then(|shapes| shapes.first()).map(Vec::len);
        if let Some(point) = unit.op.turning_point(rank) {
            self.turning_points.push((node.title(unit), point));
        }

        let Some(shapes) = shapes else {
            if let Err(fault) = unit.op.check() {
                self.record_fault(fault.about(node.title(unit)));
            }
            let Op::Reshape(reshape) = &unit.op else { return None };
            return reshape.stated_output();
        };

        if shapes.is_empty() {
            return None;
        }

        let inputs = Inputs { shapes: &shapes, network };
        match unit.output(inputs) {
            Ok(output) => {
                self.record(node, unit, inputs, &output);
                Some(output)
            }
            Err(fault) => {
                if fault.code() == Code::Unsupported
                    && unit.activation().is_some_and(Activation::takes_only_rows)
                {
                    let point = TurningPoint::impassable(Release::Beta4);
                    self.turning_points.push((node.title(unit), point));
                }
                self.record_fault(fault.about(node.title(unit)));
                unit.output(Inputs { shapes: &[expected(0)?], network }).ok()
            }
        }
    }

    fn record(&mut self, node: &Node, unit: &Unit, inputs: Inputs<'_>, output: &Dims) {
        let cells = least_cells(output).max(unit.op.working_cells(inputs));
        if cells > self.largest.cells {
            self.largest = Largest { layer: node.title(unit), cells };
        }
        self.mixes_examples |= unit.op.mixes_examples(inputs);
    }

    /// A layer that we cannot follow must not hide a later one that is malformed.
    fn record_fault(&mut self, fault: Error) {
        let is_unsupported = |error: &Error| error.code() == Code::Unsupported;
        let is_graver = |first: &Error| is_unsupported(first) && !is_unsupported(&fault);
        if self.fault.as_ref().is_none_or(is_graver) {
            self.fault = Some(fault);
        }
    }
}

fn check_ends(network: &Network) -> Result<()> {
    if network.inputs.is_empty() {
        return Err(invalid("the network has no input"));
    }
    if network.outputs.is_empty() {
        return Err(invalid("the network has no output"));
    }
    match network.nodes.iter().find(|node| node.inputs.is_empty()) {
        Some(node) => Err(invalid(format!("{} has no input", node.title(&node.unit)))),
        None => Ok(()),
    }
}
