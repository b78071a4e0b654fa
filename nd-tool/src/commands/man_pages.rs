//! `nd man-pages`

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use clap::{Args, Command, CommandFactory};
use clap_mangen::Man;
use nd_files::internal::{check_output, save_bytes};
use nd_files::nd_core::Place;
use nd_files::{Error, Output, Result};

use crate::session::Status;

/// Write a man page for each command
#[derive(Args)]
#[command(after_help = "Example:\n  nd man-pages ~/.local/share/man/man1")]
pub struct ManPages {
    /// The folder to write nd.1 and the others into, replacing older ones
    folder: PathBuf,
    /// Also replace a file of a page's name that is no man page of nd
    #[arg(short, long)]
    force: bool,
}

impl ManPages {
    pub fn run<C: CommandFactory>(self) -> Result<Status> {
        let mut command = C::command().disable_help_subcommand(true);
        command.build();
        let pages = pages_of(&command);

        for page in &pages {
            check_output(&self.output_for(page))?;
        }
        fs::create_dir_all(&self.folder)
            .map_err(|error| Error::from(error).at(&Place::file(&self.folder)))?;
        for page in &pages {
            let mut text = Vec::new();
            page.render(&mut text)?;
            save_bytes(self.output_for(page), &text)?;
        }
        Ok(Status::Done)
    }

    fn output_for(&self, page: &Man) -> Output<'static> {
        let path = self.folder.join(page.get_filename());
        let is_older_page = path.is_file() && is_page_of_nd(&path).unwrap_or(false);
        let output = Output::path(path);
        if self.force || is_older_page { output.replacing() } else { output }
    }
}

fn pages_of(command: &Command) -> Vec<Man> {
    let mut pages = vec![Man::new(command.clone())];
    for subcommand in command.get_subcommands().filter(|subcommand| !subcommand.is_hide_set()) {
        pages.extend(pages_of(subcommand));
    }
    pages
}

/// Goes by the title line, which is among the first few.
fn is_page_of_nd(path: &Path) -> io::Result<bool> {
    let mut head = Vec::new();
    File::open(path)?.take(256).read_to_end(&mut head)?;
    Ok(String::from_utf8_lossy(&head).lines().any(|line| line.starts_with(".TH nd")))
}
