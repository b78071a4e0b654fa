//! The vertices of a computation graph that join, cut or scale their inputs, and have no weights.

use nd_core::{Code, Error, Release, Result};

use crate::json::invalid;
use crate::network::dims::{agree, complete, fit};
use crate::network::operation::{Operation, TurningPoint};
use crate::network::source::Source;
use crate::network::{Dims, Inputs, Sign, Spec};

/// Concatenation: `MergeVertex`, and `StackVertex` along the batch.
#[derive(Clone, Debug)]
pub struct Merge {
    /// Negative to count from the last.
    pub stated_axis: i64,
    pub(in crate::network) is_stack: bool,
}

impl Merge {
    /// The axis in inputs of this rank, if they have it.
    pub fn axis(&self, rank: usize) -> Option<usize> {
        let from_start = self.stated_axis + if self.stated_axis < 0 { rank as i64 } else { 0 };
        usize::try_from(from_start).ok().filter(|&axis| axis < rank)
    }
}

impl Operation for Merge {
    const SIGNS: &[Sign] = &[Sign::new("graph.MergeVertex", "mergeAxis", Release::M1)];

    fn parse(source: Source<'_>) -> Result<Option<Self>> {
        let stated_axis = match source.name {
            "MergeVertex" => source.get("mergeAxis").and_then(|axis| axis.as_i64()).unwrap_or(1),
            "StackVertex" => 0,
            _ => return Ok(None),
        };
        Ok(Some(Self { stated_axis, is_stack: source.name == "StackVertex" }))
    }

    fn parameters(&self) -> Vec<Spec> {
        Vec::new()
    }

    fn expects(&self, _slot: usize, after: Option<Dims>) -> Option<Dims> {
        let mut dims = after?;
        let axis = self.axis(dims.len())?;
        dims[axis] = None;
        Some(dims)
    }

    fn output(&self, inputs: Inputs<'_>) -> Result<Dims> {
        let mut output = inputs.first()?.clone();
        if inputs.shapes.len() == 1 {
            return Ok(output);
        }
        let Some(axis) = self.axis(output.len()) else {
            return Err(inputs.misfit(format_args!("inputs with an axis {}", self.stated_axis)));
        };

        output[axis] = None;
        let mut length = Some(0_usize);
        for dims in inputs.shapes {
            if self.is_stack && output.len() == 3 && dims.len() == 3 && !agree(output[2], dims[2]) {
                let message = "it stacks sequences of different lengths; pad them to one length";
                return Err(Error::new(Code::Unsupported, message));
            }
            inputs.require(fit(&output, dims), "inputs of matching shapes")?;
            complete(&mut output, dims);
            output[axis] = None;
            length = length.zip(dims[axis]).map(|(sum, side)| sum.saturating_add(side));
        }
        output[axis] = length;
        Ok(output)
    }

    fn mixes_examples(&self, inputs: Inputs<'_>) -> bool {
        self.axis(inputs.shapes[0].len()) == Some(0)
    }

    /// Before 1.0.0-M1 the axis is neither saved nor read.
    fn turning_point(&self, rank: Option<usize>) -> Option<TurningPoint> {
        let is_second_axis =
            self.stated_axis == 1 || rank.is_some_and(|rank| self.axis(rank) == Some(1));
        (!self.is_stack && !is_second_axis).then_some(TurningPoint::impassable(Release::M1))
    }
}

/// `ElementWiseVertex`, which broadcasts its inputs as NumPy does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Combine {
    Add,
    Subtract,
    Product,
    Average,
    Max,
}

pub(in crate::network) const COMBINATIONS: [(&str, Combine); 5] = [
    ("Add", Combine::Add),
    ("Subtract", Combine::Subtract),
    ("Product", Combine::Product),
    ("Average", Combine::Average),
    ("Max", Combine::Max),
];

impl Operation for Combine {
    fn parse(source: Source<'_>) -> Result<Option<Self>> {
        if source.name != "ElementWiseVertex" {
            return Ok(None);
        }
        source.choice("op", "Add", &COMBINATIONS).map(Some)
    }

    fn parameters(&self) -> Vec<Spec> {
        Vec::new()
    }

    fn expects(&self, _slot: usize, after: Option<Dims>) -> Option<Dims> {
        after
    }

    fn output(&self, inputs: Inputs<'_>) -> Result<Dims> {
        if *self == Self::Subtract && inputs.shapes.len() > 2 {
            inputs.exactly::<2>()?;
        }
        let mut output = inputs.first()?.clone();
        for dims in &inputs.shapes[1..] {
            output = broadcast(&output, dims)
                .ok_or_else(|| inputs.misfit("inputs of matching shapes"))?;
        }
        Ok(output)
    }

    fn mixes_examples(&self, inputs: Inputs<'_>) -> bool {
        inputs.shapes.iter().any(|dims| dims.len() != inputs.shapes[0].len())
    }
}

fn broadcast(a: &Dims, b: &Dims) -> Option<Dims> {
    let rank = a.len().max(b.len());
    let side = |dims: &Dims, axis: usize| match (axis + dims.len()).checked_sub(rank) {
        Some(axis) => dims[axis],
        None => Some(1),
    };
    let joined = |axis| match (side(a, axis), side(b, axis)) {
        (Some(1), side) | (side, Some(1)) => Some(side),
        (a, b) => agree(a, b).then_some(a.or(b)),
    };
    (0..rank).map(joined).collect()
}

/// A range of the second axis, with both ends.
#[derive(Clone, Debug)]
pub struct Subset {
    pub first: usize,
    pub last: usize,
}

impl Operation for Subset {
    fn parse(source: Source<'_>) -> Result<Option<Self>> {
        if source.name != "SubsetVertex" {
            return Ok(None);
        }
        Ok(Some(Self { first: source.size("from")?, last: source.size("to")? }))
    }

    fn parameters(&self) -> Vec<Spec> {
        Vec::new()
    }

    fn expects(&self, _slot: usize, _after: Option<Dims>) -> Option<Dims> {
        None
    }

    fn check(&self) -> Result<()> {
        let Self { first, last } = *self;
        if first > last {
            return Err(invalid(format!("there are no features from {first} to {last}")));
        }
        Ok(())
    }

    fn output(&self, inputs: Inputs<'_>) -> Result<Dims> {
        let Self { first, last } = *self;
        let mut dims = inputs.only()?.clone();
        let has_them = dims.get(1).is_some_and(|side| side.is_none_or(|side| last < side));
        inputs.require(has_them, format_args!("the features {first} to {last}"))?;
        dims[1] = Some(last - first + 1);
        Ok(dims)
    }
}

/// One of some equal parts of the batch.
#[derive(Clone, Debug)]
pub struct Unstack {
    pub part: usize,
    pub parts: usize,
}

impl Operation for Unstack {
    fn parse(source: Source<'_>) -> Result<Option<Self>> {
        if source.name != "UnstackVertex" {
            return Ok(None);
        }
        Ok(Some(Self { part: source.size("from")?, parts: source.size("stackSize")? }))
    }

    fn parameters(&self) -> Vec<Spec> {
        Vec::new()
    }

    fn expects(&self, _slot: usize, after: Option<Dims>) -> Option<Dims> {
        after
    }

    fn check(&self) -> Result<()> {
        let Self { part, parts } = *self;
        if part >= parts {
            return Err(invalid(format!("a stack of {parts} has no part {part}")));
        }
        Ok(())
    }

    fn output(&self, inputs: Inputs<'_>) -> Result<Dims> {
        let mut dims = inputs.only()?.clone();
        dims[0] = dims[0].map(|batch| batch / self.parts);
        Ok(dims)
    }

    fn mixes_examples(&self, _: Inputs<'_>) -> bool {
        true
    }
}

/// `x * scale + shift`
#[derive(Clone, Debug)]
pub struct Affine {
    pub scale: f64,
    pub shift: f64,
}

impl Operation for Affine {
    fn parse(source: Source<'_>) -> Result<Option<Self>> {
        Ok(matches!(source.name, "ScaleVertex" | "ShiftVertex").then(|| Self {
            scale: source.number("scaleFactor").unwrap_or(1.0),
            shift: source.number("shiftFactor").unwrap_or(0.0),
        }))
    }

    fn parameters(&self) -> Vec<Spec> {
        Vec::new()
    }

    fn expects(&self, _slot: usize, after: Option<Dims>) -> Option<Dims> {
        after
    }

    fn output(&self, inputs: Inputs<'_>) -> Result<Dims> {
        inputs.only().cloned()
    }
}

/// The Euclidean distance of two inputs, for each example.
#[derive(Clone, Debug)]
pub struct L2Distance;

impl Operation for L2Distance {
    fn parse(source: Source<'_>) -> Result<Option<Self>> {
        Ok((source.name == "L2Vertex").then_some(Self))
    }

    fn parameters(&self) -> Vec<Spec> {
        Vec::new()
    }

    fn expects(&self, _slot: usize, _after: Option<Dims>) -> Option<Dims> {
        None
    }

    fn output(&self, inputs: Inputs<'_>) -> Result<Dims> {
        // DL4J ignores any further inputs.
        let [a, b] = inputs.shapes.first_chunk().map_or_else(|| inputs.exactly(), Ok)?;
        inputs.require(fit(a, b), "inputs of matching shapes")?;
        Ok(vec![a[0].or(b[0]), Some(1)])
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::network::testing::{output, refusal, unit};

    #[test]
    fn merged_inputs_differ_only_along_the_axis() {
        let vertex = unit("MergeVertex", json!({ "mergeAxis": 2 }));
        assert_eq!(output(&vertex, &[&[2, 0, 3], &[2, 5, 4]]).unwrap(), "[2, 5, 7]");
        assert!(refusal(&vertex, &[&[2, 6, 3], &[2, 5, 4]]).contains("matching shapes"));
    }

    #[test]
    fn sides_of_one_are_broadcast() {
        let vertex = unit("ElementWiseVertex", json!({ "op": "Product" }));
        assert_eq!(output(&vertex, &[&[2, 3, 1, 1], &[2, 3, 0, 5]]).unwrap(), "[2, 3, ?, 5]");
        assert!(refusal(&vertex, &[&[2, 3], &[2, 4]]).contains("matching shapes"));
    }

    #[test]
    fn stacking_and_unstacking_change_the_batch() {
        assert_eq!(output(&unit("StackVertex", json!({})), &[&[2, 3], &[2, 3]]).unwrap(), "[4, 3]");
        let part = unit("UnstackVertex", json!({ "from": 1, "stackSize": 2 }));
        assert_eq!(output(&part, &[&[4, 3]]).unwrap(), "[2, 3]");
    }
}
