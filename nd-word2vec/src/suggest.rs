//! The words that someone may have meant by one that is unknown.

const MOST: usize = 5;
/// A word of up to this many characters may be off by one edit, and a longer one by two.
const SHORT: usize = 4;

/// Finds the words that differ from one in letter case or by few edits.
pub(crate) struct Speller {
    wanted: String,
    outline: Outline,
    most_edits: usize,
}

impl Speller {
    pub fn new(word: &str) -> Self {
        let wanted = word.to_lowercase();
        let outline = Outline::of(&wanted);
        let most_edits = match outline.len {
            0 | 1 => 0,
            2..=SHORT => 1,
            _ => 2,
        };
        Self { wanted, outline, most_edits }
    }

    /// `None` unless they are few.
    pub fn edits_to(&self, candidate: &str) -> Option<usize> {
        if !self.outline.may_be_within(self.most_edits, Outline::of(candidate)) {
            return None;
        }
        let edits = strsim::osa_distance(&self.wanted, &candidate.to_lowercase());
        (edits <= self.most_edits).then_some(edits)
    }

    /// The nearest first. Of equals the earlier comes first, which in most files is the commoner.
    pub fn nearest<'w>(&self, candidates: impl Iterator<Item = &'w str>) -> Vec<&'w str> {
        let mut near: Vec<_> =
            candidates.filter_map(|word| Some((self.edits_to(word)?, word))).collect();
        near.sort_by_key(|&(edits, _)| edits);
        near.into_iter().take(MOST).map(|(_, word)| word).collect()
    }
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
        let near_spellings = |word| Speller::new(word).nearest(texts.into_iter());
        assert_eq!(near_spellings("king"), ["King", "kind", "ring", "knig"]);
        assert_eq!(near_spellings("new yorc"), ["New_York"]);
        assert_eq!(near_spellings("\u{e9}te"), ["\u{c9}t\u{e9}"]);
        assert_eq!(near_spellings("x"), [""; 0]);
    }
}
