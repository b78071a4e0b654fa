//! From a digest to HTML.

use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior, Value, context};
use nd_files::internal::digest::Digest;
use nd_files::{Code, Error, Report, Result, Verdict};

use crate::assets::{Inline, TEMPLATES};
use crate::diagram::{Diagram, largest_move};
use crate::shares::Shares;
use crate::snippets::Snippets;
use crate::wording;

pub(crate) fn page(digest: &Digest) -> Result<String> {
    let json = serde_json::to_string(digest).map_err(cannot_render)?;
    let (style, script) = (Inline::style(), Inline::script());
    let has_verdict = |verdict| digest.reports.iter().map(Report::verdict).any(|v| v == verdict);
    let graph = digest.graph.as_ref();

    let values = context! {
        digest => Value::from(Serde(digest)),
        diagram => Value::from(Serde(graph.map(|graph| Diagram::of(graph, digest)))),
        shares => Value::from(Serde(graph.map(Shares::all_of))),
        snippets => Value::from(Serde(Snippets::of(digest))),
        largest_step => largest_move(digest.history.iter().flat_map(|history| &history.steps).flatten()),
        is_invalid => has_verdict(Verdict::Invalid),
        is_unchecked => has_verdict(Verdict::Unchecked),
        is_pair => digest.reports.len() > 1,
        json => Value::from_safe_string(for_script(&json)),
        style => Value::from_safe_string(style.text),
        style_hash => Value::from_safe_string(style.hash),
        script => Value::from_safe_string(script.text),
        script_hash => Value::from_safe_string(script.hash),
    };
    let environment = environment().map_err(cannot_render)?;
    let template = environment.get_template("page.html").map_err(cannot_render)?;
    template.render(values).map_err(cannot_render)
}

/// The sandbox keeps the page and its host from reaching each other.
pub(crate) fn iframe(html: &str) -> String {
    let attribute = html.replace('&', "&amp;").replace('"', "&quot;").replace('<', "&lt;");
    format!(
        r#"<iframe title="nd view" sandbox="allow-scripts" width="100%" height="760" style="border: 0" srcdoc="{attribute}"></iframe>"#
    )
}

/// It escapes every value, because the templates' names end in `.html`.
fn environment() -> Result<Environment<'static>, minijinja::Error> {
    let mut environment = Environment::new();
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    environment.set_syntax(SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build()?);
    wording::add_filters(&mut environment);
    for (name, text) in TEMPLATES {
        environment.add_template(name, text)?;
    }
    Ok(environment)
}

/// Within a `script` element only `<` can start markup. JSON has it only in strings, and an escape for it.
fn for_script(json: &str) -> String {
    json.replace('<', "\\u003c")
}

fn cannot_render(error: impl std::fmt::Display) -> Error {
    Error::new(Code::Unsupported, format!("the page cannot be made: {error}"))
}
