//! Keeps submissions in an SQLite database beside judge.toml. Each change is one transaction.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use judge_base::cache::Digest;
use judge_base::error::{Error, ErrorKind, Result};
use judge_base::{os, text};
use judge_model::program::Bundle;
use judge_model::report::SolutionResult;
use rusqlite::{Connection, OptionalExtension, Transaction, TransactionBehavior, params};

/// The folder in the workspace that holds the database.
pub const FOLDER: &str = ".judge";
const FILE: &str = "submissions.db";
/// The bytes "judg". They tell the file from another program's database.
const APPLICATION_ID: i32 = 0x6a75_6467;

/// The steps that build the schema. Its version is the number of steps that have been applied, so a
/// step must never change. Add a new one at the end.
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

/// Gives a submission a new result, if it still has the same source.
const RENEW: &str = "UPDATE submissions SET tests_digest = ?, result = ? WHERE problem = ? AND name = ? AND source_digest = ?";

const DELETE: &str = "DELETE FROM submissions WHERE problem = ? AND name = ?";

/// The open database of one workspace.
pub struct Store {
    connection: Connection,
    path: PathBuf,
}

/// A kept submission, without its files.
pub struct StoredSubmission {
    pub name: String,
    /// When it was kept, in UTC and in the form of ISO 8601.
    pub submitted: String,
    pub source_digest: String,
    /// The hash of the tests and limits with which it got its result.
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

/// A submission that is to be written.
pub struct Entry<'a> {
    pub problem: &'a str,
    pub name: &'a str,
    /// Its files. The reference has none here, because its source stays in the workspace.
    pub bundle: Option<&'a Bundle>,
    pub source_digest: &'a Digest,
    pub tests_digest: &'a Digest,
    pub result: &'a SolutionResult,
}

impl Store {
    /// Opens the database of the workspace at `root`, or returns `None` if it has none.
    pub fn open_existing(root: &Path) -> Result<Option<Self>> {
        if !root.join(FOLDER).join(FILE).exists() {
            return Ok(None);
        }
        Self::open(root).map(Some)
    }

    /// Opens or creates the database of the workspace at `root`, and brings its schema up to date.
    pub fn open(root: &Path) -> Result<Self> {
        let folder = root.join(FOLDER);
        os::create_private_folder_all(&folder)
            .map_err(|error| Error::from(error).in_file(&folder))?;
        let path = folder.join(FILE);
        let connection = Connection::open(&path).map_err(|error| database_error(&path, &error))?;
        let mut store = Self { connection, path };
        store.read(|connection| {
            connection.busy_timeout(Duration::from_secs(120))?;
            connection.pragma_update(None, "foreign_keys", true)
        })?;
        store.migrate(MIGRATIONS)?;
        Ok(store)
    }

    /// Runs work that needs no transaction.
    fn read<T>(&self, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        work(&self.connection).map_err(|error| database_error(&self.path, &error))
    }

    /// Runs work in a transaction, which is undone if the work fails or refuses with an inner
    /// error. It takes the write lock first, so that several judges wait for each other and do not
    /// fail.
    fn write<T>(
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
                transaction.commit()?;
            } else {
                transaction.rollback()?;
            }
            Ok::<_, rusqlite::Error>(outcome)
        };
        run().map_err(|error| database_error(&self.path, &error))?
    }

    /// Checks that the database is ours and is sound, and applies the migrations that it lacks.
    fn migrate(&mut self, migrations: &[&str]) -> Result<()> {
        let path = self.path.clone();
        self.write(|database| {
            let number = |name| database.pragma_query_value(None, name, |row| row.get::<_, i32>(0));
            let version = number("user_version")? as usize;
            let is_empty = number("schema_version")? == 0;
            if !is_empty && number("application_id")? != APPLICATION_ID {
                return Ok(Err(damaged(&path, "it is not judge's")));
            }
            if version > migrations.len() {
                let message = format!(
                    "{} is from a newer judge: its schema is version {version}, and this one knows {}",
text::path(&path),
                    migrations.len()
                );
                let help = "upgrade judge; the file was left as it is";
return Ok(Err(Error::input(message).help(help)));
            }
            let health: String = database.pragma_query_value(None, "quick_check", |row| row.get(0))?;
            if health != "ok" {
                return Ok(Err(damaged(&path, &health)));
            }
            for (applied, migration) in migrations.iter().enumerate().skip(version) {
                database.execute_batch(migration)?;
                database.pragma_update(None, "application_id", APPLICATION_ID)?;
                database.pragma_update(None, "user_version", applied as i32 + 1)?;
            }
            Ok(Ok(()))
        })
    }

    /// Keeps a submission, and returns the name that it got. If the same source is kept under that
    /// name already, only its result is renewed.
    pub fn keep(&mut self, entry: &Entry<'_>, on_conflict: OnNameConflict) -> Result<String> {
        if let Some(path) = entry.bundle.and_then(stray_path) {
            let path = text::plain(path.display());
            return Err(Error::input(format!(
                "the file `{path}` cannot be kept: it is not in the submission's folder"
            )));
        }
        let result = serde_json::to_string(entry.result).map_err(Error::judge)?;
        let source_digest = entry.source_digest.to_string();
        let tests_digest = entry.tests_digest.to_string();
        self.write(|database| {
            let mut name = entry.name.to_owned();
            let mut number = 1;
            while let Some(kept_digest) = source_digest_of(database, entry.problem, &name)? {
                if kept_digest == source_digest {
                    let values = [&tests_digest, &result, entry.problem, &name, &source_digest];
                    database.execute(RENEW, values)?;
                    return Ok(Ok(name));
                }
                match on_conflict {
                    OnNameConflict::Refuse => return Ok(Err(name_taken(&name))),
                    OnNameConflict::Replace => break,
                    OnNameConflict::Number => {
                        number += 1;
                        name = format!("{}-{number}", entry.name);
                    }
                }
            }
            database.execute(DELETE, [entry.problem, &name])?;
            insert(database, entry, &name, &result)?;
            Ok(Ok(name))
        })
    }

    /// Gives a submission a new result. It does nothing if the submission has been
    /// replaced or removed meanwhile.
    pub fn renew(&mut self, entry: &Entry<'_>) -> Result<()> {
        let result = serde_json::to_string(entry.result).map_err(Error::judge)?;
        let values = [
            &entry.tests_digest.to_string(),
            &result,
            entry.problem,
            entry.name,
            &entry.source_digest.to_string(),
        ];
        self.write(|database| database.execute(RENEW, values).map(|_| Ok(())))
    }

    /// Removes a submission and its files, if there is one of that name.
    pub fn remove(&mut self, problem: &str, name: &str) -> Result<()> {
        self.write(|database| database.execute(DELETE, [problem, name]).map(|_| Ok(())))
    }

    /// Returns the submissions to a problem, oldest first.
    pub fn list(&self, problem: &str) -> Result<Vec<StoredSubmission>> {
        let query = "SELECT name, submitted, source_digest, tests_digest, CAST(result AS BLOB)
                     FROM submissions WHERE problem = ? ORDER BY id";
        self.read(|database| {
            let mut statement = database.prepare(query)?;
            let rows = statement.query_map([problem], |row| submission_in(row, problem))?;
            rows.collect()
        })
    }

    /// Returns a submission's files. It fails if one of them would lie outside the submission's
    /// folder.
    pub fn source(&self, problem: &str, name: &str) -> Result<Option<Bundle>> {
        let query = "SELECT language, main, path, content
                     FROM submissions JOIN files ON submission = id WHERE problem = ? AND name = ?";
        let bundle = self.read(|database| {
            let mut statement = database.prepare(query)?;
            let mut rows = statement.query([problem, name])?;
            let mut bundle = None;
            while let Some(row) = rows.next()? {
                let empty = Bundle {
                    language: row.get(0)?,
                    main: row.get::<_, String>(1)?.into(),
                    files: BTreeMap::new(),
                };
                let path = row.get::<_, String>(2)?.into();
                bundle.get_or_insert(empty).files.insert(path, row.get(3)?);
            }
            Ok(bundle)
        })?;
        if let Some(path) = bundle.as_ref().and_then(stray_path) {
            let file = text::path(&self.path);
            let path = text::plain(path.display());
            return Err(Error::input(format!(
                "{file} is damaged: `{name}` has the file `{path}`, which is not in its folder"
            ))
            .help("remove that submission with `judge board PROBLEM --remove NAME`"));
        }
        Ok(bundle)
    }
}

/// Returns the hash of the source that is kept under a name, if the name is taken.
fn source_digest_of(
    database: &Connection,
    problem: &str,
    name: &str,
) -> rusqlite::Result<Option<String>> {
    let query = "SELECT source_digest FROM submissions WHERE problem = ? AND name = ?";
    database
        .query_row(query, [problem, name], |row| row.get(0))
        .optional()
}

/// Adds a submission and its files under a free name. `result` is the JSON of its result.
fn insert(
    database: &Connection,
    entry: &Entry<'_>,
    name: &str,
    result: &str,
) -> rusqlite::Result<()> {
    let statement = "INSERT INTO submissions
        (problem, name, submitted, language, main, source_digest, tests_digest, result)
        VALUES (?, ?, strftime('%Y-%m-%dT%H:%M:%SZ'), ?, ?, ?, ?, ?)";
    let (language, main) = match entry.bundle {
        Some(bundle) => (bundle.language.as_str(), bundle.main.to_string_lossy()),
        None => Default::default(),
    };
    let values = params![
        entry.problem,
        name,
        language,
        main,
        entry.source_digest.to_string(),
        entry.tests_digest.to_string(),
        result
    ];
    database.execute(statement, values)?;
    let id = database.last_insert_rowid();
    for (path, content) in entry.bundle.iter().flat_map(|bundle| &bundle.files) {
        let values = params![id, text::slashed(path), content];
        database.execute("INSERT INTO files VALUES (?, ?, ?)", values)?;
    }
    Ok(())
}

/// Reads a row of [`Store::list`]. If its result cannot be read, it is stale and has no verdict.
fn submission_in(row: &rusqlite::Row<'_>, problem: &str) -> rusqlite::Result<StoredSubmission> {
    let (tests_digest, result) = match serde_json::from_slice(&row.get::<_, Vec<u8>>(4)?) {
        Ok(result) => (row.get(3)?, result),
        Err(error) => {
            let result = SolutionResult {
                problem: problem.into(),
                message: format!("its stored result cannot be read: {error}"),
                ..SolutionResult::default()
            };
            (String::new(), result)
        }
    };
    Ok(StoredSubmission {
        name: row.get(0)?,
        submitted: row.get(1)?,
        source_digest: row.get(2)?,
        tests_digest,
        result,
    })
}

/// Returns the first of a bundle's paths that is not a plain relative one.
fn stray_path(bundle: &Bundle) -> Option<&PathBuf> {
    let is_plain = |path: &Path| {
        path.is_relative()
            && text::slashed(path)
                .split('/')
                .all(|part| !matches!(part, "" | "." | "..") && !part.contains('\0'))
    };
    bundle
        .files
        .keys()
        .chain([&bundle.main])
        .find(|path| !is_plain(path))
}

/// Returns the error for a name under which another source is kept.
pub fn name_taken(name: &str) -> Error {
    Error::input(format!("another source is already kept as `{name}`"))
        .help("choose another --name, or give --replace")
}

fn damaged(path: &Path, reason: &str) -> Error {
    Error::input(format!("{} is damaged: {reason}", text::path(path)))
        .help("it was left as it is; restore it from a backup, or move it away to start afresh")
}

fn database_error(path: &Path, error: &rusqlite::Error) -> Error {
    use rusqlite::ErrorCode::{DatabaseCorrupt, NotADatabase, Unknown};
    match error.sqlite_error_code() {
        None | Some(DatabaseCorrupt | NotADatabase | Unknown) => damaged(path, &error.to_string()),
        Some(_) => Error::new(ErrorKind::Judge, error).in_file(path),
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
