//! Statistics as named arrays, the way to and from npz and safetensors.

use std::collections::BTreeMap;

use nd_core::{Array, ArrayView, Code, Error, Result};
use nd_serde::internal::{Part, Role};

use crate::{Method, Normalizer, Scheme, Statistics, Strategy};

impl Normalizer {
    /// Every statistic under its name: `features_mean`, `labels_max`, or with several inputs `features_0_std`.
    ///
    /// Target ranges are not among them.
    pub fn to_named(&self) -> Vec<(String, ArrayView<'_>)> {
        let mut named = Vec::new();
        for (role, scalings) in Role::BOTH.into_iter().zip(&self.scalings) {
            let by_index: BTreeMap<_, _> = scalings
                .iter()
                .filter_map(|(index, scaling)| Some((*index, scaling.statistics()?)))
                .collect();
            for ((index, statistics), scheme) in
                by_index.into_iter().zip(self.scheme().into_iter().cycle())
            {
                let arrays =
                    statistics.method.statistics_names().into_iter().zip(&statistics.records);
                named.extend(arrays.map(|(name, record)| {
                    (format!("{}_{name}", scheme.name(role, index)), record.view())
                }));
            }
        }
        named
    }

    /// Builds the normalizer that has these statistics, named as by [`to_named`](Self::to_named).
    ///
    /// `range` is the target of any minima and maxima, 0 to 1 if it is `None`. Mixed or sparse statistics give a hybrid.
    ///
    /// # Errors
    ///
    /// If a name is not such a name, or a statistic lacks its partner.
    pub fn from_named(
        arrays: impl IntoIterator<Item = (String, Array)>,
        range: impl Into<Option<(f64, f64)>>,
    ) -> Result<Self> {
        let range = range.into().unwrap_or((0.0, 1.0));
        let (mut halves, mut is_multi) = (BTreeMap::new(), false);
        for (name, array) in arrays {
            let (part, is_indexed, method, which) = parse_name(&name).ok_or_else(|| {
                let expected = "features_mean and features_std, or features_min and features_max, the same for labels, or features_0_mean and so on";
                Error::new(Code::Unsupported, format!("a normalizer has no place for {name:?}; its tensors are {expected}"))
            })?;
            is_multi |= is_indexed;
            halves.entry((part, method as i32)).or_insert((method, [None, None])).1[which] =
                Some(array);
        }
        let strategy = |method| {
            if method == Method::MinMax {
                Strategy::min_max(range.0, range.1)
            } else {
                Strategy::STANDARDIZE
            }
        };
        let (mut indexed, mut hybrid) =
            ([Vec::new(), Vec::new()], Scheme::hybrid(Strategy::NONE, Strategy::NONE));
        for ((part, _), (method, pair)) in halves {
            let ([Some(first), Some(second)], Method::None) =
                (pair, hybrid.strategy(part.role, part.index).method)
            else {
                return Err(Error::new(
                    Code::Unsupported,
                    format!("{} needs either mean and std, or min and max", part.name(is_multi)),
                ));
            };
            indexed[part.role as usize].push((
                part.index,
                Statistics::new(method, [first, second])
                    .map_err(|error| error.about(part.name(is_multi)))?,
            ));
            hybrid = hybrid.with_override(part.role, part.index, strategy(method));
        }
        let first = indexed.iter().flatten().next().ok_or_else(|| {
            Error::new(Code::Unsupported, "there are no statistics to make a normalizer of")
        })?;
        let method = first.1.method;
        let is_uniform = |side: &Vec<(usize, Statistics)>| {
            side.iter()
                .enumerate()
                .all(|(position, (index, own))| position == *index && own.method == method)
        };
        if indexed[0].is_empty() || !indexed.iter().all(is_uniform) {
            return Self::newly_fitted(hybrid, indexed);
        }
        let scheme = Scheme::uniform(strategy(method));
        let scheme = if indexed[1].is_empty() { scheme } else { scheme.with_labels() };
        Self::newly_fitted(if is_multi { scheme.multi() } else { scheme }, indexed)
    }

    /// Whether this is the name of a statistic.
    #[doc(hidden)]
    pub fn is_statistic(name: &str) -> bool {
        parse_name(name).is_some()
    }
}

fn parse_name(name: &str) -> Option<(Part, bool, Method, usize)> {
    let (array, statistic) = name.rsplit_once('_')?;
    let (part, is_indexed) = Part::parse(array).filter(|(part, _)| !part.is_mask)?;
    let find = |method: Method| {
        Some((
            part,
            is_indexed,
            method,
            method.statistics_names().iter().position(|&own| own == statistic)?,
        ))
    };
    find(Method::Standardize).or_else(|| find(Method::MinMax))
}
