//! Telling the format of vectors from the start of their file.

use nd_core::{Code, Error, Result};
use nd_io::zip::Archive;
use nd_io::{Context, Reader};

use crate::Format;
use crate::archive::{LABELS, POINTS, SYN0_BIN, SYN0_TEXT, VOCABULARY};
use crate::codec::Header;
use crate::fields::{fields, fields_with_tab_in_word, has_decimal_comma, is_number};

/// Enough for a few rows of several thousand numbers.
pub(crate) const HEAD_LEN: usize = 256 << 10;
const SAMPLED_ROWS: usize = 50;
/// The floats in this many bytes are all but sure to have one that text cannot.
const BINARY_SAMPLE: usize = 4096;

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
    if has(SYN0_BIN) || has(VOCABULARY) {
        Some(Format::Dl4jSequenceVectors)
    } else if has(SYN0_TEXT) && has(LABELS) {
        Some(Format::Dl4jParagraphVectors)
    } else if has(SYN0_TEXT) || has(POINTS) {
        Some(Format::Dl4jWord2Vec)
    } else {
        None
    }
}

pub(crate) fn of_head(head: &[u8], prior: Prior) -> Result<Option<Format>> {
    refuse_foreign(head)?;
    let text = Reader::of_stream(head, &Context::default()).text(None).up_to(u64::MAX)?;
    let mut lines = first_lines(&text);
    let may_be_cut = lines.len() > SAMPLED_ROWS || (head.len() == HEAD_LEN && lines.len() > 2);
    if may_be_cut {
        lines.pop();
    }

    if let Some(format) = of_json(&lines) {
        return Ok(Some(format));
    }
    Ok(match lines.first().and_then(|line| Header::parse(line)) {
        Some(header) => of_headed_rows(&text, &lines, header, prior),
        None => of_bare_rows(&split_all(&lines), prior),
    })
}

/// A carriage return ends lines only if it ends the first, since a word may have one.
fn first_lines(text: &[u8]) -> Vec<&[u8]> {
    let from_first_end = text.iter().skip_while(|byte| !b"\r\n".contains(byte));
    let has_line_feeds = from_first_end.copied().find(|&byte| byte != b'\r') == Some(b'\n');
    text.split(|&byte| byte == b'\n' || (byte == b'\r' && !has_line_feeds))
        .map(<[u8]>::trim_ascii_end)
        .filter(|line| !line.is_empty())
        .take(SAMPLED_ROWS + 1)
        .collect()
}

fn split_all<'a>(lines: &[&'a [u8]]) -> Vec<Fields<'a>> {
    lines.iter().map(|line| fields(line).collect()).collect()
}

fn refuse_foreign(head: &[u8]) -> Result<()> {
    let is_tar = matches!(head.get(257..263), Some(b"ustar\0" | b"ustar "));
    let error = |message| Error::new(Code::Unsupported, message);
    match head {
        [0xBA, 0x16, 0x4F, 0x2F, ..] => Err(error(
            "this is a model of fastText; use the .vec file beside it, or export one with gensim: load_facebook_vectors(path).save_word2vec_format(out)",
        )
        .of_other_kind("a model of fastText")),
        [0x80, 2..=5, ..] if contains(&head[..head.len().min(200)], "gensim") => Err(error(
            "this is a pickle of gensim, which only Python can open; export it with KeyedVectors.load(path).save_word2vec_format(out, binary=True)",
        )
        .of_other_kind("a pickle of gensim")),
        _ if is_tar => {
            Err(error("this is a tar file; unpack it first, with tar xf").of_other_kind("a tar file"))
        }
        _ => Ok(()),
    }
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

/// For lines of which the first could be a header, though it may yet prove to be a row.
fn of_headed_rows(text: &[u8], lines: &[&[u8]], header: Header, prior: Prior) -> Option<Format> {
    let split = |line| {
        fields_with_tab_in_word(line, header.dimensions).unwrap_or_else(|| fields(line).collect())
    };
    let rows: Vec<Fields<'_>> = lines[1..].iter().copied().map(split).collect();
    let Some(first) = rows.first() else {
        return (prior == Prior::Vectors).then_some(header.text_format());
    };

    if header.documents.is_none() && is_binary(text, &rows, header) {
        return Some(Format::Word2VecBinary);
    }
    if is_lookup_row(first, header) {
        return Some(Format::Dl4jLookupTable);
    }

    let width = first.len() - 1;
    let is_like_table = rows.iter().all(|row| is_number(row[0]))
        && (first.len() == fields(lines[0]).count() || width != header.dimensions);
    if prior == Prior::Anything && is_like_table {
        return None;
    }
    if header.belongs_above(width) {
        return Some(header.text_format());
    }
    of_bare_rows(&split_all(lines), prior)
}

fn is_binary(text: &[u8], rows: &[Fields<'_>], header: Header) -> bool {
    let is_text_row = |row: &Fields<'_>| row.len() - 1 == header.dimensions && has_numbers(row, 1);
    let start = &text[..text.len().min(BINARY_SAMPLE)];
    let has_control = start.iter().any(|byte| *byte < b' ' && !b"\t\r\n".contains(byte));

    // The bytes of one or two floats may happen to spell numbers, but not those of every row.
    if rows.iter().all(is_text_row) || (is_text_row(&rows[0]) && header.dimensions > 2) {
        return false;
    }
    let is_broken_text = str::from_utf8(start).is_err_and(|error| error.error_len().is_some());
    has_control || (is_broken_text && !has_numbers(&rows[0], 1))
}

fn is_lookup_row(row: &Fields<'_>, header: Header) -> bool {
    let shape = [header.words, header.dimensions].map(|side| side.to_string().into_bytes());
    header.documents.is_some()
        && row.len() > header.dimensions.saturating_add(3)
        && row.get(2..4).is_some_and(|stored_shape| stored_shape == shape)
}

fn of_bare_rows(rows: &[Fields<'_>], prior: Prior) -> Option<Format> {
    let (first, later_rows) = rows.split_first()?;
    let is_marked = |row: &Fields<'_>| matches!(row[0], b"L" | b"E");
    if rows.iter().all(is_marked)
        && has_numbers(first, 2)
        && (rows.len() > 2 || !is_number(first[1]))
    {
        return Some(Format::Dl4jParagraphText);
    }

    // The parser names decimal commas. One alone is more likely the delimiter of a table.
    let is_value =
        |field: &&[u8]| is_number(field) || (first.len() > 2 && has_decimal_comma(field));
    let fits = |row: &Fields<'_>| {
        row.len() == first.len() && row.len() > 1 && row[1..].iter().all(is_value)
    };

    let has_later_word = later_rows.iter().any(|row| fits(row) && is_word(row[0]));
    // A word and one number above a table may be its title.
    let is_no_title = later_rows.first().is_none_or(|next| first.len() > 2 && fits(next));
    let has_words = has_later_word || (is_word(first[0]) && is_no_title);
    (fits(first) && (prior == Prior::Vectors || has_words)).then_some(Format::Glove)
}

/// In a table, the first field may be a number with a delimiter, a comment or a missing value.
fn is_word(field: &[u8]) -> bool {
    let is_of_table = matches!(
        field,
        b"NA" | b"N/A" | b"n/a" | b"?" | b"-" | [b'#', ..] | [.., b',' | b';' | b':']
    );
    !is_number(field) && !has_decimal_comma(field) && !is_of_table
}

fn has_numbers(row: &Fields<'_>, from: usize) -> bool {
    row.len() > from && row[from..].iter().all(|field| is_number(field))
}

fn contains(bytes: &[u8], text: &str) -> bool {
    bytes.windows(text.len()).any(|window| window == text.as_bytes())
}
