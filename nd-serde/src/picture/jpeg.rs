//! Finding out whether a JPEG is whole. Its decoder fills in what is missing without a word.

const START_OF_SCAN: u8 = 0xDA;
const END_OF_IMAGE: [u8; 2] = [0xFF, 0xD9];

/// Whether the end marker follows the first scan. The one of a thumbnail lies before it.
pub(super) fn is_whole(file: &[u8]) -> bool {
    let mut rest = file.get(2..).unwrap_or_default();
    loop {
        rest = match rest {
            [0xFF, START_OF_SCAN, scans @ ..] => {
                return scans.windows(2).rev().any(|pair| pair == END_OF_IMAGE);
            }
            [0xFF, 0xC0..=0xFE, high, low, ..] => {
                let len = usize::from(u16::from_be_bytes([*high, *low]));
                rest.get(2 + len..).unwrap_or_default()
            }
            // Padding may stand between segments.
            [_, after @ ..] => after,
            [] => return false,
        };
    }
}

#[cfg(test)]
mod tests {
    use super::is_whole;

    #[test]
    fn the_end_of_a_thumbnail_is_not_the_end_of_the_picture() {
        let file = b"\xFF\xD8 \xFF\xE1\0\x06\xFF\xDA\xFF\xD9 \xFF\xDA pixels \xFF\xD9";
        assert!(is_whole(file));
        assert!(!is_whole(&file[..file.len() - 1]));
    }
}
