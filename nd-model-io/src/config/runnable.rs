//! Whether a configuration that loads also runs, and gives the same results in today's DL4J.

use std::collections::BTreeMap;

use nd_core::internal::list;
use nd_core::{Code, Hint, Limits, Release, Result, Setting, Warning};

use super::Configuration;

/// How many layers a warning names before it counts the rest.
const NAMED_LAYERS: usize = 3;

impl Configuration {
    /// Fails if DL4J could not run it on any input, or if one example would pass the limit.
    #[doc(hidden)]
    pub fn check_runnable(&self, limits: &Limits) -> Result<()> {
        let shapes = self.shapes();
        match shapes.check() {
            // That we cannot follow a layer says nothing against the model.
            Err(fault) if fault.code() != Code::Unsupported => Err(fault),
            _ => shapes.check_size(limits),
        }
    }

    /// A warning for each later release of DL4J that loads this file but computes something else from it.
    pub fn release_warnings(&self) -> Vec<Warning> {
        let written_by = self.written_by();
        let mut by_release = BTreeMap::<Release, (Vec<&str>, bool)>::new();
        for (layer, point) in
            self.shapes().turning_points_between(written_by.earliest(), Release::LATEST)
        {
            let (layers, are_passable) = by_release.entry(point.release).or_insert((vec![], true));
            layers.push(layer);
            *are_passable &= point.is_passable;
        }

        let warn = |(release, (layers, are_passable)): (Release, (Vec<&str>, bool))| {
            let is_certain = written_by.latest() < release;
            let condition = if is_certain { "" } else { " if an earlier one wrote it" };
            let message = format!(
                "DL4J {release} and later compute something else from this file{condition}, in {}",
                abridged(&layers)
            );
            let mut warning = Warning::new(Code::Compatibility, self.parsed.place.clone(), message);
            if !is_certain {
                warning = warning.with_hint(Hint::new(Setting::WrittenBy, "says which did"));
            }
            if are_passable {
                let hint = Hint::new(Setting::Release, "converts it, so that the results stay");
                warning = warning.with_hint(hint.with_value(Release::LATEST));
            }
            warning
        };
        by_release.into_iter().map(warn).collect()
    }

    /// Whether this is a graph that does not store the order of its vertices, as none did before
    /// 1.0.0-beta. The order, on which the parameters' names depend, is then worked out as DL4J does.
    pub fn is_order_inferred(&self) -> bool {
        self.network().is_order_inferred
    }
}

fn abridged(layers: &[&str]) -> String {
    match layers.split_at_checked(NAMED_LAYERS) {
        Some((named, rest @ [_, ..])) => format!("{} and {} more", list(named), rest.len()),
        _ => list(layers),
    }
}
