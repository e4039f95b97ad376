//! `judge worker` and `--nats`, against a real server on the loopback interface.
#![cfg(feature = "cluster")]

mod faults;
mod judging;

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
