//! A list of names, as people and their programs write one.

use std::collections::HashSet;

use nd_core::{Code, Error, Place, Result};
use serde_json::{Map, Value};

/// What separates the cells of a line, the least likely to be part of a name first.
const DELIMITERS: [char; 4] = ['\t', ';', '|', ','];
/// What else stands between a number and its name.
const LINKS: [char; 2] = [':', '='];

/// How many lines may stand above numbered names.
const MOST_TOP_LINES: usize = 4;

/// A name beside the number of its class.
type Numbered = (usize, String);

pub(super) fn names_in(text: &str) -> Result<Vec<String>> {
    let text = text.trim();

    // Java and Python print their lists and maps much like JSON.
    let in_brackets = |[open, close]: [char; 2]| text.strip_prefix(open)?.strip_suffix(close);
    match [['[', ']'], ['{', '}']].into_iter().find_map(in_brackets) {
        Some(items) => match serde_json::from_str(text) {
            Ok(json) => names_in_json(&json),
            Err(_) => names_in_lines(items),
        },
        None => names_in_lines(text),
    }
}

/// The names by their numbers, if those count up from 0 or from 1 without a gap.
pub(super) fn in_order(mut numbered: Vec<Numbered>) -> Option<Vec<String>> {
    numbered.sort();
    let first = numbered.first()?.0;
    let counts_up = first <= 1 && (first..).zip(&numbered).all(|(due, (number, _))| *number == due);
    counts_up.then(|| numbered.into_iter().map(|(_, name)| name).collect())
}

fn names_in_json(json: &Value) -> Result<Vec<String>> {
    let names = match json {
        Value::Array(names) => names.iter().map(name_in_json).collect(),
        Value::Object(map) => names_in_json_map(map),
        _ => None,
    };
    let message =
        "expected a JSON list of names, or an object that pairs them with 0, 1, 2 and so on";
    names.ok_or_else(|| Error::new(Code::Value, message))
}

fn names_in_json_map(map: &Map<String, Value>) -> Option<Vec<String>> {
    let numbered = map.iter().map(|(key, value)| match value.as_u64() {
        Some(number) => Some((usize::try_from(number).ok()?, key.clone())),
        None => Some((key.parse().ok()?, name_in_json(value)?)),
    });
    in_order(numbered.collect::<Option<_>>()?)
}

fn name_in_json(json: &Value) -> Option<String> {
    match json {
        Value::String(name) => Some(name.clone()),
        Value::Number(_) | Value::Bool(_) => Some(json.to_string()),
        // ImageNet's index has an identifier before each name.
        Value::Array(parts) => parts.last()?.as_str().map(str::to_owned),
        Value::Null | Value::Object(_) => None,
    }
}

fn names_in_lines(text: &str) -> Result<Vec<String>> {
    // A spreadsheet pads its rows with delimiters.
    let is_padding = |symbol: char| symbol.is_whitespace() || DELIMITERS.contains(&symbol);
    let lines = text.split(['\n', '\r']).map(|line| line.trim_matches(is_padding));
    let mut items: Vec<_> = lines.filter(|line| !line.is_empty()).collect();

    if let [line] = items[..]
        && let Some(delimiter) = DELIMITERS.into_iter().find(|&mark| cells(line, mark).len() > 1)
    {
        items = cells(line, delimiter);
    }
    if items.contains(&"") {
        return Err(Error::new(Code::Value, "a name is empty").at(&Place::default().at_line(1)));
    }

    // Only numbers below them show that the first lines are a title and a header.
    let has_no_digit_first = |item: &&&str| !item.starts_with(|first: char| first.is_ascii_digit());
    let top_lines = items.iter().take(MOST_TOP_LINES).take_while(has_no_digit_first).count();
    let below = |skipped| items.get(skipped..).filter(|rest| rest.len() > 1);
    let names = (0..=top_lines).filter_map(below).find_map(numbered_names);
    Ok(names.unwrap_or_else(|| items.into_iter().map(unquoted).collect()))
}

/// The names, if each item pairs one with its number in the same way.
fn numbered_names(items: &[&str]) -> Option<Vec<String>> {
    let by = |split: fn(&str, char) -> Option<Numbered>, mark| {
        in_order(items.iter().map(|item| split(item, mark)).collect::<Option<_>>()?)
    };
    // Otherwise the number is part of the name, as in `stage: 1` or `0 days`.
    let are_distinct =
        |names: &Vec<String>| names.iter().collect::<HashSet<_>>().len() == names.len();

    for mark in DELIMITERS.into_iter().chain(LINKS) {
        let names = by(number_first, mark).or_else(|| by(number_last, mark).filter(are_distinct));
        if names.is_some() {
            return names;
        }
    }
    let starts_at_zero = items.iter().any(|item| item.starts_with("0 "));
    by(number_first, ' ').filter(are_distinct).filter(|_| starts_at_zero)
}

fn number_first(item: &str, mark: char) -> Option<Numbered> {
    let (number, name) = item.split_once(mark)?;
    Some((whole_number(number)?, unquoted(name)))
}

fn number_last(item: &str, mark: char) -> Option<Numbered> {
    let (name, number) = item.rsplit_once(mark)?;
    Some((whole_number(number)?, unquoted(name)))
}

fn whole_number(cell: &str) -> Option<usize> {
    let number = unquoted(cell);
    number.strip_suffix(".0").unwrap_or(&number).parse().ok()
}

/// Splits a line at each delimiter outside of double quotes.
fn cells(line: &str, delimiter: char) -> Vec<&str> {
    let mut is_quoted = false;
    let ends_cell = |symbol| {
        is_quoted ^= symbol == '"';
        symbol == delimiter && !is_quoted
    };
    line.split(ends_cell).map(str::trim).collect()
}

fn unquoted(cell: &str) -> String {
    let cell = cell.trim();
    let within = |quote: char| cell.strip_prefix(quote)?.strip_suffix(quote);
    match within('"') {
        Some(name) => name.replace("\"\"", "\"").trim().to_owned(),
        None => within('\'').unwrap_or(cell).to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::names_in;

    #[test]
    fn a_list_is_read_however_it_is_written() {
        for text in [
            "cat\nsea lion\ndog",
            "cat\r\n\r\n sea lion \r\ndog\r\n\r\n",
            "cat\rsea lion\rdog\r",
            "\"cat\";;\n\"sea lion\";;\n;;\n\"dog\";;\n",
            "cat, sea lion, dog\n",
            "cat\tsea lion\tdog",
            "0\tcat\n1\tsea lion\n2\tdog\n",
            "0 cat\n1 sea lion\n2 dog\n",
            "3: dog\n1: cat\n2: sea lion\n",
            "id,name\n0,cat\n1,\"sea lion\"\n2,dog\n",
            "Animals\nid,name\n0.0,cat\n1.0,sea lion\n2.0,dog\n",
            "name;id\ndog;2\ncat;0\nsea lion;1\n",
            "[cat, sea lion, dog]",
            "{0=cat, 1=sea lion, 2=dog}",
            "['cat', 'sea lion', 'dog']",
            "{0: 'cat',\n 1: 'sea lion',\n 2: 'dog'}",
            r#"["cat", "sea lion", "dog"]"#,
            r#"{"dog": 2, "cat": 0, "sea lion": 1}"#,
            r#"{"0": ["n01", "cat"], "2": ["n03", "dog"], "1": ["n02", "sea lion"]}"#,
        ] {
            assert_eq!(names_in(text).unwrap(), ["cat", "sea lion", "dog"], "{text}");
        }
    }

    #[test]
    fn numbers_and_commas_that_belong_to_the_names_stay() {
        for names in [
            ["1 star", "2 stars", "3 stars"],
            ["5,cat", "0,dog", "1,hen"],
            ["0 days", "1 day", "2 days"],
            ["tench, Tinca tinca", "goldfish, Carassius auratus", "hen"],
            ["stage: 1", "stage: 2", "stage: 3"],
            ["3", "1", "2"],
        ] {
            assert_eq!(names_in(&names.join("\n")).unwrap(), names);
        }
    }

    #[test]
    fn what_is_no_list_is_refused() {
        for text in ["cat,,dog", r#"{"0": "cat", "2": "dog"}"#, "[null]"] {
            assert!(names_in(text).is_err(), "{text}");
        }
    }
}
