//! A normalizer in memory: how one is built, and what it says of itself.

use std::collections::BTreeSet;

use nd_core::{Code, DType, Error, Release, ReleaseRange, Result, Warning};
use nd_io::Findings;
use nd_io::java::sort_as_hash_map;
use nd_serde::internal::Role;

use crate::scaling::ConstantRule;
use crate::scheme::Form;
use crate::{Kind, Method, Scaling, Scheme, Statistics};

/// A normalizer that is ready to use: loaded, fitted by a [`Fitter`](crate::Fitter), or built from statistics.
#[derive(Clone, Debug)]
pub struct Normalizer {
    pub(crate) body: Body,
    /// The inputs' and the outputs' scalings with their indices, in the order of a file.
    pub(crate) scalings: [Vec<(usize, Scaling)>; 2],
    /// The file is from 0.7.2, and starts with its payload.
    pub(crate) is_headless: bool,
    pub(crate) written_by: Option<ReleaseRange>,
    pub(crate) warnings: Vec<Warning>,
}

#[derive(Clone, Debug)]
pub(crate) enum Body {
    Fitted { scheme: Scheme, rule: ConstantRule },
    Image { range: (f64, f64), brightest: f64 },
    Vgg16,
    Custom { class: String, payload: Vec<u8> },
}

/// The inputs' and the outputs' statistics, each with the index of its array.
pub(crate) type Indexed = [Vec<(usize, Statistics)>; 2];

impl Normalizer {
    /// Builds a normalizer from known statistics.
    ///
    /// `inputs` and `outputs` hold statistics for each array that the scheme does not leave alone,
    /// by rising index.
    ///
    /// ```
    /// use nd_normalize::{Normalizer, Scheme, Statistics, ndarray::array};
    ///
    /// let pixels = Statistics::mean_std(array![0.485_f32, 0.456, 0.406], array![0.229_f32, 0.224, 0.225])?;
    /// let normalizer = Normalizer::from_statistics(Scheme::standardize(), [pixels], [])?;
    /// assert_eq!(normalizer.input(0).unwrap().width(), Some(3));
    /// # Ok::<(), nd_normalize::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the statistics are not those that the scheme needs.
    pub fn from_statistics(
        scheme: Scheme,
        inputs: impl IntoIterator<Item = Statistics>,
        outputs: impl IntoIterator<Item = Statistics>,
    ) -> Result<Self> {
        let indexed = [
            with_indices(&scheme, Role::Features, inputs.into_iter().collect())?,
            with_indices(&scheme, Role::Labels, outputs.into_iter().collect())?,
        ];
        Self::newly_fitted(scheme, indexed)
    }

    /// `indexed` is by rising index.
    pub(crate) fn newly_fitted(mut scheme: Scheme, mut indexed: Indexed) -> Result<Self> {
        if scheme.form == Form::Hybrid {
            // DL4J copies the statistics from one hash map into a smaller one.
            for side in &mut indexed {
                sort_as_hash_map(side, 16, |(index, _)| *index);
                sort_as_hash_map(side, 1, |(index, _)| *index);
            }
        }
        if indexed.iter().any(|side| side.len() > 1) {
            scheme = scheme.multi();
        }

        Self::fitted(scheme, indexed, ConstantRule::One)
            .map_err(|error| Error::new(Code::Argument, error.message()))
    }

    pub(crate) fn fitted(scheme: Scheme, indexed: Indexed, rule: ConstantRule) -> Result<Self> {
        let [inputs, outputs] = indexed;
        let scalings = [
            scalings_of(&scheme, Role::Features, inputs, rule)?,
            scalings_of(&scheme, Role::Labels, outputs, rule)?,
        ];
        Ok(Self { scalings, ..Self::of(Body::Fitted { scheme, rule }, None) })
    }

    pub(crate) fn of(body: Body, features: Option<Scaling>) -> Self {
        let inputs = match features {
            Some(scaling) => vec![(0, scaling)],
            None => Vec::new(),
        };
        let scalings = [inputs, Vec::new()];
        Self { body, scalings, is_headless: false, written_by: None, warnings: Vec::new() }
    }

    /// `ImagePreProcessingScaler`: maps pixels from 0 to `brightest` (255 for 8 bits) onto `range`.
    pub fn image(range: (f64, f64), brightest: f64) -> Self {
        let (min, max) = range;
        Self::of(Body::Image { range, brightest }, Some(Scaling::pixels(min, max, brightest)))
    }

    /// `VGG16ImagePreProcessor` as that release has it: subtracts ImageNet's channel means, in BGR
    /// order from 1.0.0-beta3 on and in RGB order before.
    pub fn vgg16(release: Release) -> Self {
        let means = if release >= Release::Beta3 {
            [103.939, 116.779, 123.68]
        } else {
            [123.68, 116.779, 103.939]
        };
        Self::of(Body::Vgg16, Some(Scaling::channel_means(means)))
    }

    /// Which of DL4J's normalizers this is.
    pub fn kind(&self) -> Kind {
        match &self.body {
            Body::Fitted { scheme, .. } => scheme.kind(),
            Body::Image { .. } => Kind::Image,
            Body::Vgg16 => Kind::Vgg16,
            Body::Custom { .. } => Kind::Custom,
        }
    }

    /// The strategies, for the kinds that are fitted.
    pub fn scheme(&self) -> Option<&Scheme> {
        if let Body::Fitted { scheme, .. } = &self.body { Some(scheme) } else { None }
    }

    /// The target range of a min-max normalizer or an image scaler. A hybrid has one per strategy.
    pub fn range(&self) -> Option<(f64, f64)> {
        match &self.body {
            Body::Fitted { scheme, .. } if scheme.form != Form::Hybrid => scheme.input(0).range(),
            Body::Image { range, .. } => Some(*range),
            _ => None,
        }
    }

    /// The pixel value that an image scaler maps to the end of its range.
    pub fn brightest_pixel(&self) -> Option<f64> {
        if let Body::Image { brightest, .. } = self.body { Some(brightest) } else { None }
    }

    /// The Java class that wrote a [`Kind::Custom`] normalizer, and the bytes that it wrote.
    pub fn custom(&self) -> Option<(&str, &[u8])> {
        if let Body::Custom { class, payload } = &self.body { Some((class, payload)) } else { None }
    }

    /// What is done to one input; `None` if nothing is. A data set's features are input 0.
    pub fn input(&self, index: usize) -> Option<&Scaling> {
        self.scaling(Role::Features, index)
    }

    /// What is done to one output; `None` if nothing is. A data set's labels are output 0.
    pub fn output(&self, index: usize) -> Option<&Scaling> {
        self.scaling(Role::Labels, index)
    }

    /// Whether any labels are normalized, so that predictions have to be reverted.
    pub fn has_labels(&self) -> bool {
        self.scalings[Role::Labels as usize].iter().any(|(index, _)| self.output(*index).is_some())
    }

    pub(crate) fn scaling(&self, role: Role, index: usize) -> Option<&Scaling> {
        if let Some(scheme) = self.scheme()
            && scheme.strategy(role, index).method == Method::None
        {
            return None;
        }

        // A file may have an index twice, and then the later one counts.
        let scalings = &self.scalings[role as usize];
        scalings
            .iter()
            .rfind(|(stored_index, _)| *stored_index == index)
            .map(|(_, scaling)| scaling)
    }

    /// The statistics of the inputs or of the outputs with their indices, in the order of a file.
    pub(crate) fn statistics(&self, role: Role) -> impl Iterator<Item = (usize, &Statistics)> {
        let scalings = &self.scalings[role as usize];
        scalings.iter().filter_map(|(index, scaling)| Some((*index, scaling.statistics()?)))
    }

    /// The releases that may have written the file; `None` for a new normalizer.
    pub fn written_by(&self) -> Option<ReleaseRange> {
        self.written_by
    }

    /// What was odd about the file, or about the data that was fitted.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }
}

/// Gives the statistics to the first arrays that the scheme does not leave alone.
fn with_indices(
    scheme: &Scheme,
    role: Role,
    statistics: Vec<Statistics>,
) -> Result<Vec<(usize, Statistics)>> {
    let plan = scheme.plan(role);
    let count = statistics.len();

    let mut indices: BTreeSet<_> = (0..count + plan.overrides.len()).collect();
    indices.extend(plan.overridden_indices());
    indices.retain(|&index| plan.get(index).method != Method::None);
    if indices.len() < count {
        let message = format!("the scheme has no use for {count} statistics of {}", role.name());
        return Err(Error::new(Code::Argument, message));
    }
    Ok(indices.into_iter().zip(statistics).collect())
}

fn scalings_of(
    scheme: &Scheme,
    role: Role,
    side: Vec<(usize, Statistics)>,
    rule: ConstantRule,
) -> Result<Vec<(usize, Scaling)>> {
    let needs_statistics =
        scheme.form != Form::Hybrid && scheme.strategy(role, 0).method != Method::None;
    if needs_statistics && side.is_empty() {
        let message = format!("the normalizer has no statistics for the {}", role.name());
        return Err(Error::new(Code::Structure, message));
    }

    let mut scalings = Vec::new();
    for (index, statistics) in side {
        let strategy = scheme.strategy(role, index);
        if strategy.method != Method::None && strategy.method != statistics.method {
            let array = scheme.name(role, index);
            let [first, second] = strategy.method.statistics_names();
            let message = format!("{array} needs {first} and {second}, but has other statistics");
            return Err(Error::new(Code::Structure, message));
        }
        scalings.push((index, Scaling::fitted(strategy, statistics, rule)));
    }
    Ok(scalings)
}

/// The same normalizer with statistics of another type; `findings` hears of any rounding.
///
/// # Errors
///
/// If the type is no float type.
pub fn cast(normalizer: &Normalizer, dtype: DType, findings: &Findings) -> Result<Normalizer> {
    let Body::Fitted { scheme, rule } = &normalizer.body else { return Ok(normalizer.clone()) };

    let mut indexed = Indexed::default();
    for role in Role::BOTH {
        for (index, statistics) in normalizer.statistics(role) {
            indexed[role as usize].push((index, statistics.cast(dtype, findings)?));
        }
    }
    Normalizer::fitted(scheme.clone(), indexed, *rule)
}
