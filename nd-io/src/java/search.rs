//! Finding objects in a graph, and naming each by the way to it.

use std::collections::{HashMap, HashSet, VecDeque};

use nd_core::{Limit, Result};

use super::graph::{Item, Value};
use crate::Context;

/// Long chains would make the paths cost the square of the stream's size.
const MAX_PATH: usize = 200;

/// What a step counts toward the limits, which bound how far shared objects multiply.
const STEP_COST: u64 = 2 * MAX_PATH as u64;

/// The JDK's views of a map, which keep it in the field `m`.
const MAP_VIEWS: [&str; 3] = [
    "java.util.Collections$UnmodifiableMap",
    "java.util.Collections$SynchronizedMap",
    "java.util.Collections$CheckedMap",
];

/// From an object to one that it holds.
struct Step<'g> {
    /// A field, a position or a key; empty where a view leads to its map.
    name: String,
    to: Item<'g>,
}

impl<'g> Item<'g> {
    /// Each item at or below this one that `is_wanted` accepts, nearest first, under a unique path
    /// of fields, positions and keys. The path of this item itself is empty.
    ///
    /// An object that is held in several places is listed for each. Only an object that leads into
    /// a cycle is searched just once.
    pub fn find_all(
        self,
        cx: &Context,
        is_wanted: impl Fn(Item<'_>) -> bool,
    ) -> Result<Vec<(String, Self)>> {
        let mut matches = Vec::new();
        let mut searched = HashSet::new();
        let mut repeated_bytes = 0;
        let mut queue = VecDeque::from([(String::new(), self)]);

        while let Some((path, item)) = queue.pop_front() {
            let Value::Node(index) = item.value else { continue };
            let is_repeat = !searched.insert(index);

            let mut cost = 0;
            if is_wanted(item) {
                let bytes = item.field("data").unwrap_or(item).block().unwrap_or_default();
                cost = bytes.len() as u64;
                matches.push((path, item));
            } else if !(is_repeat && self.graph.leads_to_cycle[index]) {
                for step in item.steps() {
                    cost += STEP_COST;
                    queue.push_back((step.path_from(&path), step.to));
                }
            }

            if is_repeat {
                repeated_bytes += cost;
                let what = "the size of the repeated objects";
                cx.limits().check(Limit::Expanded, repeated_bytes, what)?;
                cx.check_ratio(repeated_bytes)?;
            }
        }
        Ok(with_unique_paths(matches))
    }

    fn steps(self) -> Vec<Step<'g>> {
        if MAP_VIEWS.iter().any(|view| self.is_a(view)) {
            let Some(map) = self.field("m") else { return Vec::new() };
            return vec![Step { name: String::new(), to: map }];
        }

        let mut steps = Vec::new();
        if let Some(object) = self.object() {
            let mut entries = object.entries.clone();
            if self.is_a("java.util.Collections$SingletonMap") {
                entries.extend(["k", "v"].into_iter().filter_map(|name| object.field(name)));
            } else {
                let fields = object.fields.iter();
                steps.extend(fields.map(|(name, value)| self.step(name.to_string(), *value)));
            }
            // A view of a list or a set keeps it in a field of each of its classes.
            if self.class_name().is_some_and(|class| class.starts_with("java.util.Collections$")) {
                steps.retain(|step| step.name != "mutex");
                steps.dedup_by(|later, earlier| later.to.is_same_object(earlier.to));
            }

            for (position, &[key, value]) in entries.as_chunks().0.iter().enumerate() {
                if let Some(name) = self.with(key).as_key() {
                    steps.push(self.step(name, value));
                } else {
                    steps.push(self.step(format!("{position}/key"), key));
                    steps.push(self.step(format!("{position}/value"), value));
                }
            }
        }
        for (position, &member) in self.members().iter().enumerate() {
            steps.push(self.step(position.to_string(), member));
        }
        steps
    }

    fn step(self, name: String, to: Value) -> Step<'g> {
        Step { name, to: self.with(to) }
    }

    /// The text of a map's key, if it is a short string, an enum constant or a boxed primitive.
    fn as_key(self) -> Option<String> {
        if let Some(text) = self.text() {
            return (1..=MAX_PATH).contains(&text.len()).then(|| text.to_owned());
        }
        let value = self.field("value")?;
        Some(match self.class_name()?.strip_prefix("java.lang.")? {
            "Byte" | "Short" | "Integer" | "Long" => value.integer()?.to_string(),
            "Character" => char::from_u32(value.integer()? as u32)?.to_string(),
            "Boolean" => (value.integer()? != 0).to_string(),
            "Float" => format!("{:?}", value.float()? as f32),
            "Double" => format!("{:?}", value.float()?),
            _ => return None,
        })
    }
}

impl Step<'_> {
    fn path_from(&self, start: &str) -> String {
        match self.to.value {
            Value::Node(index) if start.len() + self.name.len() > MAX_PATH => format!("#{index}"),
            _ if start.is_empty() || self.name.is_empty() => format!("{start}{}", self.name),
            _ => format!("{start}/{}", self.name),
        }
    }
}

/// Numbers the paths that came before, as with the keys `1` and `"1"`, or a field that hides another.
fn with_unique_paths(mut matches: Vec<(String, Item<'_>)>) -> Vec<(String, Item<'_>)> {
    let mut uses = HashMap::new();
    for (path, _) in &mut matches {
        while let Some(count) = uses.get_mut(path) {
            *count += 1;
            *path = format!("{path}#{count}");
        }
        uses.insert(path.clone(), 1_u64);
    }
    matches
}
