//! The files that every page is made of.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use sha2::{Digest, Sha256};

macro_rules! files {
    ($folder:literal: $($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!("../", $folder, "/", $name)))),*]
    };
}

/// Each is a name and a text.
type Files = &'static [(&'static str, &'static str)];

pub(crate) const TEMPLATES: Files = files!("templates":
    "page.html", "parts.html", "health.html", "network.html", "shares.html", "changes.html",
    "history.html", "data.html", "words.html", "tensors.html", "snippets.html",
);
const STYLES: Files = files!("styles": "theme.css", "page.css", "charts.css", "explorer.css");
/// They become one module, in this order.
const SCRIPTS: Files = files!("scripts":
    "common.js", "charts.js", "tensors.js", "explorer.js", "network.js", "data.js", "words.js",
    "main.js",
);

/// The text of a `style` or a `script` element, and how the content security policy names it.
pub(crate) struct Inline {
    pub text: String,
    pub hash: String,
}

impl Inline {
    pub fn style() -> Self {
        Self::of(STYLES)
    }

    pub fn script() -> Self {
        Self::of(SCRIPTS)
    }

    fn of(files: Files) -> Self {
        // A browser changes other line ends before it takes the hash.
        let text: String = files.iter().map(|(_, text)| text.replace("\r\n", "\n")).collect();
        Self { hash: format!("sha256-{}", STANDARD.encode(Sha256::digest(&text))), text }
    }
}
