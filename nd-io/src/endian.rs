//! Byte order, and swapping values in bulk.

use multiversion::multiversion;

/// The byte order of stored values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Endian {
    /// Java's order.
    Big,
    /// The order of nearly every processor.
    Little,
}

impl Endian {
    /// Whether values of `size` bytes are stored as this machine holds them.
    pub(crate) fn is_native(self, size: usize) -> bool {
        size == 1 || (self == Self::Big) == cfg!(target_endian = "big")
    }

    /// Turns values of `size` bytes from this order to the machine's, or back.
    pub(crate) fn convert(self, bytes: &mut [u8], size: usize) {
        if !self.is_native(size) {
            swap_each(bytes, size);
        }
    }
}

#[multiversion(targets("x86_64+avx2", "x86_64+ssse3"))]
fn swap_each(bytes: &mut [u8], size: usize) {
    macro_rules! swap {
        ($word:ty) => {
            for value in bytes.as_chunks_mut().0 {
                *value = <$word>::from_be_bytes(*value).to_le_bytes();
            }
        };
    }
    match size {
        2 => swap!(u16),
        4 => swap!(u32),
        _ => swap!(u64),
    }
}

#[cfg(test)]
mod tests {
    use super::swap_each;

    #[test]
    fn swapping_equals_reversing_each_value() {
        for size in [2, 4, 8] {
            let mut swapped: Vec<u8> = (0..=255).cycle().take(size * 131).collect();
            let mut reversed = swapped.clone();
            swap_each(&mut swapped, size);
            for value in reversed.chunks_mut(size) {
                value.reverse();
            }
            assert_eq!(swapped, reversed);
        }
    }
}
