//! Toolchains that are installed in a home folder.

use super::place::{Place, places};
use crate::programs::{cc, program};

const VERSION: &str = "home/.toyenv/versions/1.0";

/// An interpreter that needs its library, and then says which of the files that its script names it can read,
/// and whether it can write to its own installation.
fn install(place: &Place) {
    let body = r#"char path[999], word[99];
        sprintf(path, "%s/../lib/greeting", dirname(argv[0]));
        if (fscanf(fopen(path, "r"), "%98s", word) == 1) puts(word);
        puts(open(path, O_WRONLY) < 0 ? "read-only" : "writable");
        for (FILE *script = fopen(argv[1], "r"); fscanf(script, "%998s", path) == 1;) puts(fopen(path, "r") ? "seen" : "hidden");"#;
    program(place, "toy.c", &format!("char *dirname(char *); {body}"));
    place.write(&format!("{VERSION}/lib/greeting"), "hello");
    place.set_mode(&format!("{VERSION}/lib/greeting"), 0o666);
    std::fs::create_dir(place.path(&format!("{VERSION}/bin"))).unwrap();
    cc(place, &format!("-o {VERSION}/bin/toy toy.c"));

    let private = ["home/.ssh/key", "home/.toyenv/token", "home/diary.txt"];
    private
        .into_iter()
        .for_each(|name| place.write(name, "private"));
    place.write(
        "a.toy",
        private
            .map(|name| place.path(name).display().to_string())
            .join("\n"),
    );
    place.case("t/1", "0\n", "hello read-only hidden hidden hidden\n");
    place.case("open/1", "0\n", "hello writable seen seen seen\n");
    place.write(
        "judge.toml",
        "[languages.toy]\nextensions = ['toy']\nrun = 'toy {main}'\n",
    );
    place.set_mode("home", 0o700);
}

fn assert_works_from(place: &mut Place, folder: &str) {
    place.environment.push((
        "PATH",
        format!("{}:/usr/bin:/bin", place.path(folder).display()),
    ));
    place.run("./t a.toy -- toy a.toy").gets("AC AC");
    place.run_unconfined("./open a.toy").gets("AC");
}

#[test]
fn a_toolchain_in_home_works_while_the_rest_stays_hidden() {
    for mut place in places() {
        install(&place);
        assert_works_from(&mut place, &format!("{VERSION}/bin"));

        place.script(
            "home/.toyenv/bin/toyenv",
            &format!(r#"test "$1" = which && echo "$HOME/../{VERSION}/bin/$2""#),
        );
        place.script(
            "home/.toyenv/shims/toy",
            r#"exec "$("$HOME/.toyenv/bin/toyenv" which toy)" "$@""#,
        );
        assert_works_from(&mut place, "home/.toyenv/shims");
    }
}
