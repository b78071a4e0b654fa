//! Finding the features that never varied while a normalizer was fitted.

use nd_serde::internal::Role;

use crate::arithmetic::padded_max;
use crate::{Method, Normalizer, Statistics};

/// The features whose deviation or range is at its floor, under the name of that statistic:
/// `features_std`, or `labels_max`.
pub fn features_without_spread(normalizer: &Normalizer) -> Vec<(String, Vec<usize>)> {
    let Some(scheme) = normalizer.scheme() else { return Vec::new() };

    let mut named = Vec::new();
    for role in Role::BOTH {
        for (index, statistics) in normalizer.statistics(role) {
            let [_, (statistic, _)] = statistics.named_records();
            named.push((format!("{}_{statistic}", scheme.name(role, index)), at_floor(statistics)));
        }
    }
    named.retain(|(_, features)| !features.is_empty());
    named
}

fn at_floor(statistics: &Statistics) -> Vec<usize> {
    if statistics.method() != Method::MinMax {
        return statistics.constant_features();
    }
    let [minima, maxima] = statistics.values();
    let is_at_floor = |&feature: &usize| {
        maxima[feature] <= padded_max(statistics.dtype(), minima[feature], minima[feature])
    };
    (0..maxima.len()).filter(is_at_floor).collect()
}
