//! Checking a model as a whole.

use std::path::Path;

use nd_core::internal::list;
use nd_core::{Code, Error, ErrorKind, Place, ReadOptions, Report, Result, Warning};
use nd_io::java::{self, Graph};
use nd_io::zip::Entry;
use nd_io::{Context, NonFinite, Source};

use crate::contents::{
    COEFFICIENTS, CONFIGURATION, Content, NORMALIZER, UPDATER_STATE, misfit, open_vector,
};
use crate::updater::StateLayout;
use crate::{Configuration, Model, ModelArchive, container};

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
        let (path, cx) = (path.as_ref(), Context::validating(options));
        let archive = container::open(path, &cx).and_then(|zip| ModelArchive::of_zip(zip, options));
        cx.findings().report(
            Some("model"),
            Place::file(path),
            archive.and_then(|archive| archive.audit()),
        )
    }
}

#[doc(hidden)]
#[allow(clippy::missing_errors_doc)]
impl ModelArchive<'_> {
    /// Reads every entry once, and records each fault in the context.
    pub fn audit(&self) -> Result<()> {
        let contents = &self.contents;
        let entries: Vec<_> = (contents.slots.iter())
            .filter_map(|slot| match &slot.content {
                Content::Packed(entry) => Some(entry),
                _ => None,
            })
            .collect();
        let bytes = entries.iter().map(|entry| entry.size()).sum();
        let outcomes = nd_io::parallel::map(entries, bytes, |entry| Ok(self.audit_entry(entry)))?;
        // Threads finish in any order, so their findings are recorded here, in the entries' order.
        for outcome in outcomes {
            contents
                .cx
                .findings()
                .fault(outcome.map(|(place, found)| found.warn(&place, contents.cx.findings())));
        }
        self.configuration().audit(&contents.place.in_entry(CONFIGURATION), &contents.cx);
        Ok(())
    }

    fn audit_entry(&self, entry: &Entry<'_>) -> Result<(Place, NonFinite)> {
        let mut non_finite = NonFinite::default();
        let outcome = match entry.name() {
            CONFIGURATION => Ok(()),
            COEFFICIENTS => self.audit_weights(&mut non_finite),
            UPDATER_STATE => self.audit_state(entry, &mut non_finite),
            NORMALIZER => self.audit_normalizer(entry),
            _ => audit_other(entry),
        };
        // A wrong checksum is the cause of whatever else the damage looks like.
        let outcome = outcome.or_else(|error| {
            entry.check()?;
            self.tolerate_unsupported(error.at(entry.place()))
        });
        outcome.map(|()| (entry.place().clone(), non_finite))
    }

    /// A part that only a user's class understands says nothing against the model.
    fn tolerate_unsupported(&self, error: Error) -> Result<()> {
        if error.kind() != ErrorKind::Unsupported {
            return Err(error);
        }
        self.contents.cx.findings().warn(error.about("only its checksum was verified").into());
        Ok(())
    }

    fn audit_weights(&self, non_finite: &mut NonFinite) -> Result<()> {
        let mut source = self.source(false)?;
        while let Some(info) = source.next()? {
            self.contents.cx.findings().saw_tensor(&info.name, info.dtype);
            non_finite.scan(info, &mut source)?;
        }
        source.finish()
    }

    fn audit_state(&self, entry: &Entry<'_>, non_finite: &mut NonFinite) -> Result<()> {
        let Some((mut records, info)) = open_vector(entry)? else { return Ok(()) };
        let len = info.layout.len();
        non_finite.scan(info, &mut records)?;
        records.finish()?;
        StateLayout::of_len(self.configuration(), len).map(drop)
    }

    fn audit_normalizer(&self, entry: &Entry<'_>) -> Result<()> {
        let configuration = self.configuration();
        let normalizer =
            nd_normalize::internal::parse(entry.reader()?, configuration.written_by(), None)?;
        nd_normalize::internal::audit(&normalizer, entry.place(), self.contents.cx.findings());
        entry.check()?;
        misfit(&normalizer, configuration).map_or(Ok(()), Err)
    }
}

fn audit_other(entry: &Entry<'_>) -> Result<()> {
    let mut reader = entry.reader()?;
    if reader.peek(java::MAGIC.len())? == java::MAGIC {
        let graph;
        (graph, reader) = Graph::read_all(|| entry.reader()).inspect_err(|_| {
            let message =
                "DL4J would run this Java-serialized object, whose classes cannot be listed";
            reader.cx().findings().warn(Warning::new(
                Code::JavaObject,
                entry.place().clone(),
                message,
            ));
        })?;
        graph.declare(&reader);
    }
    reader.pass(u64::MAX, |_| Ok(())).map(drop)
}

impl Configuration {
    /// Adds to a validation what parsing accepts without a word.
    #[doc(hidden)]
    pub fn audit(&self, place: &Place, cx: &Context) {
        crate::training::audit(self, place, cx);

        cx.findings().fault(self.check_runnable(cx.limits()).map_err(|fault| fault.at(place)));
        for warning in self.release_warnings() {
            cx.findings().warn(warning);
        }
        let classes = self.user_classes();
        if !classes.is_empty() {
            let message = format!("DL4J loads this only with these classes: {}", list(classes));
            cx.findings().warn(Warning::new(Code::UserClass, place.clone(), message));
        }
    }
}
