//! LSTMs and simple RNNs.

use nd_core::Result;

use crate::network::dims::least_cells;
use crate::network::operation::Operation;
use crate::network::source::Source;
use crate::network::{Activation, Channels, Conversion, Dims, Inputs, Spec};

#[derive(Clone, Debug)]
pub struct Recurrent {
    pub cell: Cell,
    pub inputs: usize,
    pub outputs: usize,
    pub activation: Activation,
    pub gate: Activation,
    pub channels: Channels,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cell {
    Simple {
        has_layer_norm: bool,
    },
    Lstm,
    /// An LSTM with peepholes.
    Graves,
    /// The sum of one in each direction.
    GravesBidirectional,
}

impl Recurrent {
    fn gates(&self) -> usize {
        if matches!(self.cell, Cell::Simple { .. }) { 1 } else { 4 }
    }

    /// The parameters of one direction. Peepholes are further columns of the recurrent weights.
    fn direction(&self, suffix: &str, peepholes: usize) -> Vec<Spec> {
        let width = self.gates() * self.outputs;
        vec![
            Spec::matrix(format!("W{suffix}"), self.inputs, width),
            Spec::matrix(format!("RW{suffix}"), self.outputs, width + peepholes),
            Spec::bias(format!("b{suffix}"), width),
        ]
    }

    fn input(&self) -> Dims {
        self.channels.any(Some(self.inputs), 1)
    }
}

impl Operation for Recurrent {
    fn parse(source: Source<'_>) -> Result<Option<Self>> {
        let cell = match source.name {
            "SimpleRnn" => Cell::Simple { has_layer_norm: source.flag("hasLayerNorm", false) },
            "LSTM" => Cell::Lstm,
            "GravesLSTM" => Cell::Graves,
            "GravesBidirectionalLSTM" => Cell::GravesBidirectional,
            _ => return Ok(None),
        };
        Ok(Some(Self {
            cell,
            inputs: source.size("nin")?,
            outputs: source.size("nout")?,
            activation: source.activation(),
            gate: source.activation_or("gateActivationFn", Activation::Sigmoid),
            channels: source.channels("rnnDataFormat"),
        }))
    }

    fn parameters(&self) -> Vec<Spec> {
        match self.cell {
            Cell::Simple { has_layer_norm: true } => {
                [self.direction("", 0), vec![Spec::vector("g", 2 * self.outputs)]].concat()
            }
            Cell::Simple { has_layer_norm: false } | Cell::Lstm => self.direction("", 0),
            Cell::Graves => self.direction("", 3),
            Cell::GravesBidirectional => [self.direction("F", 3), self.direction("B", 3)].concat(),
        }
    }

    fn expects(&self, _slot: usize, _after: Option<Dims>) -> Option<Dims> {
        Some(self.input())
    }

    fn output(&self, inputs: Inputs<'_>) -> Result<Dims> {
        let mut dims = inputs.fitting(&self.input())?;
        dims[self.channels.axis(3)] = Some(self.outputs);
        Ok(dims)
    }

    fn activations(&self) -> Vec<&Activation> {
        vec![&self.activation, &self.gate]
    }

    /// The inputs of all gates, at all steps.
    fn working_cells(&self, inputs: Inputs<'_>) -> usize {
        let input = &inputs.shapes[0];
        let steps = input[self.channels.time_axis()];
        least_cells(&[input[0], steps, Some(self.gates() * self.outputs)])
    }

    fn convert(&self, conversion: &mut Conversion<'_>) {
        conversion.state_format("rnnDataFormat", "NCW");
        if self.cell == (Cell::Simple { has_layer_norm: true }) {
            conversion.refuse("has layer normalization, which fails there");
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::network::testing::{output, parameters, unit};

    #[test]
    fn peepholes_are_three_more_columns() {
        let layer = unit("GravesLSTM", json!({ "nin": 3, "nout": 2, "rnnDataFormat": "NWC" }));
        assert_eq!(parameters(&layer), "W[3, 8] RW[2, 11] b[8]");
        assert_eq!(output(&layer, &[&[4, 0, 3]]).unwrap(), "[4, ?, 2]");
    }
}
