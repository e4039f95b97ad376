//! `judge completions` and `judge manual`: both are drawn from the definition of the command line.

use std::path::{Path, PathBuf};

use clap::{Args, CommandFactory};
use judge_base::error::{Error, Result};
use judge_base::output;

use super::{Cli, Status};

/// Print completions for a shell
#[derive(Args)]
#[command(after_help = "\
Examples:
  judge completions bash > ~/.local/share/bash-completion/completions/judge
  judge completions fish > ~/.config/fish/completions/judge.fish")]
pub struct Completions {
    shell: clap_complete::Shell,
}

/// Print the manual page, or write a page for every command
#[derive(Args)]
#[command(after_help = "\
Examples:
  judge manual | man -l -
  judge manual ~/.local/share/man/man1")]
pub struct Manual {
    /// Write judge.1, judge-run.1 and the others into this folder
    #[arg(value_name = "DIR")]
    folder: Option<PathBuf>,
}

impl Completions {
    pub fn execute(&self) -> Result<Status> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "judge", &mut script);
        output::write(Path::new("-"), |out| out.write_all(&script)).map(|()| Status::Passed)
    }
}

impl Manual {
    pub fn execute(&self) -> Result<Status> {
        match &self.folder {
            None => output::write(Path::new("-"), |out| {
                clap_mangen::Man::new(Cli::command()).render(out)
            })?,
            Some(folder) => fs_err::create_dir_all(folder)
                .and_then(|()| clap_mangen::generate_to(Cli::command(), folder))
                .map_err(Error::input)?,
        }
        Ok(Status::Passed)
    }
}
