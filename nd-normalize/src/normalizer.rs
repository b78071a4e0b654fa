use std::fmt;

use nd_core::{Code, DType, Error, Release, ReleaseRange, Result, Warning};
use nd_io::{Findings, Tensor};
use nd_serde::internal::Role;

use crate::scaling::ConstantRule;
use crate::scheme::Form;
use crate::{Method, Scaling, Scheme, Statistics};

/// Which of DL4J's normalizers something is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// `NormalizerStandardize`
    Standardize,
    /// `NormalizerMinMaxScaler`
    MinMax,
    /// `MultiNormalizerStandardize`
    MultiStandardize,
    /// `MultiNormalizerMinMaxScaler`
    MultiMinMax,
    /// `MultiNormalizerHybrid`
    Hybrid,
    /// `ImagePreProcessingScaler`
    Image,
    /// `VGG16ImagePreProcessor`, which DL4J cannot save.
    Vgg16,
    /// A user's own class. Its bytes are kept, but it cannot be applied.
    Custom,
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Standardize => "standardize",
            Self::MinMax => "min-max",
            Self::MultiStandardize => "multi-standardize",
            Self::MultiMinMax => "multi-min-max",
            Self::Hybrid => "hybrid",
            Self::Image => "image",
            Self::Vgg16 => "vgg16",
            Self::Custom => "custom",
        })
    }
}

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
        let place = |role: Role, statistics: Vec<Statistics>| {
            let plan = &scheme.plans[role as usize];
            let mut indices: Vec<_> = plan
                .overrides
                .iter()
                .map(|(index, _)| *index)
                .chain(0..statistics.len() + plan.overrides.len())
                .collect();
            indices.sort_unstable();
            indices.dedup();
            indices.retain(|&index| plan.get(index).method != Method::None);
            if statistics.len() > indices.len() {
                return Err(Error::new(
                    Code::Argument,
                    format!(
                        "the scheme has no use for {} statistics of {}",
                        statistics.len(),
                        role.name()
                    ),
                ));
            }
            Ok(indices.into_iter().zip(statistics).collect())
        };
        let indexed = [
            place(Role::Features, inputs.into_iter().collect())?,
            place(Role::Labels, outputs.into_iter().collect())?,
        ];
        Self::newly_fitted(scheme, indexed)
    }

    /// `indexed` is by rising index.
    pub(crate) fn newly_fitted(scheme: Scheme, mut indexed: Indexed) -> Result<Self> {
        if scheme.form == Form::Hybrid {
            // DL4J copies the statistics from one hash map into a smaller one.
            for (statistics, capacity) in [(0, 16), (0, 1), (1, 16), (1, 1)] {
                nd_io::java::sort_as_hash_map(&mut indexed[statistics], capacity, |(index, _)| {
                    *index
                });
            }
        }
        let scheme = if indexed.iter().any(|statistics| statistics.len() > 1) {
            scheme.multi()
        } else {
            scheme
        };
        Self::fitted(scheme, indexed, ConstantRule::One)
            .map_err(|error| Error::new(Code::Argument, error.message()))
    }

    pub(crate) fn fitted(scheme: Scheme, indexed: Indexed, rule: ConstantRule) -> Result<Self> {
        let mut scalings = [Vec::new(), Vec::new()];
        for (role, all) in Role::BOTH.into_iter().zip(indexed) {
            if scheme.form != Form::Hybrid
                && all.is_empty()
                && scheme.strategy(role, 0).method != Method::None
            {
                return Err(Error::new(
                    Code::Structure,
                    format!("the normalizer has no statistics for the {}", role.name()),
                ));
            }
            for (index, statistics) in all {
                let strategy = scheme.strategy(role, index);
                if ![statistics.method, Method::None].contains(&strategy.method) {
                    let [a, b] = strategy.method.statistics_names();
                    return Err(Error::new(
                        Code::Structure,
                        format!(
                            "{} needs {a} and {b}, but has other statistics",
                            scheme.name(role, index)
                        ),
                    ));
                }
                scalings[role as usize].push((index, Scaling::fitted(strategy, statistics, rule)));
            }
        }
        Ok(Self { scalings, ..Self::of(Body::Fitted { scheme, rule }, None) })
    }

    pub(crate) fn of(body: Body, features: Option<Scaling>) -> Self {
        let scalings = [features.map(|scaling| (0, scaling)).into_iter().collect(), Vec::new()];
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
        let is_used =
            self.scheme().is_none_or(|scheme| scheme.strategy(role, index).method != Method::None);
        self.scalings[role as usize]
            .iter()
            .rfind(|(own, _)| *own == index && is_used)
            .map(|(_, scaling)| scaling)
    }

    /// The same normalizer with statistics of another type; `auditor` hears of any rounding.
    #[doc(hidden)]
    pub fn cast(&self, dtype: DType, auditor: &Findings) -> Result<Self> {
        let Body::Fitted { scheme, rule } = &self.body else { return Ok(self.clone()) };
        let mut indexed = Indexed::default();
        for (side, scalings) in indexed.iter_mut().zip(&self.scalings) {
            for (index, Statistics { method, records }) in
                scalings.iter().filter_map(|(index, scaling)| Some((*index, scaling.statistics()?)))
            {
                let cast = |which: usize| {
                    Tensor::of_view(method.statistics_names()[which], records[which].view())?
                        .cast(Some(dtype))
                        .audited(auditor)
                        .into_array()
                };
                side.push((index, Statistics::new(*method, [cast(0)?, cast(1)?])?));
            }
        }
        Self::fitted(scheme.clone(), indexed, *rule)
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
