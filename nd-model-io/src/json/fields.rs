//! Typed access to one object of a configuration, with errors that name the key.

use nd_core::internal::list;
use nd_core::{Code, Error, Result};
use serde_json::Value;

/// Where DL4J has the classes that a configuration can name. Its examples and tests use others.
const PACKAGES: [&str; 3] =
    ["org.deeplearning4j.nn.", "org.deeplearning4j.preprocessors.", "org.nd4j."];

#[derive(Clone, Copy, Debug)]
pub(crate) struct Fields<'j>(pub &'j Value);

pub(crate) fn invalid(message: impl Into<String>) -> Error {
    Error::new(Code::Configuration, message)
}

impl<'j> Fields<'j> {
    /// The value, unless it is absent or null. DL4J's own classes spell `nIn` as `nin`.
    pub fn get(self, key: &str) -> Option<&'j Value> {
        let object = self.0.as_object()?;
        let in_another_case = || {
            let mut entries = object.iter();
            entries.find(|(name, _)| name.eq_ignore_ascii_case(key)).map(|(_, value)| value)
        };
        object.get(key).or_else(in_another_case).filter(|value| !value.is_null())
    }

    pub fn object(self, key: &str) -> Option<Self> {
        self.get(key).filter(|value| value.is_object()).map(Self)
    }

    pub fn required_object(self, key: &str) -> Result<Self> {
        self.object(key).ok_or_else(|| self.wrong(key, "an object"))
    }

    /// The objects in a list; none if it is absent.
    pub fn objects(self, key: &str) -> impl Iterator<Item = Self> + use<'j> {
        self.get(key).and_then(Value::as_array).into_iter().flatten().map(Self)
    }

    /// In the order of the document.
    pub fn keys(self) -> impl Iterator<Item = &'j str> {
        self.0.as_object().into_iter().flat_map(|object| object.keys()).map(String::as_str)
    }

    /// The full name of the Java class.
    pub fn class(self) -> &'j str {
        self.text("@class").unwrap_or_default()
    }

    /// The class's simple name.
    pub fn simple_name(self) -> &'j str {
        self.class().rsplit(['.', '$']).next().unwrap_or_default()
    }

    /// The simple name of a class of DL4J's own; empty for anyone else's.
    pub fn builtin(self) -> &'j str {
        let is_builtin = PACKAGES.iter().any(|package| self.class().starts_with(package));
        if is_builtin { self.simple_name() } else { "" }
    }

    pub fn text(self, key: &str) -> Option<&'j str> {
        self.get(key)?.as_str()
    }

    pub fn flag(self, key: &str, default: bool) -> bool {
        self.get(key).and_then(Value::as_bool).unwrap_or(default)
    }

    /// A double, unless it is unset, which DL4J writes as `"NaN"`.
    pub fn number(self, key: &str) -> Option<f64> {
        let value = self.get(key)?;
        value.as_f64().or_else(|| value.as_str()?.parse().ok()).filter(|number| !number.is_nan())
    }

    pub fn size(self, key: &str) -> Result<usize> {
        self.get(key).and_then(size_of).ok_or_else(|| self.wrong(key, "a size"))
    }

    pub fn size_or(self, key: &str, default: usize) -> Result<usize> {
        if self.get(key).is_some() { self.size(key) } else { Ok(default) }
    }

    /// A list of sizes, or of lists of them, flattened; empty if absent.
    pub fn sizes(self, key: &str) -> Result<Vec<usize>> {
        let Some(value) = self.get(key) else { return Ok(Vec::new()) };
        let numbers = as_list(value).iter().flat_map(as_list);
        let sizes: Option<Vec<_>> = numbers.map(size_of).collect();
        sizes.ok_or_else(|| self.wrong(key, "a list of sizes"))
    }

    /// One size for each of `rank` axes. One number stands for all, and extra ones are junk.
    pub fn per_axis(self, key: &str, rank: usize, default: Option<usize>) -> Result<Vec<usize>> {
        let mut sizes = self.sizes(key)?;
        match (sizes.as_slice(), default) {
            (&[], Some(each)) | (&[each], _) => return Ok(vec![each; rank]),
            _ if sizes.len() < rank => return Err(self.wrong(key, &format!("{rank} sizes"))),
            _ => sizes.truncate(rank),
        }
        Ok(sizes)
    }

    /// The integers in a list; none if it is absent.
    pub fn integers(self, key: &str) -> Vec<i64> {
        let items = self.get(key).and_then(Value::as_array).into_iter().flatten();
        items.filter_map(Value::as_i64).collect()
    }

    pub fn names(self, key: &str) -> Result<Vec<String>> {
        let wrong = || self.wrong(key, "a list of names");
        let items = self.get(key).and_then(Value::as_array).ok_or_else(wrong)?;
        items.iter().map(|item| item.as_str().map(str::to_owned).ok_or_else(wrong)).collect()
    }

    /// The value that a table gives for the text under `key`, or for `default`.
    pub fn choice<T: Copy>(self, key: &str, default: &str, choices: &[(&str, T)]) -> Result<T> {
        let text = self.text(key).unwrap_or(default);
        let chosen = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(text));
        let Some(&(_, choice)) = chosen else {
            let names = list(choices.iter().map(|(name, _)| name));
            return Err(self.wrong(key, &format!("one of {names}")));
        };
        Ok(choice)
    }

    fn wrong(self, key: &str, expected: &str) -> Error {
        let given = match self.get(key) {
            Some(value) => value.to_string().chars().take(60).collect(),
            None => "missing".to_owned(),
        };
        invalid(format!("{key} should be {expected}, but is {given}"))
    }
}

/// Anything but a list counts as a list of one.
fn as_list(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

/// Java's `int`s, and so small enough that no sum or product of two overflows.
fn size_of(value: &Value) -> Option<usize> {
    value.as_u64().filter(|&size| i32::try_from(size).is_ok()).map(|size| size as usize)
}
