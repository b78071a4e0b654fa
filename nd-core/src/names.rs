//! Parsing the names that enums print.

use std::fmt::Display;
use std::str::FromStr;

use crate::wording::list;
use crate::{Code, DType, Error, Limit, Release, Result};

/// Finds the choice that prints as `name`, in any letter case.
///
/// # Errors
///
/// If there is none. The message calls the choices `what`, and lists them.
pub fn parse_name<T: Copy + Display>(what: &str, name: &str, choices: &[T]) -> Result<T> {
    for &choice in choices {
        if choice.to_string().eq_ignore_ascii_case(name.trim()) {
            return Ok(choice);
        }
    }
    let message = format!("unknown {what} {name:?}; choose from {}", list(choices));
    Err(Error::new(Code::Argument, message))
}

impl FromStr for Code {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        parse_name("code", name, Self::ALL)
    }
}

impl FromStr for DType {
    type Err = Error;

    fn from_str(name: &str) -> std::result::Result<Self, Error> {
        parse_name("element type", name, Self::ALL)
    }
}

impl FromStr for Limit {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        parse_name("limit", name, Self::ALL)
    }
}

/// Also takes the 1.0.0 pre-releases as people say them: `beta7`, `M2.1`.
impl FromStr for Release {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let as_pre_release = format!("1.0.0-{}", name.trim());
        parse_name("release", &as_pre_release, Self::ALL)
            .or_else(|_| parse_name("release", name, Self::ALL))
    }
}
