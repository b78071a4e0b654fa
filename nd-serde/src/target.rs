//! What a release of ND4J can hold, and the form in which it wants an array.

use nd_core::internal::Layout;
use nd_core::{Code, Error, Order, Release, Result};
use nd_io::{Findings, Tensor, Writer};

use crate::element_types::ElementType;
use crate::shape_info::ShapeInfo;

/// A tensor as one release is to receive it.
#[derive(Debug)]
pub(crate) struct Target {
    pub release: Release,
    pub element: ElementType,
    /// The order in which to take the values from the tensor.
    pub values: Layout,
    /// What the header says; it differs from `values` where the release needs more axes.
    pub declared: Layout,
    pub order: Order,
}

impl Target {
    /// Refuses what the release cannot hold, and reports what has to change.
    pub fn new(
        tensor: &Tensor<'_>,
        release: Release,
        order: Option<Order>,
        findings: &Findings,
    ) -> Result<Self> {
        let (name, shape) = (tensor.name(), tensor.shape());
        let element = ElementType::of(tensor.dtype())?;
        let refuse = |what: String, since: Release, advice: &str| {
            let message = format!(
                "{name}: DL4J {release} cannot read {what}, which came with {since}{advice}"
            );
            Err(Error::new(Code::Unsupported, message))
        };
        if release < element.since {
            return refuse(
                element.dtype.to_string(),
                element.since,
                "; --dtype converts the values",
            );
        }
        if tensor.is_empty() && release < Release::Beta5 {
            return refuse(format!("an empty array ({shape:?})"), Release::Beta5, "");
        }
        if release < Release::Beta2 && i32::try_from(tensor.len()).is_err() {
            return refuse(format!("an array of {} elements", tensor.len()), Release::Beta2, "");
        }
        if release < Release::Beta4 && !element.dtype.is_float() {
            let message = format!(
                "{name}: DL4J {release} loads {} but cannot compute with it",
                element.dtype
            );
            findings.caution(Code::Compatibility, message);
        }

        let own = tensor.layout()?;
        let (values, order) = match order {
            Some(order) => (Layout::packed(shape, order)?, order),
            None if own.is_packed(Order::F) && !own.is_packed(Order::C) => (own, Order::F),
            // Older releases can compute wrongly with strides that are in neither order.
            None if release < Release::Beta4 => (Layout::packed(shape, Order::C)?, Order::C),
            None => (own, Order::C),
        };
        let declared = if shape.len() < 2 && release < Release::Beta2 {
            let row = [1, tensor.len()];
            findings.changed(format!(
                "{name}: the shape {shape:?} became {row:?}, as DL4J {release} needs two axes"
            ));
            Layout::packed(&row, order)?
        } else {
            values.clone()
        };
        Ok(Self { release, element, values, declared, order })
    }

    pub fn shape_words(&self) -> Vec<i64> {
        ShapeInfo::words(&self.declared, self.order, self.element, self.release)
    }
}

/// Refuses to write a format for a release from before it existed.
pub(crate) fn require_release(out: &Writer<'_>, format: &str, since: Release) -> Result<()> {
    if out.release() >= since {
        return Ok(());
    }
    Err(Error::new(
        Code::Unsupported,
        format!("DL4J {} cannot read {format}, which came with {since}", out.release()),
    ))
}
