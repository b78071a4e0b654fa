//! `nd view`

use std::env;
use std::path::{Path, PathBuf};

use clap::Args;
use nd_files::internal::{check_output, save_bytes};
use nd_files::nd_core::Severity;
use nd_files::nd_serde::internal::TableOptionsExt;
use nd_files::{Code, Error, Format, OpenOptions, Output, Result, Verdict};
use nd_view::Page;
use nd_view::internal::{Digest, DigestOptions, Subject, page_of};

use crate::arguments::{self, Table, Words};
use crate::hints;
use crate::render::printable;
use crate::session::{Session, Status, is_standard_stream};

/// Show a file and its health as one page, in the browser
///
/// The page is one HTML file that makes no request, so it can be mailed. A damaged file gets a page
/// too, and the exit status of `nd validate`. The variable BROWSER names another browser than the
/// system's.
#[derive(Args)]
#[command(after_help = "\
Examples:
  nd view model.zip
  nd view batches/ --output batches.html
  nd view before.zip after.zip --output changes.html")]
pub struct View {
    /// Any file, a folder of batches, or a folder of checkpoints
    file: PathBuf,

    /// A later file: the page is then of this one, and shows what has changed since FILE
    other: Option<PathBuf>,

    /// Save the page here, and open no browser
    #[arg(long, short, value_name = "OUT.html")]
    output: Option<PathBuf>,

    /// Replace the output if it exists
    #[arg(long, short)]
    force: bool,

    /// Read the inputs as this format, whatever they look like
    #[arg(long, alias = "as", value_name = "FORMAT", value_parser = arguments::format(), ignore_case = true)]
    from: Option<Format>,

    #[command(flatten)]
    table: Table,

    #[command(flatten)]
    words: Words,
}

impl View {
    pub fn run(self, session: &Session) -> Result<Status> {
        if let Some(path) = self.output.as_deref().filter(|path| !is_standard_stream(path)) {
            self.check_output(path)?;
        }
        let page = self.page(session)?;
        let status = tell_of_faults(session, &page);

        let html = page.html().as_bytes();
        match &self.output {
            Some(path) => {
                session.write(path, self.force, &[], |output| save_bytes(output, html))?
            }
            None => show(session, &page)?,
        };
        Ok(status)
    }

    fn check_output(&self, path: &Path) -> Result<()> {
        let target = path.canonicalize().ok();
        let mut inputs = [&self.file].into_iter().chain(&self.other);
        if target.is_some() && inputs.any(|input| input.canonicalize().ok() == target) {
            let message = format!("{} is an input, which the page would replace", path.display());
            return Err(Error::new(Code::Argument, message));
        }
        let output = Output::path(path);
        check_output(&if self.force { output.replacing() } else { output })
    }

    fn page(&self, session: &Session) -> Result<Page> {
        let open = OpenOptions::new()
            .with_read_options(session.read_options())
            .with_table(self.table.options()?.for_describing())
            .with_vectors(self.words.options()?)
            .with_format(self.from);
        let subject_at = |path: &Path| {
            if is_standard_stream(path) {
                Subject::read(std::io::stdin().lock(), &open)
            } else {
                Subject::of_path(path, &open)
            }
        };

        let options = DigestOptions { open: open.clone(), word: hints::word };
        let subject = subject_at(&self.file)?;
        page_of(match &self.other {
            Some(later) => Digest::of_pair(&subject, &subject_at(later)?, &options)?,
            None => Digest::of(&subject, &options)?,
        })
    }
}

fn tell_of_faults(session: &Session, page: &Page) -> Status {
    let mut status = Status::Done;
    for report in page.reports() {
        status = status.max(match report.verdict() {
            Verdict::Valid => continue,
            Verdict::Invalid => Status::BadInput,
            Verdict::Unchecked => Status::Unable,
        });
        for issue in report.issues().iter().filter(|issue| issue.severity() == Severity::Error) {
            session.fail(&Error::new(issue.code(), issue.message()).at(issue.place()));
        }
    }
    status
}

/// The file stays in the temporary folder, since the browser reads it after the command has ended.
fn show(session: &Session, page: &Page) -> Result<Status> {
    let file = tempfile::Builder::new().prefix("nd-view-").suffix(".html").tempfile()?;
    page.write(file.as_file())?;
    let (_, path) = file.keep().map_err(|failure| failure.error)?;
    session.print(printable(path.display()))?;

    let opened = match env::var("BROWSER").ok().filter(|browser| !browser.is_empty()) {
        Some(browser) => open::with_detached(&path, browser),
        None => open::that_detached(&path),
    };
    if let Err(error) = opened {
        session.note(format_args!("no browser could be started ({error}); open that file in one"));
    }
    Ok(Status::Done)
}
