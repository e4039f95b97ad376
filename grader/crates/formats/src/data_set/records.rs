//! Reads the records of a file or a folder, one at a time.
//!
//! A file has JSON lines, one list, or one object from ids to programs, and may be gzipped. A
//! folder has such files, or the folders of APPS's first release.

use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::sync::{Arc, LazyLock};

use flate2::bufread::MultiGzDecoder;
use judge_base::error::{Error, ErrorKind, Result};
use judge_base::patterns::pattern;
use judge_base::text;
use regex_lite::Regex;

use super::fields::{Fields, repaired};
use super::scanner::Scanner;
use crate::error::{LoadCause, LoadError};
use crate::shared::files::{entries, file_name};

/// The file that marks a folder as a task of APPS.
const APPS_TESTS: &str = "input_output.json";

/// Where a record starts.
#[derive(Clone)]
pub struct Origin {
    file: Arc<Path>,
    line: usize,
}

impl Origin {
    /// Starts the message of an error about bad data with the file and the line.
    pub fn blame(&self, error: Error) -> Error {
        if error.kind != ErrorKind::Input || error.file.is_some() {
            return error;
        }
        let blamed = LoadError::at_line(
            LoadCause::InvalidValue,
            &self.file,
            self.line,
            error.message,
        );
        LoadError {
            help: error.help,
            ..blamed
        }
        .into()
    }
}

impl std::fmt::Display for Origin {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{}:{}", text::path(&self.file), self.line)
    }
}

/// One value of a file.
pub struct Record {
    /// Where it starts.
    pub origin: Origin,
    /// Its key, if the file is one object.
    pub key: Option<String>,
    /// Its text.
    pub json: Vec<u8>,
}

type OnRecord<'a> = &'a mut dyn FnMut(Record) -> Result<()>;

/// Returns whether a path is a file or a folder of records, and so no workspace or package.
pub fn are_at(path: &Path) -> bool {
    let is_record = |entry: &Path| is_json(entry) || entry.join(APPS_TESTS).is_file();
    if !path.is_dir() {
        return !crate::shared::archive::is_archive(path);
    }
    let has_settings =
        path.join(crate::Workspace::FILE).exists() || !crate::format::Format::of(path).is_plain();
    !has_settings
        && crate::contest::members(path).is_empty()
        && entries(path).is_ok_and(|entries| entries.iter().any(|entry| is_record(entry)))
}

/// MultiPL-E writes its results beside the samples.
fn is_json(file: &Path) -> bool {
    let name = file_name(file);
    let name = name.strip_suffix(".gz").unwrap_or(&name);
    (name.ends_with(".json") || name.ends_with(".jsonl")) && !name.ends_with(".results.json")
}

/// Calls `on_record` for each record at a path. Its errors about bad data get the record's place.
pub fn read(path: &Path, on_record: OnRecord<'_>) -> Result<()> {
    let mut blaming = |record: Record| {
        let origin = record.origin.clone();
        on_record(record).map_err(|error| origin.blame(error))
    };
    if !path.exists() {
        let error = Error::input(format!("there is no file {}", path.display()));
        return Err(error.suggest_beside(path));
    }
    if !path.is_dir() {
        return read_file(path, &mut blaming);
    }
    for entry in entries(path)? {
        if entry.join(APPS_TESTS).is_file() || entry.join("question.txt").is_file() {
            blaming(apps_record(&entry)?)?;
        } else if is_json(&entry) {
            read_file(&entry, &mut blaming)?;
        }
    }
    Ok(())
}

fn read_file(path: &Path, on_record: OnRecord<'_>) -> Result<()> {
    const BUFFER_BYTES: usize = 256 << 10;
    let mut file = BufReader::new(fs_err::File::open(path).map_err(Error::input)?);
    let plain: Box<dyn Read> = match file.fill_buf().map_err(Error::input)? {
        [0x1f, 0x8b, ..] => Box::new(MultiGzDecoder::new(file)),
        _ => Box::new(file),
    };
    let file: Arc<Path> = path.into();
    let origin = |line| Origin {
        file: file.clone(),
        line,
    };
    let mut text = text::cleaned(plain);
    // The layout is told from the start, which must not come in pieces.
    let mut start = Vec::new();
    let read = text.by_ref().take(4096).read_to_end(&mut start);
    read.map_err(|error| origin(1).blame(Error::input(error)))?;
    let mut scanner = Scanner::new(BufReader::with_capacity(BUFFER_BYTES, start.chain(text)));
    let mut emit = |line, key, json| {
        on_record(Record {
            origin: origin(line),
            key,
            json: repaired(json),
        })
    };
    let outcome = split(&start, &mut scanner, &mut emit);
    outcome.map_err(|error| origin(scanner.line).blame(error))
}

/// Cuts a text into records, and calls `emit` with the line, the key and the text of each.
fn split(
    start: &[u8],
    scanner: &mut Scanner<impl BufRead>,
    emit: &mut dyn FnMut(usize, Option<String>, Vec<u8>) -> Result<()>,
) -> Result<()> {
    static KEYED_BY_ID: LazyLock<Regex> = LazyLock::new(|| pattern(r#"^\s*\{\s*"(\w+/)?\d+"\s*:"#));
    let start = String::from_utf8_lossy(start);
    let is_keyed = KEYED_BY_ID.is_match(&start);
    let is_indented = start
        .trim_start()
        .lines()
        .next()
        .is_some_and(|line| line.trim() == "{");
    while let Some(first) = scanner.peek()? {
        let line = scanner.line;
        match first {
            b'[' => scanner.items(*b"[]", |it| emit(it.line, None, it.value()?))?,
            b'{' if is_keyed => scanner.items(*b"{}", |it| {
                let key = serde_json::from_slice(&it.value()?).map_err(Error::input)?;
                it.expect(b':')?;
                emit(it.line, Some(key), it.value()?)
            })?,
            b'{' if is_indented => emit(line, None, scanner.value()?)?,
            b'{' => emit(line, None, scanner.rest_of_line()?)?,
            _ if start.starts_with("PAR1") || start.starts_with("ARROW") => {
                return Err(Error::input("this is Parquet or Arrow, and not JSON")
                    .help("load it with `datasets`, and give the rows to judge's Python module"));
            }
            _ if start.starts_with("version https://git-lfs") => {
                return Err(
                    Error::input("this is only a pointer of Git LFS").help("run `git lfs pull`")
                );
            }
            _ => {
                return Err(
                    Error::input("expected a record of JSON, which starts with `{`")
                        .help("judge reads JSON and JSON lines, plain or gzipped"),
                );
            }
        }
    }
    Ok(())
}

/// Makes a record of the files in the folder of one task of APPS.
fn apps_record(folder: &Path) -> Result<Record> {
    let part = |name: &str| match folder.join(name) {
        file if file.is_file() => fs_err::read_to_string(file).map_err(Error::input),
        _ => Ok(String::new()),
    };
    let metadata = part("metadata.json")?;
    let metadata = Fields::parse(metadata.as_bytes()).ok();
    let record = serde_json::json!({
        "problem_id": file_name(folder),
        "input_output": part(APPS_TESTS)?,
        "solutions": part("solutions.json")?,
        "difficulty": metadata.and_then(|it| it.get::<String>("difficulty").ok()),
    });
    Ok(Record {
        origin: Origin {
            file: folder.join(APPS_TESTS).into(),
            line: 1,
        },
        key: None,
        json: record.to_string().into_bytes(),
    })
}
