//! Numbers in JSON.

use nd_core::Scalar;
use serde_json::Value;

/// JSON has no number for what is not finite, so that is a string, as DL4J writes it.
pub fn json_number(value: f64) -> Value {
    match value {
        f64::INFINITY => "Infinity".into(),
        f64::NEG_INFINITY => "-Infinity".into(),
        _ if value.is_nan() => "NaN".into(),
        _ => value.into(),
    }
}

/// Like [`json_number`], but booleans and integers stay exact.
pub fn json_scalar(value: Scalar) -> Value {
    match value {
        Scalar::Bool(value) => value.into(),
        Scalar::Int(value) => value.into(),
        Scalar::UInt(value) => value.into(),
        float => json_number(float.to_f64()),
    }
}
