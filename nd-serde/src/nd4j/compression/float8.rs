//! ND4J's 8-bit float: a sign, three bits of exponent and four of mantissa.

const SIGN: u8 = 0x80;
const INFINITY: u8 = 0x70;

pub(super) fn decode(bits: u8) -> f64 {
    let exponent = i32::from((bits >> 4) & 7);
    let mantissa = f64::from(bits & 15);
    let magnitude = match exponent {
        0 => mantissa / 64.0,
        7 if mantissa == 0.0 => f64::INFINITY,
        7 => f64::NAN,
        _ => (1.0 + mantissa / 16.0) * 2_f64.powi(exponent - 3),
    };
    if bits & SIGN == 0 { magnitude } else { -magnitude }
}

/// Rounds to nearest, ties to even. Too large a value becomes infinity.
pub(super) fn encode(value: f64) -> u8 {
    if value.is_nan() {
        return !SIGN;
    }
    let exponent = (1..7).rfind(|&exponent| value.abs() >= 2_f64.powi(exponent - 3)).unwrap_or(1);
    let steps = (value.abs() * 2_f64.powi(7 - exponent)).round_ties_even();
    let magnitude = (f64::from(exponent - 1) * 16.0 + steps).min(INFINITY.into()) as u8;
    if value.is_sign_negative() { SIGN | magnitude } else { magnitude }
}

#[cfg(test)]
mod tests {
    use super::{decode, encode};

    #[test]
    fn every_number_encodes_to_its_own_bits() {
        for bits in (0..=255).filter(|&bits| !decode(bits).is_nan()) {
            assert_eq!(encode(decode(bits)), bits);
        }
    }

    #[test]
    fn other_values_go_to_the_nearest() {
        let nearest = |value| decode(encode(value));
        assert_eq!(
            [0.007, 0.008, 1.03, 1.04, 15.7].map(nearest),
            [0.0, 1.0 / 64.0, 1.0, 1.0625, 15.5]
        );
        assert_eq!(nearest(-300.7), f64::NEG_INFINITY);
        assert!(nearest(f64::NAN).is_nan());
    }
}
