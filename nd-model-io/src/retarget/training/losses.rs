//! The ways of training that releases up to 1.0.0-beta3 have, and later ones lack.

use serde_json::Value;

use super::report::Report;
use super::steps::{Division, Normalization};
use crate::json::dialect::{OldLayer, OldNetwork};
use crate::json::{Fields, drop_keys};
use crate::training::Group;
use crate::{Configuration, Layer};

pub(super) fn of_network(source: &Configuration, report: &mut Report) {
    let network = OldNetwork::of(source.document());
    let is_before_1_0 = network.iterations.is_some();

    if let Some(count) = network.iterations.filter(|&count| count > 1.0) {
        report.network_differs(format!(
            "iterations({count}) is gone, so fit takes one step for each batch; fit each {count} times"
        ));
    }
    if is_before_1_0 && network.truncates_time {
        report.network_differs(
            "truncated backpropagation through time takes other steps than it did before 1.0.0",
        );
    }
    if !network.backpropagates {
        report.network_differs("backprop(false) is gone, so fit now trains with the labels");
    }

    // In 1.0.0 pretraining is a call of its own.
    if is_before_1_0 && network.pretrains {
        for layer in source.layers() {
            if layer.parameters().iter().any(|parameter| parameter.is_pretraining) {
                report.differs("fit no longer pretrains; call pretrain first", layer);
            }
        }
    }
}

pub(super) fn of_layer(
    layer: Layer<'_>,
    conf: Fields<'_>,
    settings: &mut Value,
    division: Division,
    report: &mut Report,
) {
    if layer.is_frozen() {
        return;
    }
    let fields = Fields(settings);
    let old = OldLayer { conf, settings: fields };
    let has_dropout = fields.object("idropout").is_some();

    if old.lacks_rho() && Group::Weights.is_trained_in(layer) {
        report.differs("AdaDelta ran with a rho of NaN, and now has the default, 0.95", layer);
    }

    let algorithm = conf.text("optimizationAlgo");
    let searches_line = algorithm.is_some_and(|name| name != "STOCHASTIC_GRADIENT_DESCENT");
    if searches_line && old.has_l1() {
        report.differs("L1 has another weight in the score, which the line search goes by", layer);
    }

    match fields.builtin() {
        "SubsamplingLayer" | "Subsampling1DLayer" | "ActivationLayer" if has_dropout => {
            let difference =
                "this kind of layer now ignores its dropout; put a DropoutLayer before it";
            report.differs(difference, layer);
        }
        "LSTM" | "GravesLSTM" | "GravesBidirectionalLSTM" if old.is_before_1_0() => {
            if fields.object("weightNoise").is_some() {
                report.differs("DropConnect now drops recurrent weights too", layer);
            }
            if has_dropout {
                drop_keys(settings, "idropout");
                report.changed("dropout is removed, since the old release ignored it here", layer);
            }
        }
        "BatchNormalization" if Normalization::of(fields) != Normalization::None => {
            let acts_otherwise = old.is_before_beta3() || division != Division::None;
            if acts_otherwise && Group::Weights.is_trained_in(layer) {
                let difference = "gradient normalization acts otherwise on the running mean and variance, which count as part of the gradient";
                report.differs(difference, layer);
            }
        }
        // From 1.0.0 on, this class never looks at its updater for biases.
        "CenterLossOutputLayer" if fields.object("biasUpdater").is_some() => {
            if old.is_before_1_0() {
                let difference = "a center loss layer now trains its bias at the weights' learning rate, and no longer at one of its own";
                report.differs(difference, layer);
            }
            drop_keys(settings, "biasUpdater");
        }
        _ => {}
    }
}
