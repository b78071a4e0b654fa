//! Floats as Java prints them.

use std::io::Write;

/// Appends `Float.toString` or `Double.toString` of a number: `0.001`, `1.0E-4`, `1.0E7`, `NaN`.
///
/// The digits are the shortest that read back exactly; Java before 19 sometimes prints more.
pub fn push_number<F: zmij::Float + Into<f64>>(out: &mut Vec<u8>, value: F) {
    let wide: f64 = value.into();
    if wide.is_nan() {
        out.extend(b"NaN");
    } else if wide == f64::INFINITY {
        out.extend(b"Infinity");
    } else if wide == f64::NEG_INFINITY {
        out.extend(b"-Infinity");
    } else if wide == 0.0 || (1e-3..1e7).contains(&wide.abs()) {
        // In this range the two layouts agree.
        out.extend(zmij::Buffer::new().format_finite(value).as_bytes());
    } else {
        push_scientific(out, value, 1);
    }
}

/// A finite number that is not zero as `d.dddE-4`, its shortest digits padded to `decimals`.
pub fn scientific<F: zmij::Float>(value: F, decimals: usize) -> Vec<u8> {
    let mut text = Vec::new();
    push_scientific(&mut text, value, decimals);
    text
}

fn push_scientific<F: zmij::Float>(out: &mut Vec<u8>, value: F, decimals: usize) {
    let mut buffer = zmij::Buffer::new();
    let text = buffer.format_finite(value);
    let (sign, text) = text.split_at(usize::from(text.starts_with('-')));
    let (mantissa, exponent) = text.split_once('e').unwrap_or((text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));

    let all_digits = whole.bytes().chain(fraction.bytes());
    let leading_zeros = all_digits.clone().take_while(|&digit| digit == b'0').count();
    let places_moved = whole.len() as isize - 1 - leading_zeros as isize;
    let exponent = exponent.parse::<isize>().unwrap_or_default() + places_moved;

    let mut digits = all_digits.skip(leading_zeros);
    out.extend(sign.as_bytes());
    out.extend([digits.next().unwrap_or(b'0'), b'.']);
    let fraction_start = out.len();
    out.extend(digits);
    while out.pop_if(|digit| *digit == b'0').is_some() {}
    out.resize(out.len().max(fraction_start + decimals), b'0');

    // Writing to a vector cannot fail.
    drop(write!(out, "E{exponent}"));
}

#[cfg(test)]
mod tests {
    use super::push_number;

    fn text<F: zmij::Float + Into<f64>>(value: F) -> String {
        let mut out = Vec::new();
        push_number(&mut out, value);
        String::from_utf8(out).unwrap()
    }

    #[test]
    fn numbers_print_as_in_java() {
        let doubles = [
            0.0,
            -0.0,
            1.0,
            0.001,
            0.000_99,
            1e-4,
            9_999_999.0,
            1e7,
            -1.25e300,
            f64::from(0.1_f32),
            f64::NEG_INFINITY,
        ];
        let expected = "0.0 -0.0 1.0 0.001 9.9E-4 1.0E-4 9999999.0 1.0E7 -1.25E300 0.10000000149011612 -Infinity";
        assert_eq!(doubles.map(text).join(" "), expected);
        assert_eq!(
            [0.1_f32, f32::MAX, 1.5e10, f32::NAN].map(text).join(" "),
            "0.1 3.4028235E38 1.5E10 NaN"
        );
    }
}
