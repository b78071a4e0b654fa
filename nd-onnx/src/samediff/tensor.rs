//! A SameDiff variable within an ONNX graph.

use nd_core::{ArrayView, DType};

use super::side::{Shape, Side};
use crate::graph::{Graph, Value};
use crate::proto;

/// The three types that the graph computes in: `float32`, `int64` and `bool`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Element {
    Bool,
    Int,
    Float,
}

#[derive(Clone)]
pub(super) struct Tensor<'g> {
    pub value: Value<'g>,
    pub element: Element,
    pub shape: Shape,
    /// Its values, if they are in the file.
    pub stored: Option<ArrayView<'g>>,
}

impl Element {
    pub fn of(dtype: DType) -> Self {
        match dtype {
            DType::Bool => Self::Bool,
            _ if dtype.is_float() => Self::Float,
            _ => Self::Int,
        }
    }

    /// Few of ONNX's operators take booleans.
    pub fn numeric(self) -> Self {
        self.max(Self::Int)
    }

    /// A scalar of this type. An integer drops the fraction.
    pub fn number(self, graph: &Graph, number: f64) -> Value<'_> {
        match self {
            Self::Float => graph.scalar(number),
            Self::Int => graph.int(number as i64),
            Self::Bool => graph.int((number != 0.0).into()).binary("Equal", graph.int(1)),
        }
    }
}

impl<'g> Tensor<'g> {
    pub fn new(value: Value<'g>, element: Element, shape: Shape) -> Self {
        Self { value, element, shape, stored: None }
    }

    pub fn of_floats(value: Value<'g>, shape: Shape) -> Self {
        Self::new(value, Element::Float, shape)
    }

    /// Other values of the same type.
    pub fn with(&self, value: Value<'g>, shape: Shape) -> Self {
        Self::new(value, self.element, shape)
    }

    pub fn rank(&self) -> usize {
        self.shape.len()
    }

    pub fn to(&self, element: Element) -> Value<'g> {
        match element {
            _ if element == self.element => self.value,
            Element::Float => self.value.cast(proto::FLOAT),
            Element::Int => self.value.cast(proto::INT64),
            // Not every engine's `Cast` makes a fraction true.
            Element::Bool => {
                self.value.binary("Equal", self.element.number(self.value.graph, 0.0)).unary("Not")
            }
        }
    }

    pub fn floats(&self) -> Value<'g> {
        self.to(Element::Float)
    }

    pub fn ints(&self) -> Value<'g> {
        self.to(Element::Int)
    }

    pub fn flags(&self) -> Value<'g> {
        self.to(Element::Bool)
    }

    pub fn converted(&self, element: Element) -> Self {
        if element == self.element {
            return self.clone();
        }
        Self::new(self.to(element), element, self.shape.clone())
    }

    /// As a variable of this type would hold it. Integers of 8 and 16 bits wrap around.
    pub fn held_as(&self, dtype: DType) -> Self {
        let held = self.converted(Element::of(dtype));
        let (least, count) = match dtype {
            DType::U8 => (0, 1 << 8),
            DType::I8 => (i8::MIN.into(), 1 << 8),
            DType::U16 => (0, 1 << 16),
            DType::I16 => (i16::MIN.into(), 1 << 16),
            _ => return held,
        };
        let [least, count] = [least, count].map(|int| held.value.graph.int(int));
        held.with((held.value - least).binary("Mod", count) + least, held.shape.clone())
    }

    /// `axes` must be an order of its axes.
    pub fn transposed(&self, axes: &[usize]) -> Self {
        self.with(self.value.transpose(axes), axes.iter().map(|&axis| self.shape[axis]).collect())
    }

    pub fn with_new_axis(&self, axis: usize) -> Self {
        let mut shape = self.shape.clone();
        shape.insert(axis, Side::ONE);
        self.with(self.value.unsqueeze(&[axis]), shape)
    }

    /// `axes` must be in order, and each of length 1.
    pub fn without_axes(&self, axes: &[usize]) -> Self {
        if axes.is_empty() {
            return self.clone();
        }
        let kept = (0..self.rank()).filter(|axis| !axes.contains(axis));
        self.with(self.value.squeeze(axes), kept.map(|axis| self.shape[axis]).collect())
    }

    /// The number of cells along some axes, as a float.
    pub fn count_along(&self, axes: &[usize]) -> Value<'g> {
        let graph = self.value.graph;
        let length = |&axis: &usize| match self.shape[axis] {
            Side::Fixed(length) => graph.scalar(length as f64),
            _ => self.value.side(axis).squeeze(&[0]).cast(proto::FLOAT),
        };
        axes.iter().map(length).reduce(|a, b| a * b).unwrap_or_else(|| graph.scalar(1.0))
    }
}
