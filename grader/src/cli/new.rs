//! `judge new`, which writes a small working problem.

use clap::Args;
use judge_base::error::{Error, Result};
use judge_base::text;
use judge_formats::Workspace;

use super::flags::ExecutionArgs;
use super::generate::Generate;
use super::{Status, session};
use crate::render::terminal::{self, plain};

/// The judge.toml of a new workspace.
const WORKSPACE: &str = include_str!("../../scaffold/judge.toml");
/// The files of a new problem. Its programs are in C, because whoever has built judge has a C compiler.
const PROBLEM: [(&str, &str); 6] = [
    ("problem.toml", include_str!("../../scaffold/problem.toml")),
    ("statement.md", include_str!("../../scaffold/statement.md")),
    ("generator.c", include_str!("../../scaffold/generator.c")),
    ("validator.c", include_str!("../../scaffold/validator.c")),
    (
        "solutions/accepted/sum.c",
        include_str!("../../scaffold/sum.c"),
    ),
    (
        "solutions/wrong_answer/overflow.c",
        include_str!("../../scaffold/overflow.c"),
    ),
];

/// Make a small working problem to start from
#[derive(Args)]
#[command(after_help = "\
Example:
  judge new islands && judge check islands

If no judge.toml is in this folder or above it, it makes one here.")]
pub struct New {
    /// The name of the problem and of its folders
    #[arg(value_parser = name)]
    name: String,
    #[command(flatten)]
    execution: ExecutionArgs,
}

fn name(text: &str) -> Result<String, &'static str> {
    let is_plain = text.starts_with(char::is_alphanumeric)
        && text
            .chars()
            .all(|c| c.is_alphanumeric() || "-_".contains(c));
    if !is_plain || text.len() > 100 {
        return Err("a name is made of letters, digits, `-` and `_`");
    }
    Ok(text.to_owned())
}

impl New {
    pub fn execute(&self) -> Result<Status> {
        let (session, _) = session::open(&self.execution)?;
        let workspace = session.workspace();
        let folder = workspace.problems.join(&self.name);
        for path in [&folder, &workspace.testdata.join(&self.name)] {
            if path.exists() {
                let error = Error::input(format!("{} exists already", text::path(path)));
                return Err(error.help("choose another name"));
            }
        }
        let mut files = Vec::new();
        if workspace.root.is_none() {
            files.push((Workspace::FILE.into(), WORKSPACE));
        }
        files.extend(PROBLEM.map(|(name, content)| (folder.join(name), content)));
        let mut lines = Vec::new();
        for (path, content) in files {
            fs_err::create_dir_all(path.parent().unwrap_or(&folder))?;
            fs_err::write(&path, content.replace("NAME", &self.name))?;
            lines.push(format!("made {}", plain(text::path(&path))));
        }
        terminal::print(&lines, false)?;
        let status = Generate {
            problems: vec![self.name.clone()],
            check: false,
            execution: self.execution.clone(),
        }
        .execute()?;
        terminal::print(&[format!("next: judge check {}", self.name)], false)?;
        Ok(status)
    }
}
