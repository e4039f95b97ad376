//! Programs and compilers that try to take more than their share.

use super::place::places;
use crate::programs::*;
use crate::support::SUM;

#[test]
fn a_loop_of_forks_or_threads_is_stopped() {
    let forks = |count| {
        format!("for (int i = 0; i < {count}; i++) if (!fork()) {{ sleep(60); _exit(0); }}")
    };
    let threads = "pthread_t t; for (int i = 0; i < 400; i++) pthread_create(&t, 0, (void *)pause, 0); sleep(60);";
    for place in places() {
        let name = own_name(&place);
        place.case("t/1", "0\n", "");
        program(
            &place,
            "forks.c",
            &format!("prctl(PR_SET_NAME, {name:?}); {} sleep(60);", forks(400)),
        );
        program(&place, "threads.c", threads);
        program(&place, "modest.c", &forks(20));
        for case in &first_cases(
            &place
                .run("t forks.c threads.c modest.c -t 20s")
                .gets("RE RE AC"),
        )[..2]
        {
            assert!(message(case).contains("process limit"), "{case}");
        }
        assert_eq!(processes_named(&name), [0; 0]);
    }
}

#[test]
fn memory_cannot_be_hidden() {
    // Each piece leaves the process's own figures as soon as it is filled.
    let shared = "for (int i = 0; i < 8; i++) {
            char *piece = mmap(0, 8 * MIB, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
            fill(piece, 8 * MIB); madvise(piece, 8 * MIB, MADV_DONTNEED);
        } sleep(20);";
    let map = "mmap(0, MIB, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0)";
    // All but a page of each is unmapped before a sample is likely to see it.
    let trimmed = &format!(
        "for (int i = 0; i < 100; i++) {{ char *piece = {map}; fill(piece, MIB); munmap(piece + 4096, MIB - 4096); }} sleep(20);"
    );
    let honest = &format!(
        "fill({map}, MIB); usleep(200000); for (int i = 0; i < 100; i++) {{ char *piece = {map}; fill(piece, MIB); munmap(piece, MIB); }}"
    );
    for place in places() {
        place.case("t/1", "0\n", "");
        program(&place, "shared.c", shared);
        program(&place, "trimmed.c", trimmed);
        program(&place, "honest.c", honest);
        place
            .run("t shared.c trimmed.c honest.c -m 32MiB -t 5s")
            .gets("MLE MLE AC");
        place
            .attempts(
                "memfd",
                "",
                &[("memfd", r#"memfd_create("hoard", 0) >= 0"#)],
            )
            .fail()
            .succeed_unconfined();
    }
}

#[test]
fn the_scratch_folder_is_capped() {
    let hoard = |start: &str, each: &str| {
        format!(
            r#"{start} for (int i = 0; i < 100; i++) {{
                char name[20]; sprintf(name, "%d", i); int fd = creat(name, 0666); posix_fallocate(fd, 0, MIB); {each}
            }} sleep(20);"#
        )
    };
    for place in places() {
        place.case("t/1", "0\n", "");
        program(&place, "named.c", &hoard("", "close(fd);"));
        program(
            &place,
            "deleted.c",
            &hoard(r#"chdir(getenv("TMPDIR"));"#, "unlink(name);"),
        );
        program(
            &place,
            "unlisted.c",
            &hoard(r#"mkdir("dark", 0300); chdir("dark");"#, "close(fd);"),
        );
        let outcome = place
            .run("t named.c deleted.c unlisted.c --output-limit 1MiB -t 5s")
            .gets("OLE OLE OLE");
        assert!(
            first_cases(&outcome)
                .iter()
                .all(|case| message(case).contains("scratch folder"))
        );

        // On a disk, the limit on a file's size does not cover space that is set aside beyond its end.
        let beyond = r#"(signal(SIGXFSZ, SIG_IGN), !fallocate(creat("a", 0666), FALLOC_FL_KEEP_SIZE, 0, 8 * MIB))"#;
        place
            .attempts("reserve", "", &[("beyond", beyond)])
            .with("--output-limit 1MiB")
            .fail();
    }
}

#[test]
fn a_compiler_that_hangs_swells_or_floods_costs_only_its_own_solution() {
    let compiler = r#"char kind[9] = ""; fscanf(fopen(argv[1], "r"), "%8s", kind);
        if (!strcmp(kind, "hang")) burn(60);
        if (!strcmp(kind, "swell")) { touch(600); sleep(60); }
        for (int i = 0; i < 100000; i++) fputs("error: the same thing again, and at some length\n", stderr);
        return 1;"#;
    for place in places() {
        place.case("sum/1", "1 1\n", "2\n");
        program(&place, "badcc.c", compiler);
        cc(&place, "-o badcc badcc.c");
        let language = format!(
            "[languages.bad]\nextensions = ['bad']\nrun = '{{exe}}'\ncompile = '{} {{main}}'",
            place.quoted("badcc")
        );
        let limited =
            |limit: &str| place.write("judge.toml", format!("[compiler]\n{limit}\n{language}\n"));
        ["hang", "swell", "flood"]
            .into_iter()
            .for_each(|kind| place.write(&format!("{kind}.bad"), kind));
        place.c("good.c", SUM);
        limited("memory = '96MiB'");
        let outcome = place
            .run("./sum swell.bad flood.bad good.c")
            .exits(1)
            .gets("CE CE AC");
        assert!(outcome.stdout.len() + outcome.stderr.len() < 20_000);
        outcome
            .says("the limit is 96 MiB")
            .says("the same thing again");
        limited("time = '1s'");
        place
            .run("./sum hang.bad good.c")
            .exits(1)
            .gets("CE AC")
            .says("CPU time");
    }
}
