//! The templates' filters: numbers as a person reads them.

use minijinja::Environment;
use nd_files::internal::{brief, grouped};
use nd_files::nd_core::internal::counted;

pub(crate) fn add_filters(environment: &mut Environment<'_>) {
    environment.add_filter("brief", brief);
    environment.add_filter("grouped", grouped);
    environment.add_filter("counted", count);
    environment.add_filter("percent", percent);
    environment.add_filter("shade", shade);
}

fn count(count: usize, noun: &str) -> String {
    counted(grouped(count), noun)
}

/// A share of 1, with two significant digits at least.
pub(crate) fn percent(share: f64) -> String {
    match 100.0 * share {
        0.0 => "0%".into(),
        ..0.01 => "<0.01%".into(),
        percent @ ..1.0 => format!("{percent:.2}%"),
        percent @ ..10.0 => format!("{percent:.1}%"),
        percent => format!("{percent:.0}%"),
    }
}

/// `1.2 M`
pub(crate) fn compact(count: f64) -> String {
    const UNITS: [(f64, &str); 3] = [(1e12, "T"), (1e9, "G"), (1e6, "M")];
    match UNITS.into_iter().find(|&(size, _)| count >= size) {
        Some((size, unit)) => format!("{:.1} {unit}", count / size),
        None => grouped(count as usize),
    }
}

/// From 1 to 4, for a value above 0. The styles have a class for each.
pub(crate) fn shade(value: f64, largest: f64) -> u8 {
    ((4.0 * value / largest).ceil() as u8).min(4)
}
