//! What a fit keeps of one feature, and the loops that take it from rows of values.

use multiversion::multiversion;
use prefetch_index::prefetch_index;

use super::wide::Wide;

/// Rows that are summed in plain `f64` before they join the wide sums.
const BLOCK_ROWS: usize = 512;
/// Two and eight are slower.
const ROWS_AT_ONCE: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Summary {
    pub count: f64,
    pub sum: Wide,
    /// The sum of squared distances from the mean.
    pub spread: Wide,
    pub min: f64,
    pub max: f64,
    pub has_nan: bool,
}

impl Summary {
    pub const EMPTY: Self = Self {
        count: 0.0,
        sum: Wide { high: 0.0, low: 0.0 },
        spread: Wide { high: 0.0, low: 0.0 },
        min: f64::INFINITY,
        max: f64::NEG_INFINITY,
        has_nan: false,
    };

    #[inline]
    pub fn mean(&self) -> Wide {
        self.sum.over(self.count)
    }

    /// Chan, Golub and LeVeque's rule for joining two spreads.
    #[expect(clippy::inline_always, reason = "it must get the caller's instructions")]
    #[inline(always)]
    pub fn merge(&mut self, addition: &Self) {
        let count = self.count + addition.count;
        if self.count > 0.0 && addition.count > 0.0 {
            let apart = addition.mean().minus(self.mean()).high;
            let weight = self.count * addition.count / count;
            self.spread = self.spread.plus(Wide::from(apart * apart * weight));
        }

        self.count = count;
        self.sum = self.sum.plus(addition.sum);
        self.spread = self.spread.plus(addition.spread);
        self.min = self.min.min(addition.min);
        self.max = self.max.max(addition.max);
        self.has_nan |= addition.has_nan;
    }

    fn of_moments(count: f64, sum: Wide, spread: Wide) -> Self {
        Self { count, sum, spread, has_nan: sum.high.is_nan(), ..Self::EMPTY }
    }
}

/// A type that is summed as it is. Others are cast to `f64` first.
pub(super) trait Summand: nd_core::Element + Into<f64> {
    /// Adds the sums of rows that each have a value per summary.
    fn add_moments(rows: &[Self], summaries: &mut [Summary]);
}

/// `f64` has 29 bits to spare here, so one pass around the block's first row is enough.
impl Summand for f32 {
    fn add_moments(rows: &[f32], summaries: &mut [Summary]) {
        let width = summaries.len();
        for block in rows.chunks(BLOCK_ROWS * width) {
            let origins: Vec<f64> = block[..width]
                .iter()
                .map(|&first| if first.is_finite() { first.into() } else { 0.0 })
                .collect();
            let mut sums = vec![0.0; width];
            let mut squares = vec![0.0; width];
            sum_around(block, &origins, &mut sums, &mut squares);

            let count = (block.len() / width) as f64;
            merge_sums(count, &origins, &sums, &squares, summaries);
        }
    }
}

/// Without the instruction, each exact product is a call of the system's library.
#[multiversion(targets("x86_64+avx2+fma"))]
fn merge_sums(
    count: f64,
    origins: &[f64],
    sums: &[f64],
    squares: &[f64],
    summaries: &mut [Summary],
) {
    for (feature, summary) in summaries.iter_mut().enumerate() {
        let sum = Wide::product(origins[feature], count).plus(sums[feature].into());
        let spread = squares[feature] - sums[feature] * sums[feature] / count;
        summary.merge(&Summary::of_moments(count, sum, spread.into()));
    }
}

/// Adds several rows to a column's sums before it stores them, in the order of one row at a time.
/// With the prefetching, that nearly halves the time of a fit.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn sum_around(block: &[f32], origins: &[f64], sums: &mut [f64], squares: &mut [f64]) {
    let width = origins.len();
    let mut groups = block.chunks_exact(ROWS_AT_ONCE * width);
    for group in &mut groups {
        prefetch_beyond(group);
        add_rows::<ROWS_AT_ONCE>(group, origins, sums, squares);
    }
    for row in groups.remainder().chunks_exact(width) {
        add_rows::<1>(row, origins, sums, squares);
    }
}

/// The processor does not see by itself that rows which are read side by side lie end to end.
#[inline]
fn prefetch_beyond(values: &[f32]) {
    const VALUES_AHEAD: usize = 2048;
    const VALUES_IN_CACHE_LINE: usize = 16;

    for offset in (0..values.len()).step_by(VALUES_IN_CACHE_LINE) {
        prefetch_index(values, VALUES_AHEAD + offset);
    }
}

#[expect(clippy::inline_always, reason = "it must get the caller's vector instructions")]
#[inline(always)]
fn add_rows<const COUNT: usize>(
    rows: &[f32],
    origins: &[f64],
    sums: &mut [f64],
    squares: &mut [f64],
) {
    let width = origins.len();
    let rows: [&[f32]; COUNT] = std::array::from_fn(|row| &rows[row * width..][..width]);
    let (sums, squares) = (&mut sums[..width], &mut squares[..width]);
    for column in 0..width {
        for row in rows {
            let distance = f64::from(row[column]) - origins[column];
            sums[column] += distance;
            squares[column] += distance * distance;
        }
    }
}

/// With no bits to spare, this takes two passes and carries every rounding error along.
impl Summand for f64 {
    fn add_moments(rows: &[f64], summaries: &mut [Summary]) {
        let width = summaries.len();
        for block in rows.chunks(BLOCK_ROWS * width) {
            let count = (block.len() / width) as f64;
            let sums = sum_carrying(block, width, |x, _| x);
            let means: Vec<_> = sums.iter().map(|sum| sum.over(count)).collect();
            let spreads = sum_carrying(block, width, |x, feature| {
                (x - means[feature].high - means[feature].low).powi(2)
            });
            for (feature, summary) in summaries.iter_mut().enumerate() {
                summary.merge(&Summary::of_moments(count, sums[feature], spreads[feature]));
            }
        }
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn sum_carrying<F: Fn(f64, usize) -> f64>(block: &[f64], width: usize, term: F) -> Vec<Wide> {
    let mut highs = vec![0.0; width];
    let mut lows = vec![0.0; width];
    for row in block.chunks_exact(width) {
        for (feature, ((&x, high), low)) in row.iter().zip(&mut highs).zip(&mut lows).enumerate() {
            let sum = Wide::sum(*high, term(x, feature));
            *high = sum.high;
            *low += sum.low;
        }
    }
    highs
        .into_iter()
        .zip(lows)
        .map(|(high, low)| if high.is_finite() { Wide::sum(high, low) } else { high.into() })
        .collect()
}

/// Adds the extremes of rows that each have a value per summary. NaN is passed over, as in DL4J.
pub(super) fn add_extremes<T: Summand>(rows: &[T], summaries: &mut [Summary]) {
    for row in rows.chunks_exact(summaries.len()) {
        for (&x, summary) in row.iter().zip(&mut *summaries) {
            let x: f64 = x.into();
            summary.min = if x < summary.min { x } else { summary.min };
            summary.max = if x > summary.max { x } else { summary.max };
            summary.has_nan |= x.is_nan();
            summary.count += 1.0;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_in_groups_give_the_bits_of_one_row_at_a_time() {
        const WIDTH: usize = 13;
        let block: Vec<_> = nd_testkit::noise(1).take(11 * WIDTH).map(|x| x as f32).collect();
        let origins: Vec<_> = nd_testkit::noise(2).take(WIDTH).collect();
        let mut sums = [0.0; WIDTH];
        let mut squares = [0.0; WIDTH];
        sum_around(&block, &origins, &mut sums, &mut squares);

        for column in 0..WIDTH {
            let values = block.iter().skip(column).step_by(WIDTH);
            let distances = values.map(|&x| f64::from(x) - origins[column]);
            assert_eq!(sums[column], distances.clone().sum::<f64>());
            assert_eq!(squares[column], distances.map(|x| x * x).sum::<f64>());
        }
    }
}
