//! Checking a model as a whole.

use std::path::Path;

use nd_core::internal::{Slice, list};
use nd_core::{Code, ErrorKind, Place, ReadOptions, Report, Result, Warning};
use nd_io::java::{self, Graph};
use nd_io::zip::Entry;
use nd_io::{Context, NonFinite, Reader, Source, Tensor};

use crate::contents::{Contents, check_normalizer_fits};
use crate::entry_names::{COEFFICIENTS, CONFIGURATION, NORMALIZER, UPDATER_STATE};
use crate::flat::PackedVector;
use crate::options::UpdaterState;
use crate::source::{ModelSource, state_len};
use crate::updater::StateLayout;
use crate::{Configuration, Model, ModelArchive, container, training};

/// Is lent the values of each parameter as they are stored, piece by piece, with its position.
pub type Watcher<'w> = &'w (dyn Fn(usize, Slice<'_>) + Sync);

/// A larger state of the updater takes a noticeable time to inflate.
const LARGEST_QUICK_STATE: u64 = 4 << 20;

/// Who a model is checked for.
#[derive(Clone, Copy)]
#[expect(missing_debug_implementations, reason = "it holds a closure")]
pub enum Audience<'w> {
    /// Every entry is read to its end.
    Validation,
    /// It is lent the weights, and can do without the values of a [large state](has_large_state).
    Viewer(Watcher<'w>),
}

/// Whether a [viewer](Audience::Viewer) gets only the length of the updater's state checked.
pub fn has_large_state(archive: &ModelArchive<'_>) -> bool {
    archive.contents.packed(UPDATER_STATE).is_some_and(is_large_state)
}

fn is_large_state(entry: &Entry<'_>) -> bool {
    entry.size() > LARGEST_QUICK_STATE
}

impl Model {
    /// Checks a model in constant memory: every checksum, the graph's edges and sizes, the number of weights,
    /// the length of the updater's state, and the normalizer's width.
    ///
    /// Weights that are not finite, Java-serialized entries and user-defined classes are warnings.
    pub fn validate(path: impl AsRef<Path>) -> Report {
        Self::validate_with(path, &ReadOptions::new())
    }

    /// Like [`Model::validate`], with options.
    pub fn validate_with(path: impl AsRef<Path>, options: &ReadOptions) -> Report {
        let path = path.as_ref();
        let cx = Context::validating(options);

        let contents = container::open(path, &cx).and_then(Contents::open);
        let outcome = contents.and_then(|contents| audit_contents(&contents, Audience::Validation));
        cx.findings().report(Some("model"), Place::file(path), outcome)
    }
}

/// Reads every entry once, and records each fault in the context.
pub(crate) fn audit_contents(contents: &Contents<'_>, audience: Audience<'_>) -> Result<()> {
    let findings = contents.cx.findings();
    let entries = contents.packed_entries();
    let audit = |entry| Ok(audit_entry(contents, entry, audience));
    let outcomes = nd_io::parallel::map(entries.clone(), contents.size(), audit)?;

    // Threads finish in any order, so their findings are recorded here, in the entries' order.
    for (entry, outcome) in entries.into_iter().zip(outcomes) {
        match outcome {
            Ok(non_finite) => non_finite.warn(entry.place(), findings),
            Err(fault) => {
                findings.fault(Err(fault));
            }
        }
    }

    let place = contents.place.in_entry(CONFIGURATION);
    audit_configuration(&contents.configuration, &place, &contents.cx);
    Ok(())
}

/// Adds to a validation what parsing accepts without a word.
pub(crate) fn audit_configuration(configuration: &Configuration, place: &Place, cx: &Context) {
    let findings = cx.findings();
    findings.fault(training::check_loadable(configuration).map_err(|fault| fault.at(place)));
    findings.fault(configuration.check_runnable(cx.limits()).map_err(|fault| fault.at(place)));

    for warning in configuration.release_warnings() {
        findings.warn(warning);
    }

    let classes = configuration.user_classes();
    if !classes.is_empty() {
        let message = format!("DL4J loads this only with these classes: {}", list(classes));
        findings.warn(Warning::new(Code::UserClass, place.clone(), message));
    }
}

fn audit_entry(
    contents: &Contents<'_>,
    entry: &Entry<'_>,
    audience: Audience<'_>,
) -> Result<NonFinite> {
    let mut non_finite = NonFinite::default();
    let outcome = match entry.name() {
        CONFIGURATION => Ok(()),
        COEFFICIENTS => audit_weights(contents, &mut non_finite, audience),
        UPDATER_STATE if matches!(audience, Audience::Viewer(_)) && is_large_state(entry) => {
            state_len(contents).map(drop)
        }
        UPDATER_STATE => audit_state(&contents.configuration, entry, &mut non_finite),
        NORMALIZER => audit_normalizer(contents, entry),
        _ => audit_attachment(entry),
    };
    let Err(error) = outcome else { return Ok(non_finite) };

    // A wrong checksum is the cause of whatever else the damage looks like.
    entry.check()?;
    let error = error.at(entry.place());
    if error.kind() != ErrorKind::Unsupported {
        return Err(error);
    }

    // A part that only a user's class understands says nothing against the model.
    contents.cx.findings().warn(error.about("only its checksum was verified").into());
    Ok(non_finite)
}

fn audit_weights(
    contents: &Contents<'_>,
    non_finite: &mut NonFinite,
    audience: Audience<'_>,
) -> Result<()> {
    let mut source = ModelSource::new(contents, UpdaterState::Omitted)?;
    let mut position = 0;
    while let Some(info) = source.next()? {
        let name = info.name.clone();
        contents.cx.findings().saw_tensor(&name, info.dtype);
        Tensor::of_source(info, &mut source).for_each_stored(&mut |values| {
            non_finite.add(&name, values);
            if let Audience::Viewer(watcher) = audience {
                watcher(position, values);
            }
            Ok(())
        })?;
        position += 1;
    }
    source.finish()
}

fn audit_state(
    configuration: &Configuration,
    entry: &Entry<'_>,
    non_finite: &mut NonFinite,
) -> Result<()> {
    let Some(mut state) = PackedVector::open(entry)? else { return Ok(()) };
    let len = state.len();

    non_finite.scan(state.info, &mut state.records)?;
    state.records.finish()?;
    StateLayout::of_len(configuration, len)?;
    Ok(())
}

fn audit_normalizer(contents: &Contents<'_>, entry: &Entry<'_>) -> Result<()> {
    let configuration = &contents.configuration;
    let normalizer =
        nd_normalize::internal::parse(entry.reader()?, configuration.written_by(), None)?;

    nd_normalize::internal::audit(&normalizer, entry.place(), contents.cx.findings());
    entry.check()?;
    check_normalizer_fits(&normalizer, configuration)
}

/// An entry of a user's, which may be a Java-serialized object.
fn audit_attachment(entry: &Entry<'_>) -> Result<()> {
    let mut reader = entry.reader()?;
    if reader.peek(java::MAGIC.len())? == java::MAGIC {
        reader = declare_classes(entry, reader.cx())?;
    }
    reader.pass(u64::MAX, |_| Ok(()))?;
    Ok(())
}

/// Reports the classes in a Java object stream, and gives a reader of what follows it.
fn declare_classes<'a>(entry: &Entry<'a>, cx: &Context) -> Result<Reader<'a>> {
    match Graph::read_all(|| entry.reader()) {
        Ok((graph, reader)) => {
            graph.declare(&reader);
            Ok(reader)
        }
        Err(error) => {
            let message =
                "DL4J would run this Java-serialized object, whose classes cannot be listed";
            cx.findings().warn(Warning::new(Code::JavaObject, entry.place().clone(), message));
            Err(error)
        }
    }
}
