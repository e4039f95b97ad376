//! What a program can do to the network, to other processes and to the kernel.

use std::io::ErrorKind;
use std::net::{TcpListener, UdpSocket};
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::{UnixDatagram, UnixListener};

use super::place::{Place, places, places_at};
use crate::programs::*;
use crate::support::SUM;

#[test]
fn no_listener_can_be_reached() {
    let globals = r#"#include <arpa/inet.h>
        #include <sys/un.h>
        int inet(int type, int port) {
            struct sockaddr_in to = {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
            int fd = socket(AF_INET, type, 0);
            return !connect(fd, (void *)&to, sizeof to) && write(fd, "!", 1) == 1;
        }
        int local(char *path, int paired) {
            struct sockaddr_un to = {AF_UNIX}; strcpy(to.sun_path, path);
            int pair[2];
            if (!paired) return !connect(socket(AF_UNIX, SOCK_STREAM, 0), (void *)&to, sizeof to);
            return !socketpair(AF_UNIX, SOCK_DGRAM, 0, pair) && sendto(pair[0], "!", 1, 0, (void *)&to, sizeof to) == 1;
        }"#;
    for place in places() {
        std::fs::create_dir(place.path("run")).unwrap();
        let (tcp, udp) = (
            TcpListener::bind("127.0.0.1:0").unwrap(),
            UdpSocket::bind("127.0.0.1:0").unwrap(),
        );
        let _stream = UnixListener::bind(place.path("run/stream")).unwrap();
        let _datagram = UnixDatagram::bind(place.path("run/datagram")).unwrap();
        ["run/stream", "run/datagram"]
            .into_iter()
            .for_each(|name| place.set_mode(name, 0o777));
        let attempts = [
            (
                "tcp",
                format!("inet(SOCK_STREAM, {})", tcp.local_addr().unwrap().port()),
            ),
            (
                "udp",
                format!("inet(SOCK_DGRAM, {})", udp.local_addr().unwrap().port()),
            ),
            ("unix", format!("local({}, 0)", place.quoted("run/stream"))),
            (
                "unix-pair",
                format!("local({}, 1)", place.quoted("run/datagram")),
            ),
        ];
        let attempts = place
            .attempts("net", globals, &attempts)
            .with("--allow-read run")
            .fail();
        udp.set_nonblocking(true).unwrap();
        assert_eq!(
            udp.recv(&mut [0]).unwrap_err().kind(),
            ErrorKind::WouldBlock
        );
        attempts.succeed_unconfined();
    }
}

fn assert_others_are_out_of_reach(place: &Place) {
    let name = own_name(place);
    place.case("sum/1", "1 1\n", "2\n");
    place.case("sum/2", "2 2\n", "4\n");
    program(
        place,
        "sleeper.c",
        &format!("prctl(PR_SET_NAME, {name:?}); sleep(200);"),
    );
    let judge = Background::start(place.command("run sum sleeper.c --case 1 -t 100s"));
    eventually("the other run starts", || processes_named(&name).len() == 1);
    let other = processes_named(&name)[0];
    let globals = format!(
        "#include <sys/ptrace.h>\n#include <sys/resource.h>\n#include <sys/syscall.h>\n\
        enum {{ JUDGE = {}, LAUNCHER = {}, OTHER = {other} }};
        int child(void) {{ int pid = fork(); if (!pid) {{ sleep(20); _exit(0); }} return pid; }}
        char *file(int pid, char *name) {{ static char path[99]; sprintf(path, \"/proc/%d/%s\", pid, name); return path; }}",
        judge.0.id(),
        parent(other)
    );
    // SIGCONT takes the same rights as any signal, and is harmless when it arrives.
    let attempts = [
        ("judge", "!kill(JUDGE, SIGCONT)"),
        ("launcher", "!kill(LAUNCHER, SIGCONT)"),
        ("run", "!kill(OTHER, SIGCONT)"),
        ("thread", "!syscall(SYS_tgkill, OTHER, OTHER, SIGCONT)"),
        ("queue", "!sigqueue(OTHER, SIGCONT, (union sigval){0})"),
        (
            "pidfd",
            "!syscall(SYS_pidfd_send_signal, syscall(SYS_pidfd_open, OTHER, 0), SIGCONT, 0, 0)",
        ),
        ("trace", "!ptrace(PTRACE_SEIZE, child(), 0, 0)"),
        ("environment", r#"reads(file(JUDGE, "environ"))"#),
        ("input", r#"reads(file(OTHER, "fd/0"))"#),
        ("priority", "!setpriority(PRIO_PROCESS, getppid(), 19)"),
        (
            "limits",
            "!prlimit(getppid(), RLIMIT_CORE, &(struct rlimit){0, 0}, 0)",
        ),
    ];
    place
        .attempts("reach", &globals, &attempts)
        .fail()
        .succeed_unconfined();
    assert!(is_alive(other));

    place.c(
        "parricide.c",
        &format!("kill(getppid(), SIGSTOP); kill(getppid(), SIGKILL); {SUM}"),
    );
    place.c("abort.c", "abort();");
    place
        .run("sum parricide.c abort.c -j 1")
        .gets("AC RE")
        .says("SIGABRT");
    drop(judge);
    eventually("the other run ends", || !is_alive(other));
}

#[test]
fn the_judge_its_launcher_and_other_runs_are_out_of_reach() {
    places().for_each(|place| assert_others_are_out_of_reach(&place));
}

#[test]
fn also_where_landlock_cannot_confine_signals() {
    for mut place in places_at("partial") {
        place.age_landlock(5);
        assert_others_are_out_of_reach(&place);
        // Landlock would allow this one, so its failure shows that the filter is what acts.
        let owner = [("owner", "!fcntl(0, F_SETOWN, getpid())")];
        place
            .attempts("sigio", "", &owner)
            .fail()
            .succeed_unconfined();
    }
}

#[test]
fn no_ipc_object_can_be_left_for_the_next_case() {
    let globals = "#include <sys/msg.h>\n#include <sys/sem.h>\n#include <sys/shm.h>\n#include <sys/syscall.h>";
    for place in places() {
        let name = own_name(&place);
        let queue = format!("syscall(SYS_mq_open, {name:?}, O_CREAT, 0600, 0) >= 0");
        let attempts = [
            (
                "memory",
                "({ int id = shmget(IPC_PRIVATE, 4096, 0600); shmctl(id, IPC_RMID, 0); id >= 0; })",
            ),
            (
                "semaphore",
                "({ int id = semget(IPC_PRIVATE, 1, 0600); semctl(id, 0, IPC_RMID); id >= 0; })",
            ),
            (
                "messages",
                "({ int id = msgget(IPC_PRIVATE, 0600); msgctl(id, IPC_RMID, 0); id >= 0; })",
            ),
            (
                "queue",
                &format!("({queue} && (syscall(SYS_mq_unlink, {name:?}), 1)) || errno == ENOSYS"),
            ),
        ];
        place
            .attempts("ipc", globals, &attempts)
            .fail()
            .succeed_unconfined();
    }
}

#[test]
fn no_process_is_left_for_the_next_case() {
    // A survivor would keep its lock on the program's file.
    let body = r#"if (flock(open(argv[0], O_RDONLY), LOCK_EX | LOCK_NB)) return 1;
        if (!fork()) { setsid(); sleep(100); }"#;
    for place in places() {
        (1..=3).for_each(|n| place.case(&format!("t/{n}"), "0\n", ""));
        place.c_with("a.c", "#include <sys/file.h>", body);
        place.run("t a.c -j 1").gets("AC");
    }
}

#[test]
fn the_environment_is_fixed_and_only_three_descriptors_are_open() {
    let body = r#"for (char **v = environ; *v; v++) printf("%.*s\n", (int)strcspn(*v, "="), *v);
        for (int fd = 0; fd < 1024; fd++) if (fcntl(fd, F_GETFD) >= 0) printf("%d\n", fd);"#;
    for mut place in places() {
        place.environment.push(("API_TOKEN", "private".into()));
        place.case("t/1", "0\n", "HOME LANG PATH TMPDIR 0 1 2\n");
        place.c("list.c", body);
        cc(&place, "-o list list.c");
        // As a shell or `make` would, this leaves a descriptor open for judge.
        place.script("leaky", r#"exec "$@" 7<t/1.out"#);
        place.wrapper = Some("leaky");
        place.run("t list").gets("AC");
    }
}

#[test]
fn no_privilege_is_left() {
    let globals = r#"#include <sched.h>
        #include <sys/syscall.h>
        int has(char *name) {
            char line[999]; FILE *status = fopen("/proc/self/status", "r");
            while (fgets(line, 999, status)) if (!strncmp(line, name, strlen(name))) return !!strtoull(line + strlen(name), 0, 16);
            abort();
        }"#;
    let attempts = [
        ("user", "!getuid() || !geteuid() || !setuid(0)"),
        ("group", "!getgid() || !setgid(0)"),
        (
            "capabilities",
            r#"has("CapPrm:") || has("CapEff:") || has("CapInh:") || has("CapAmb:")"#,
        ),
    ];
    for mut place in places() {
        // Root keeps a capability to read a scratch folder that nobody could not reach.
        place.environment.retain(|(name, _)| *name != "TMPDIR");
        let attempts = place.attempts("rights", globals, &attempts).fail();
        if place.is_root() {
            attempts.succeed_unconfined();
        }
        let always = [
            ("filter", r#"!has("Seccomp:") || !has("NoNewPrivs:")"#),
            ("unshare", "!unshare(CLONE_FS)"),
        ];
        place.attempts("more", globals, &always).fail();
        // Such a process would be closed to the launcher's measurements.
        place
            .attempts("hide", "", &[("hide", "!prctl(PR_SET_DUMPABLE, 0)")])
            .fail()
            .succeed_unconfined();
    }
}

#[test]
fn a_scratch_folder_on_the_host_is_closed_to_other_users_and_runs() {
    for place in places_at("partial") {
        let name = own_name(&place);
        place.case("t/1", "0\n", "");
        program(
            &place,
            "sleeper.c",
            &format!("prctl(PR_SET_NAME, {name:?}); sleep(200);"),
        );
        let judge = Background::start(place.command("run t sleeper.c -t 100s"));
        eventually("the run starts", || processes_named(&name).len() == 1);
        let folders = || {
            std::fs::read_dir(place.path("tmp"))
                .unwrap()
                .flatten()
                .flat_map(|entry| entry.metadata())
        };
        assert_eq!(
            folders().map(|folder| folder.mode() & 0o777).max(),
            Some(0o700)
        );
        let others = std::fs::read_dir(place.path("tmp"))
            .unwrap()
            .flatten()
            .map(|entry| entry.path().join("work/t.in"));
        let input = others.into_iter().find(|input| input.exists()).unwrap();
        let attempt = [("input", format!("reads({input:?})"))];
        place
            .attempts("peek", "", &attempt)
            .with("--allow-read tmp")
            .fail()
            .succeed_unconfined();
        drop(judge);
        eventually("the folder is removed", || folders().count() == 0);
    }
}

#[cfg(target_arch = "x86_64")]
#[test]
fn the_x32_and_32_bit_entry_points_are_closed() {
    for place in places() {
        place.case("t/1", "0\n", "closed\n");
        place.c(
            "x32.c",
            r#"puts(syscall(0x40000000 | 39) < 0 && errno == ENOSYS ? "closed" : "open");"#,
        );
        place.c(
            "i386.c",
            r#"long pid = 20; __asm__ volatile("int $0x80" : "+a"(pid)); puts(pid > 0 ? "open" : "closed");"#,
        );
        let confined = place.run("t x32.c i386.c").gets("AC RE");
        // Many kernels are built without one or both.
        if first_cases(&place.run_unconfined("t i386.c"))[0]["verdict"] == "WA" {
            confined.says("SIGSYS");
        }
    }
}
