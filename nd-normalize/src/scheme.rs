//! What is done to each input and output, apart from any statistics.

use nd_serde::internal::{Arity, Part, Role};

use crate::{EPSILON, Kind};

/// A way of normalizing one array.
///
/// The numbers are stored in the files of hybrid normalizers, so values may only be appended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[repr(i32)]
pub enum Method {
    /// The array is left alone.
    None = 0,
    /// `(x - mean) / std`
    Standardize = 1,
    /// `(x - min) / (max - min)`, stretched to a target range.
    MinMax = 2,
}

impl Method {
    pub(crate) const ALL: [Self; 3] = [Self::None, Self::Standardize, Self::MinMax];

    /// What the two arrays of its statistics are called.
    pub(crate) fn statistics_names(self) -> [&'static str; 2] {
        if self == Self::MinMax { ["min", "max"] } else { ["mean", "std"] }
    }
}

/// A [`Method`] and its settings.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Strategy {
    pub(crate) method: Method,
    pub(crate) range: (f64, f64),
}

impl Strategy {
    /// Leaves the array alone.
    pub const NONE: Self = Self { method: Method::None, range: (0.0, 1.0) };

    /// Gives each feature mean 0 and deviation 1.
    pub const STANDARDIZE: Self = Self { method: Method::Standardize, ..Self::NONE };

    /// Maps each feature's minimum and maximum to these. As in DL4J, `max` is at least `min + 1e-5`.
    pub fn min_max(min: f64, max: f64) -> Self {
        Self { method: Method::MinMax, range: (min, max.max(min + EPSILON)) }
    }

    /// The method.
    pub fn method(self) -> Method {
        self.method
    }

    /// The target range, for [`Method::MinMax`].
    pub fn range(self) -> Option<(f64, f64)> {
        (self.method == Method::MinMax).then_some(self.range)
    }
}

/// The strategies of all inputs, or of all outputs.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Plan {
    pub global: Strategy,
    /// In the order of a file.
    pub overrides: Vec<(usize, Strategy)>,
}

impl Plan {
    pub fn all(global: Strategy) -> Self {
        Self { global, overrides: Vec::new() }
    }

    pub fn get(&self, index: usize) -> Strategy {
        self.overrides
            .iter()
            .rfind(|(overridden, _)| *overridden == index)
            .map_or(self.global, |(_, strategy)| *strategy)
    }

    pub fn overridden_indices(&self) -> impl Iterator<Item = usize> {
        self.overrides.iter().map(|(index, _)| *index)
    }

    fn set(&mut self, index: usize, strategy: Strategy) {
        self.overrides.retain(|(overridden, _)| *overridden != index);
        self.overrides.push((index, strategy));
        nd_io::java::sort_as_hash_map(&mut self.overrides, 16, |(index, _)| *index);
    }
}

/// Which of DL4J's classes a scheme stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    Single,
    Multi,
    Hybrid,
}

/// A normalizer before it has statistics.
///
/// ```
/// use nd_normalize::{Kind, Scheme, Strategy};
///
/// assert_eq!(Scheme::min_max(-1.0, 1.0).with_labels().kind(), Kind::MinMax);
///
/// let all_but_input_2 = Scheme::hybrid(Strategy::STANDARDIZE, Strategy::NONE).with_input(2, Strategy::NONE);
/// assert_eq!(all_but_input_2.kind(), Kind::Hybrid);
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Scheme {
    pub(crate) form: Form,
    /// For the inputs and for the outputs.
    pub(crate) plans: [Plan; 2],
}

impl Scheme {
    /// `NormalizerStandardize`, for the features only.
    pub fn standardize() -> Self {
        Self::uniform(Strategy::STANDARDIZE)
    }

    /// `NormalizerMinMaxScaler` with this target range, for the features only.
    pub fn min_max(min: f64, max: f64) -> Self {
        Self::uniform(Strategy::min_max(min, max))
    }

    /// `MultiNormalizerHybrid`, with one strategy for all inputs and one for all outputs.
    pub fn hybrid(inputs: Strategy, outputs: Strategy) -> Self {
        Self { form: Form::Hybrid, plans: [Plan::all(inputs), Plan::all(outputs)] }
    }

    pub(crate) fn uniform(strategy: Strategy) -> Self {
        Self { form: Form::Single, ..Self::hybrid(strategy, Strategy::NONE) }
    }

    /// Treats the labels as the features are treated.
    #[must_use]
    pub fn with_labels(mut self) -> Self {
        self.plans[Role::Labels as usize].global = self.plan(Role::Features).global;
        self
    }

    /// Makes this the form for multi-data sets. Fitting on one does that too.
    #[must_use]
    pub fn multi(self) -> Self {
        self.with_arity(Arity::Multi)
    }

    /// Makes the scheme fit data of this kind too.
    pub(crate) fn with_arity(mut self, arity: Arity) -> Self {
        if arity == Arity::Multi && self.form == Form::Single {
            self.form = Form::Multi;
        }
        self
    }

    /// Gives one input a strategy of its own, which makes the scheme a hybrid.
    #[must_use]
    pub fn with_input(self, index: usize, strategy: Strategy) -> Self {
        self.with_override(Role::Features, index, strategy)
    }

    /// Gives one output a strategy of its own, which makes the scheme a hybrid.
    #[must_use]
    pub fn with_output(self, index: usize, strategy: Strategy) -> Self {
        self.with_override(Role::Labels, index, strategy)
    }

    pub(crate) fn with_override(mut self, role: Role, index: usize, strategy: Strategy) -> Self {
        self.plans[role as usize].set(index, strategy);
        Self { form: Form::Hybrid, ..self }
    }

    /// The kind of normalizer that this scheme gives.
    pub fn kind(&self) -> Kind {
        match (self.form, self.plan(Role::Features).global.method) {
            (Form::Hybrid, _) => Kind::Hybrid,
            (Form::Single, Method::MinMax) => Kind::MinMax,
            (Form::Single, _) => Kind::Standardize,
            (Form::Multi, Method::MinMax) => Kind::MultiMinMax,
            (Form::Multi, _) => Kind::MultiStandardize,
        }
    }

    /// The strategy for one input.
    pub fn input(&self, index: usize) -> Strategy {
        self.strategy(Role::Features, index)
    }

    /// The strategy for one output.
    pub fn output(&self, index: usize) -> Strategy {
        self.strategy(Role::Labels, index)
    }

    pub(crate) fn plan(&self, role: Role) -> &Plan {
        &self.plans[role as usize]
    }

    pub(crate) fn strategy(&self, role: Role, index: usize) -> Strategy {
        self.plan(role).get(index)
    }

    /// The start of the names of one array's statistics: `features`, or `features_0`.
    pub(crate) fn name(&self, role: Role, index: usize) -> String {
        let arity = match self.form {
            Form::Single => Arity::Single,
            Form::Multi | Form::Hybrid => Arity::Multi,
        };
        Part::array(role, index).name(arity)
    }
}
