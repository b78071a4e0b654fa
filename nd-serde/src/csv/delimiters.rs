//! Finding the delimiters in a line, 64 bytes at a time.
//!
//! They lie so close together that a search for each would mostly be starting up.

const BLOCK: usize = 64;

/// Gives the position of each. A space stands for a tab too.
#[inline]
pub(super) fn for_each_delimiter(line: &[u8], delimiter: u8, mut visit: impl FnMut(usize)) {
    let alternative = if delimiter == b' ' { b'\t' } else { delimiter };
    let mut visit_block = |block: &[u8; BLOCK], start: usize| {
        let mut bits =
            to_bits(block.map(|byte| u8::from(byte == delimiter || byte == alternative)));
        while bits != 0 {
            visit(start + bits.trailing_zeros() as usize);
            bits &= bits - 1;
        }
    };

    let (blocks, rest) = line.as_chunks();
    for (index, block) in blocks.iter().enumerate() {
        visit_block(block, index * BLOCK);
    }
    // A delimiter is ASCII.
    let mut padded = [u8::MAX; BLOCK];
    padded[..rest.len()].copy_from_slice(rest);
    visit_block(&padded, line.len() - rest.len());
}

/// From bytes that are 0 or 1. A product gathers eight of them in its highest byte.
#[inline]
fn to_bits(flags: [u8; BLOCK]) -> u64 {
    let gather =
        |&flags: &[u8; 8]| u64::from_le_bytes(flags).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    flags.as_chunks().0.iter().rev().fold(0, |bits, flags| bits << 8 | gather(flags))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blocks_give_what_a_look_at_each_byte_does() {
        let bytes = nd_testkit::noise(1).map(|share| b",, \t7\xAC"[(share * 6.0) as usize]);
        let text: Vec<_> = bytes.take(200).collect();
        for line in (0..text.len()).map(|len| &text[..len]) {
            for (delimiter, all) in [(b',', &b","[..]), (b' ', b" \t")] {
                let mut positions = Vec::new();
                for_each_delimiter(line, delimiter, |position| positions.push(position));
                assert!(
                    positions.into_iter().eq((0..line.len()).filter(|&at| all.contains(&line[at])))
                );
            }
        }
    }
}
