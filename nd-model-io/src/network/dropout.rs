//! The noise that a layer puts on its input while it is trained.

use nd_core::Release;

use super::Op;
use super::layers::dense::DenseKind;
use super::layers::recurrent::Cell;
use super::source::Source;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dropout {
    /// Keeps each value with this probability.
    Values(f64),
    /// Keeps each index of the second axis with this probability, whatever the format.
    Channels(f64),
    /// Keeps each value with this probability, and also the mean and the variance after a SELU.
    Alpha(f64),
    /// Multiplies by normal noise of mean 1 and this deviation.
    GaussianFactor(f64),
    /// Adds normal noise of this deviation.
    GaussianTerm(f64),
}

impl Dropout {
    /// `None` also for a user's class, and for a strength that follows a schedule.
    pub(super) fn parse(layer: Source<'_>, op: &Op) -> Option<Self> {
        let settings = layer.object("idropout").filter(|_| is_applied(layer, op))?;
        let share = |key| settings.number(key).filter(|&share| share > 0.0 && share < 1.0);
        match settings.builtin() {
            "Dropout" => share("p").map(Self::Values),
            "SpatialDropout" => share("p").map(Self::Channels),
            "AlphaDropout" => share("p").map(Self::Alpha),
            "GaussianDropout" => {
                share("rate").map(|rate| Self::GaussianFactor((rate / (1.0 - rate)).sqrt()))
            }
            "GaussianNoise" => {
                let deviation = settings.number("stddev").filter(|number| number.is_normal());
                deviation.map(Self::GaussianTerm)
            }
            _ => None,
        }
    }
}

/// A network's default reaches every layer's JSON, but only some classes act on it.
fn is_applied(layer: Source<'_>, op: &Op) -> bool {
    match op {
        Op::Dense(dense) => !matches!(dense.kind, DenseKind::AutoEncoder { .. }),
        Op::Recurrent(recurrent) => {
            recurrent.cell != Cell::GravesBidirectional && !layer.is_before(Release::Alpha)
        }
        Op::Activate(_) => layer.name == "DropoutLayer",
        Op::Pooling(pooling) => pooling.window.rank() == 3,
        Op::OneClass(_)
        | Op::Multiply(_)
        | Op::PRelu(_)
        | Op::Convolution(_)
        | Op::Upsample(_)
        | Op::SpaceToDepth(_)
        | Op::SpaceToBatch(_)
        | Op::Repeat(_) => true,
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::network::testing::{class, unit_of};

    fn of(release: Release, layer: &str, kind: &str, settings: Value) -> Option<Dropout> {
        let dropout = class(&format!("dropout.{kind}"), settings);
        unit_of(release, layer, json!({ "nin": 2, "nout": 2, "idropout": dropout })).dropout
    }

    #[test]
    fn each_kind_has_its_strength() {
        let dense = |kind, settings| of(Release::LATEST, "DenseLayer", kind, settings);
        assert_eq!(dense("Dropout", json!({ "p": 0.8 })), Some(Dropout::Values(0.8)));
        assert_eq!(dense("SpatialDropout", json!({ "p": 0.8 })), Some(Dropout::Channels(0.8)));
        assert_eq!(dense("AlphaDropout", json!({ "p": 0.8 })), Some(Dropout::Alpha(0.8)));
        let factor = dense("GaussianDropout", json!({ "rate": 0.2 }));
        assert_eq!(factor, Some(Dropout::GaussianFactor(0.5)));
        let term = dense("GaussianNoise", json!({ "stddev": 2.0 }));
        assert_eq!(term, Some(Dropout::GaussianTerm(2.0)));

        for kept in [json!(1.0), json!(-1.0), json!("NaN")] {
            assert_eq!(dense("Dropout", json!({ "p": kept })), None);
        }
    }

    #[test]
    fn a_layer_that_ignores_its_dropout_has_none() {
        let half = |release, layer| of(release, layer, "Dropout", json!({ "p": 0.5 }));
        assert_eq!(half(Release::LATEST, "LSTM"), Some(Dropout::Values(0.5)));
        assert_eq!(half(Release::V0_9_1, "LSTM"), None);
        assert_eq!(half(Release::LATEST, "DropoutLayer"), Some(Dropout::Values(0.5)));
        for layer in ["ActivationLayer", "BatchNormalization", "EmbeddingLayer", "AutoEncoder"] {
            assert_eq!(half(Release::LATEST, layer), None, "{layer}");
        }
    }
}
