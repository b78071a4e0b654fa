//! What a release of ND4J can hold, and the form in which it wants an array.

use nd_core::internal::Layout;
use nd_core::{Code, Error, Hint, Order, Release, Result, Setting};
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
        let name = tensor.name();
        let shape = tensor.shape();
        let dtype = tensor.dtype();
        let element = ElementType::of(dtype)?;

        check_readable(tensor, element, release).map_err(|error| error.about(name))?;
        if release < Release::Beta4 && !dtype.is_float() {
            let message =
                format!("{name}: DL4J {release} loads {dtype} but cannot compute with it");
            findings.caution(Code::Compatibility, message);
        }

        let stored = tensor.layout()?;
        let (values, order) = match order {
            Some(order) => (Layout::packed(shape, order)?, order),
            None if stored.is_packed(Order::F) && !stored.is_packed(Order::C) => (stored, Order::F),
            // Older releases can compute wrongly with strides that are in neither order.
            None if release < Release::Beta4 => (Layout::packed(shape, Order::C)?, Order::C),
            None => (stored, Order::C),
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

fn check_readable(tensor: &Tensor<'_>, element: ElementType, release: Release) -> Result<()> {
    if release < element.since {
        let hint = Hint::new(Setting::DType, "converts the values");
        return Err(too_new(element.dtype.name(), release, element.since).with_hint(hint));
    }
    if tensor.is_empty() && release < Release::Beta5 {
        let what = format!("an empty array ({:?})", tensor.shape());
        return Err(too_new(&what, release, Release::Beta5));
    }
    if release < Release::Beta2 && i32::try_from(tensor.len()).is_err() {
        let what = format!("an array of {} elements", tensor.len());
        return Err(too_new(&what, release, Release::Beta2));
    }
    Ok(())
}

/// Refuses to write a format for a release from before it existed.
pub(crate) fn require_release(out: &Writer<'_>, format: &str, since: Release) -> Result<()> {
    if out.release() < since {
        return Err(too_new(format, out.release(), since));
    }
    Ok(())
}

fn too_new(what: &str, release: Release, since: Release) -> Error {
    let message = format!("DL4J {release} cannot read {what}, which came with {since}");
    Error::new(Code::Unsupported, message)
}
