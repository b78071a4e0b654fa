//! Statistics as named arrays, the way to and from npz and safetensors.

use std::collections::BTreeMap;

use nd_core::{Array, ArrayView, Code, Error, Result};
use nd_serde::internal::{Arity, Part, Role};

use crate::normalizer::Indexed;
use crate::{Method, Normalizer, Scheme, Statistics, Strategy};

impl Normalizer {
    /// Every statistic under its name: `features_mean`, `labels_max`, or with several inputs `features_0_std`.
    ///
    /// Target ranges are not among them.
    pub fn to_named(&self) -> Vec<(String, ArrayView<'_>)> {
        let Some(scheme) = self.scheme() else { return Vec::new() };

        let mut named = Vec::new();
        for role in Role::BOTH {
            let by_index: BTreeMap<_, _> = self.statistics(role).collect();
            for (index, statistics) in by_index {
                let array = scheme.name(role, index);
                for (statistic, record) in statistics.named_records() {
                    named.push((format!("{array}_{statistic}"), record.view()));
                }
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
        let (low, high) = range.into().unwrap_or((0.0, 1.0));
        let strategy_for = |method| match method {
            Method::MinMax => Strategy::min_max(low, high),
            _ => Strategy::STANDARDIZE,
        };
        let (indexed, arity) = pair_up(arrays)?;

        let Some((_, first)) = indexed.iter().flatten().next() else {
            let message = "there are no statistics to make a normalizer of";
            return Err(Error::new(Code::Unsupported, message));
        };
        let scheme = if is_uniform(&indexed, first.method) {
            let has_labels = !indexed[Role::Labels as usize].is_empty();
            let scheme = Scheme::uniform(strategy_for(first.method)).with_arity(arity);
            if has_labels { scheme.with_labels() } else { scheme }
        } else {
            let mut hybrid = Scheme::hybrid(Strategy::NONE, Strategy::NONE);
            for role in Role::BOTH {
                for (index, statistics) in &indexed[role as usize] {
                    hybrid = hybrid.with_override(role, *index, strategy_for(statistics.method));
                }
            }
            hybrid
        };
        Self::newly_fitted(scheme, indexed)
    }
}

/// The arrays of one method's statistics, as far as they have been seen.
struct Pair {
    method: Method,
    arrays: [Option<Array>; 2],
}

/// Sorts named arrays into statistics by rising index, and says whether any name had an index.
fn pair_up(arrays: impl IntoIterator<Item = (String, Array)>) -> Result<(Indexed, Arity)> {
    let mut pairs = BTreeMap::new();
    let mut arity = Arity::Single;
    for (text, array) in arrays {
        let name = Name::parse(&text).ok_or_else(|| no_such_statistic(&text))?;
        arity = arity.max(name.arity);

        let pair = pairs
            .entry((name.part, name.method as i32))
            .or_insert(Pair { method: name.method, arrays: [None, None] });
        pair.arrays[name.position] = Some(array);
    }

    let mut indexed = Indexed::default();
    for ((part, _), pair) in pairs {
        let side = &mut indexed[part.role as usize];
        let has_two_methods = side.last().is_some_and(|(index, _)| *index == part.index);
        let statistics = match pair.arrays {
            [Some(first), Some(second)] if !has_two_methods => {
                Statistics::new(pair.method, [first, second])
                    .map_err(|error| error.about(part.name(arity)))?
            }
            _ => {
                let message =
                    format!("{} needs either mean and std, or min and max", part.name(arity));
                return Err(Error::new(Code::Unsupported, message));
            }
        };
        side.push((part.index, statistics));
    }
    Ok((indexed, arity))
}

fn no_such_statistic(name: &str) -> Error {
    let expected = "features_mean and features_std, or features_min and features_max, the same for labels, or features_0_mean and so on";
    let message = format!("a normalizer has no place for {name:?}; its tensors are {expected}");
    Error::new(Code::Unsupported, message)
}

/// Whether there are inputs, no index is left out, and all statistics are for `method`.
fn is_uniform(indexed: &Indexed, method: Method) -> bool {
    let is_gapless =
        |side: &Vec<(usize, Statistics)>| side.iter().map(|(index, _)| *index).eq(0..side.len());

    !indexed[Role::Features as usize].is_empty()
        && indexed.iter().all(is_gapless)
        && indexed.iter().flatten().all(|(_, statistics)| statistics.method == method)
}

/// Whether this is the name of a statistic, such as `features_mean`.
pub fn is_statistic(name: &str) -> bool {
    Name::parse(name).is_some()
}

/// What the name of a statistic says.
struct Name {
    part: Part,
    arity: Arity,
    method: Method,
    /// Which of the method's two arrays it is.
    position: usize,
}

impl Name {
    fn parse(text: &str) -> Option<Self> {
        let (array, statistic) = text.rsplit_once('_')?;
        let (part, arity) = Part::parse(array).filter(|(part, _)| !part.is_mask)?;

        [Method::Standardize, Method::MinMax].into_iter().find_map(|method| {
            let position = method.statistics_names().iter().position(|&name| name == statistic)?;
            Some(Self { part, arity, method, position })
        })
    }
}
