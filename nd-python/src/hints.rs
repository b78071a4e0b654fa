//! The library's hints, worded with this package's keyword arguments.

use nd_files::nd_core::{Hint, Setting};

/// `decimal="comma" reads it as one column`
pub fn word(hint: &Hint) -> String {
    format!("{} {}", argument(hint), hint.effect())
}

fn argument(hint: &Hint) -> String {
    let name = hint.setting().name();
    match (hint.setting(), hint.value()) {
        // These belong to another call than the one that met the fault.
        (Setting::StripUpdater, _) => "`model.updater_state = None`".to_owned(),
        (Setting::Weights, _) => "`Model(config, params)`".to_owned(),

        (Setting::NoHeader, _) => "header=False".to_owned(),
        (Setting::NoNormalizer, _) => "normalize=False".to_owned(),
        (Setting::Layer, None) => "layers=...".to_owned(),
        (Setting::Layer, Some(value)) => format!("layers={value:?}"),
        (Setting::InputFormat, _) => "from_=...".to_owned(),
        (Setting::Limit, Some(value)) => {
            let (limit, amount) = value.split_once('=').unwrap_or((value, "N"));
            format!("max={{{limit:?}: {amount}}}")
        }
        (Setting::Range, Some(value)) => format!("{name}=({})", value.replace(',', ", ")),
        (_, Some(value)) if value.parse::<u64>().is_ok() => format!("{name}={value}"),
        (_, Some(value)) => format!("{name}={value:?}"),
        (setting, None) if is_switch(setting) => format!("{name}=True"),
        (_, None) => format!("{name}=..."),
    }
}

fn is_switch(setting: Setting) -> bool {
    matches!(
        setting,
        Setting::Escape
            | Setting::ExternalData
            | Setting::Force
            | Setting::Header
            | Setting::JsonBase64
            | Setting::Lenient
            | Setting::OneHot
            | Setting::Salvage
            | Setting::Sequences
            | Setting::Updater
    )
}
