//! The cache is checked before it is trusted, and the machine's troubles never get into it.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use crate::programs::{Background, cc, eventually};
use crate::support::{Desk, Outcome, SUM, column};

fn cached_files(desk: &Desk, name: &str) -> Vec<PathBuf> {
    let files = walkdir::WalkDir::new(desk.cache())
        .into_iter()
        .map(|entry| entry.unwrap().into_path());
    let files: Vec<PathBuf> = files.filter(|file| file.ends_with(name)).collect();
    assert!(!files.is_empty(), "the cache has no {name}");
    files
}

#[test]
fn a_damaged_build_is_made_again() {
    let desk = Desk::with_sums(1);
    desk.c("class/ann/sum.c", SUM);
    desk.judge("run sum class/ann/sum.c").exits(0);
    let damages: [fn(&Path); 4] = [
        |file| fs::write(file, &fs::read(file).unwrap()[..4000]).unwrap(),
        |file| fs::write(file, vec![0; fs::read(file).unwrap().len()]).unwrap(),
        |file| fs::remove_file(file).unwrap(),
        |file| fs::remove_file(file.with_file_name(".judge-manifest")).unwrap(),
    ];
    for damage in damages {
        damage(&cached_files(&desk, "solution.bin")[0]);
        desk.json("grade class sum --no-cache").gets("AC");
    }
}

#[test]
#[ignore = "needs python3"]
fn a_mark_does_not_stay_low_for_a_module_that_was_missing() {
    let desk = Desk::with_sums(1);
    desk.write("class/ann/sum.py", "import missing");
    desk.write("class/bob/sum.py", "1 / 0");
    desk.json("grade class sum").gets("RE RE");
    let report = desk.json("grade class sum").report();
    let is_cached = |person: usize| report["results"][person]["cases"][0]["cached"].clone();
    assert_eq!([is_cached(0), is_cached(1)], [false, true]);
}

#[test]
fn a_changed_result_is_not_believed() {
    let desk = Desk::with_sums(1);
    desk.c("class/ann/sum.c", "");
    desk.json("grade class sum").gets("WA");
    for log in cached_files(&desk, "log") {
        let changed = fs::read_to_string(&log)
            .unwrap()
            .replace("\"WA\"", "\"AC\"");
        fs::write(log, changed).unwrap();
    }
    assert_eq!(
        desk.json("grade class sum").gets("WA").cases()[0]["cached"],
        false
    );
}

#[test]
fn damaged_tests_of_an_archive_are_unpacked_again() {
    let desk = Desk::with_sums(1);
    desk.write(
        "sum.zip",
        crate::packages::bytes_of(crate::packages::zip_of(&desk, "sum", "")),
    );
    desk.c("a.c", SUM);
    desk.json("run sum.zip a.c").gets("AC");
    fs::write(&cached_files(&desk, "1.out")[0], "3\n").unwrap();
    desk.json("run sum.zip a.c").gets("AC");
}

#[test]
fn a_build_with_no_sandbox_is_not_used_in_one() {
    let desk = Desk::with_sums(1);
    desk.c("class/ann/sum.c", SUM);
    desk.write(
        "class/bob/sum.c",
        format!("#include {:?}\n", desk.path("class/ann/sum.c")),
    );
    desk.json("grade class sum --sandbox none").gets("AC AC");
    desk.json("grade class sum").gets("AC CE");
}

#[test]
fn a_temporary_cache_is_private() {
    let desk = Desk::with_sums(1);
    desk.c("a.c", "sleep(60);");
    fs::create_dir(desk.path("tmp")).unwrap();
    let mut command = desk.command("run sum a.c -t 60s");
    command
        .env("XDG_CACHE_HOME", "/dev/null/none")
        .env("TMPDIR", desk.path("tmp"));
    let _judge = Background::start(command);
    let folders = || Vec::from_iter(fs::read_dir(desk.path("tmp")).unwrap().flatten());
    eventually("the cache is made", || {
        folders()
            .iter()
            .any(|folder| folder.file_name().to_string_lossy().contains("cache"))
    });
    for metadata in folders().iter().flat_map(fs::DirEntry::metadata) {
        assert_eq!(metadata.permissions().mode() & 0o777, 0o700);
    }
}

/// A desk whose compiler of `.t` files runs `trouble` the first `count` times, and then works.
fn troubled_compiler(count: u32, trouble: &str) -> Desk {
    let desk = Desk::with_sums(1);
    let tally = desk.path("tries");
    let body = format!(
        "echo >> {tally:?}\nif [ $(wc -l < {tally:?}) -le {count} ]; then {trouble}; fi\ncp $1 $2"
    );
    desk.script("compile", &body);
    desk.write(
        "judge.toml",
        "[languages.t]\nextensions = ['t']\ncompile = './compile {main} {exe}'\nrun = 'sh {exe}'",
    );
    desk.write("class/ann/sum.t", "echo 2");
    desk
}

#[test]
fn a_killed_or_broken_compiler_never_gives_a_mark() {
    for trouble in [
        "kill -9 $$",
        "echo 'g++: fatal error: Killed signal terminated program cc1plus' >&2; echo in sum.t >&2; exit 1",
        "echo 'gcc: fatal error: cannot execute cc1' >&2; exit 1",
        "exit 127",
        r#"echo "sum.t(1,7) Error: Can't call the linker, switching to external linking"; exit 1"#,
    ] {
        // The compiler counts its runs in a file of the desk, which only `--sandbox none` lets it write.
        troubled_compiler(1, trouble)
            .json("grade class sum --sandbox none")
            .gets("AC");
        let desk = troubled_compiler(3, trouble);
        desk.json("grade class sum --sandbox none")
            .exits(3)
            .gets("JE");
        desk.json("grade class sum --sandbox none").gets("AC");
    }
}

#[test]
fn a_compile_error_that_does_not_repeat_gives_no_mark_and_chooses_no_dialect() {
    let trouble = "echo 'sum.t(1,7) Error: Error while linking'; exit 1";
    troubled_compiler(1, trouble)
        .json("grade class sum --sandbox none")
        .gets("AC");

    let desk = Desk::with_sums(1);
    desk.script(
        "cc",
        &format!(
            "if mkdir {:?}; then {trouble}; fi; echo \"echo $1\" >$2",
            desk.path("failed")
        ),
    );
    desk.write(
        "judge.toml",
        "[languages.t]\nextensions = ['t']\ncompile = './cc {dialect} {exe}'\nrun = 'sh {exe}'\n\
         dialects = [{ name = 'two', flag = '2' }, { name = 'three', flag = '3' }]",
    );
    desk.write("sum.t", "");
    desk.json("run sum sum.t --sandbox none").gets("AC");
    assert!(desk.path("failed").exists());
}

#[test]
fn a_program_that_is_replaced_in_mid_run_gives_no_mixed_result() {
    // The second case is large, so that it needs a new sandbox.
    let desk = Desk::with_sums(1);
    desk.case("sum/2", format!("1 1\n{}\n", " ".repeat(40 << 20)), "2\n");
    let (started, resume) = (desk.path("started"), desk.path("resume"));
    let waits = format!(
        "creat({started:?}, 0666); for (int i = 0; i < 9000 && access({resume:?}, F_OK); i++) usleep(10000);"
    );
    desk.c("right.c", &format!("{waits} {SUM}"));
    desk.c("wrong.c", "");
    for (solution, verdicts) in [("./program", ["AC", "AC"]), ("-- ./program", ["JE", "JE"])] {
        cc(&desk, "-o program right.c");
        let mut command = desk.command(&format!(
            "run sum --json - -j 1 -t 60s --sandbox none {solution}"
        ));
        let run = std::thread::scope(|scope| {
            let judge = scope.spawn(|| Outcome::of(&mut command));
            eventually("the first case runs", || started.exists());
            cc(&desk, "-o program wrong.c");
            desk.write("resume", "");
            judge.join().unwrap()
        });
        assert_eq!(column(&run.cases(), "verdict"), verdicts, "{}", run.stderr);
        ["started", "resume"]
            .into_iter()
            .for_each(|name| desk.remove(name));
    }
}

#[test]
fn a_fifo_for_a_solution_is_refused() {
    let desk = Desk::workspace(1);
    desk.ship("accepted/a.c", SUM);
    for name in ["pipe.c", "problems/sum/solutions/accepted/pipe.c"] {
        Outcome::of(std::process::Command::new("mkfifo").arg(desk.path(name))).exits(0);
    }
    for line in [
        "submit sum pipe.c",
        "run sum pipe.c --lang c99",
        "check --shard 1/1",
        "check",
    ] {
        desk.judge(line)
            .exits(2)
            .says("pipe.c is not a regular file");
    }
}
