//! Numbers held as the sum of two `f64`, for sums that lose nothing that an `f64` result could show.

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Wide {
    pub high: f64,
    pub low: f64,
}

impl Wide {
    /// The exact sum, by Knuth's method.
    #[inline]
    pub fn sum(a: f64, b: f64) -> Self {
        let high = a + b;
        let b_taken = high - a;
        Self { high, low: (a - (high - b_taken)) + (b - b_taken) }
    }

    /// The exact product.
    #[inline]
    pub fn product(a: f64, b: f64) -> Self {
        let high = a * b;
        Self { high, low: a.mul_add(b, -high) }
    }

    pub fn plus(self, term: Self) -> Self {
        let sum = Self::sum(self.high, term.high);
        if sum.high.is_finite() {
            Self::sum(sum.high, sum.low + self.low + term.low)
        } else {
            sum.high.into()
        }
    }

    pub fn minus(self, term: Self) -> Self {
        self.plus(Self { high: -term.high, low: -term.low })
    }

    #[inline]
    pub fn over(self, divisor: f64) -> Self {
        let high = self.high / divisor;
        if !high.is_finite() {
            return high.into();
        }

        let remainder = self.minus(Self::product(high, divisor));
        Self::sum(high, remainder.high / divisor)
    }
}

impl From<f64> for Wide {
    fn from(high: f64) -> Self {
        Self { high, low: 0.0 }
    }
}

#[cfg(test)]
mod tests {
    use super::Wide;

    #[test]
    fn a_small_term_survives_a_large_one() {
        let large = Wide::from(1e20);
        assert_eq!(large.plus(3.0.into()).minus(large), Wide::from(3.0));
        assert_eq!(Wide::sum(4e20, 2.0).over(4.0), Wide { high: 1e20, low: 0.5 });
    }

    #[test]
    fn infinity_leaves_no_nan_behind() {
        let infinite = Wide::from(f64::INFINITY);
        assert_eq!(infinite.plus(1.0.into()).over(2.0), infinite);
    }
}
