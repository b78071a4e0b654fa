//! Telling the format of vectors from the start of their file.

use nd_core::{Code, Error, Result};
use nd_io::zip::Archive;
use nd_io::{Context, Reader};

use crate::Format;
use crate::archive::{LABELS, SYN0_BIN, SYN0_TEXT, VOCABULARY};
use crate::codec::text::{Header, fields, number};

/// Enough for a few rows of several thousand numbers.
pub(crate) const HEAD_LEN: usize = 256 << 10;
const SAMPLED_ROWS: usize = 50;

/// What the caller expects of a file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Prior {
    Vectors,
    /// So rows that could be a table of numbers are one.
    Anything,
}

type Fields<'a> = Vec<&'a [u8]>;

pub(crate) fn of_archive(archive: &Archive<'_>) -> Option<Format> {
    let has = |name| archive.find(name).is_some();
    match () {
        () if has(SYN0_BIN) || has(VOCABULARY) => Some(Format::Dl4jSequenceVectors),
        () if has(SYN0_TEXT) && has(LABELS) => Some(Format::Dl4jParagraphVectors),
        () if has(SYN0_TEXT) || has("huffman.txt") => Some(Format::Dl4jWord2Vec),
        () => None,
    }
}

pub(crate) fn of_head(head: &[u8], prior: Prior) -> Result<Option<Format>> {
    refuse_foreign(head)?;
    let text = Reader::of_stream(head, &Context::default()).text(None).up_to(u64::MAX)?;
    let mut lines: Vec<_> = text
        .split(|byte| b"\r\n".contains(byte))
        .filter(|line| !line.trim_ascii().is_empty())
        .take(SAMPLED_ROWS + 1)
        .collect();
    if lines.len() > SAMPLED_ROWS || (head.len() == HEAD_LEN && lines.len() > 2) {
        // It may be cut off.
        lines.pop();
    }
    if let Some(format) = of_json(&lines) {
        return Ok(Some(format));
    }
    let rows: Vec<Fields<'_>> = lines.iter().map(|line| fields(line).collect()).collect();
    let Some(header) = lines.first().and_then(|line| Header::parse(line)) else {
        return Ok(of_bare_rows(&rows, prior));
    };
    let Some(first) = rows.get(1) else {
        return Ok((prior == Prior::Vectors).then_some(header.text_format()));
    };
    let is_like_table = rows.iter().all(|row| is_number(row[0]))
        && (first.len() == rows[0].len() || first.len() != header.dimensions.saturating_add(1));
    Ok(match () {
        () if header.documents.is_none() && is_binary(&text, first, header) => {
            Some(Format::Word2VecBinary)
        }
        () if is_lookup_row(first, header) => Some(Format::Dl4jLookupTable),
        () if prior == Prior::Anything && is_like_table => None,
        () if header.belongs_above(first.len() - 1) => Some(header.text_format()),
        () => of_bare_rows(&rows, prior),
    })
}

fn refuse_foreign(head: &[u8]) -> Result<()> {
    let message = match head {
        [0xBA, 0x16, 0x4F, 0x2F, ..] => {
            "this is a model of fastText; use the .vec file beside it, or export one with gensim: load_facebook_vectors(path).save_word2vec_format(out)"
        }
        [0x80, 2..=5, ..] if contains(&head[..head.len().min(200)], "gensim") => {
            "this is a pickle of gensim, which only Python can open; export it with KeyedVectors.load(path).save_word2vec_format(out, binary=True)"
        }
        _ if head.get(257..263).is_some_and(|magic| magic == b"ustar\0" || magic == b"ustar ") => {
            "this is a tar file; unpack it first, with tar xf"
        }
        _ => return Ok(()),
    };
    Err(Error::new(Code::Unsupported, message))
}

fn of_json(lines: &[&[u8]]) -> Option<Format> {
    let has_key = |line: &[u8], key| line.starts_with(b"{") && contains(line, key);
    match lines {
        [first, ..] if first.starts_with(b"eyJ") && !first.contains(&b' ') => {
            Some(Format::Dl4jSequenceText)
        }
        [first, _, ..] if has_key(first, "\"layersSize\"") => Some(Format::Dl4jFullModel),
        _ if lines.iter().take(2).any(|line| has_key(line, "\"elementFrequency\"")) => {
            Some(Format::Dl4jVocabulary)
        }
        _ => None,
    }
}

fn is_binary(head: &[u8], first: &Fields<'_>, header: Header) -> bool {
    let start = &head[..head.len().min(4096)];
    let has_control = start.iter().any(|byte| *byte < b' ' && !b"\t\r\n".contains(byte));
    // The bytes of one or two floats may happen to spell numbers.
    if has_numbers(first, 1)
        && (!has_control || (first.len() > 3 && first.len() - 1 == header.dimensions))
    {
        return false;
    }
    has_control || str::from_utf8(start).is_err_and(|error| error.error_len().is_some())
}

fn is_lookup_row(row: &Fields<'_>, header: Header) -> bool {
    let shape = [header.words, header.dimensions].map(|side| side.to_string().into_bytes());
    header.documents.is_some()
        && row.len() > header.dimensions.saturating_add(3)
        && row.get(2..4).is_some_and(|own| own == shape)
}

fn of_bare_rows(rows: &[Fields<'_>], prior: Prior) -> Option<Format> {
    let (first, others) = rows.split_first()?;
    let is_marked = |row: &Fields<'_>| matches!(row[0], b"L" | b"E");
    if rows.iter().all(is_marked)
        && has_numbers(first, 2)
        && (rows.len() > 2 || !is_number(first[1]))
    {
        return Some(Format::Dl4jParagraphText);
    }
    // In a table, the first field may be a number with a delimiter, a comment or a missing value.
    let is_word = |row: &Fields<'_>| {
        !is_number(row[0])
            && !matches!(
                row[0],
                b"NA" | b"N/A" | b"n/a" | b"?" | b"-" | [b'#', ..] | [.., b',' | b';' | b':']
            )
    };
    let fits = |row: &&Fields<'_>| row.len() == first.len() && has_numbers(row, 1);
    let has_words = others.iter().filter(fits).any(is_word)
        // A word and one number above a table may be its title.
        || (is_word(first) && others.first().is_none_or(|next| first.len() > 2 && fits(&next)));
    (has_numbers(first, 1) && (prior == Prior::Vectors || has_words)).then_some(Format::Glove)
}

fn has_numbers(row: &Fields<'_>, from: usize) -> bool {
    row.len() > from && row[from..].iter().all(|field| is_number(field))
}

fn is_number(field: &[u8]) -> bool {
    number(field).is_some()
}

fn contains(bytes: &[u8], text: &str) -> bool {
    bytes.windows(text.len()).any(|window| window == text.as_bytes())
}
