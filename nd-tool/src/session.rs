//! One run of the command: its streams, its progress bar and its exit status.

use std::cell::RefCell;
use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use anstyle::{AnsiColor, Style};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use nd_files::internal::{hint_for_change, is_stream};
use nd_files::nd_normalize::Normalizer;
use nd_files::nd_serde::csv::TableOptions;
use nd_files::{
    Document, Error, ErrorKind, Limits, OpenOptions, Output, Progress, ReadOptions, Result, Saved,
    Warning, WriteOptions,
};
use serde_json::{Value, json};

use crate::arguments::{Global, Selection, Table, Writing};
use crate::hints;
use crate::interruption::Interruption;
use crate::render::printable;

/// Work that ends sooner than this shows no progress bar.
const PATIENCE: Duration = Duration::from_millis(400);

/// The exit status. Of several, the greatest is the run's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Done = 0,
    /// Or, for `diff`, the files differ.
    BadInput = 1,
    Usage = 2,
    Unable = 3,
}

pub struct Session {
    read: ReadOptions,
    bar: ProgressBar,
    interruption: Interruption,
    told: RefCell<Vec<Warning>>,
}

impl Session {
    pub fn new(global: &Global) -> Self {
        let mut limits = Limits::default();
        for &(limit, value) in &global.max {
            limits = limits.with(limit, value);
        }

        let bar = ProgressBar::with_draw_target(None, ProgressDrawTarget::stderr());
        if let Ok(style) = ProgressStyle::with_template("{bar:30} {bytes} of {total_bytes}") {
            bar.set_style(style);
        }
        let interruption = Interruption::default();

        let read = ReadOptions::new()
            .with_limits(limits)
            .with_written_by(global.written_by)
            .with_progress(reading_progress(bar.clone(), interruption.clone()));
        Self { read, bar, interruption, told: RefCell::default() }
    }

    pub fn read_options(&self) -> ReadOptions {
        self.read.clone()
    }

    pub fn write_options(&self, writing: &Writing) -> WriteOptions {
        let interruption = self.interruption.clone();
        let progress = Progress::new(move |_, _| interruption.check());
        WriteOptions::new().with_release(writing.release).with_progress(progress)
    }

    /// With these options, a note says how each table was read.
    pub fn table_options(&self, table: &Table) -> Result<TableOptions> {
        let bar = self.bar.clone();
        Ok(table.options()?.with_observer(move |summary| {
            bar.suspend(|| print_message("note", AnsiColor::Cyan, summary));
        }))
    }

    pub fn open_options(
        &self,
        table: &Table,
        selection: Option<&Selection>,
    ) -> Result<OpenOptions> {
        let mut options = OpenOptions::new()
            .with_read_options(self.read_options())
            .with_table(self.table_options(table)?);
        if let Some(selection) = selection {
            options = options.with_tensors(&selection.tensors);
            if selection.updater {
                options = options.with_updater();
            }
        }
        Ok(options)
    }

    /// Opens an input with no more than the global options.
    pub fn open_plain(&self, path: &Path) -> Result<Document> {
        open(path, &self.open_options(&Table::default(), None)?)
    }

    /// Loads a normalizer from its own file, or from a model that holds one.
    pub fn load_normalizer(&self, path: &Path) -> Result<Normalizer> {
        let document = self.open_plain(path)?;
        let normalizer = document.normalizer();
        self.warn(&document.warnings());
        normalizer
    }

    /// Runs a job that writes to `path`, and then tells what it found, changed and lost.
    pub fn write(
        &self,
        path: &Path,
        force: bool,
        inputs: &[&Document],
        job: impl FnOnce(Output<'_>) -> Result<Saved>,
    ) -> Result<Status> {
        let mut stdout = io::stdout().lock();
        let mut output =
            if is_standard_stream(path) { Output::stream(&mut stdout) } else { Output::path(path) };
        if force {
            output = output.replacing();
        }

        // A stream leaves nothing behind, and writing to it may block.
        if !is_stream(&output) {
            self.interruption.defer()?;
        }
        let saved = job(output);
        self.interruption.resume()?;

        for input in inputs {
            self.warn(&input.warnings());
        }
        let saved = saved?;
        for change in saved.changes() {
            match hint_for_change(change) {
                Some(hint) => self.note(format_args!("{change}; {}", hints::word(&hint))),
                None => self.note(change),
            }
        }
        self.warn(saved.warnings());
        Ok(Status::Done)
    }

    /// Takes the bar away for good, before results go to the terminal.
    pub fn end_progress(&self) {
        self.bar.finish_and_clear();
    }

    /// Prints text that has been made [`printable`] already, and a line end.
    pub fn print(&self, text: impl Display) -> Result<()> {
        self.end_progress();
        Ok(writeln!(io::stdout(), "{text}")?)
    }

    pub fn print_json(&self, json: &Value) -> Result<()> {
        self.print(printable(json))
    }

    /// Tells a program why it gets no result.
    pub fn print_json_if_failed<T>(&self, outcome: &Result<T>) -> Result<()> {
        match outcome {
            Err(error) if !is_closed_pipe(error) => {
                let message = error.worded(hints::word).to_string();
                self.print_json(&json!({ "error": message, "code": error.code().name() }))
            }
            _ => Ok(()),
        }
    }

    /// Ends a run over many files with a count, which must not come between lines of JSON.
    pub fn sum_up(&self, counts: impl Display, is_json: bool) -> Result<()> {
        if is_json {
            self.note(counts);
            return Ok(());
        }
        self.print(format_args!("\n{counts}"))
    }

    pub fn note(&self, text: impl Display) {
        self.tell("note", AnsiColor::Cyan, text);
    }

    /// Tells each warning once.
    pub fn warn(&self, warnings: &[Warning]) {
        let mut told = self.told.borrow_mut();
        for warning in warnings {
            if !told.contains(warning) {
                self.tell("warning", AnsiColor::Yellow, warning.worded(hints::word));
                told.push(warning.clone());
            }
        }
    }

    pub fn fail(&self, error: &Error) -> Status {
        if is_closed_pipe(error) {
            return Status::Done;
        }
        self.tell("error", AnsiColor::Red, error.worded(hints::word));
        match error.kind() {
            ErrorKind::Malformed => Status::BadInput,
            ErrorKind::Argument => Status::Usage,
            _ => Status::Unable,
        }
    }

    fn tell(&self, label: &str, color: AnsiColor, text: impl Display) {
        self.end_progress();
        print_message(label, color, text);
    }
}

/// Moves the bar, and cancels the work after a signal.
fn reading_progress(bar: ProgressBar, interruption: Interruption) -> Progress {
    Progress::new(move |done, total| {
        if !bar.is_hidden() && bar.elapsed() > PATIENCE {
            bar.set_length(total.unwrap_or(done));
            bar.set_position(done);
        }
        interruption.check()
    })
}

fn print_message(label: &str, color: AnsiColor, text: impl Display) {
    let style = Style::new().bold().fg_color(Some(color.into()));
    // There is nowhere left to report a failure to write to standard error.
    let _ = writeln!(anstream::stderr(), "{style}{label}:{style:#} {}", printable(text));
}

pub fn open(path: &Path, options: &OpenOptions) -> Result<Document> {
    if is_standard_stream(path) {
        Document::read_with(io::stdin().lock(), options)
    } else {
        Document::open_with(path, options)
    }
}

pub fn is_standard_stream(path: &Path) -> bool {
    path == "-"
}

/// Lets the work go on when nobody reads its output.
pub fn if_heard(printed: Result<()>) -> Result<()> {
    match printed {
        Err(error) if is_closed_pipe(&error) => Ok(()),
        outcome => outcome,
    }
}

/// Whoever read our output has had enough, as `head` does.
pub fn is_closed_pipe(error: &Error) -> bool {
    error.io_error().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}
