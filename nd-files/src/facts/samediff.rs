//! The facts of a SameDiff graph.

use std::borrow::Cow;

use nd_model_io::samediff::{Graph, Variable};

use super::Fact;
use crate::wording::{grouped, join, variable_shape};

/// Of a longer constant, only this many strings are shown.
const SHOWN_STRINGS: usize = 12;

pub(super) fn facts(graph: &Graph) -> Vec<Fact> {
    let mut facts = Vec::new();
    for variable in graph.placeholders() {
        let description =
            format!("{} {} {}", variable.name(), variable.type_name(), variable_shape(variable));
        facts.push(("placeholder", description));
    }
    for variable in graph.variables() {
        if let Some(strings) = strings(variable) {
            facts.push(("strings", format!("{} = {}", variable.name(), quoted(&strings))));
        }
    }
    for output in graph.outputs().unwrap_or_default() {
        facts.push(("output", output.to_owned()));
    }
    for loss in graph.losses() {
        facts.push(("loss", loss.clone()));
    }

    facts.push(("parameters", grouped(graph.parameter_count())));
    if let Some(training) = graph.training() {
        let state = if graph.has_updater() { "its state is saved" } else { "no state is saved" };
        facts.push(("updater", format!("{}; {state}", training.updater().unwrap_or("none"))));
        let iteration = training.iteration().unwrap_or(0);
        let epoch = training.epoch().unwrap_or(0);
        facts.push(("trained to", format!("iteration {iteration}, epoch {epoch}")));
    }
    facts
}

fn strings(variable: &Variable) -> Option<Vec<Cow<'_, str>>> {
    Some(variable.strings()?.into_iter().map(String::from_utf8_lossy).collect())
}

fn quoted(strings: &[Cow<'_, str>]) -> String {
    let shown = join(strings.iter().take(SHOWN_STRINGS).map(|text| format!("{text:?}")), ", ");
    match strings.len().saturating_sub(SHOWN_STRINGS) {
        0 => shown,
        rest => format!("{shown} and {} more", grouped(rest)),
    }
}
