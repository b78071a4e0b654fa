//! The shapes that one example takes through a network, where the file may leave sides open.

use nd_model_io::Configuration;
use nd_model_io::internal::ConfigurationExt;
use nd_model_io::internal::network::{Dims, Network, Shapes};

/// The search for a side that fits ends there, or once so many layers have been tried.
const LONGEST_SIDE: usize = 1024;
const PATIENCE: usize = 50_000;
const MOST_SIDES: usize = 8;

pub(super) struct Example {
    pub inputs: Vec<Vec<usize>>,
    pub shapes: Shapes,
    /// Whether a side other than the batch was open.
    pub is_assumed: bool,
}

impl Example {
    /// Open sides get a usual length, or else the shortest that the layers take.
    pub fn of(configuration: &Configuration) -> Option<Self> {
        let network = configuration.network();
        let mut dims = Vec::new();
        let mut open = Vec::new();
        for (index, input) in configuration.inputs().enumerate() {
            let mut shape = input.shape()?.to_vec();
            shape.first_mut()?.get_or_insert(1);
            open.extend(
                (0..shape.len()).filter(|&axis| shape[axis].is_none()).map(|axis| (index, axis)),
            );
            dims.push(shape);
        }

        let mut search =
            Search { network, dims, tries_left: PATIENCE / network.nodes.len().max(1) + 1 };
        // Most pictures are square. Where none fits, each side is sought by itself.
        let each_alone: Vec<_> = open.chunks(1).collect();
        let is_closed = open.is_empty()
            || search.close(&[&open])
            || (open.len() <= MOST_SIDES && search.close(&each_alone));
        let shapes = Shapes::if_fitting(network, &search.dims).filter(|_| is_closed)?;
        let inputs = search.dims.into_iter().map(|dims| dims.into_iter().flatten().collect());
        Some(Self { inputs: inputs.collect(), shapes, is_assumed: !open.is_empty() })
    }

    /// How many values an input or a node's result has.
    pub fn cells(&self, name: &str) -> Option<f64> {
        self.shapes.get(name)?.iter().map(|side| side.map(|side| side as f64)).product()
    }
}

/// The position of an input, and an axis of it.
type Side = (usize, usize);

struct Search<'n> {
    network: &'n Network,
    /// Of each input.
    dims: Vec<Dims>,
    tries_left: usize,
}

impl Search<'_> {
    /// Gives the sides of each group one length, so that all fit, or else leaves them open.
    fn close(&mut self, groups: &[&[Side]]) -> bool {
        let Some((&sides, later_groups)) = groups.split_first() else { return true };
        let (input, _) = sides[0];
        let usual = match self.dims[input].len() {
            ..=3 => 100,
            4 => 224,
            _ => 32,
        };

        for length in [usual].into_iter().chain(1..=LONGEST_SIDE) {
            let Some(tries_left) = self.tries_left.checked_sub(1) else { break };
            self.tries_left = tries_left;
            self.set(sides, Some(length));
            if Shapes::if_fitting(self.network, &self.dims).is_some() && self.close(later_groups) {
                return true;
            }
        }
        self.set(sides, None);
        false
    }

    fn set(&mut self, sides: &[Side], length: Option<usize>) {
        for &(input, axis) in sides {
            self.dims[input][axis] = length;
        }
    }
}
