//! The server's database: all work that it has accepted, what came of it, and the people's keys.

use std::path::{Path, PathBuf};

use judge_base::error::{Error, Result};
use judge_base::{os, text};
use judge_model::report::SolutionResult;
use judge_model::verdict::Verdict;
use judge_sandbox::Exit;
use rusqlite::{Connection, OptionalExtension, Params, Row, params};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::problems::SubmissionRequest;
use super::run::{RunOutcome, RunRequest};

const FILE: &str = "server.db";
const VERSION: i32 = 1;
const SCHEMA: &str = "
    CREATE TABLE work (
        id INTEGER PRIMARY KEY,
        token TEXT NOT NULL UNIQUE,
        kind TEXT NOT NULL,
        owner TEXT NOT NULL,
        created TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%fZ')),
        finished TEXT,
        ending TEXT,
        work TEXT NOT NULL,
        outcome TEXT
    ) STRICT;
    CREATE INDEX by_kind ON work (kind, owner, id, created, ending);
    CREATE INDEX by_end ON work (finished);
    CREATE TABLE people (name TEXT PRIMARY KEY, key TEXT NOT NULL) STRICT;
    PRAGMA user_version = 1;";
const COLUMNS: &str = "SELECT token, owner, created, finished, work, outcome FROM work";

/// Something that the server has been asked to do.
#[derive(Serialize, Deserialize)]
pub enum Work {
    /// A run that is kept, with the attributes that its Judge0 client will want back.
    Run(Box<RunRequest>, Map<String, Value>),
    /// A run whose client waits for it. It is forgotten afterwards.
    PassingRun(Box<RunRequest>),
    /// A solution to one of the workspace's problems.
    Submission(SubmissionRequest),
}

/// What has come of [`Work`].
#[derive(Serialize, Deserialize)]
pub enum Outcome {
    /// A run has ended.
    Run(RunOutcome),
    /// A submission has been judged.
    Submission(Box<SolutionResult>),
}

/// One piece of work, as the ledger has it.
pub struct Record {
    /// The id by which clients ask for it, which nobody can guess.
    pub token: String,
    /// The person who has sent it. It is empty for the operator.
    pub owner: String,
    /// When it was accepted, in UTC.
    pub created: String,
    /// When it was finished, in UTC.
    pub finished: Option<String>,
    /// What was asked.
    pub work: Work,
    /// What has come of it.
    pub outcome: Option<Outcome>,
}

/// What the statistics know of a run that has ended: its Judge0 language, its verdict and its exit.
pub type Ending = (Value, Verdict, Option<Exit>);

/// The open database. Only one process can have it.
pub struct Ledger {
    connection: Connection,
    path: PathBuf,
}

impl Work {
    /// The kind of [`Work::Run`].
    pub const RUN: &str = "run";
    /// The kind of [`Work::Submission`].
    pub const SUBMISSION: &str = "submission";

    fn kind(&self) -> &'static str {
        match self {
            Self::Run(..) => Self::RUN,
            Self::PassingRun(_) => "passing",
            Self::Submission(_) => Self::SUBMISSION,
        }
    }
}

impl Ledger {
    pub(super) fn open(folder: &Path) -> Result<Self> {
        os::create_private_folder_all(folder)
            .map_err(|error| Error::input(error).context(text::path(folder)))?;
        let path = folder.join(FILE);
        let open = || {
            let connection = Connection::open(&path)?;
            connection.busy_timeout(std::time::Duration::from_secs(1))?;
            // A commit reaches the kernel before it returns, so it outlives this process.
            connection.execute_batch("PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; BEGIN EXCLUSIVE")?;
            let version: i32 =
                connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
            if version == 0 {
                connection.execute_batch(SCHEMA)?;
            }
            connection.execute_batch("COMMIT")?;
            Ok::<_, rusqlite::Error>((connection, version))
        };
        let name = text::path(&path);
        match open() {
            Ok((connection, ..=VERSION)) => Ok(Self { connection, path }),
            Ok(_) => {
                Err(Error::input(format!("{name} is from a newer judge")).help("upgrade judge"))
            }
            Err(error) if error.sqlite_error_code() == Some(rusqlite::ErrorCode::DatabaseBusy) => {
                Err(Error::input(format!("another server is using {name}"))
                    .help("give each server its own --state"))
            }
            Err(error) => Err(Error::input(format!("{name} cannot be opened: {error}"))),
        }
    }

    fn failure(&self, error: rusqlite::Error) -> Error {
        Error::judge(format!("{}: {error}", text::path(&self.path)))
    }

    fn change(&self, statement: &str, values: impl Params) -> Result<usize> {
        let changed = self
            .connection
            .prepare_cached(statement)
            .and_then(|mut it| it.execute(values));
        changed.map_err(|error| self.failure(error))
    }

    fn query<T>(
        &self,
        query: &str,
        values: impl Params,
        read: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        let rows = self
            .connection
            .prepare_cached(query)
            .and_then(|mut it| it.query_map(values, read)?.collect());
        rows.map_err(|error| self.failure(error))
    }

    /// Adds all of the work or none of it, and returns the tokens.
    pub(super) fn add(&self, owner: &str, all: &[Work]) -> Result<Vec<String>> {
        let transaction = self
            .connection
            .unchecked_transaction()
            .map_err(|error| self.failure(error))?;
        let mut tokens = Vec::new();
        for work in all {
            let token = uuid::Uuid::new_v4().to_string();
            self.change(
                "INSERT INTO work (token, kind, owner, work) VALUES (?, ?, ?, ?)",
                [&token, work.kind(), owner, &json(work)?],
            )?;
            tokens.push(token);
        }
        transaction.commit().map_err(|error| self.failure(error))?;
        Ok(tokens)
    }

    /// Stores the outcome of a record, and returns the time of that.
    pub(super) fn finish(&self, record: &Record) -> Result<Option<String>> {
        let ending = match (&record.work, &record.outcome) {
            (Work::Run(_, attributes), Some(Outcome::Run(run))) => Some(json(&(
                attributes.get("language_id"),
                run.verdict,
                run.exit,
            ))?),
            _ => None,
        };
        let statement = "UPDATE work SET finished = strftime('%Y-%m-%dT%H:%M:%fZ'), ending = ?, outcome = ? WHERE token = ? RETURNING finished";
        Ok(self
            .query(
                statement,
                params![ending, json(&record.outcome)?, record.token],
                |row| row.get(0),
            )?
            .pop())
    }

    pub(super) fn remove(&self, token: &str) -> Result<()> {
        self.change("DELETE FROM work WHERE token = ?", [token])
            .map(drop)
    }

    /// Removes what was finished more than this many days ago.
    pub(super) fn expire(&self, days: f64) -> Result<()> {
        let statement =
            "DELETE FROM work WHERE finished < strftime('%Y-%m-%dT%H:%M:%fZ', julianday() - ?)";
        self.change(statement, [days]).map(drop)
    }

    /// Returns the tokens of the work that an earlier process has left, in order.
    pub(super) fn unfinished(&self) -> Result<Vec<String>> {
        self.query(
            "SELECT token FROM work WHERE finished IS NULL ORDER BY id",
            [],
            |row| row.get(0),
        )
    }

    /// Returns a person's key, which is made the first time.
    pub(super) fn key_of(&self, name: &str) -> Result<String> {
        let key = uuid::Uuid::new_v4().simple().to_string();
        self.change("INSERT OR IGNORE INTO people VALUES (?, ?)", [name, &key])?;
        Ok(self
            .query("SELECT key FROM people WHERE name = ?", [name], |row| {
                row.get(0)
            })?
            .remove(0))
    }

    /// Makes the keys of all but these people invalid for good.
    pub(super) fn keep_only_people(&self, names: &[String]) -> Result<()> {
        let statement = "DELETE FROM people WHERE name NOT IN (SELECT value FROM json_each(?))";
        self.change(statement, [json(&names)?]).map(drop)
    }

    /// Returns the work with this token.
    pub fn get(&self, token: &str) -> Result<Option<Record>> {
        let query = format!("{COLUMNS} WHERE token = ?");
        let found = self
            .connection
            .prepare_cached(&query)
            .and_then(|mut it| it.query_row([token], record).optional());
        found.map_err(|error| self.failure(error))
    }

    /// Returns the tokens of some of an owner's work of one kind, newest first.
    pub fn latest(&self, kind: &str, owner: &str, skipped: i64, count: i64) -> Result<Vec<String>> {
        let query =
            "SELECT token FROM work WHERE kind = ? AND owner = ? ORDER BY id DESC LIMIT ? OFFSET ?";
        self.query(query, params![kind, owner, count, skipped], |row| {
            row.get(0)
        })
    }

    /// Returns how much work of one kind an owner has sent in the last so many seconds.
    pub fn count(&self, kind: &str, owner: &str, seconds: u32) -> Result<i64> {
        let query = "SELECT count(*) FROM work WHERE kind = ? AND owner = ? AND created > strftime('%Y-%m-%dT%H:%M:%fZ', 'now', ? || ' seconds')";
        Ok(
            self.query(query, params![kind, owner, -i64::from(seconds)], |row| {
                row.get(0)
            })?[0],
        )
    }

    /// Returns how many of the kept runs have each ending.
    pub fn endings(&self) -> Result<Vec<(Ending, i64)>> {
        let query =
            "SELECT ending, count(*) FROM work WHERE kind = 'run' AND ending NOT NULL GROUP BY 1";
        self.query(query, [], |row| Ok((parsed(row, 0)?, row.get(1)?)))
    }

    /// Returns how many runs were sent on each of the last 30 days that has any, newest first.
    pub fn days(&self) -> Result<Vec<(String, i64)>> {
        let query = "SELECT date(created), count(*) FROM work WHERE kind = 'run' AND created > date('now', '-29 days') GROUP BY 1 ORDER BY 1 DESC";
        self.query(query, [], |row| Ok((row.get(0)?, row.get(1)?)))
    }

    /// Returns the time in UTC, and the size of the database in bytes.
    pub fn now_and_size(&self) -> Result<(String, i64)> {
        let query = "SELECT strftime('%Y-%m-%dT%H:%M:%fZ'), page_count * page_size FROM pragma_page_count, pragma_page_size";
        Ok(self
            .query(query, [], |row| Ok((row.get(0)?, row.get(1)?)))?
            .remove(0))
    }
}

fn json(value: &impl Serialize) -> Result<String> {
    serde_json::to_string(value).map_err(Error::judge)
}

fn parsed<T: DeserializeOwned>(row: &Row<'_>, column: usize) -> rusqlite::Result<T> {
    let text = row.get_ref(column)?.as_str_or_null()?.unwrap_or("null");
    serde_json::from_str(text).map_err(|error| {
        rusqlite::Error::FromSqlConversionFailure(column, rusqlite::types::Type::Text, error.into())
    })
}

fn record(row: &Row<'_>) -> rusqlite::Result<Record> {
    Ok(Record {
        token: row.get(0)?,
        owner: row.get(1)?,
        created: row.get(2)?,
        finished: row.get(3)?,
        work: parsed(row, 4)?,
        outcome: parsed(row, 5)?,
    })
}
