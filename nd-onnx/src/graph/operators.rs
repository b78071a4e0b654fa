//! ONNX's operators as methods and arithmetic.

use std::ops::{Add, Div, Mul, Range, Sub};

use super::{Call, Graph, Value};
use crate::proto::{self, ints};

macro_rules! arithmetic {
    ($($operator:ident $method:ident),*) => {$(
        impl $operator for Value<'_> {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                self.binary(stringify!($operator), other)
            }
        }

        impl $operator<f64> for Value<'_> {
            type Output = Self;

            fn $method(self, other: f64) -> Self {
                self.$method(self.graph.scalar(other))
            }
        }
    )*};
}

arithmetic!(Add add, Sub sub, Mul mul, Div div);

impl Graph {
    pub fn concat<'g>(&'g self, axis: usize, parts: &[Value<'g>]) -> Value<'g> {
        self.call("Concat", parts).with("axis", axis).value()
    }
}

impl<'g> Value<'g> {
    /// The end of an axis, for [`Value::slice`].
    pub const END: i64 = i64::MAX;

    pub fn call(self, operator: &str) -> Call<'g> {
        self.graph.call(operator, &[self])
    }

    pub fn unary(self, operator: &str) -> Self {
        self.call(operator).value()
    }

    pub fn binary(self, operator: &str, other: Self) -> Self {
        self.graph.call(operator, &[self, other]).value()
    }

    pub fn matmul(self, other: Self) -> Self {
        self.binary("MatMul", other)
    }

    /// Adds a bias, if there is one.
    pub fn plus(self, bias: Option<Self>) -> Self {
        bias.map_or(self, |bias| self + bias)
    }

    /// Multiplies by a mask, if there is one.
    pub fn times(self, mask: Option<Self>) -> Self {
        mask.map_or(self, |mask| self * mask)
    }

    /// Of a condition: `chosen` where it holds, and `otherwise` elsewhere.
    pub fn select(self, chosen: Self, otherwise: Self) -> Self {
        self.graph.call("Where", &[self, chosen, otherwise]).value()
    }

    /// Of a mask: the condition that holds where it is 0.
    pub fn hides(self) -> Self {
        self.binary("Less", self.graph.scalar(0.5))
    }

    /// The running total along an axis.
    pub fn cumulative_sum(self, axis: usize) -> Self {
        self.binary("CumSum", self.graph.ints(&[axis as i64]).squeeze(&[0]))
    }

    pub fn at_least(self, floor: f64) -> Self {
        self.binary("Max", self.graph.scalar(floor))
    }

    pub fn clip(self, low: f64, high: f64) -> Self {
        self.graph.call("Clip", &[self, self.graph.scalar(low), self.graph.scalar(high)]).value()
    }

    pub fn squared(self) -> Self {
        self * self
    }

    pub fn power(self, exponent: f64) -> Self {
        self.binary("Pow", self.graph.scalar(exponent))
    }

    pub fn softmax(self, axis: i64) -> Self {
        self.call("Softmax").with("axis", axis).value()
    }

    pub fn cast(self, element_type: i32) -> Self {
        self.call("Cast").with("to", i64::from(element_type)).value()
    }

    /// 1 where the two are equal, and 0 elsewhere.
    pub fn equals(self, other: Self) -> Self {
        self.binary("Equal", other).cast(proto::FLOAT)
    }

    /// The reduced axes stay, with a side of 1.
    pub fn sum(self, axes: &[usize]) -> Self {
        self.binary("ReduceSum", self.graph.ints(&ints(axes)))
    }

    pub fn mean(self, axes: &[usize]) -> Self {
        self.call("ReduceMean").with("axes", axes).value()
    }

    pub fn max(self, axes: &[usize]) -> Self {
        self.call("ReduceMax").with("axes", axes).value()
    }

    pub fn norm(self, axes: &[usize]) -> Self {
        self.squared().sum(axes).unary("Sqrt")
    }

    pub fn transpose(self, axes: &[usize]) -> Self {
        if axes.is_sorted() { self } else { self.call("Transpose").with("perm", axes).value() }
    }

    /// A side of 0 keeps the input's, and one of -1 takes what is left.
    pub fn reshape(self, shape: &[i64]) -> Self {
        self.binary("Reshape", self.graph.ints(shape))
    }

    /// A matrix whose rows are the axes before `axis`.
    pub fn flatten(self, axis: usize) -> Self {
        self.call("Flatten").with("axis", axis).value()
    }

    pub fn squeeze(self, axes: &[usize]) -> Self {
        self.binary("Squeeze", self.graph.ints(&ints(axes)))
    }

    pub fn unsqueeze(self, axes: &[usize]) -> Self {
        self.binary("Unsqueeze", self.graph.ints(&ints(axes)))
    }

    /// Negative ends count from the end of the axis.
    pub fn slice(self, axis: usize, range: Range<i64>) -> Self {
        self.every(1, axis, range.start, range.end)
    }

    pub fn every(self, step: i64, axis: usize, start: i64, end: i64) -> Self {
        let [start, end, axis, step] =
            [start, end, axis as i64, step].map(|number| self.graph.ints(&[number]));
        self.graph.call("Slice", &[self, start, end, axis, step]).value()
    }

    pub fn reverse(self, axis: usize) -> Self {
        self.every(-1, axis, -1, -Self::END)
    }

    pub fn last(self, axis: usize) -> Self {
        self.slice(axis, -1..Self::END).squeeze(&[axis])
    }

    pub fn split(self, axis: usize, parts: usize) -> Vec<Self> {
        self.call("Split").with("axis", axis).outputs(parts)
    }

    pub fn gather(self, axis: usize, indices: Self) -> Self {
        self.graph.call("Gather", &[self, indices]).with("axis", axis).value()
    }

    /// Picks along an axis, with an index for each cell of the result.
    pub fn gather_cells(self, axis: usize, indices: Self) -> Self {
        self.graph.call("GatherElements", &[self, indices]).with("axis", axis).value()
    }

    /// The length of an axis when the graph runs, as a vector of one integer.
    pub fn side(self, axis: usize) -> Self {
        self.unary("Shape").slice(0, axis as i64..axis as i64 + 1)
    }

    /// Adds cells at the start and the end of each axis; a negative number crops.
    pub fn pad(self, amounts: &[[i64; 2]], fill: f64) -> Self {
        let starts = amounts.iter().map(|&[start, _]| start.max(0));
        let ends = amounts.iter().map(|&[_, end]| end.max(0));
        let added: Vec<_> = starts.chain(ends).collect();
        let mut padded = if added.iter().all(|&cells| cells == 0) {
            self
        } else {
            self.pad_by(self.graph.ints(&added), fill)
        };

        // Not every engine crops in `Pad`.
        for (axis, &[start, end]) in amounts.iter().enumerate() {
            if start < 0 || end < 0 {
                let last = if end < 0 { end } else { Self::END };
                padded = padded.slice(axis, (-start).max(0)..last);
            }
        }
        padded
    }

    /// `amounts` has the start of every axis, and then the end of every axis.
    pub fn pad_by(self, amounts: Self, fill: f64) -> Self {
        self.graph.call("Pad", &[self, amounts, self.graph.scalar(fill)]).value()
    }
}
