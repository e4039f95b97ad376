//! Process trees whose time or memory samples alone would miss, and honest ones that tracing must not disturb.

use super::place::{build_host, places, places_at};
use crate::programs::*;
use crate::support::column;

const SHARE: &str = "#define SHARE(bytes, flags, fd) mmap(0, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | flags, fd, 0)";

/// Judges each body as one case of one program, at every level and as every user.
fn assert_verdicts(flags: &str, globals: &str, programs: &[(&str, &str)]) {
    let bodies = programs
        .iter()
        .enumerate()
        .map(|(n, (_, body))| format!("if (n == {n}) {{ {body} }}\n"));
    let body = format!(r#"int n; scanf("%d", &n); {}"#, bodies.collect::<String>());
    let expected: Vec<&str> = programs.iter().map(|program| program.0).collect();
    for place in places() {
        (0..programs.len()).for_each(|n| place.case(&format!("t/{n}"), format!("{n}\n"), ""));
        place.c_with("a.c", &format!("{TOOLS}\n{SHARE}\n{globals}"), &body);
        let arguments = format!("t a.c -j 1 {flags}");
        let unconfined = (place.level == "partial").then(|| place.run_unconfined(&arguments));
        for outcome in [place.run(&arguments)].into_iter().chain(unconfined) {
            assert_eq!(
                column(&outcome.cases(), "verdict"),
                expected,
                "{}",
                outcome.stdout
            );
        }
    }
}

#[test]
fn children_that_nobody_waits_for_are_charged_once() {
    let globals = "void brood(int count) { while (count--) { if (!fork()) { burn(0.001); _exit(0); } wait(0); } }
        void *in_thread(void *unused) { brood(300); return 0; }";
    let no_zombies = "sigaction(SIGCHLD, &(struct sigaction){.sa_flags = SA_NOCLDWAIT}, 0);";
    let from_thread = format!(
        "{no_zombies} pthread_t t; pthread_create(&t, 0, in_thread, 0); pthread_join(t, 0);"
    );
    let nested =
        "if (!fork()) { if (!fork()) { burn(0.12); _exit(0); } wait(0); _exit(0); } wait(0);";
    let programs = [
        ("TLE", "signal(SIGCHLD, SIG_IGN); brood(300);"),
        ("TLE", &from_thread),
        ("AC", nested),
    ];
    assert_verdicts("-t 0.2s", globals, &programs);
}

#[test]
fn memory_that_lives_between_samples_is_charged() {
    let globals = "void together(int count, long mib) {
            int full[2], done[2]; char byte; pipe(full); pipe(done);
            for (int i = 0; i < count; i++)
                if (!fork()) { close(done[1]); touch(mib); write(full[1], &byte, 1); read(done[0], &byte, 1); _exit(0); }
            for (int i = 0; i < count; i++) read(full[0], &byte, 1);
            close(done[1]); while (wait(0) > 0) {}
        }
        void hoard(int flags, int fd) {
            signal(SIGCHLD, SIG_IGN);
            for (int i = 0; i < 400; i++) {
                long bytes = (100 + i % 2 * 60) << 10; char *piece = SHARE(bytes, flags, fd);
                if (!vfork()) { fill(piece, bytes); _exit(0); }
                munmap(piece, bytes - 4096);
            }
        }";
    let slow = "for (int i = 0; i < 20000; i++) mmap(0, 4096, i & 1, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0); together(4, 16);";
    let mixed = "for (int i = 0; i < 20; i++) { SHARE(4096, MAP_ANONYMOUS, -1); munmap(SHARE(8 * MIB, MAP_ANONYMOUS, -1), 8 * MIB); }";
    let programs = [
        ("MLE", slow),
        ("MLE", "hoard(MAP_ANONYMOUS, -1);"),
        ("MLE", r#"hoard(0, open("/dev/zero", O_RDWR));"#),
        ("AC", "touch(20); together(4, 1);"),
        (
            "AC",
            r#"touch(20); for (int i = 0; i < 20; i++) if (system("true")) return 1;"#,
        ),
        (
            "AC",
            "touch(20); if (!vfork()) { usleep(100000); _exit(0); }",
        ),
        ("AC", mixed),
        (
            "AC",
            "mmap(0, 1024 * MIB, PROT_READ, MAP_SHARED, 0, 0); usleep(20000);",
        ),
    ];
    let mib = 32 + crate::warm::suite::interpreter_mib();
    assert_verdicts(&format!("-m {mib}MiB -t 10s"), globals, &programs);
}

#[test]
fn tracing_leaves_signals_threads_and_job_control_as_they_are() {
    let globals = r#"volatile int heard; void hear(int signal) { heard++; }
        void *nothing(void *unused) { return 0; }
        void *replace(void *unused) { execlp("true", "true", NULL); exit(1); }"#;
    let handler = "sigaction(SIGCHLD, &(struct sigaction){.sa_handler = hear}, 0);
        for (int i = 0; i < 100; i++) { int pid = fork(); if (pid < 0) return 1; if (!pid) _exit(0); }
        while (wait(0) > 0 || errno == EINTR) {} return !heard;";
    let job = "int status, pid = fork(); if (!pid) { raise(SIGSTOP); _exit(7); }
        if (waitpid(pid, &status, WUNTRACED) != pid || !WIFSTOPPED(status)) return 1;
        usleep(30000); if (waitpid(pid, &status, WNOHANG)) return 2;
        if (kill(pid, SIGCONT)) return 0; /* An old Landlock refuses this. */
        waitpid(pid, &status, 0); return WEXITSTATUS(status) != 7;";
    let churn = "pthread_t t; for (int i = 0; i < 1000; i++) if (pthread_create(&t, 0, nothing, 0) || pthread_join(t, 0)) return 1;";
    let exec = "if (!fork()) _exit(0); pthread_t t; pthread_create(&t, 0, replace, 0); sleep(20); return 1;";
    assert_verdicts(
        "-t 10s",
        globals,
        &[("AC", handler), ("AC", job), ("AC", churn), ("AC", exec)],
    );
}

#[test]
fn a_program_cannot_slip_out_of_tracing() {
    let globals = "#include <linux/filter.h>\n#include <linux/seccomp.h>\n#include <sched.h>\n#include <sys/syscall.h>
        struct sock_filter allow = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);";
    let untraced = "({ long pid = syscall(SYS_clone, CLONE_UNTRACED | SIGCHLD, 0, 0, 0, 0); if (!pid) _exit(0); pid > 0; })";
    let listener = "syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_NEW_LISTENER,
        &(struct sock_fprog){1, &allow}) >= 0";
    for place in places() {
        place
            .attempts(
                "slip",
                globals,
                &[("untraced", untraced), ("listener", listener)],
            )
            .fail()
            .succeed_unconfined();
    }
}

#[test]
#[ignore = "needs LeakSanitizer"]
fn a_program_may_look_for_its_own_leaks_without_a_sandbox() {
    let place = places().next().unwrap();
    place.case("t/1", "0\n", "");
    place.c("a.c", "free(malloc(1));");
    cc(&place, "-fsanitize=address -o a a.c");
    place.run_unconfined("t a -t 10s").gets("AC");
}

#[test]
fn a_host_that_refuses_tracing_still_judges_and_says_what_it_misses() {
    for mut place in places_at("full") {
        place
            .judge("doctor")
            .says("every process and shared mapping is counted");
        build_host(&place);
        place.refusal = Some("ptrace");
        place
            .judge("doctor")
            .exits(0)
            .says("can hide CPU time")
            .says("ptrace_scope");
        place.case("t/1", "0\n", "");
        program(
            &place,
            "shares.c",
            &format!("\n{SHARE}\nfill(SHARE(MIB, MAP_ANONYMOUS, -1), MIB);"),
        );
        program(
            &place,
            "hog.c",
            "for (int i = 0; i < 4; i++) if (!fork()) { touch(12); break; } sleep(20);",
        );
        place.run("t shares.c hog.c -m 32MiB -t 5s").gets("AC MLE");
    }
}

#[test]
fn a_shared_mapping_is_named_as_the_cause() {
    let desk = crate::support::Desk::with_sums(1);
    desk.c_with(
        "a.c",
        &format!("{TOOLS}\n{SHARE}"),
        "SHARE(512 * MIB, MAP_ANONYMOUS, -1);",
    );
    desk.judge("run sum a.c")
        .exits(1)
        .says("MLE")
        .says("most of it is shared mappings");
}
