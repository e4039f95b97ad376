//! Checks that a caller can tell from a failed load which file is at fault, on which line, and why.
//! It also checks that a source never gets the tests of another problem in place of an error.

use std::io::Write;
use std::path::{Path, PathBuf};

use judge_base::cache::{self, Cache};
use judge_base::cancel::CancelToken;
use judge_base::error::{Error, ErrorKind};
use judge_base::os::Canonical;
use judge_formats::{LoadCause, LoadError, LoadMode, Loader, Workspace, own_tests};
use judge_model::problem::Settings;
use tempfile::TempDir;

/// A temporary folder for problems, with a cache of its own.
struct Fixture {
    root: PathBuf,
    cancel: CancelToken,
    _folder: TempDir,
}

impl Fixture {
    fn new() -> Self {
        let folder = TempDir::new().unwrap();
        let root = folder.path().canonical().unwrap();
        std::fs::create_dir(root.join("cache")).unwrap();
        Self {
            root,
            cancel: CancelToken::default(),
            _folder: folder,
        }
    }

    fn write(&self, name: &str, text: &str) -> PathBuf {
        let path = self.root.join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, text).unwrap();
        path
    }

    /// Writes an archive that holds one file.
    fn zip(&self, archive: &str, name: &str, text: &str) -> PathBuf {
        let path = self.root.join(archive);
        let mut zip = zip::ZipWriter::new(std::fs::File::create(&path).unwrap());
        zip.start_file(name, zip::write::SimpleFileOptions::default())
            .unwrap();
        zip.write_all(text.as_bytes()).unwrap();
        zip.finish().unwrap();
        path
    }

    fn with_loader<T>(&self, act: impl FnOnce(&Loader<'_>) -> T) -> T {
        act(&Loader {
            workspace: &Workspace::around(&self.root).unwrap(),
            cache: &Cache::in_folder(&self.root.join("cache"), cache::DEFAULT_LIMIT),
            flags: &Settings::default(),
            load_mode: LoadMode::Whole,
            cancel: &self.cancel,
        })
    }

    fn load(&self, name: &str) -> Error {
        let path = self.root.join(name);
        self.with_loader(|loader| loader.load(path.to_str().unwrap()).unwrap_err())
    }

    /// Writes a source, and returns the name of the problem that has its tests.
    fn problem_of(&self, name: &str, text: &str) -> Option<String> {
        let source = self.write(name, text);
        let tests = self.with_loader(|loader| loader.own_tests(&source, &self.root).unwrap());
        tests.map(|tests| tests.problem.name)
    }
}

/// Checks the typed cause of an error, and that it says the same as the error around it.
#[track_caller]
fn assert_blames(error: &Error, path: &Path, line: Option<usize>, cause: LoadCause) {
    let typed: &LoadError = error.cause().expect("the error has a typed cause");
    assert_eq!(
        (typed.path.as_path(), typed.line, typed.cause),
        (path, line, cause),
        "{error}"
    );
    assert_eq!(error.file.as_deref(), Some(path));
    assert_eq!((&typed.message, &typed.help), (&error.message, &error.help));
    assert_eq!(error.kind, ErrorKind::Input);
}

#[test]
fn a_bad_settings_file_is_blamed_in_every_format() {
    use LoadCause::{InvalidValue, Syntax, Unsupported};
    for (name, text, line, cause) in [
        ("problem.toml", "raw = true\ntitle = \"a", Some(2), Syntax),
        ("problem.toml", "\n\nraw = 3", Some(3), InvalidValue),
        ("problem.toml", "titel = \"a\"", Some(1), InvalidValue),
        ("problem.yaml", "name: a\ntype: a: b", Some(2), Syntax),
        ("problem.yaml", "type: submit-answer", None, Unsupported),
        ("problem.xml", "<problem>\n</judging>", Some(2), Syntax),
        ("problem.xml", "\n<task/>", Some(2), Unsupported),
        ("config.yaml", "time: soon", None, InvalidValue),
        ("config.ini", "two\na|b|1|10", Some(1), Syntax),
    ] {
        let fixture = Fixture::new();
        let path = fixture.write(&format!("sum/{name}"), text);
        assert_blames(&fixture.load("sum"), &path, line, cause);
    }
}

#[test]
fn a_missing_file_is_blamed_and_not_the_file_that_names_it() {
    let fixture = Fixture::new();
    fixture.write("sum/config.yaml", "cases: [{input: 1.in}]");
    let missing = fixture.root.join("sum/1.in");
    assert_blames(&fixture.load("sum"), &missing, None, LoadCause::Missing);
}

#[test]
fn help_that_is_added_later_reaches_the_typed_error() {
    let fixture = Fixture::new();
    fixture.write("judge.toml", "");
    fixture.write("problems/sum/problem.toml", "[cases]\nsmall = \"1\"");
    let error = fixture.load("problems/sum");
    assert_blames(
        &error,
        &fixture.root.join("testdata/sum"),
        None,
        LoadCause::Missing,
    );
    assert_eq!(error.help.unwrap(), "make them with: judge gen sum");
}

#[test]
fn a_file_in_an_archive_is_named_by_the_archive_and_not_by_the_cache() {
    let fixture = Fixture::new();
    let archive = fixture.zip("sum.zip", "problem.yaml", "type: submit-answer");
    let inside = archive.join("problem.yaml");
    assert_blames(
        &fixture.load("sum.zip"),
        &inside,
        None,
        LoadCause::Unsupported,
    );
}

#[test]
fn a_contest_lists_every_fault_and_has_the_cause_of_the_first() {
    let fixture = Fixture::new();
    let first = fixture.write("contest/a.zip", "This is not an archive.");
    fixture.write("contest/b/problem.yaml", "type: submit-answer");
    let error = fixture.load("contest");
    assert_blames(&error, &first, None, LoadCause::Unreadable);
    assert!(error.message.contains("submit-answer"), "{error}");
}

#[test]
fn cancelling_stops_unpacking_and_is_no_fault_of_the_archive() {
    let fixture = Fixture::new();
    fixture.zip("sum.zip", "1.in", "1 2");
    fixture.write("dmoj/init.yml", "archive: tests.zip");
    fixture.zip("dmoj/tests.zip", "1.in", "1 2");
    fixture.cancel.cancel();
    for name in ["sum.zip", "dmoj"] {
        let error = fixture.load(name);
        assert_eq!(error.kind, ErrorKind::Cancelled, "{name}");
        assert!(error.cause::<LoadError>().is_none());
    }
}

#[test]
fn a_cph_file_that_is_no_object_takes_no_case() {
    let fixture = Fixture::new();
    let file = fixture.write("a.prob", "[]");
    let error = own_tests::append_to_cph(&file, "1", "2").unwrap_err();
    assert_blames(&error, &file, None, LoadCause::Syntax);
}

#[test]
fn a_file_of_a_library_gets_only_the_tests_that_it_names() {
    let fixture = Fixture::new();
    fixture.write("lib/.verify-helper/config.toml", "");
    let mark = |name: &str| format!("// competitive-verifier: LOCALCASE {name}\n");
    for name in ["first", "second"] {
        fixture.write(&format!("lib/{name}/1.in"), "1");
        fixture.write(&format!("lib/{name}/1.out"), "1");
    }
    for (file, name) in [("lib/v/a.test.c", "first"), ("lib/v/b.test.c", "second")] {
        assert_eq!(fixture.problem_of(file, &mark(name)).unwrap(), name);
    }
    assert_eq!(fixture.problem_of("lib/v/unmarked.c", ""), None);
}

#[test]
fn a_source_in_a_lemon_contest_gets_only_the_task_of_its_name() {
    let fixture = Fixture::new();
    let task = |name: &str| {
        let file = format!("{name}/1.txt");
        fixture.write(&format!("c/data/{file}"), "1");
        serde_json::json!({
            "problemTitle": name, "sourceFileName": name, "taskType": 0, "comparisonMode": 1,
            "inputFileName": "", "outputFileName": "",
            "standardInputCheck": true, "standardOutputCheck": true,
            "testCases": [{
                "fullScore": 100, "timeLimit": 1000, "memoryLimit": 128,
                "inputFiles": [file], "outputFiles": [file],
            }],
        })
    };
    let contest = serde_json::json!({"contestTitle": "c", "tasks": [task("sum"), task("max")]});
    fixture.write("c/c.cdf", &contest.to_string());
    assert_eq!(fixture.problem_of("c/source/ann/max.c", "").unwrap(), "max");
    assert_eq!(fixture.problem_of("c/source/ann/other.c", ""), None);
}
