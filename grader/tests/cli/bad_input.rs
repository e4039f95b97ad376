//! Mistakes in settings and on the command line: exit 2, with the place and the remedy.

use crate::support::Desk;

fn workspace() -> Desk {
    let desk = Desk::new();
    desk.case("testdata/maze/small/1", "x\n", "x\n");
    desk.write("judge.toml", "");
    desk.write("problems/maze/problem.toml", "");
    desk
}

#[track_caller]
fn rejects(file: &str, mistakes: &[(&str, u32, &str)]) {
    for (text, line, remedy) in mistakes {
        let desk = workspace();
        desk.write(file, text);
        let run = desk
            .judge("run maze -- cat")
            .exits(2)
            .says(&format!("{file}:{line}: "))
            .says(remedy);
        assert_eq!(run.stdout, "");
    }
}

#[test]
fn mistakes_in_either_file() {
    for file in ["judge.toml", "problems/maze/problem.toml"] {
        rejects(
            file,
            &[
                ("[limits]\n\ntiem = '1s'", 3, "did you mean `time`?"),
                ("[limit]", 1, "did you mean `limits`?"),
                ("[limits]\ntime = 'fast'", 2, "1.5s"),
                ("[limits]\nmemory = 'lots'", 2, "MiB"),
                ("compare = 'Lines'", 1, "did you mean `lines`?"),
                ("tolerance = -1.0", 1, "1e-6"),
                (
                    "\u{feff}# saved on Windows\r\ncompare = lines\r\n",
                    2,
                    "quoted",
                ),
                ("compare = “lines”", 1, "straight quote"),
                ("compare\u{a0}= 'lines'", 1, "U+00A0"),
                ("raw = true\nraw = false", 2, "duplicate"),
            ],
        );
    }
}

#[test]
fn mistakes_in_a_language() {
    rejects(
        "judge.toml",
        &[
            (
                "[languages.c]\ncompiler = 'gcc'",
                2,
                "did you mean `compile`?",
            ),
            ("[languages.c]\ncompile = 'gcc \"'", 2, "quote"),
            (
                "[languages.c]\ncompile = 'gcc {source}'",
                1,
                "it takes {main}, {sources}",
            ),
            (
                "[languages.c]\ncompile = 'sh -c \"gcc {sources}\"'",
                1,
                "a word of its own",
            ),
            ("[languages.c]\ntime_multiplier = 0", 1, "from 0.01 to 100"),
            ("[languages.c]\nimports = ['(']", 1, "regular expression"),
            (
                "[languages.python3]\ntime_multiplier = 2",
                1,
                "the built-in ones are",
            ),
            (
                "[languages.d]\nextensions = ['d']\nrun = '{exe}'",
                1,
                "needs a `compile`",
            ),
            (
                "[languages.d]\nlike = 'pyhton'",
                1,
                "did you mean `python`?",
            ),
        ],
    );
}

#[test]
fn mistakes_in_a_problem() {
    rejects(
        "problems/maze/problem.toml",
        &[
            ("reference = 'gone.c'", 1, "paths start from"),
            ("io_name = '../x'", 1, "plain file name"),
            ("[[group]]\nname = 'smal'", 2, "has no cases"),
            (
                "[[group]]\nname = 'small'\nneeds = ['later']",
                3,
                "not an earlier group",
            ),
            ("[[group]]\nname = 'small'\npoints = -1", 3, "from 0"),
            (
                "[[group]]\nname = 'small'\nscoring = 'all_or_nothing'",
                3,
                "did you mean `all-or-nothing`?",
            ),
        ],
    );
}

#[test]
fn mistakes_on_the_command_line() {
    let desk = workspace();
    desk.write("notes.txt", "");
    for (line, message) in [
        ("run mase", "did you mean `maze`?"),
        ("run maze", "name a solution"),
        ("run maze ./a.out", "there is no file or solution `./a.out`"),
        ("run maze notes.txt", "known language"),
        (
            "run notes.txt maze",
            "a PROBLEM is a name or a folder of tests",
        ),
        ("run maze -- no-such-command", "there is no command"),
        ("run maze -- 'cat -u'", "leave out the quotes"),
        ("run maze -- cat gone.py", "there is no file gone.py"),
        ("run maze --case smal/1 -- cat", "did you mean `small/1`?"),
        ("run maze -t fast -- cat", "1.5s"),
        ("run maze -j 0 -- cat", "from 1"),
        (
            "run maze --checker c.c --tolerance 1e-6 -- cat",
            "one or the other",
        ),
        ("run maze --allow-read gone -- cat", "--allow-read"),
    ] {
        assert_eq!(desk.judge(line).exits(2).says(message).stdout, "");
    }
}
