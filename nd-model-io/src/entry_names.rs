//! The names of the entries in a model zip.

pub(crate) const CONFIGURATION: &str = "configuration.json";
pub(crate) const COEFFICIENTS: &str = "coefficients.bin";
pub(crate) const NO_PARAMS: &str = "noParams.marker";
pub(crate) const UPDATER_STATE: &str = "updaterState.bin";
/// The Java-serialized updater of 0.4.0.
pub(crate) const OLD_UPDATER: &str = "updater.bin";
pub(crate) const NORMALIZER: &str = "normalizer.bin";

/// The folder in which `addObjectToFile` puts its entries.
pub(crate) const OBJECTS: &str = "objects";

/// In the order in which DL4J writes them.
pub(crate) const USUAL_ENTRIES: [&str; 7] = [
    CONFIGURATION,
    COEFFICIENTS,
    NO_PARAMS,
    UPDATER_STATE,
    OLD_UPDATER,
    "preprocessor.bin",
    NORMALIZER,
];

/// Whether a model cannot do without the entry.
pub(crate) fn is_essential(name: &str) -> bool {
    [CONFIGURATION, COEFFICIENTS, NO_PARAMS].contains(&name)
}

pub(crate) fn is_vector(name: &str) -> bool {
    [COEFFICIENTS, UPDATER_STATE].contains(&name)
}

pub(crate) fn is_updater(name: &str) -> bool {
    [UPDATER_STATE, OLD_UPDATER].contains(&name)
}

pub(crate) fn is_normalizer(name: &str) -> bool {
    name.eq_ignore_ascii_case(NORMALIZER)
}
