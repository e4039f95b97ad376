//! `judge worker` and `--nats`, against a real server on the loopback interface.
#![cfg(feature = "cluster")]

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Command, Stdio};
use std::time::Duration;

use serde_json::{Value, json};

use crate::programs::{Background, eventually};
use crate::shipping::unmeasured;
use crate::support::{Desk, Outcome, SUM, column};

fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap()
        .port()
}

struct Nats {
    home: Desk,
    port: u16,
    arguments: Vec<String>,
    process: Option<Background>,
}

impl Nats {
    fn start(arguments: &str) -> Self {
        let arguments = arguments.split_whitespace().map(str::to_owned).collect();
        let mut nats = Self {
            home: Desk::new(),
            port: 0,
            arguments,
            process: None,
        };
        nats.restart();
        nats
    }

    fn restart(&mut self) {
        self.process = None;
        let log = File::create(self.home.path("log")).unwrap();
        let mut server = Command::new("nats-server");
        // At first the server picks a free port.
        let port = if self.port == 0 {
            "-1".into()
        } else {
            self.port.to_string()
        };
        server
            .args(["-a", "127.0.0.1", "-p", &port, "-sd", "store"])
            .args(&self.arguments);
        self.process = Some(Background(
            server
                .current_dir(self.home.path(""))
                .stderr(log)
                .spawn()
                .unwrap(),
        ));
        eventually("the server is ready", || {
            self.home.read("log").contains("Server is ready")
        });
        let log = self.home.read("log");
        self.port = log
            .split_once("connections on 127.0.0.1:")
            .unwrap()
            .1
            .lines()
            .next()
            .unwrap()
            .parse()
            .unwrap();
    }

    fn url(&self) -> String {
        format!("nats://127.0.0.1:{}", self.port)
    }

    fn worker(&self, name: &str) -> Worker {
        Worker::start(
            Desk::new(),
            &format!("--nats {} --name {name}", self.url()),
            &[],
        )
    }

    fn connect(&self) -> Connection {
        let mut connection = Connection(BufReader::new(
            TcpStream::connect(("127.0.0.1", self.port)).unwrap(),
        ));
        connection
            .0
            .get_ref()
            .set_read_timeout(Some(Duration::from_secs(60)))
            .unwrap();
        connection.send("CONNECT {\"verbose\":false}\r\nSUB reply 1\r\n");
        connection
    }

    /// The number of messages in each stream.
    fn streams(&self) -> Vec<(String, u64)> {
        let list = self.connect().ask("$JS.API.STREAM.LIST", "");
        let entry = |stream: &Value| {
            (
                stream["config"]["name"].as_str().unwrap().to_owned(),
                stream["state"]["messages"].as_u64().unwrap(),
            )
        };
        list["streams"]
            .as_array()
            .unwrap()
            .iter()
            .map(entry)
            .collect()
    }

    fn holds(&self, stream: &str) -> u64 {
        self.streams()
            .into_iter()
            .find(|(name, _)| name == stream)
            .map_or(0, |(_, messages)| messages)
    }
}

/// Just enough of the protocol to look into the server, and to play a stranger on it.
struct Connection(BufReader<TcpStream>);

impl Connection {
    fn send(&mut self, text: &str) {
        self.0.get_mut().write_all(text.as_bytes()).unwrap();
    }

    /// The next message's header words and payload.
    fn receive(&mut self) -> Option<(Vec<String>, Vec<u8>)> {
        let header = (&mut self.0)
            .lines()
            .map_while(Result::ok)
            .find(|line| line.starts_with("MSG "))?;
        let words: Vec<String> = header.split(' ').map(str::to_owned).collect();
        let mut payload = vec![0; words.last()?.parse().ok()?];
        self.0
            .read_exact(&mut payload)
            .ok()
            .map(|()| (words, payload))
    }

    fn ask(&mut self, subject: &str, payload: &str) -> Value {
        self.send(&format!(
            "PUB {subject} reply {}\r\n{payload}\r\n",
            payload.len()
        ));
        serde_json::from_slice(&self.receive().unwrap().1).unwrap()
    }
}

struct Worker {
    process: Option<Background>,
    desk: Desk,
}

impl Worker {
    fn start(desk: Desk, arguments: &str, environment: &[(&str, &str)]) -> Self {
        let log = File::create(desk.path("log")).unwrap();
        let mut command = desk.command(&format!("worker -j 1 {arguments}"));
        command
            .envs(environment.iter().copied())
            .stdout(log.try_clone().unwrap())
            .stderr(log);
        let worker = Self {
            process: Some(Background(command.spawn().unwrap())),
            desk,
        };
        eventually("the worker serves", || {
            worker.desk.read("log").contains(" serves ")
        });
        worker
    }

    fn orders_done(&self) -> usize {
        self.desk.read("log").matches(" of run ").count()
    }

    fn cached(&self, kind: &str) -> Vec<std::path::PathBuf> {
        let entries = fs::read_dir(self.desk.cache().join("judge"))
            .into_iter()
            .flatten()
            .flatten();
        entries
            .filter(|entry| entry.file_name().to_string_lossy().starts_with(kind))
            .map(|entry| entry.path())
            .collect()
    }
}

/// A class of `people`, each with a right solution that sleeps so that it can be caught at work.
fn class(people: usize, cases: u32, sleep_ms: u32) -> Desk {
    let desk = Desk::with_sums(cases);
    (0..people).for_each(|person| {
        desk.c(
            &format!("class/p{person}/sum.c"),
            &format!("usleep({sleep_ms}000 + {person}); {SUM}"),
        )
    });
    desk
}

fn grade(nats: &Nats) -> String {
    format!("grade class sum -t 5s --nats {}", nats.url())
}

/// Starts grading in the background. Its report goes to report.json.
fn start_grading(desk: &Desk, nats: &Nats) -> Background {
    Background(
        desk.command(&format!("{} --json report.json", grade(nats)))
            .stdout(Stdio::null())
            .spawn()
            .unwrap(),
    )
}

fn finish_grading(desk: &Desk, mut client: Background, code: i32) -> Vec<Value> {
    eventually("the client ends", || client.0.try_wait().unwrap().is_some());
    assert_eq!(client.0.wait().unwrap().code(), Some(code));
    serde_json::from_str::<Value>(&desk.read("report.json")).unwrap()["results"]
        .as_array()
        .unwrap()
        .clone()
}

fn assert_all_accepted_once(results: &[Value], people: usize, cases: usize) {
    assert_eq!(column(results, "verdict"), vec!["AC"; people]);
    assert!(results.iter().all(
        |result| result["score"] == 100.0 && result["cases"].as_array().unwrap().len() == cases
    ));
}

#[test]
#[ignore = "needs nats-server"]
fn workers_give_the_same_reports_and_the_server_is_left_clean() {
    let nats = Nats::start("-js");
    let workers = [nats.worker("east"), nats.worker("west")];
    let desk = Desk::new();
    desk.judge("new add").exits(0);
    desk.c("problems/add/checker.c", r#"long a = -1, b = 0; fscanf(fopen(argv[2], "r"), "%ld", &a); fscanf(fopen(argv[3], "r"), "%ld", &b); return a != b;"#);
    let settings = desk
        .read("problems/add/problem.toml")
        .replace("points = 100", "points = 100\nneeds = [\"sample\"]");
    desk.write(
        "problems/add/problem.toml",
        format!("checker = \"checker.c\"\n{settings}"),
    );
    desk.c("problems/add/solutions/run_time_error/crash.c", "abort();");
    desk.write(
        "problems/add/solutions/compile_error/broken.c",
        "int main( {",
    );
    desk.script("problems/add/solutions/wrong_answer/script", "echo 0");
    for (person, solution) in [
        ("ann", "accepted/sum.c"),
        ("bo", "wrong_answer/overflow.c"),
        ("cy", "compile_error/broken.c"),
    ] {
        desk.write(
            &format!("class/{person}/add.c"),
            desk.read(&format!("problems/add/solutions/{solution}")),
        );
    }
    for command in ["check", "grade class"] {
        let remote = desk
            .json(&format!("{command} --nats {}", nats.url()))
            .exits(0);
        assert_eq!(
            unmeasured(remote.report()),
            unmeasured(desk.json(command).exits(0).report())
        );
        assert!(
            column(&remote.cases(), "worker")
                .iter()
                .all(|name| name == "east" || name == "west")
        );
        assert_eq!(
            nats.streams(),
            [("JUDGE_ORDERS".into(), 0), ("JUDGE_OUTCOMES".into(), 0)]
        );
    }
    assert!(workers.iter().all(|worker| worker.orders_done() > 0));
}

#[test]
#[ignore = "needs nats-server"]
fn workers_judge_every_kind_of_task() {
    use crate::tasks::{communication, function, output_only};
    let nats = Nats::start("-js");
    let _worker = nats.worker("east");
    for (desk, work) in [
        (function::desk(), "add right.c"),
        (output_only::desk(), "sum right"),
        (communication::desk("processes = 2", ""), "chain right.c"),
    ] {
        let run = desk
            .json(&format!("run {work} --nats {}", nats.url()))
            .gets("AC");
        assert_eq!(run.cases()[0]["worker"], "east");
    }
}

#[test]
#[ignore = "needs nats-server"]
fn a_large_file_travels_once() {
    let (nats, desk) = (Nats::start("-js"), Desk::new());
    let worker = nats.worker("only");
    desk.case("sum/1", format!("1 2{}\n", " ".repeat(20 << 20)), "3\n");
    desk.c("class/ann/sum.c", SUM);
    let copies = || -> Vec<_> {
        let files = worker
            .cached("file-")
            .into_iter()
            .map(|entry| entry.join("content").metadata().unwrap());
        files
            .filter(|file| file.len() > 20 << 20)
            .map(|file| file.modified().unwrap())
            .collect()
    };
    desk.json(&grade(&nats)).exits(0).gets("AC");
    let first = copies();
    desk.c("class/bo/sum.c", &format!("{SUM} // another"));
    desk.json(&grade(&nats)).exits(0).gets("AC AC");
    assert!(first.len() == 1 && copies() == first);
}

#[test]
#[ignore = "needs nats-server"]
fn a_killed_workers_order_goes_to_another() {
    let (nats, desk) = (Nats::start("-js"), class(3, 2, 400));
    let mut doomed = nats.worker("doomed");
    let client = start_grading(&desk, &nats);
    eventually("it is at work", || !doomed.cached("build-").is_empty());
    doomed.process = None;
    let heir = nats.worker("heir");
    assert_all_accepted_once(&finish_grading(&desk, client, 0), 3, 2);
    assert!(doomed.orders_done() + heir.orders_done() <= 6);
}

#[test]
#[ignore = "needs nats-server"]
fn a_run_outlasts_a_restart_of_the_server() {
    let (mut nats, desk) = (Nats::start("-js"), class(4, 3, 150));
    let worker = nats.worker("only");
    let client = start_grading(&desk, &nats);
    eventually("some work is done", || worker.orders_done() >= 2);
    nats.restart();
    assert_all_accepted_once(&finish_grading(&desk, client, 0), 4, 3);
    eventually("the server is clean", || {
        nats.streams().iter().all(|(_, messages)| *messages == 0)
    });
}

#[test]
#[ignore = "needs nats-server"]
fn a_killed_client_resumes_and_nothing_is_judged_twice() {
    let (nats, desk) = (Nats::start("-js"), class(4, 3, 150));
    let worker = nats.worker("only");
    let client = start_grading(&desk, &nats);
    eventually("some work is done", || worker.orders_done() >= 3);
    drop(client);
    assert!(nats.holds("JUDGE_OUTCOMES") >= 3);
    assert_all_accepted_once(&finish_grading(&desk, start_grading(&desk, &nats), 0), 4, 3);
    eventually("the worker has logged its last order", || {
        worker.orders_done() >= 12
    });
    assert_eq!(worker.orders_done(), 12);
}

#[test]
#[ignore = "needs nats-server"]
fn an_order_that_outlives_three_workers_is_a_judge_error() {
    let (nats, desk) = (Nats::start("-js"), class(1, 1, 9000));
    let mut worker = nats.worker("first");
    let client = start_grading(&desk, &nats);
    for _ in 0..3 {
        eventually("it is at work", || !worker.cached("build-").is_empty());
        worker = nats.worker("next");
    }
    let results = finish_grading(&desk, client, 3);
    assert_eq!(results[0]["verdict"], "JE");
    assert!(
        results[0]["message"]
            .as_str()
            .unwrap()
            .contains("3 workers died")
    );
}

#[test]
#[ignore = "needs nats-server"]
fn an_order_goes_only_to_a_worker_with_its_toolchain() {
    let (nats, desk) = (Nats::start("-js"), class(2, 4, 1));
    let bare = Worker::start(
        Desk::new(),
        &format!("--nats {} --name bare", nats.url()),
        &[("PATH", "/nowhere")],
    );
    desk.json(&grade(&nats))
        .exits(3)
        .gets("JE JE")
        .says("no worker has `c`");
    let _able = nats.worker("able");
    // The client needs no compiler of its own.
    let outcome = Outcome::of(
        desk.command(&format!("{} --json -", grade(&nats)))
            .env("PATH", "/nowhere"),
    )
    .exits(0)
    .gets("AC AC");
    assert_eq!(
        (column(&outcome.cases(), "worker"), bare.orders_done()),
        (vec!["able".to_owned(); 4], 0)
    );
}

#[test]
#[ignore = "needs nats-server"]
fn what_is_missing_is_named() {
    let desk = class(1, 1, 1);
    desk.judge(&format!(
        "grade class sum --nats nats://127.0.0.1:{}",
        free_port()
    ))
    .exits(3)
    .says("cannot connect");
    desk.judge(&grade(&Nats::start("")))
        .exits(3)
        .says("nats-server -js");
    let nats = Nats::start("-js");
    desk.judge(&grade(&nats)).exits(3).says("no worker answers");

    let mut stranger = nats.connect();
    stranger.send("SUB judge.roll-call 2\r\n");
    stranger.ask("$JS.API.INFO", "");
    std::thread::spawn(move || {
        let presence =
            json!({"name": "old", "version": "0.0.1", "sandbox": "full", "toolchains": []})
                .to_string();
        while let Some((header, _)) = stranger.receive() {
            stranger.send(&format!(
                "PUB {} {}\r\n{presence}\r\n",
                header[3],
                presence.len()
            ));
        }
    });
    desk.judge(&grade(&nats))
        .exits(3)
        .says("old is version 0.0.1");
}

#[test]
#[ignore = "needs nats-server and openssl"]
fn credentials_and_tls_work_and_stay_out_of_every_output() {
    let desk = class(1, 1, 1);
    let certificate = "req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=test \
                       -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:false";
    assert!(
        Command::new("openssl")
            .args(certificate.split(' '))
            .current_dir(desk.path(""))
            .output()
            .unwrap()
            .status
            .success()
    );
    let [certificate, key] =
        ["cert.pem", "key.pem"].map(|name| desk.path(name).display().to_string());
    let nats = Nats::start(&format!(
        "-js --user jo --pass hunter@2 --tls --tlscert {certificate} --tlskey {key}"
    ));
    let environment = [
        ("NATS_CA", &*certificate),
        ("NATS_USER", "jo"),
        ("NATS_PASSWORD", "hunter@2"),
    ];
    let worker = Worker::start(Desk::new(), &format!("--nats {}", nats.url()), &environment);
    let run = |password: &str| {
        let line = format!(
            "grade class sum --json - --nats tls://jo:{password}@127.0.0.1:{}",
            nats.port
        );
        Outcome::of(desk.command(&line).env("NATS_CA", &certificate))
    };
    run("hunter%402").exits(0).gets("AC").never_says("hunter");
    run("hunter3").exits(3).says("uthoriz").never_says("hunter");
    run("hunter/4").never_says("hunter");
    assert!(!worker.desk.read("log").contains("hunter"));
}

#[test]
#[ignore = "needs nats-server"]
fn a_worker_trusts_no_path_or_tool_in_an_order() {
    let (nats, desk) = (Nats::start("-js"), class(1, 1, 9000));
    // Take a real order off the wire, and leave it unfinished so that its files stay.
    let mut listener = nats.connect();
    listener.send("SUB judge.order.> 2\r\n");
    listener.ask("$JS.API.INFO", "");
    let first = nats.worker("first");
    let client = start_grading(&desk, &nats);
    let (header, payload) = listener.receive().unwrap();
    drop((client, first));
    let order = String::from_utf8(
        payload[payload.iter().position(|&byte| byte == b'{').unwrap()..].to_vec(),
    )
    .unwrap();
    let (subject, mut connection) = (header[1].strip_suffix('0').unwrap(), nats.connect());
    connection.ask("$JS.API.STREAM.PURGE.JUDGE_ORDERS", "");

    let worker = nats.worker("careful");
    let trace = worker.desk.path("trace");
    worker
        .desk
        .script("tool", &format!("touch {}", trace.display()));
    let forgeries = [
        order.replace("\"sum.c\"", &format!("\"{}\"", trace.display())),
        order.replace("\"sum.c\"", "\"../../../desk/trace\""),
        order.replace("\"sum.in\"", "\"../trace\""),
        order.replace(
            "\"gcc ",
            &format!("\"{} ", worker.desk.path("tool").display()),
        ),
        order.replacen("\"input\":\"", "\"input\":\"../", 1),
    ];
    for (number, forgery) in forgeries.iter().enumerate() {
        assert_ne!(*forgery, order);
        connection.ask(&format!("{subject}{}", number + 1), forgery);
    }
    eventually("it has answered them all", || {
        worker.orders_done() == forgeries.len()
    });
    assert_eq!(
        worker.desk.read("log").matches("JE · order").count(),
        forgeries.len()
    );
    assert!(!trace.exists());
}

#[test]
#[ignore = "needs nats-server"]
fn a_package_is_judged_alike_and_its_tests_are_made_only_in_a_sandbox() {
    let nats = Nats::start("-js");
    let _worker = nats.worker("only");
    let desk = crate::packages::polygon::PLAIN.package();
    desk.remove("p/tests/02.a");
    let remote = desk
        .json(&format!("check p --nats {}", nats.url()))
        .exits(0);
    assert_eq!(column(&remote.cases(), "worker"), ["only"; 3]);
    assert_eq!(
        unmeasured(remote.report()),
        unmeasured(desk.json("check p").exits(0).report())
    );
    for mut place in crate::isolation::place::places_at("partial").take(1) {
        place.refusal = Some("everything");
        place.case("sum/1", "1 1\n", "2\n");
        place.c("class/ann/sum.c", SUM);
        let grade =
            |problem: &str| place.judge(&format!("grade class {problem} --nats {}", nats.url()));
        grade("sum").exits(0);
        grade(desk.path("p").to_str().unwrap())
            .exits(3)
            .says("there is no sandbox");
    }
}

#[test]
#[ignore = "needs nats-server"]
fn a_worker_that_loses_its_compiler_hands_orders_back_until_it_has_one_again() {
    let (nats, desk, home) = (Nats::start("-js"), class(4, 1, 1), Desk::new());
    let found = Command::new("sh")
        .args(["-c", "command -v gcc"])
        .output()
        .unwrap()
        .stdout;
    let (gcc, link) = (String::from_utf8(found).unwrap(), home.path("gcc"));
    let install = || std::os::unix::fs::symlink(gcc.trim(), &link).unwrap();
    install();
    let path = home.path("").display().to_string();
    let sick = Worker::start(
        home,
        &format!("--nats {} --name sick", nats.url()),
        &[("PATH", &path)],
    );
    fs::remove_file(&link).unwrap();
    let client = start_grading(&desk, &nats);
    eventually("it gives up the language", || {
        sick.desk.read("log").contains("cannot run c")
    });
    let well = nats.worker("well");
    assert_all_accepted_once(&finish_grading(&desk, client, 0), 4, 1);
    assert_eq!(sick.orders_done(), 0);

    drop(well);
    install();
    eventually("it has recovered", || {
        sick.desk.read("log").contains("works again")
    });
    desk.json(&grade(&nats)).exits(0).gets("AC AC AC AC");
    // A broken checker is not the machine's fault.
    for checker in ["abort();", "nonsense"] {
        desk.c("checker.c", checker);
        desk.json(&format!("{} --checker checker.c", grade(&nats)))
            .exits(3)
            .gets("JE JE JE JE")
            .says("the checker");
    }
    assert_eq!(sick.desk.read("log").matches("cannot run").count(), 1);
}

/// Carries one connection to the server at about this speed. Returns the URL to connect to.
fn slow_link(nats: &Nats, bytes_a_second: f64) -> String {
    let (listener, port) = (TcpListener::bind("127.0.0.1:0").unwrap(), nats.port);
    let url = format!("nats://{}", listener.local_addr().unwrap());
    let carry = move |mut from: TcpStream, mut to: TcpStream| {
        let mut buffer = [0; 4096];
        while let Ok(length @ 1..) = from.read(&mut buffer)
            && to.write_all(&buffer[..length]).is_ok()
        {
            std::thread::sleep(Duration::from_secs_f64(length as f64 / bytes_a_second));
        }
    };
    std::thread::spawn(move || {
        let (near, far) = (
            listener.accept().unwrap().0,
            TcpStream::connect(("127.0.0.1", port)).unwrap(),
        );
        let (near_too, far_too) = (near.try_clone().unwrap(), far.try_clone().unwrap());
        std::thread::spawn(move || carry(far_too, near_too));
        carry(near, far);
    });
    url
}

#[test]
#[ignore = "needs nats-server"]
fn slow_links_carry_a_test_to_the_server_and_on_to_the_worker() {
    let (nats, desk) = (Nats::start("-js"), class(1, 0, 1));
    desk.case("sum/1", format!("1 2{}\n", " ".repeat(150_000)), "3\n");
    let _worker = Worker::start(
        Desk::new(),
        &format!("--nats {}", slow_link(&nats, 20_000.0)),
        &[],
    );
    desk.json(&format!(
        "grade class sum --nats {}",
        slow_link(&nats, 25_000.0)
    ))
    .exits(0)
    .gets("AC");
}

#[test]
#[ignore = "needs nats-server and python3"]
fn workers_judge_the_samples_of_a_data_set() {
    let (nats, desk) = (Nats::start("-js"), Desk::new());
    let worker = nats.worker("one");
    let tasks = [
        json!({"task_id": 0, "test": "assert f() == 1"}),
        json!({"task_id": 1, "inputs": [""], "outputs": ["1"]}),
    ];
    desk.write("tasks.json", json!(tasks).to_string());
    let samples = json!({"0": ["f = lambda: 1", "f = lambda: 2", "f("], "1": ["print(gcd(2, 3))", "print(2)"]});
    desk.write("samples.json", samples.to_string());
    let outcome = desk
        .json(&format!(
            "eval tasks.json samples.json --nats {}",
            nats.url()
        ))
        .exits(0);
    assert_eq!(
        outcome.report()["evaluation"]["verdicts"],
        json!({"AC": 2, "WA": 2, "CE": 1})
    );
    assert!(worker.orders_done() > 0);
}

#[test]
#[ignore = "needs nats-server"]
fn workers_judge_the_submissions_of_a_server() {
    let (nats, desk) = (Nats::start("-js"), Desk::new());
    let worker = nats.worker("one");
    desk.write("judge.toml", "");
    desk.case("testdata/echo/1", "1\n", "1\n");
    let server = crate::serve::Server::start(&desk, &format!("--nats {}", nats.url()), "");
    let solution = json!({"problem": "echo", "language": "shell", "source": "cat"});
    let (_, judged) = server.call_as("", "POST /api/v1/submissions?wait=true", solution);
    assert_eq!(
        [&judged["verdict"], &judged["cases"][0]["worker"]],
        ["AC", "one"]
    );
    // Its output is larger than a message of NATS may be.
    let run = json!({"language_id": 46, "source_code": "printf %3000000s", "max_file_size": 4096});
    let (_, ran) = server.call_as("", "POST /submissions?wait=true", run);
    assert_eq!(ran["stdout"].as_str().map(str::len), Some(3_000_000));
    eventually("the worker has done both", || worker.orders_done() == 2);
}
