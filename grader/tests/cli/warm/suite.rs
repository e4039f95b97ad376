//! Runs the tests of isolation and of limits once more, with each of their C programs inside a warm
//! Python. The program is built as a library, and a script calls its `main`.

use std::process::Command;
use std::sync::{Arc, LazyLock, Once};

use super::{IS_WARM, PYTHON};
use crate::support::{Desk, Outcome};

/// This is set for the copy of the tests that runs warm.
const VARIABLE: &str = "JUDGE_TESTS_ARE_WARM";
static IS_ON: LazyLock<bool> = LazyLock::new(|| std::env::var_os(VARIABLE).is_some());

/// It undoes what Python itself changes in a process, so that the program finds what C finds.
const SCRIPT: &str = "import ctypes, os, signal, sys
for number in signal.SIGINT, signal.SIGPIPE, signal.SIGXFSZ: signal.signal(number, signal.SIG_DFL)
for name in 'PYTHONHASHSEED', 'PYTHONDONTWRITEBYTECODE', 'OPENBLAS_NUM_THREADS': del os.environ[name]
words = (ctypes.c_char_p * (len(sys.argv) + 1))(*map(os.fsencode, sys.argv))
ctypes.CDLL(None).exit(ctypes.CDLL(sys.path[0] + '/main.so').main(len(sys.argv), words))";

/// Returns roughly how many MiB a C program gains by being inside Python, if it is.
pub fn interpreter_mib() -> u32 {
    if *IS_ON { 9 } else { 0 }
}

/// Gives a new desk the language that runs C inside Python.
pub fn set_up(desk: &Desk) {
    if *IS_ON {
        let build = r#"gcc -O2 -w -shared -fPIC -Wl,-Bsymbolic -o main.so "$0" -lm -pthread && printf %s "$SCRIPT" > "$0""#;
        let compile = shell_words::join(["sh", "-c", &format!("SCRIPT=$1; {build}")]);
        let compile = format!("{compile} {{main}} {}", shell_words::quote(SCRIPT));
        desk.write(
            "judge.toml",
            format!("[languages.warm-c]\nlike = 'python'\nextensions = ['c']\ncompile = {compile:?}\nrun = '{PYTHON} {{main}}'"),
        );
    }
}

/// Makes sure that a judge can be interrupted.
pub fn prepare(_judge: &mut Command) {
    // A shell starts a background job with SIGINT ignored, and judge would inherit that. A handler is not inherited.
    static CATCH_SIGINT: Once = Once::new();
    CATCH_SIGINT.call_once(|| {
        signal_hook::flag::register_conditional_default(libc::SIGINT, Arc::new(true.into()))
            .unwrap();
    });
}

/// Splits the words for which judge would start a program cold. C joins the lines again.
pub fn adapt(mut source: String) -> String {
    for word in ["/proc", "getrusage", "CPUTIME"] {
        if *IS_ON {
            source = source.replace(word, &format!("{}\\\n{}", &word[..2], &word[2..]));
        }
    }
    source
}

#[test]
#[ignore = "needs Python"]
fn the_tests_of_isolation_and_limits_pass_warm() {
    let mut tests = Command::new(std::env::current_exe().unwrap());
    tests.env(VARIABLE, "1").args([
        "isolation::",
        "limits::",
        "warm::suite::",
        "--skip",
        "grade::",
    ]);
    Outcome::of(&mut tests)
        .exits(0)
        .says("a_c_program_runs_warm_only_in_that_copy ... ok");
}

#[test]
fn a_c_program_runs_warm_only_in_that_copy() {
    let desk = Desk::new();
    desk.case("t/1", "\n", if *IS_ON { "True\n" } else { "no Python\n" });
    let body = format!(
        r#"if (!PyGILState_Ensure) puts("no Python");
        else {{ int state = PyGILState_Ensure(); PyRun_SimpleString("print({IS_WARM}, flush=True)"); PyGILState_Release(state); }}
        return !fopen("/proc/self/status", "r");"#
    );
    let globals = "__attribute__((weak)) int PyGILState_Ensure(void), PyGILState_Release(int), PyRun_SimpleString(const char *);";
    desk.c_with("a.c", globals, &body);
    desk.judge("run t a.c").exits(0);
}
