//! Finds a problem's statement, wherever its format keeps it.

use std::path::{Path, PathBuf};

use judge_base::error::Result;
use judge_model::program::Languages;

use super::{Draft, tex};
use crate::shared::files::{file_name, read_text};
use crate::shared::package::Package;

/// The folders in which formats keep a statement. The first is the problem's own.
const FOLDERS: [&str; 7] = [
    "",
    "statement",
    "problem_statement",
    "testo",
    "doc",
    "statements/.pdf/english",
    "statements/english",
];
/// How the name of a statement in the problem's own folder starts.
const NAMES: [&str; 3] = ["statement", "problem", "task"];
const PICTURES: [&str; 5] = ["png", "jpg", "jpeg", "svg", "gif"];
/// The parts in which Polygon keeps a statement, each with its heading.
const SECTIONS: [(&str, &str); 6] = [
    ("legend", ""),
    ("input", "Input"),
    ("output", "Output"),
    ("interaction", "Interaction"),
    ("scoring", "Scoring"),
    ("notes", "Notes"),
];

/// The forms that a statement has.
#[derive(Default)]
pub struct Statement {
    pub markdown: Option<String>,
    /// It is the body of a document, as Kattis has it.
    pub tex: Option<String>,
    pub pdf: Option<PathBuf>,
    /// The pictures beside the text, each with its name.
    pub pictures: Vec<(String, PathBuf)>,
}

impl Draft<'_> {
    /// Returns the statement, in English if there is a choice. It warns if there is none.
    pub(super) fn statement(&mut self) -> Result<Statement> {
        let languages = Languages::built_in();
        let package = Package::new(&self.problem.folder, &languages);
        let mut files = Vec::new();
        for folder in FOLDERS {
            let is_named = |file: &PathBuf| {
                !folder.is_empty() || NAMES.iter().any(|name| file_name(file).starts_with(name))
            };
            files.extend(
                package
                    .entries(folder)?
                    .into_iter()
                    .filter(|file| file.is_file() && is_named(file)),
            );
        }
        files.retain(|file| {
            !file_name(file).starts_with("solution") && !file_name(file).starts_with("tutorial")
        });
        files.sort_by_key(|file| {
            let name = file_name(file);
            (
                !NAMES.iter().any(|start| name.starts_with(start)),
                !name.contains("en."),
            )
        });
        let find = |extension: &str| {
            files
                .iter()
                .find(|file| file.extension().is_some_and(|it| it == extension))
        };
        let read =
            |file: Option<&PathBuf>| file.map(|file| read_text(&package.file(file)?)).transpose();
        let mut statement = Statement {
            markdown: read(find("md"))?,
            pdf: find("pdf").map(|it| package.file(it)).transpose()?,
            ..Statement::default()
        };

        let parts = package.entries("statement-sections")?;
        let parts = parts
            .iter()
            .min_by_key(|folder| !folder.ends_with("english"));
        let mut text_folder = find("md").or(find("tex")).and_then(|file| file.parent());
        if let Some(folder) = parts {
            let mut body = tex::title(self.title());
            for (name, heading) in SECTIONS {
                if let Some(text) =
                    read(package.find(folder.join(format!("{name}.tex")))?.as_ref())?
                {
                    body += &if heading.is_empty() {
                        format!("{text}\n")
                    } else {
                        format!("\\section*{{{heading}}}\n{text}\n")
                    };
                }
            }
            (statement.tex, text_folder) = (Some(body), Some(folder.as_path()));
        } else {
            statement.tex = read(find("tex"))?.filter(|text| text.contains("\\problemname"));
        }
        let is_picture = |file: &Path| {
            file.extension().is_some_and(|it| {
                PICTURES.iter().any(|known| it == *known)
                    || (it == "pdf" && !file_name(file).starts_with("problem"))
            })
        };
        for file in text_folder
            .map(|it| package.entries(it))
            .transpose()?
            .unwrap_or_default()
        {
            if is_picture(&file) && Some(&file) != statement.pdf.as_ref() {
                statement
                    .pictures
                    .push((file_name(&file), package.file(&file)?));
            }
        }
        if statement.markdown.is_none() && statement.tex.is_none() && statement.pdf.is_none() {
            self.warn("no statement was found; write one in statement.md");
        }
        Ok(statement)
    }

    /// Puts the pictures of a statement into a folder.
    pub(super) fn add_pictures(&mut self, folder: &str, statement: &Statement) {
        for (name, file) in &statement.pictures {
            self.tree.copy(Path::new(folder).join(name), file, true);
        }
    }
}
