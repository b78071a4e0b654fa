//! Batch, local response and L2 normalization.

use nd_core::{Code, Error, Release, Result};

use crate::network::dims::agree;
use crate::network::operation::{Operation, TurningPoint};
use crate::network::source::Source;
use crate::network::{Channels, Conversion, Dims, Inputs, Rewrite, Role, Sign, Spec};

#[derive(Clone, Debug)]
pub struct BatchNorm {
    pub size: usize,
    /// What is added to the stored variance.
    pub epsilon: f64,
    /// What the stored variance includes already, as it does before 1.0.0-beta2.
    pub stored_epsilon: Option<f64>,
    /// The share of the statistics that each step of training keeps.
    pub decay: f64,
    /// What stands in for `gamma` and `beta`, where they are not learned.
    pub locked: Option<Locked>,
    /// `None` up to 0.5.0, which saves no statistics.
    pub spread: Option<Spread>,
    /// Of images. See [`BatchNorm::channels_of`].
    pub(in crate::network) channels: Channels,
    /// From 1.0.0-M1 on, a batch of sequences is taken for a single image.
    pub(in crate::network) takes_sequences_for_an_image: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Locked {
    pub gamma: f64,
    pub beta: f64,
}

/// What the fourth vector holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spread {
    Variance,
    Log10Deviation,
}

impl Spread {
    /// The name of the parameter.
    pub fn key(self) -> &'static str {
        match self {
            Self::Variance => "var",
            Self::Log10Deviation => "log10stdev",
        }
    }
}

impl BatchNorm {
    /// Where the channels lie in an input of this rank.
    pub fn channels_of(&self, rank: usize) -> Channels {
        let goes_by_format = rank == 4 || (rank == 3 && self.takes_sequences_for_an_image);
        if goes_by_format { self.channels } else { Channels::First }
    }
}

impl Locked {
    /// DL4J's CPU back end applies both or neither.
    fn parse(source: Source<'_>) -> Self {
        let gamma = source.number("gamma").unwrap_or(1.0);
        let beta = source.number("beta").unwrap_or(0.0);
        if gamma != 1.0 && beta != 0.0 {
            Self { gamma, beta }
        } else {
            Self { gamma: 1.0, beta: 0.0 }
        }
    }
}

impl Operation for BatchNorm {
    const SIGNS: &[Sign] = &[Sign::new("layers.BatchNormalization", "useLogStd", Release::Beta4)];

    fn parse(source: Source<'_>) -> Result<Option<Self>> {
        if source.name != "BatchNormalization" {
            return Ok(None);
        }
        let epsilon = source.number("eps").unwrap_or(1e-5);
        let stored_epsilon = source.is_before(Release::Beta2).then_some(epsilon);
        let spread =
            if source.flag("useLogStd", false) { Spread::Log10Deviation } else { Spread::Variance };
        Ok(Some(Self {
            size: source.size("nout")?,
            epsilon: if stored_epsilon.is_some() { 0.0 } else { epsilon },
            stored_epsilon,
            decay: source.number("decay").unwrap_or(0.9),
            locked: source.flag("lockGammaBeta", false).then(|| Locked::parse(source)),
            spread: (!source.is_before(Release::V0_6_0)).then_some(spread),
            channels: source.channels("cnn2DFormat"),
            takes_sequences_for_an_image: !source.is_before(Release::M1),
        }))
    }

    fn parameters(&self) -> Vec<Spec> {
        let mut specs = Vec::new();
        if self.locked.is_none() {
            specs.extend(["gamma", "beta"].map(|key| Spec::vector(key, self.size)));
        }
        if let Some(spread) = self.spread {
            let statistic = |key| Spec::vector(key, self.size).with_role(Role::Statistic);
            specs.extend(["mean", spread.key()].map(statistic));
        }
        specs
    }

    fn expects(&self, _slot: usize, after: Option<Dims>) -> Option<Dims> {
        let mut dims = after.filter(|dims| dims.len() > 1)?;
        let rank = dims.len();
        if rank != 3 {
            dims[self.channels_of(rank).axis(rank)] = Some(self.size);
        }
        Some(dims)
    }

    fn output(&self, inputs: Inputs<'_>) -> Result<Dims> {
        let mut dims = inputs.only()?.clone();
        let rank = dims.len();
        if rank == 3 && self.takes_sequences_for_an_image && self.channels == Channels::First {
            let message = "from 1.0.0-M1 on, DL4J takes the examples of [batch, features, time] for its channels; it needs the preprocessors that fold time into the batch";
            return Err(Error::new(Code::Unsupported, message));
        }
        let channels = self.channels_of(rank);
        let fits = rank > 1 && agree(channels.count(&dims), Some(self.size));
        inputs.require(fits, format_args!("{} channels", self.size))?;
        dims[channels.axis(rank)] = Some(self.size);
        Ok(dims)
    }

    fn turning_point(&self, rank: Option<usize>) -> Option<TurningPoint> {
        if rank == Some(3) {
            return Some(TurningPoint::impassable(Release::M1));
        }
        self.spread.and(self.stored_epsilon).map(|_| TurningPoint::passable(Release::Beta2))
    }

    fn convert(&self, conversion: &mut Conversion<'_>) {
        let Some(spread) = self.spread else {
            return conversion.refuse("was saved without its statistics");
        };
        if let Some(epsilon) = self.stored_epsilon {
            conversion.rewrite(
                "var",
                Rewrite::Subtract(epsilon),
                "epsilon is taken out of its variance, as later releases add it again",
            );
        }
        // DL4J goes by the list of variables, and for a wrapped layer by the key.
        conversion.set("useLogStd", spread == Spread::Log10Deviation);
        conversion.edits.variables.push(spread.key());
    }
}

/// `x / (bias + alpha * S) ^ beta`, with `S` the sum of squares over the nearby channels.
#[derive(Clone, Debug)]
pub struct LocalResponse {
    pub bias: f64,
    /// How many channels on each side count.
    pub reach: usize,
    pub alpha: f64,
    pub beta: f64,
    pub channels: Channels,
}

impl Operation for LocalResponse {
    fn parse(source: Source<'_>) -> Result<Option<Self>> {
        if source.name != "LocalResponseNormalization" {
            return Ok(None);
        }
        let width = source.number("n").unwrap_or(5.0);
        Ok(Some(Self {
            bias: source.number("k").unwrap_or(2.0),
            reach: usize::from((width / 2.0) as u16),
            alpha: source.number("alpha").unwrap_or(1e-4),
            beta: source.number("beta").unwrap_or(0.75),
            channels: source.spatial_channels(),
        }))
    }

    fn parameters(&self) -> Vec<Spec> {
        Vec::new()
    }

    fn expects(&self, _slot: usize, after: Option<Dims>) -> Option<Dims> {
        Some(self.channels.passed_back(after, 2))
    }

    fn output(&self, inputs: Inputs<'_>) -> Result<Dims> {
        inputs.of_rank(4)
    }
}

/// `x / max(norm(x), epsilon)`
#[derive(Clone, Debug)]
pub struct L2Normalize {
    /// Empty for all but the batch.
    pub(in crate::network) stated_axes: Vec<usize>,
    pub epsilon: f64,
}

impl L2Normalize {
    /// The axes of the norm in an input of this rank.
    pub fn axes(&self, rank: usize) -> Vec<usize> {
        if self.stated_axes.is_empty() {
            return (1..rank).collect();
        }
        (0..rank).filter(|axis| self.stated_axes.contains(axis)).collect()
    }
}

impl Operation for L2Normalize {
    fn parse(source: Source<'_>) -> Result<Option<Self>> {
        if source.name != "L2NormalizeVertex" {
            return Ok(None);
        }
        let epsilon = source.number("eps").unwrap_or(1e-8);
        Ok(Some(Self { stated_axes: source.axes("dimension")?, epsilon }))
    }

    fn parameters(&self) -> Vec<Spec> {
        Vec::new()
    }

    fn expects(&self, _slot: usize, after: Option<Dims>) -> Option<Dims> {
        after
    }

    fn output(&self, inputs: Inputs<'_>) -> Result<Dims> {
        let input = inputs.only()?;
        let rank = input.len();
        let has_axes = rank > 1 && self.stated_axes.iter().all(|&axis| axis < rank);
        inputs.require(has_axes, format_args!("the axes {:?}", self.stated_axes))?;
        if !self.axes(rank).into_iter().eq(1..rank) {
            let message = "DL4J divides each example by one number, so its result is not defined for a norm over only some axes";
            return Err(Error::new(Code::Unsupported, message));
        }
        Ok(input.clone())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::network::testing::{converted, output, parameters, refusal, unit, unit_of};

    #[test]
    fn the_vectors_depend_on_the_settings_and_the_release() {
        let layer =
            |release, settings| parameters(&unit_of(release, "BatchNormalization", settings));
        assert_eq!(layer(Release::V0_5_0, json!({ "nout": 2 })), "gamma[2] beta[2]");
        let locked = json!({ "nout": 2, "lockGammaBeta": true, "useLogStd": true });
        assert_eq!(layer(Release::M2_1, locked), "mean[2] log10stdev[2]");
    }

    #[test]
    fn sequences_need_their_channels_last_from_m1_on() {
        let layer =
            |format| unit("BatchNormalization", json!({ "nout": 3, "cnn2DFormat": format }));
        assert_eq!(output(&layer("NHWC"), &[&[2, 5, 3]]).unwrap(), "[2, 5, 3]");
        assert!(refusal(&layer("NCHW"), &[&[3, 3, 5]]).contains("takes the examples"));
    }

    #[test]
    fn an_old_variance_loses_its_epsilon() {
        let settings = json!({ "nout": 2, "eps": 0.5 });
        let (_, edits) = converted(Release::V0_9_1, Release::M2_1, "BatchNormalization", settings);
        assert!(matches!(edits.rewrites[..], [("var", Rewrite::Subtract(0.5))]));
    }
}
