//! Kept submissions, in SQLite beside judge.toml. Each change is one transaction.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use judge_base::cache::Digest;
use judge_base::error::{Error, ErrorKind, Result};
use judge_base::{os, text};
use judge_model::program::Bundle;
use judge_model::report::SolutionResult;
use rusqlite::{Connection, OptionalExtension, Transaction, TransactionBehavior, params};

pub const FOLDER: &str = ".judge";
const FILE: &str = "submissions.db";
/// "judg", which tells the file from another program's database.
const APPLICATION_ID: i32 = 0x6a75_6467;

/// The schema's version is the number of these that have been applied. Append; never change one.
const MIGRATIONS: &[&str] = &["
    CREATE TABLE submissions (
        id INTEGER PRIMARY KEY,
        problem TEXT NOT NULL,
        name TEXT NOT NULL,
        submitted TEXT NOT NULL,
        language TEXT NOT NULL,
        main TEXT NOT NULL,
        source_digest TEXT NOT NULL,
        tests_digest TEXT NOT NULL,
        result TEXT NOT NULL,
        UNIQUE (problem, name)
    ) STRICT;
    CREATE TABLE files (
        submission INTEGER NOT NULL REFERENCES submissions ON DELETE CASCADE,
        path TEXT NOT NULL,
        content BLOB NOT NULL,
        PRIMARY KEY (submission, path)
    ) STRICT;"];

const RENEW: &str = "UPDATE submissions SET tests_digest = ?, result = ? WHERE problem = ? AND name = ? AND source_digest = ?";

pub struct Store {
    connection: Connection,
    path: PathBuf,
}

pub struct StoredSubmission {
    pub name: String,
    pub submitted: String,
    pub source_digest: String,
    /// The tests and limits that `result` is for.
    pub tests_digest: String,
    pub result: SolutionResult,
}

/// What to do when a name is taken by another source.
#[derive(Clone, Copy, PartialEq)]
pub enum OnNameConflict {
    Refuse,
    Replace,
    /// Take `NAME-2`, or the next that is free.
    Number,
}

pub struct Entry<'a> {
    pub problem: &'a str,
    pub name: &'a str,
    /// The reference has none here: its source stays in the workspace.
    pub bundle: Option<&'a Bundle>,
    pub source_digest: &'a Digest,
    pub tests_digest: &'a Digest,
    pub result: &'a SolutionResult,
}

impl Store {
    pub fn open_existing(root: &Path) -> Result<Option<Self>> {
        root.join(FOLDER)
            .join(FILE)
            .exists()
            .then(|| Self::open(root))
            .transpose()
    }

    pub fn open(root: &Path) -> Result<Self> {
        let folder = root.join(FOLDER);
        os::create_private_folder_all(&folder)
            .map_err(|error| Error::from(error).in_file(&folder))?;
        let path = folder.join(FILE);
        let connection = Connection::open(&path).map_err(|error| explain(&path, &error))?;
        let mut store = Self { connection, path };
        store.attempt(|connection| {
            connection
                .busy_timeout(Duration::from_secs(120))
                .and_then(|()| connection.pragma_update(None, "foreign_keys", true))
        })?;
        store.migrate(MIGRATIONS)?;
        Ok(store)
    }

    fn attempt<T>(&self, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        work(&self.connection).map_err(|error| explain(&self.path, &error))
    }

    /// Takes the write lock first, so that concurrent judges queue instead of failing.
    fn change<T>(
        &mut self,
        work: impl FnOnce(&Transaction<'_>) -> rusqlite::Result<Result<T>>,
    ) -> Result<T> {
        let run = || {
            // A database that may not be written can still be read.
            let is_read_only = self.connection.is_readonly(rusqlite::MAIN_DB)?;
            let behavior = if is_read_only {
                TransactionBehavior::Deferred
            } else {
                TransactionBehavior::Immediate
            };
            let transaction = self.connection.transaction_with_behavior(behavior)?;
            let outcome = work(&transaction)?;
            if outcome.is_ok() {
                transaction.commit()
            } else {
                transaction.rollback()
            }
            .map(|()| outcome)
        };
        run().map_err(|error| explain(&self.path, &error))?
    }

    fn migrate(&mut self, migrations: &[&str]) -> Result<()> {
        let shown = text::path(&self.path);
        self.change(|database| {
            let number = |pragma| database.pragma_query_value(None, pragma, |row| row.get::<_, i32>(0));
            let (version, is_empty) = (number("user_version")? as usize, number("schema_version")? == 0);
            if !is_empty && number("application_id")? != APPLICATION_ID {
                return Ok(Err(damaged(&shown, "it is not judge's")));
            }
            if version > migrations.len() {
                let message = format!(
                    "{shown} is from a newer judge: its schema is version {version}, and this one knows {}",
                    migrations.len()
                );
                return Ok(Err(Error::input(message).help("upgrade judge; the file was left as it is")));
            }
            let health: String = database.pragma_query_value(None, "quick_check", |row| row.get(0))?;
            if health != "ok" {
                return Ok(Err(damaged(&shown, &health)));
            }
            for (applied, migration) in migrations.iter().enumerate().skip(version) {
                database.execute_batch(migration)?;
                database.pragma_update(None, "application_id", APPLICATION_ID)?;
                database.pragma_update(None, "user_version", applied as i32 + 1)?;
            }
            Ok(Ok(()))
        })
    }

    /// Returns the name that it was kept under. The same source under the same name only renews the result.
    pub fn keep(&mut self, entry: &Entry<'_>, on_conflict: OnNameConflict) -> Result<String> {
        if let Some(path) = entry.bundle.and_then(stray_path) {
            let path = text::plain(path.display());
            return Err(Error::input(format!(
                "the file `{path}` cannot be kept: it is not in the submission's folder"
            )));
        }
        let result = serde_json::to_string(entry.result).map_err(Error::judge)?;
        let (source_digest, tests_digest) = (
            entry.source_digest.to_string(),
            entry.tests_digest.to_string(),
        );
        self.change(|database| {
            let mut name = entry.name.to_owned();
            for number in 2.. {
                let query = "SELECT source_digest FROM submissions WHERE problem = ? AND name = ?";
                match (
                    database.query_row(query, [entry.problem, &name], |row| row.get::<_, String>(0)).optional()?,
                    on_conflict,
                ) {
                    (Some(held), _) if held == source_digest => {
                        database.execute(RENEW, [&tests_digest, &result, entry.problem, &name, &source_digest])?;
                        return Ok(Ok(name));
                    }
                    (None, _) | (_, OnNameConflict::Replace) => break,
                    (_, OnNameConflict::Number) => name = format!("{}-{number}", entry.name),
                    (_, OnNameConflict::Refuse) => return Ok(Err(name_taken(&name))),
                }
            }
            database.execute("DELETE FROM submissions WHERE problem = ? AND name = ?", [entry.problem, &name])?;
            let (language, main) = entry
                .bundle
                .map(|bundle| (bundle.language.as_str(), bundle.main.to_string_lossy()))
                .unwrap_or_default();
            database.execute(
                "INSERT INTO submissions (problem, name, submitted, language, main, source_digest, tests_digest, result)
                 VALUES (?, ?, strftime('%Y-%m-%dT%H:%M:%SZ'), ?, ?, ?, ?, ?)",
                params![entry.problem, name, language, main, source_digest, tests_digest, result],
            )?;
            let id = database.last_insert_rowid();
            for (path, content) in entry.bundle.iter().flat_map(|bundle| &bundle.files) {
                database.execute("INSERT INTO files VALUES (?, ?, ?)", params![id, path.to_string_lossy(), content])?;
            }
            Ok(Ok(name))
        })
    }

    /// Does nothing if the submission has been replaced or removed meanwhile.
    pub fn renew(&mut self, entry: &Entry<'_>) -> Result<()> {
        let result = serde_json::to_string(entry.result).map_err(Error::judge)?;
        let values = [
            &entry.tests_digest.to_string(),
            &result,
            entry.problem,
            entry.name,
            &entry.source_digest.to_string(),
        ];
        self.change(|database| database.execute(RENEW, values).map(|_| Ok(())))
    }

    pub fn remove(&mut self, problem: &str, name: &str) -> Result<()> {
        self.change(|database| {
            database
                .execute(
                    "DELETE FROM submissions WHERE problem = ? AND name = ?",
                    [problem, name],
                )
                .map(|_| Ok(()))
        })
    }

    /// Oldest first. An entry whose result cannot be read is listed as stale, with no verdict.
    pub fn list(&self, problem: &str) -> Result<Vec<StoredSubmission>> {
        self.attempt(|database| {
            let query = "SELECT name, submitted, source_digest, tests_digest, CAST(result AS BLOB)
                         FROM submissions WHERE problem = ? ORDER BY id";
            let read = |row: &rusqlite::Row<'_>| {
                let (tests_digest, result) =
                    match serde_json::from_slice(&row.get::<_, Vec<u8>>(4)?) {
                        Ok(result) => (row.get(3)?, result),
                        Err(error) => {
                            let message = format!("its stored result cannot be read: {error}");
                            (
                                String::new(),
                                SolutionResult {
                                    problem: problem.into(),
                                    message,
                                    ..Default::default()
                                },
                            )
                        }
                    };
                Ok(StoredSubmission {
                    name: row.get(0)?,
                    submitted: row.get(1)?,
                    source_digest: row.get(2)?,
                    tests_digest,
                    result,
                })
            };
            database
                .prepare(query)?
                .query_map([problem], read)?
                .collect()
        })
    }

    /// A submission's files. It is an error if one of them would lie outside the submission's own folder.
    pub fn source(&self, problem: &str, name: &str) -> Result<Option<Bundle>> {
        let bundle = self.attempt(|database| {
            let query = "SELECT language, main, path, content FROM submissions JOIN files ON submission = id WHERE problem = ? AND name = ?";
            let mut statement = database.prepare(query)?;
            let mut rows = statement.query([problem, name])?;
            let mut bundle = None;
            while let Some(row) = rows.next()? {
                let empty = Bundle { language: row.get(0)?, main: row.get::<_, String>(1)?.into(), files: BTreeMap::new() };
                bundle.get_or_insert(empty).files.insert(row.get::<_, String>(2)?.into(), row.get(3)?);
            }
            Ok(bundle)
        })?;
        if let Some(path) = bundle.as_ref().and_then(stray_path) {
            let (file, path) = (text::path(&self.path), text::plain(path.display()));
            return Err(Error::input(format!(
                "{file} is damaged: `{name}` has the file `{path}`, which is not in its folder"
            ))
            .help("remove that submission with `judge board PROBLEM --remove NAME`"));
        }
        Ok(bundle)
    }
}

/// The first of a bundle's paths that is not a plain relative one.
fn stray_path(bundle: &Bundle) -> Option<&PathBuf> {
    let is_plain = |path: &Path| {
        path.to_string_lossy()
            .split('/')
            .all(|part| !matches!(part, "" | "." | "..") && !part.contains('\0'))
    };
    bundle
        .files
        .keys()
        .chain([&bundle.main])
        .find(|path| !is_plain(path))
}

pub fn name_taken(name: &str) -> Error {
    Error::input(format!("another source is already kept as `{name}`"))
        .help("choose another --name, or give --replace")
}

fn damaged(shown: &str, reason: &str) -> Error {
    Error::input(format!("{shown} is damaged: {reason}"))
        .help("it was left as it is; restore it from a backup, or move it away to start afresh")
}

fn explain(path: &Path, error: &rusqlite::Error) -> Error {
    use rusqlite::ErrorCode::{DatabaseCorrupt, NotADatabase, Unknown};
    match error.sqlite_error_code() {
        None | Some(DatabaseCorrupt | NotADatabase | Unknown) => {
            damaged(&text::path(path), &error.to_string())
        }
        Some(_) => Error::new(ErrorKind::Judge, error).context(text::path(path)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_migration_keeps_the_submissions_and_a_failed_one_changes_nothing() {
        let root = tempfile::tempdir().unwrap();
        let mut store = Store::open(root.path()).unwrap();
        let bundle = Bundle {
            language: "c".into(),
            main: "a.c".into(),
            files: BTreeMap::from([("a.c".into(), b"\xff".to_vec())]),
        };
        let digest = bundle.digest().unwrap();
        let result = &SolutionResult::default();
        let entry = Entry {
            problem: "p",
            name: "a",
            bundle: Some(&bundle),
            source_digest: &digest,
            tests_digest: &digest,
            result,
        };
        store.keep(&entry, OnNameConflict::Refuse).unwrap();

        assert!(
            store
                .migrate(&[MIGRATIONS, &["DELETE FROM files; nonsense"]].concat())
                .is_err()
        );
        assert_eq!(
            Store::open(root.path())
                .unwrap()
                .source("p", "a")
                .unwrap()
                .as_ref(),
            Some(&bundle)
        );

        store
            .migrate(
                &[
                    MIGRATIONS,
                    &["ALTER TABLE submissions ADD COLUMN note TEXT"],
                ]
                .concat(),
            )
            .unwrap();
        assert_eq!(store.source("p", "a").unwrap(), Some(bundle));
        assert!(Store::open(root.path()).is_err_and(|error| error.message.contains("newer judge")));
    }
}
