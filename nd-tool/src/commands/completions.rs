//! `nd completions`

use clap::{Args, CommandFactory};
use clap_complete::Shell;
use nd_files::Result;

use crate::session::{Session, Status};

/// Print a script that completes nd's commands in a shell
#[derive(Args)]
#[command(
    after_help = "Example:\n  nd completions bash > ~/.local/share/bash-completion/completions/nd"
)]
pub struct Completions {
    /// The shell to complete in
    shell: Shell,
}

impl Completions {
    pub fn run<C: CommandFactory>(self, session: &Session) -> Result<Status> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut C::command(), "nd", &mut script);
        session.print(String::from_utf8_lossy(&script))?;
        Ok(Status::Done)
    }
}
