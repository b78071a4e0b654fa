//! The ways of training that releases up to 1.0.0-beta3 have, and later ones lack.

use serde_json::Value;

use super::main_conf;
use super::report::Report;
use super::steps::{Division, Normalization};
use crate::config::dialect::drop_keys;
use crate::config::fields::Fields;
use crate::training::Group;
use crate::{Configuration, Layer};

pub(super) fn of_network(source: &Configuration, report: &mut Report) {
    let json = Fields(&source.parsed.json);
    let conf = main_conf(json.0);

    if let Some(count) = conf.number("numIterations").filter(|&count| count > 1.0) {
        report.network_differs(format!(
            "iterations({count}) is gone, so fit takes one step for each batch; fit each {count} times"
        ));
    }

    let is_before_1_0 = conf.get("numIterations").is_some();
    if is_before_1_0 && json.text("backpropType") == Some("TruncatedBPTT") {
        report.network_differs(
            "truncated backpropagation through time takes other steps than it did before 1.0.0",
        );
    }

    if !json.flag("backprop", true) {
        report.network_differs("backprop(false) is gone, so fit now trains with the labels");
    }

    // In 1.0.0 pretraining is a call of its own.
    let fit_pretrains = json.flag("pretrain", false) && is_before_1_0;
    for layer in source.layers().filter(|_| fit_pretrains) {
        if layer.parameters().iter().any(|parameter| parameter.is_pretraining) {
            report.differs("fit no longer pretrains; call pretrain first", layer);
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
    let is_before_1_0 = conf.get("learningRateByParam").is_some();
    let has_dropout = fields.object("idropout").is_some();

    // Up to 0.7.2, which is the last to write `biasL1`, AdaDelta has no default for this.
    let lacks_rho = fields.text("updater") == Some("ADADELTA") && fields.number("rho").is_none();
    if lacks_rho && fields.0.get("biasL1").is_some() && Group::Weights.is_trained_in(layer) {
        report.differs("AdaDelta ran with a rho of NaN, and now has the default, 0.95", layer);
    }

    let algorithm = conf.text("optimizationAlgo");
    let searches_line = algorithm.is_some_and(|name| name != "STOCHASTIC_GRADIENT_DESCENT");
    let has_l1 = ["l1", "l1Bias"].iter().any(|key| fields.number(key) > Some(0.0));
    if searches_line && has_l1 && conf.flag("useRegularization", true) {
        report.differs("L1 has another weight in the score, which the line search goes by", layer);
    }

    match fields.builtin() {
        "SubsamplingLayer" | "Subsampling1DLayer" | "ActivationLayer" if has_dropout => {
            let difference =
                "this kind of layer now ignores its dropout; put a DropoutLayer before it";
            report.differs(difference, layer);
        }
        "LSTM" | "GravesLSTM" | "GravesBidirectionalLSTM" if is_before_1_0 => {
            if fields.object("weightNoise").is_some() {
                report.differs("DropConnect now drops recurrent weights too", layer);
            }
            if has_dropout {
                drop_keys(settings, "idropout");
                report.changed("dropout is removed, since the old release ignored it here", layer);
            }
        }
        "BatchNormalization" if Normalization::of(fields) != Normalization::None => {
            let is_before_beta3 = conf.0.get("l1ByParam").is_some();
            if Group::Weights.is_trained_in(layer)
                && (is_before_beta3 || division != Division::None)
            {
                let difference = "gradient normalization acts otherwise on the running mean and variance, which count as part of the gradient";
                report.differs(difference, layer);
            }
        }
        _ => {}
    }
}
