//! The words that someone may have meant by one that is unknown.

use crate::Word;

const MOST: usize = 5;
/// A word of up to this many characters may be off by one edit, and a longer one by two.
const SHORT: usize = 4;

/// The words that differ from `word` in letter case or by few edits, the nearest first.
///
/// Of equals the earlier comes first, which in most files is the commoner.
pub fn near_spellings<'w>(word: &str, vocabulary: &'w [Word]) -> Vec<&'w str> {
    let wanted = word.to_lowercase();
    let outline = Outline::of(&wanted);
    let most_edits = match outline.len {
        0 | 1 => 0,
        2..=SHORT => 1,
        _ => 2,
    };

    let mut near = Vec::new();
    for candidate in vocabulary.iter().map(Word::text) {
        if !outline.may_be_within(most_edits, Outline::of(candidate)) {
            continue;
        }
        let edits = strsim::osa_distance(&wanted, &candidate.to_lowercase());
        if edits <= most_edits {
            near.push((edits, candidate));
        }
    }

    near.sort_by_key(|&(edits, _)| edits);
    near.into_iter().take(MOST).map(|(_, candidate)| candidate).collect()
}

/// Enough of a word in lower case to rule out nearly all others without computing a distance.
#[derive(Clone, Copy, Default)]
struct Outline {
    len: usize,
    /// A bit for each character that occurs. Characters may share one.
    characters: u64,
}

impl Outline {
    fn of(word: &str) -> Self {
        let mut outline = Self::default();
        if word.is_ascii() {
            for byte in word.bytes() {
                outline.add(byte.to_ascii_lowercase().into());
            }
        } else {
            for character in word.to_lowercase().chars() {
                outline.add(character);
            }
        }
        outline
    }

    fn add(&mut self, character: char) {
        self.len += 1;
        self.characters |= 1 << (u32::from(character) % u64::BITS);
    }

    /// One edit changes the length by one at most, and brings in or takes out one character.
    fn may_be_within(self, edits: usize, candidate: Self) -> bool {
        let lost = (self.characters & !candidate.characters).count_ones();
        let gained = (candidate.characters & !self.characters).count_ones();
        self.len.abs_diff(candidate.len) <= edits && lost.max(gained) as usize <= edits
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn case_comes_before_edits_and_then_the_row_decides() {
        let texts =
            ["kind", "queen", "ring", "King", "knig", "kingdom", "New_York", "\u{c9}t\u{e9}"];
        let vocabulary = texts.map(|text| Word::new(text, false));
        assert_eq!(near_spellings("king", &vocabulary), ["King", "kind", "ring", "knig"]);
        assert_eq!(near_spellings("new yorc", &vocabulary), ["New_York"]);
        assert_eq!(near_spellings("\u{e9}te", &vocabulary), ["\u{c9}t\u{e9}"]);
        assert_eq!(near_spellings("x", &vocabulary), [""; 0]);
    }
}
