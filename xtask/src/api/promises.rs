//! What a recorded listing promises, one fact to a line, in a form that harmless changes leave alone.

use std::collections::{HashMap, HashSet};

/// Each released promise that is not among the current ones. A repeated one must be there as often.
pub fn broken(released: Vec<String>, current: &[String]) -> Vec<String> {
    let mut counts = HashMap::<&str, usize>::new();
    for promise in current {
        *counts.entry(promise).or_default() += 1;
    }

    let mut broken = Vec::new();
    for promise in released {
        match counts.get_mut(promise.as_str()) {
            Some(count @ 1..) => *count -= 1,
            _ => broken.push(promise),
        }
    }
    broken
}

/// The public items of a crate.
///
/// A signature spells each type with the modules that define it, which are often private and may
/// move. So only the item that a line declares keeps its modules.
pub fn of_items(listing: &str) -> Vec<String> {
    let public_modules = listing.lines().filter_map(|line| line.strip_prefix("pub mod ")).collect();
    listing.lines().map(|line| without_private_modules(line, &public_modules)).collect()
}

fn without_private_modules(line: &str, public_modules: &HashSet<&str>) -> String {
    let is_in_path = |letter: char| letter.is_alphanumeric() || matches!(letter, '_' | ':');
    let mut is_before_item = !line.starts_with("impl");
    let mut shortened = String::new();

    for piece in line.split_inclusive(|letter| !is_in_path(letter)) {
        let segments: Vec<_> = piece.split("::").collect();
        let is_type = |segment: &&str| segment.starts_with(char::is_uppercase);
        let name_start = segments.iter().position(is_type).unwrap_or(segments.len() - 1);
        let (modules, name) = segments.split_at(name_start);

        let is_public_item = is_before_item && public_modules.contains(modules.join("::").as_str());
        if modules.is_empty() || is_public_item {
            shortened += piece;
        } else {
            shortened += &[&modules[..1], name].concat().join("::");
        }
        is_before_item &= modules.is_empty();
    }
    shortened
}

/// The exit status of each recorded run, and the keys and types in its JSON.
pub fn of_runs(record: &str) -> Vec<String> {
    let mut promises = Vec::new();
    let mut run = "";
    for line in record.lines() {
        let Some((key, kind)) = line.strip_prefix("  ").and_then(|key| key.rsplit_once(": "))
        else {
            run = line.split_once(": exit").map_or(line, |(run, _)| run);
            promises.push(line.to_owned());
            continue;
        };

        // An empty list may gain elements, and a null may gain a value.
        for (end, separator) in key.match_indices(['.', '[']).skip(1) {
            promises.push(format!("{run}: {}", &key[..end]));
            if separator == "[" {
                promises.push(format!("{run}: {}: list", &key[..end]));
            }
        }
        promises.push(format!("{run}: {key}"));
        if kind != "null" {
            promises.push(format!("{run}: {key}: {kind}"));
        }
    }
    promises.sort();
    promises.dedup();
    promises
}

/// Each command with each of its flags and the values that they list, from the page of every help.
pub fn of_flags(page: &str) -> Vec<String> {
    let mut promises = Vec::new();
    let mut first_sections = HashMap::new();
    for chapter in page.split("\n## ").skip(1) {
        let (command, help) = chapter.split_once('\n').unwrap_or((chapter, ""));
        promises.push(command.to_owned());

        for section in help.trim_start().split("\n\n") {
            let title = section.split(':').next().unwrap_or_default();
            let first_section = *first_sections.entry(title).or_insert(section);
            let is_repeated =
                section.lines().next().is_some_and(|line| line.ends_with(": as above"));
            for option in options_in(if is_repeated { first_section } else { section }) {
                promises.extend(uses_of(&option).iter().map(|usage| format!("{command} {usage}")));
            }
        }
    }
    promises
}

/// Each option with its description, which may be wrapped, as one line.
fn options_in(section: &str) -> Vec<String> {
    let mut options: Vec<String> = Vec::new();
    for line in section.lines() {
        if line.starts_with("  -") || line.starts_with("      --") {
            options.push(format!("{}  ", line.trim()));
        } else if let Some(option) = options.last_mut() {
            option.push(' ');
            option.push_str(line.trim());
        }
    }
    options
}

/// `-o, --out <FILE>  Text [possible values: a]` gives `-o VALUE`, `--out VALUE`, `-o a` and `--out a`.
fn uses_of(option: &str) -> Vec<String> {
    let (usage, description) = option.split_once("  ").unwrap_or((option, ""));
    let description = description.split_whitespace().collect::<Vec<_>>().join(" ");
    let listed =
        description.split_once("[possible values: ").and_then(|(_, rest)| rest.split_once(']'));

    let mut uses = Vec::new();
    for flag in usage.split([' ', ',']).filter(|word| word.starts_with('-')) {
        uses.push(if usage.contains('<') { format!("{flag} VALUE") } else { flag.to_owned() });
        if let Some((values, _)) = listed {
            uses.extend(values.split(", ").map(|value| format!("{flag} {value}")));
        }
    }
    uses
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What is broken once `from` has become `to`.
    fn after(parse: fn(&str) -> Vec<String>, text: &str, from: &str, to: &str) -> Vec<String> {
        assert!(text.contains(from));
        broken(parse(text), &parse(&text.replace(from, to)))
    }

    #[test]
    fn private_modules_may_move_and_public_ones_may_not() {
        let listing = "pub mod nd\npub mod nd::npy\npub mod nd::npz\n\
            pub fn nd::npy::load(&std::path::Path) -> nd::error::Result<nd::array::Array>\n\
            impl core::clone::Clone for nd::npy::Options\nimpl core::clone::Clone for nd::npz::Options\n";
        let load = "pub fn nd::npy::load(&std::Path) -> nd::Result<nd::Array>";

        assert!(after(of_items, listing, "nd::error::", "nd::diagnostic::result::").is_empty());
        assert!(after(of_items, listing, "nd::array::", "nd::").is_empty());
        assert_eq!(after(of_items, listing, "npy::load", "npz::load"), [load]);
        assert_eq!(after(of_items, listing, "::Array>", "::View>"), [load]);
        assert_eq!(
            after(of_items, listing, "impl core::clone::Clone for nd::npz::Options\n", ""),
            ["impl core::Clone for nd::Options"]
        );
    }

    #[test]
    fn a_key_must_stay_with_its_run_and_its_type() {
        let record = "nd a: exit 0\n  .path: string\n  .by: null\n  .notes: list\nnd b: exit 1\n  .path: string\n";

        assert!(after(of_runs, record, ".notes: list", ".notes[].code: string").is_empty());
        assert!(after(of_runs, record, ".by: null", ".by: string").is_empty());
        assert_eq!(after(of_runs, record, "  .by: null\n", ""), ["nd a: .by"]);
        assert_eq!(after(of_runs, record, "exit 1", "exit 3"), ["nd b: exit 1"]);
        assert_eq!(
            after(of_runs, record, "1\n  .path: string", "1\n  .path: number"),
            ["nd b: .path: string"]
        );
    }

    #[test]
    fn a_flag_must_stay_with_its_command_and_its_values() {
        let page = "\n## nd a\n\nOptions:\n  -f, --force  Replace\n\n\
            For text:\n      --mark <M>  The mark [possible values: point, comma]\n\n## nd b\n\nFor text: as above\n";

        assert!(
            after(
                of_flags,
                page,
                "<M>  The mark [possible ",
                "<MARK>\n          A mark [possible\n          "
            )
            .is_empty()
        );
        assert_eq!(after(of_flags, page, "  -f, ", "      "), ["nd a -f"]);
        assert_eq!(after(of_flags, page, "--force", "--force <HOW>"), ["nd a -f", "nd a --force"]);
        assert_eq!(
            after(of_flags, page, ", comma", ""),
            ["nd a --mark comma", "nd b --mark comma"]
        );
        assert_eq!(after(of_flags, page, "For text: as above", "").len(), 3);
    }
}
