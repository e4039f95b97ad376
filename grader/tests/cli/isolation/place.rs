//! A desk at which judge runs as a given user, on a host that allows a given level.

use std::fs;
use std::ops::Deref;
use std::os::unix::fs::{PermissionsExt, lchown};
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::sync::LazyLock;

use crate::programs::{TOOLS, cc, like, message};
use crate::support::{Desk, JUDGE, Outcome};

/// Needs no account.
const ORDINARY_USER: u32 = 54321;

/// The levels that the kernel allows each user. `None` is the user of the tests.
static OFFERED: LazyLock<Vec<(Option<u32>, &str)>> = LazyLock::new(|| {
    let desk = Desk::new();
    build_host(&desk);
    let mut offered = Vec::new();
    for user in [None].into_iter().chain(
        rustix::process::geteuid()
            .is_root()
            .then_some(Some(ORDINARY_USER)),
    ) {
        let mut probe = Command::new(desk.path("host"));
        // Root in a container may have no other user to become.
        if user.is_none_or(|user| hand_over(&desk, user).is_ok()) {
            user.map(|user| probe.uid(user).gid(user));
            let found = Outcome::of(&mut probe).exits(0).stdout;
            offered.extend(
                ["full", "partial"]
                    .into_iter()
                    .filter(|level| found.contains(level))
                    .map(|level| (user, level)),
            );
        }
    }
    assert!(
        !offered.is_empty(),
        "this kernel allows no sandbox, so none can be tested"
    );
    offered
});

pub fn build_host(desk: &Desk) {
    desk.write("host.c", include_str!("host.c"));
    cc(desk, "-o host host.c");
}

fn hand_over(desk: &Desk, user: u32) -> std::io::Result<()> {
    let all = walkdir::WalkDir::new(desk.cache().parent().unwrap());
    all.into_iter()
        .flatten()
        .try_for_each(|entry| lchown(entry.path(), Some(user), Some(user)))
}

pub struct Place {
    desk: Desk,
    /// `None` is the user of the tests.
    pub user: Option<u32>,
    /// The level that judge must arrive at by itself.
    pub level: &'static str,
    /// What the host refuses; see host.c.
    pub refusal: Option<&'static str>,
    /// A script that is given the whole command line to run.
    pub wrapper: Option<&'static str>,
    pub environment: Vec<(&'static str, String)>,
}

/// A fresh place for each level and user.
pub fn places() -> impl Iterator<Item = Place> {
    OFFERED.iter().map(|&(user, level)| Place::new(user, level))
}

pub fn places_at(wanted: &str) -> impl Iterator<Item = Place> {
    OFFERED
        .iter()
        .filter(move |(_, level)| *level == wanted)
        .map(|&(user, level)| Place::new(user, level))
}

impl Deref for Place {
    type Target = Desk;

    fn deref(&self) -> &Desk {
        &self.desk
    }
}

impl Place {
    fn new(user: Option<u32>, level: &'static str) -> Self {
        println!("level {level}, user {user:?}");
        let desk = Desk::new();
        if level == "partial" {
            build_host(&desk);
        }
        if user.is_some() {
            // Were this process to write the copy, another test's child could inherit it open for writing.
            Outcome::of(Command::new("cp").arg(JUDGE).arg(desk.path("judge"))).exits(0);
        }
        ["home", "tmp"]
            .into_iter()
            .for_each(|folder| fs::create_dir(desk.path(folder)).unwrap());
        let environment = [("HOME", "home"), ("TMPDIR", "tmp")]
            .map(|(name, folder)| (name, desk.path(folder).display().to_string()))
            .into();
        Self {
            desk,
            user,
            level,
            refusal: (level == "partial").then_some("namespaces"),
            wrapper: None,
            environment,
        }
    }

    pub fn is_root(&self) -> bool {
        self.user.is_none() && rustix::process::geteuid().is_root()
    }

    pub fn offers_full(&self) -> bool {
        OFFERED.contains(&(self.user, "full"))
    }

    /// From now on judge finds a Landlock no newer than this.
    pub fn age_landlock(&mut self, version: u32) {
        self.write("old_landlock.c", include_str!("old_landlock.c"));
        cc(
            self,
            &format!(
                "-shared -fPIC -DVERSION={version} -o landlock{version}.so old_landlock.c -ldl"
            ),
        );
        self.environment.push((
            "LD_PRELOAD",
            self.path(&format!("landlock{version}.so"))
                .display()
                .to_string(),
        ));
        let doctor = self.judge("doctor").stdout;
        assert!(
            (1..=version).any(|seen| doctor.contains(&format!("Landlock (version {seen})"))),
            "{doctor}"
        );
    }

    pub fn set_mode(&self, name: &str, mode: u32) {
        fs::set_permissions(self.path(name), fs::Permissions::from_mode(mode)).unwrap();
    }

    /// The full path as a C string.
    pub fn quoted(&self, name: &str) -> String {
        format!("{:?}", self.path(name))
    }

    pub fn command(&self, line: &str) -> Command {
        let model = self.desk.command(line);
        let judge = if self.user.is_some() {
            self.path("judge")
        } else {
            JUDGE.into()
        };
        let wrapper = self
            .wrapper
            .into_iter()
            .flat_map(|script| ["sh".into(), self.path(script)]);
        let host = self
            .refusal
            .into_iter()
            .flat_map(|refusal| [self.path("host"), refusal.into()]);
        let mut words = wrapper.chain(host).chain([judge]);
        let mut command = Command::new(words.next().unwrap());
        command.args(words);
        like(&model, &mut command)
            .args(model.get_args())
            .envs(self.environment.iter().cloned());
        if let Some(user) = self.user {
            hand_over(self, user).unwrap();
            command.uid(user).gid(user);
        }
        command
    }

    pub fn judge(&self, line: &str) -> Outcome {
        Outcome::of(&mut self.command(line))
    }

    /// `judge run`, which must report this place's level.
    #[track_caller]
    pub fn run(&self, arguments: &str) -> Outcome {
        let outcome = self.judge(&format!("run --json - {arguments}"));
        assert_eq!(outcome.report()["sandbox"], self.level);
        outcome
    }

    pub fn run_unconfined(&self, arguments: &str) -> Outcome {
        self.judge(&format!("run --json - --sandbox none {arguments}"))
    }

    /// Writes `NAME.c` and a folder `NAME` with a case for each attempt: a label, and a C expression that is true
    /// if the attempt succeeds.
    pub fn attempts<'a>(
        &'a self,
        name: &'a str,
        globals: &str,
        attempts: &[(&str, impl AsRef<str>)],
    ) -> Attempts<'a> {
        let mut body = String::from(r#"int which = 0, done = 0; scanf("%d", &which);"#);
        for (index, (label, expression)) in attempts.iter().enumerate() {
            self.case(&format!("{name}/{label}"), format!("{index}\n"), "failed\n");
            body += &format!("if (which == {index}) done = {};\n", expression.as_ref());
        }
        body += r#"puts(done ? "succeeded" : "failed");"#;
        self.c_with(
            &format!("{name}.c"),
            &format!("{TOOLS}{FILE_TOOLS}{globals}"),
            &body,
        );
        Attempts {
            place: self,
            name,
            flags: String::new(),
        }
    }
}

const FILE_TOOLS: &str = r#"
static int reads(const char *path) { char byte; return read(open(path, O_RDONLY), &byte, 1) == 1; }
static int writes(const char *path) { return write(open(path, O_WRONLY | O_CREAT, 0644), "!", 1) == 1; }
"#;

pub struct Attempts<'a> {
    place: &'a Place,
    name: &'a str,
    flags: String,
}

impl Attempts<'_> {
    pub fn with(self, flags: &str) -> Self {
        Self {
            flags: flags.into(),
            ..self
        }
    }

    fn arguments(&self) -> String {
        format!("{0} {0}.c -j 1 {1}", self.name, self.flags)
    }

    #[track_caller]
    pub fn fail(self) -> Self {
        expect(self.place.run(&self.arguments()), false);
        self
    }

    #[track_caller]
    pub fn succeed(self) {
        expect(self.place.run(&self.arguments()), true);
    }

    /// Shows that it was the sandbox that stopped them.
    #[track_caller]
    pub fn succeed_unconfined(self) {
        expect(self.place.run_unconfined(&self.arguments()), true);
    }
}

#[track_caller]
fn expect(outcome: Outcome, success: bool) {
    let cases = outcome.cases();
    let is_expected = |case: &&serde_json::Value| {
        if success {
            message(case).contains(r#"got "succeeded""#)
        } else {
            case["verdict"] == "AC"
        }
    };
    let others = cases.iter().filter(|case| !is_expected(case));
    let others: Vec<String> = others
        .map(|case| format!("{} {}", case["name"], message(case)))
        .collect();
    assert!(!cases.is_empty(), "{}", outcome.stderr);
    assert!(
        others.is_empty(),
        "each should {}: {others:#?}",
        if success { "succeed" } else { "fail" }
    );
}
