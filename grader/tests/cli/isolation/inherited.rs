//! What judge inherits from the user's shell never decides a verdict.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use super::place::{Place, places};
use crate::programs::*;
use crate::support::{Outcome, SUM};

fn start_after(place: &mut Place, commands: &str) {
    place.script("limited", &format!(r#"{commands} && exec "$@""#));
    place.wrapper = Some("limited");
}

#[test]
fn a_program_gets_the_same_limits_whatever_the_soft_limits_of_the_shell() {
    let body =
        "int kinds[] = {RLIMIT_AS, RLIMIT_DATA, RLIMIT_CPU, RLIMIT_FSIZE, RLIMIT_NOFILE, RLIMIT_STACK, RLIMIT_MEMLOCK};
        for (int i = 0; i < 7; i++) { struct rlimit l; getrlimit(kinds[i], &l); printf(\"%ld \", (long)l.rlim_cur); }";
    for mut place in places() {
        place.case("t/1", "0\n", "-1 -1 -1 1048577 512 67108864 65536\n");
        place.c_with("a.c", "#include <sys/resource.h>", body);
        let limits = [
            "v 900000", "d 800000", "t 50", "f 4", "n 40", "s 4000", "l 0",
        ];
        start_after(
            &mut place,
            &limits
                .map(|limit| format!("ulimit -S -{limit}"))
                .join(" && "),
        );
        place.run("t a.c -m 64MiB --output-limit 1MiB").gets("AC");
    }
}

#[test]
fn a_hard_limit_that_is_too_low_is_named_and_gives_no_mark() {
    // Root may be able to raise a hard limit, and then there is nothing to report.
    for mut place in places().filter(|place| !place.is_root()) {
        place.case("sum/1", "1 1\n", "2\n");
        place.c("class/ann/sum.c", SUM);
        for (flag, value) in [
            ('v', 4_000_000),
            ('d', 4_000_000),
            ('s', 8192),
            ('f', 4),
            ('t', 20),
            ('n', 100),
        ] {
            start_after(&mut place, &format!("ulimit -{flag} {value}"));
            let remedy = format!("`ulimit -{flag}");
            place
                .judge("grade class sum")
                .exits(3)
                .says(&remedy)
                .never_says("CE")
                .never_says("RE");
            place.judge("doctor").says("too low").says(&remedy);
        }
        start_after(&mut place, "ulimit -n 1024 && ulimit -s 262144");
        place.judge("grade class sum").exits(0).says("100");
    }
}

#[test]
fn a_folder_whose_name_is_not_utf_8_can_hold_everything() {
    for place in places() {
        place.case("sum/1", "1 1\n", "2\n");
        place.c(
            "a.c",
            &format!(r#"if (access(getenv("TMPDIR"), W_OK)) return 1; {SUM}"#),
        );
        cc(&place, "-o a a.c");
        let folder = place.path("").join(OsStr::from_bytes(b"caf\xe9"));
        std::fs::create_dir_all(folder.join("tmp")).unwrap();
        std::fs::rename(place.path("a"), folder.join("a")).unwrap();
        let mut command = place.command("run ../sum ./a ../a.c --allow-read . --json -");
        command
            .current_dir(&folder)
            .env("TMPDIR", folder.join("tmp"))
            .env("XDG_CACHE_HOME", folder.join("cache"));
        assert_eq!(
            Outcome::of(&mut command).exits(0).gets("AC AC").report()["sandbox"],
            place.level
        );
    }
}
