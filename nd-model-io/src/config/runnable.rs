//! Whether a configuration that loads also runs, and gives the same results in today's DL4J.

use std::collections::BTreeMap;

use nd_core::{Code, Hint, Limits, Release, Result, Setting, Warning};

use super::Configuration;
use crate::network::layers::normalization::Spread;
use crate::network::{Node, Op};
use crate::wording::abridged;

/// How many layers a warning names before it counts the rest.
const NAMED_LAYERS: usize = 3;

/// The layers that compute something else from one release on.
#[derive(Default)]
struct Affected<'c> {
    layers: Vec<&'c str>,
    /// Whether any of them cannot be converted.
    has_obstacle: bool,
}

impl Configuration {
    /// Fails if DL4J could not run it on any input, or if one example would pass the limit.
    pub(crate) fn check_runnable(&self, limits: &Limits) -> Result<()> {
        let shapes = self.shapes();
        match shapes.check() {
            // That we cannot follow a layer says nothing against the model.
            Err(fault) if fault.code() != Code::Unsupported => Err(fault),
            _ => shapes.check_size(limits),
        }
    }

    /// A warning for each later release of DL4J that loads this file but computes something else from it.
    pub fn release_warnings(&self) -> Vec<Warning> {
        let earliest = self.written_by().earliest();
        let mut by_release = BTreeMap::<Release, Affected<'_>>::new();
        for (layer, point) in self.shapes().turning_points_between(earliest, Release::LATEST) {
            let affected = by_release.entry(point.release).or_default();
            affected.layers.push(layer);
            affected.has_obstacle |= !point.is_passable;
        }

        let changed = by_release.iter();
        let changed = changed.map(|(&release, affected)| self.release_warning(release, affected));
        changed.chain(self.misread_spread_warning()).collect()
    }

    /// A configuration that was saved before `init()` lists no variables, and can be packed so.
    fn misread_spread_warning(&self) -> Option<Warning> {
        let nodes = self.network().nodes.iter();
        let misread: Vec<_> =
            nodes.filter(|node| is_spread_misread(node)).map(|node| node.name.as_str()).collect();
        if misread.is_empty() || self.written_by().earliest() < Release::Beta4 {
            return None;
        }

        let message = format!(
            "DL4J will take the variance for a log10stdev in {}, since the layer's list of variables lacks var",
            abridged(&misread, NAMED_LAYERS)
        );
        let hint = Hint::new(Setting::Release, "adds it").with_value(Release::LATEST);
        Some(Warning::new(Code::Compatibility, self.parsed.place.clone(), message).with_hint(hint))
    }

    fn release_warning(&self, release: Release, affected: &Affected<'_>) -> Warning {
        let is_certain = self.written_by().latest() < release;
        let condition = if is_certain { "" } else { " if an earlier one wrote it" };
        let message = format!(
            "DL4J {release} and later compute something else from this file{condition}, in {}",
            abridged(&affected.layers, NAMED_LAYERS)
        );

        let mut warning = Warning::new(Code::Compatibility, self.parsed.place.clone(), message);
        if !is_certain {
            warning = warning.with_hint(Hint::new(Setting::WrittenBy, "says which did"));
        }
        if !affected.has_obstacle {
            let hint = Hint::new(Setting::Release, "converts it, so that the results stay");
            warning = warning.with_hint(hint.with_value(Release::LATEST));
        }
        warning
    }

    /// Whether this is a graph that does not store the order of its vertices, as none did before
    /// 1.0.0-beta. The order, on which the parameters' names depend, is then worked out as DL4J does.
    pub fn is_order_inferred(&self) -> bool {
        self.network().is_order_inferred
    }
}

/// On loading, DL4J replaces `useLogStd` by whether the list of variables lacks the variance.
fn is_spread_misread(node: &Node) -> bool {
    let Op::BatchNorm(norm) = &node.unit.op else { return false };
    let lists_variance = node.variables.iter().any(|name| name == Spread::Variance.key());
    norm.spread == Some(Spread::Variance) && !lists_variance
}
