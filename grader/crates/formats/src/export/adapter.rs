//! Lets a checker or an interactor speak the protocol of another judge.
//!
//! The adapter is a shell script. It takes the files as the target names them, calls the program in
//! its own way, works out the share of the points, and reports that as the target expects. For a
//! target that takes only one source, [`embed`] puts the script into the program itself.

use std::sync::Arc;

use judge_model::problem::{CaseSettings, CheckerScoring, Protocol};
use judge_model::program::Bundle;

use super::Program;

const START: &str = r#"work=$(mktemp -d 2>/dev/null || mktemp -d ./adapter.XXXXXX) || exit 3
trap 'rm -rf "$work"' EXIT
said=$work/said
: >"$said"
"#;
/// After this, `$share` is `none`, `all` or a fraction. It is empty if the program has failed.
const CLASSIFY: &str = r#"share=$(echo "$share" | awk '$1 ~ /^[0-9.e+-]+$/ { print ($1 <= 0 ? "none" : $1 > 0.999999999 ? "all" : $1); exit }')
"#;

/// How a jury's program is called by the target.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Caller {
    /// Kattis passes what the case is worth as a flag, and then `whole` if no part of that may be
    /// given.
    Kattis {
        takes_scores: bool,
    },
    Testlib,
    Cms,
}

/// A program of the jury, as an adapter calls it.
pub struct Callee<'a> {
    /// The command that starts it.
    pub command: String,
    pub protocol: Protocol,
    pub settings: &'a CaseSettings,
}

/// Returns the script that calls an interactor, a checker, or one after the other. `worth` is what
/// a case is worth, unless the target passes that.
pub fn script(
    caller: Caller,
    interactor: Option<&Callee<'_>>,
    checker: Option<&Callee<'_>>,
    worth: f64,
) -> String {
    let talks = interactor.is_some();
    let mut script = format!("{START}worth={worth}\n");
    script += match (caller, talks) {
        (Caller::Kattis { .. }, _) => {
            "input=$1 answer=$2 feedback=${3%/} output=$work/output worth=${4:-1} whole=$5\n"
        }
        (Caller::Testlib, false) => "input=$1 output=$2 answer=$3\n",
        (Caller::Testlib, true) => "input=$1 output=$work/output answer=${3:-/dev/null}\n",
        (Caller::Cms, false) => "input=$1 answer=$2 output=$3\n",
        (Caller::Cms, true) => "input=input.txt answer=/dev/null output=$work/output\n",
    };
    match (interactor, caller) {
        (Some(interactor), Caller::Cms) => script += &call(interactor, r#">"$2" <"$1""#),
        (Some(interactor), _) => script += &call(interactor, ""),
        (None, Caller::Kattis { .. }) => script += "cat >\"$output\"\n",
        (None, _) => {}
    }
    if let Some(checker) = checker {
        let check = call(checker, r#"<"$output" >"$work/printed""#);
        script += &if talks {
            format!("if [ \"$share\" = all ]; then\n: >>\"$output\"\n{check}fi\n")
        } else {
            check
        };
    }
    script
        + match caller {
            Caller::Kattis { takes_scores } => {
                if takes_scores {
                    r#"cp "$said" "$feedback/judgemessage.txt"
case $share,$whole in ,*) exit 1 ;; all,*) share=1 ;; none,* | *,whole) exit 43 ;; esac
awk "BEGIN { printf \"%.9f\\n\", $share * $worth }" >"$feedback/score.txt"
exit 42
"#
                } else {
                    r#"cp "$said" "$feedback/judgemessage.txt"
case $share in all) exit 42 ;; '') exit 1 ;; *) exit 43 ;; esac
"#
                }
            }
            Caller::Testlib => {
                r#"case $share in
all) words=ok code=0 ;; none) words='wrong answer' code=1 ;; '') words=FAIL code=3 ;; *) words="points $share" code=7 ;;
esac
printf '%s %s\n' "$words" "$(head -c 1000 "$said" | tr '\n' ' ')" >&2
exit $code
"#
            }
            Caller::Cms => {
                r#"head -c 1000 "$said" >&2
case $share in all) echo 1 ;; none) echo 0 ;; '') exit 1 ;; *) echo "$share" ;; esac
"#
            }
        }
}

/// Returns the lines that run a program with these redirections, and set `$share`.
fn call(callee: &Callee<'_>, streams: &str) -> String {
    let scores = callee.settings.scores;
    let (files, reading) = match callee.protocol {
        Protocol::Kattis => {
            let gives_points = !matches!(scores, CheckerScoring::Ignored | CheckerScoring::Forbidden);
            let points = r#"[ -s "$work/score.txt" ] && share=$(awk "{ print ($worth > 0 ? \$1 / $worth : 1) }" "$work/score.txt")
[ -s "$work/score_multiplier.txt" ] && share=$(cat "$work/score_multiplier.txt")
"#;
            let points = if gives_points { points } else { "" };
            let reading = format!("share=1\n{points}case $code in 42) ;; 43) share=0 ;; *) share= ;; esac\n\
                cat \"$work/judgemessage.txt\" >>\"$said\" 2>/dev/null\n");
            (r#""$input" "$answer" "$work/""#, reading)
        }
        Protocol::Cms => (r#""$input" "$answer" "$output""#, "share=$([ $code = 0 ] && ! grep -q '^Judge Failure' \"$said\" && cat \"$work/printed\")\n".into()),
        Protocol::Sio2 => (
            r#""$input" "$output" "$answer""#,
            r#"share=$(awk 'NR == 1 { share = $1 == "OK" } NR == 3 && NF { share *= $1 / 100 } END { print share }' "$work/printed")
sed -n 2p "$work/printed" >"$said"
"#.into(),
        ),
        Protocol::Lemon => (
            r#""$input" "$output" "$answer" 100 "$work/points" "$said""#,
            "share=$([ $code = 0 ] && awk '{ print $1 / 100 }' \"$work/points\")\n".into(),
        ),
        _ => {
            let full = match scores {
                CheckerScoring::Points => "(worth > 0 ? worth : $2)",
                CheckerScoring::Percent => "100",
                _ => "($2 > 1 ? 100 : 1)",
            };
            let reading = format!(r#"share=$(awk -v code=$code -v worth="$worth" '
    /^partially correct \(/ && code {{ part = substr($3, 2) / 100 }}
    $1 == "points" && code == 7 {{ part = $2 ? $2 / {full} : 0 }}
    /^Traceback / {{ crashed = 1 }}
    END {{ if (part != "") print part; else if (code == 0) print 1; else if (!crashed && code ~ /^[1248]$/) print 0 }}' "$said")
"#);
            (r#""$input" "$output" "$answer""#, reading)
        }
    };
    let arguments = shell_words::join(&callee.settings.checker_arguments);
    format!(
        "{} {files} {arguments} {streams} 2>\"$said\"\ncode=$?\n{reading}{CLASSIFY}",
        callee.command
    )
}

/// Returns the command with which an embedded adapter starts its own program again, or `None` if
/// the program's language cannot hold an adapter.
pub fn own_command(program: &Program) -> Option<&'static str> {
    match program.language.as_ref()?.family() {
        "c" | "cpp" => Some(r#"JUDGE_ADAPTED=1 "$0""#),
        "python" => Some(r#""$JUDGE_ADAPTED" "$0""#),
        _ => None,
    }
}

/// Returns a program that first becomes the script, which then starts it again to do its own work.
pub fn embed(program: &Program, script: &str) -> Program {
    const REASON: &str =
        "judge export added this part. It lets the program speak the protocol of this judge.";
    let literal = Vec::from_iter(
        script
            .split_inclusive('\n')
            .map(|line| format!("        {}", super::quoted(line))),
    )
    .join("\n");
    let mut bundle = Bundle::clone(&program.bundle);
    let source = bundle.files.entry(bundle.main.clone()).or_default();
    if program
        .language
        .as_ref()
        .is_some_and(|language| language.is_script())
    {
        let stub = format!(
            "# {REASON}\nimport os as _os, sys as _sys\nif \"JUDGE_ADAPTED\" not in _os.environ:\n    _script = (\n{literal}\n    )\n    \
            _os.execve(\"/bin/sh\", [\"sh\", \"-c\", _script, *_sys.argv], {{**_os.environ, \"JUDGE_ADAPTED\": _sys.executable}})\n"
        );
        // Python allows nothing before an import from `__future__`.
        let future = memchr::memmem::rfind(source, b"from __future__").map(|at| {
            at + source[at..]
                .iter()
                .take_while(|&&byte| byte != b'\n')
                .count()
                + 1
        });
        let at = future.unwrap_or(0).min(source.len());
        source.splice(at..at, stub.into_bytes());
        source.splice(..0, *b"#!/usr/bin/env python3\n");
    } else {
        // A header could clash with the program's own names, so the two functions are named by
        // their symbols.
        source.extend(
            format!(
                r#"
/* {REASON} */
#undef int
extern char *judge_getenv(const char *) __asm__("getenv");
extern int judge_execv(const char *, const char **) __asm__("execv");
__attribute__((constructor(101))) static void judge_adapt(int count, char **arguments) {{
    const char *words[32] = {{"sh", "-c",
{literal}}};
    if (judge_getenv("JUDGE_ADAPTED")) return;
    for (int i = 0; i < count && i < 28; i++) words[3 + i] = arguments[i];
    judge_execv("/bin/sh", words);
    __builtin_trap();
}}
"#
            )
            .into_bytes(),
        );
    }
    Program {
        bundle: Arc::new(bundle),
        language: program.language.clone(),
    }
}

impl Program {
    /// Returns whether its main source holds this text.
    pub(super) fn mentions(&self, text: &str) -> bool {
        memchr::memmem::find(&self.bundle.files[&self.bundle.main], text.as_bytes()).is_some()
    }

    /// Returns whether a program in this protocol might give a part of the points.
    pub(super) fn may_give_parts(&self, protocol: Protocol) -> bool {
        let signs: &[&str] = match protocol {
            Protocol::Testlib => &["quitp", "_pc(", "points", "partially"],
            Protocol::Kattis if self.language.as_ref().is_some_and(|it| !it.is("scripted")) => {
                &["score", "Score"]
            }
            _ => return true,
        };
        signs.iter().any(|sign| self.mentions(sign))
    }
}

impl super::Draft<'_> {
    /// Returns a checker or an interactor as one program that this caller understands.
    pub(super) fn adapted(
        &self,
        program: &Program,
        protocol: Protocol,
        caller: Caller,
        talks: bool,
    ) -> judge_base::error::Result<Program> {
        let Some(command) = own_command(program) else {
            let role = if talks { "an interactor" } else { "a checker" };
            return Err(self.refuse(format!(
                "{role} of another judge that is not written in C, C++ or Python"
            )));
        };
        let settings = self.settings();
        let mut worths = self
            .problem
            .cases
            .iter()
            .map(|case| case.settings.max_score)
            .filter(|&worth| worth > 0.0);
        let worth = worths.next().unwrap_or(1.0);
        let counts_points =
            protocol == Protocol::Kattis || settings.scores == CheckerScoring::Points;
        if counts_points
            && self.uses_checker_points()
            && program.may_give_parts(protocol)
            && worths.any(|other| other != worth)
        {
            return Err(self.refuse(
                "a checker that gives points, on cases that differ in what they are worth",
            ));
        }
        let callee = Callee {
            command: command.into(),
            protocol,
            settings,
        };
        let (interactor, checker) = if talks {
            (Some(&callee), None)
        } else {
            (None, Some(&callee))
        };
        Ok(embed(program, &script(caller, interactor, checker, worth)))
    }
}
