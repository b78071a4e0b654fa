//! One node on its way into the network, with its operands.

use nd_core::Result;

use super::constant::Constant;
use super::drafts::Drafts;
use super::fault::{misfit, refusal};
use super::signal::Signal;
use crate::proto::Node;

/// What a name of the graph stands for.
#[derive(Clone)]
pub(super) enum Value {
    Constant(Constant),
    Signal(Signal),
    /// Signals with a side of 1 along an axis, which are concatenated only if none is picked out
    /// again, as the last of the states of a recurrent network is.
    Pile {
        axis: usize,
        parts: Vec<Signal>,
    },
    /// The result of a node that was refused, or of one that depends on it.
    Blocked {
        is_constant: bool,
    },
}

impl Value {
    pub fn shape(&self) -> Option<Vec<usize>> {
        match self {
            Self::Constant(constant) => Some(constant.shape().to_vec()),
            Self::Signal(signal) => Some(signal.shape()),
            Self::Pile { axis, parts } => {
                let mut shape = parts.first()?.shape();
                shape[*axis] = parts.len();
                Some(shape)
            }
            Self::Blocked { .. } => None,
        }
    }

    pub fn is_constant(&self) -> bool {
        matches!(self, Self::Constant(_) | Self::Blocked { is_constant: true })
    }

    pub fn into_signal(self, drafts: &mut Drafts) -> Result<Signal> {
        match self {
            Self::Signal(signal) => Ok(signal),
            Self::Pile { axis, parts } => drafts.concatenate(axis, parts),
            _ => Err(refusal("has a constant where DL4J needs a layer's input")),
        }
    }
}

pub(super) struct Call<'t> {
    pub node: &'t Node,
    /// `None` for one that is left out.
    pub operands: Vec<Option<Value>>,
    /// The nodes that read its first result.
    pub readers: &'t [&'t Node],
    /// Whether nothing but a bias and an activation lie between it and an output.
    pub is_last: bool,
    pub drafts: &'t mut Drafts,
}

impl Call<'_> {
    pub fn operator(&self) -> &str {
        &self.node.op_type
    }

    pub fn value(&self, slot: usize) -> Result<&Value> {
        let operand = self.operands.get(slot).and_then(Option::as_ref);
        operand.ok_or_else(|| misfit(format!("it lacks its operand {}", slot + 1)))
    }

    pub fn signal(&mut self, slot: usize) -> Result<Signal> {
        self.value(slot)?.clone().into_signal(self.drafts)
    }

    /// All operands, of which there is at least one.
    pub fn signals(&mut self) -> Result<Vec<Signal>> {
        (0..self.operands.len().max(1)).map(|slot| self.signal(slot)).collect()
    }

    pub fn is_constant(&self, slot: usize) -> bool {
        self.value(slot).is_ok_and(Value::is_constant)
    }

    pub fn constant(&self, slot: usize) -> Result<Constant> {
        match self.value(slot)? {
            Value::Constant(constant) => Ok(constant.clone()),
            _ => Err(refusal(needs_constant(slot))),
        }
    }

    pub fn optional_constant(&self, slot: usize) -> Result<Option<Constant>> {
        self.value(slot).ok().map(|_| self.constant(slot)).transpose()
    }

    /// Weights of this shape, if the node has them.
    pub fn weights(&self, slot: usize, shape: &[usize]) -> Result<Option<Constant>> {
        match self.optional_constant(slot)? {
            Some(weights) if weights.shape() != shape => {
                let found = weights.shape();
                Err(misfit(format!(
                    "its operand {} has the shape {found:?}, not {shape:?}",
                    slot + 1
                )))
            }
            weights => Ok(weights),
        }
    }

    /// A setting that is one number, if the node has it.
    pub fn scalar(&self, slot: usize) -> Result<Option<f64>> {
        let Some(constant) = self.optional_constant(slot)? else { return Ok(None) };
        let many = || refusal(format!("has several numbers in its operand {}", slot + 1));
        constant.scalar().map(Some).ok_or_else(many)
    }

    /// A list that older opsets have as an attribute, and newer ones as an operand.
    pub fn ints(&self, attribute: &str, slot: usize) -> Result<Option<Vec<i64>>> {
        match self.node.ints(attribute) {
            Some(ints) => Ok(Some(ints.to_vec())),
            None => self.optional_constant(slot)?.map(|list| list.ints()).transpose(),
        }
    }

    /// The same for a list of the axes of a tensor of this rank.
    pub fn axes(&self, slot: usize, rank: usize) -> Result<Option<Vec<usize>>> {
        let Some(listed) = self.ints("axes", slot)? else { return Ok(None) };
        let mut axes = Vec::new();
        for axis in listed {
            let axis = resolve(axis, rank)?;
            if axes.contains(&axis) {
                return Err(misfit(format!("it lists the axis {axis} twice")));
            }
            axes.push(axis);
        }
        Ok(Some(axes))
    }

    /// An attribute's number, with no more digits than it has as a `float32`.
    pub fn float(&self, attribute: &str, default: f64) -> f64 {
        self.node.float(attribute).map_or(default, widen)
    }
}

pub(super) fn needs_constant(slot: usize) -> String {
    format!("computes its operand {} from the inputs, where DL4J needs a constant", slot + 1)
}

/// The axis of a tensor of this rank, where a negative one counts from the end.
pub(super) fn resolve(axis: i64, rank: usize) -> Result<usize> {
    let from_start = if axis < 0 { axis + rank as i64 } else { axis };
    let axis_in_range = usize::try_from(from_start).ok().filter(|&axis| axis < rank);
    axis_in_range.ok_or_else(|| misfit(format!("a tensor of rank {rank} has no axis {axis}")))
}

/// The shortest number that rounds to this one, which is what its author wrote.
pub(super) fn widen(float: f32) -> f64 {
    float.to_string().parse().unwrap_or(f64::from(float))
}
