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
    pub fn product(a: f64, b: f64) -> Self {
        let high = a * b;
        Self { high, low: a.mul_add(b, -high) }
    }

    pub fn plus(self, other: Self) -> Self {
        let sum = Self::sum(self.high, other.high);
        if sum.high.is_finite() {
            Self::sum(sum.high, sum.low + self.low + other.low)
        } else {
            sum.high.into()
        }
    }

    pub fn minus(self, other: Self) -> Self {
        self.plus(Self { high: -other.high, low: -other.low })
    }

    pub fn over(self, divisor: f64) -> Self {
        let high = self.high / divisor;
        if high.is_finite() {
            Self::sum(high, self.minus(Self::product(high, divisor)).high / divisor)
        } else {
            high.into()
        }
    }
}

impl From<f64> for Wide {
    fn from(high: f64) -> Self {
        Self { high, low: 0.0 }
    }
}
