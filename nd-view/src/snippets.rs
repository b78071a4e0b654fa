//! The parts of the snippets that run a file, each quoted for its language.

use nd_files::internal::digest::Digest;
use nd_files::internal::join;
use serde::Serialize;

#[derive(Serialize)]
pub(crate) struct Snippets {
    shell_path: String,
    python_path: String,
    rust_path: String,
    inputs: Vec<Input>,
}

#[derive(Serialize)]
struct Input {
    variable: String,
    /// `1, 28, 28`
    sides: String,
}

impl Snippets {
    /// `None` unless the digest is of a file that can be run.
    pub fn of(digest: &Digest) -> Option<Self> {
        let graph = digest.graph.as_ref().filter(|graph| graph.is_runnable)?;
        let shapes = graph.example.as_ref().filter(|shapes| !shapes.is_empty())?;
        let mut path = digest.path.clone().filter(|_| !digest.is_salvaged)?;
        if path.starts_with('-') {
            path.insert_str(0, "./");
        }

        let input = |(index, shape): (usize, &Vec<usize>)| Input {
            variable: if shapes.len() == 1 { "x".into() } else { format!("x{index}") },
            sides: join(shape, ", "),
        };
        Some(Self {
            shell_path: shlex::try_quote(&path).ok()?.into_owned(),
            // Python has all of JSON's escapes.
            python_path: serde_json::to_string(&path).ok()?,
            rust_path: format!("{path:?}"),
            inputs: shapes.iter().enumerate().map(input).collect(),
        })
    }
}
