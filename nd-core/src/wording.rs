//! Phrases that messages share.

use std::fmt::Display;

/// The items, joined by commas.
pub fn list(items: impl IntoIterator<Item: Display>) -> String {
    let items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    items.join(", ")
}

/// Like [`list`], with `...` in place of all but the first `shown` items.
pub fn list_first(shown: usize, items: impl IntoIterator<Item: Display>) -> String {
    let mut items = items.into_iter();
    let mut text = list(items.by_ref().take(shown));
    if items.next().is_some() {
        text.push_str(", ...");
    }
    text
}

/// "1 value" or "3 values".
pub fn counted(count: impl Display, noun: &str) -> String {
    let count = count.to_string();
    let ending = if count == "1" { "" } else { "s" };
    format!("{count} {noun}{ending}")
}
