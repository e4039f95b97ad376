//! How fast `judge serve` answers Judge0's `wait=true`, beside spawning Python by hand.
//!
//! `cargo bench --bench serve [-- SUBMISSIONS]`. The number is that of the long run, which shows the
//! memory after a tenth of it and at its end. The default is 100,000.

#[path = "support/memory.rs"]
#[allow(dead_code, reason = "this judge does not end by itself")]
mod memory;

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use serde_json::json;

/// The system's Python, because a version manager's shim would slow the baseline down.
const PATH: &str = "/usr/bin:/bin";
/// Each program has its own number, so no two are the same.
static NUMBER: AtomicUsize = AtomicUsize::new(0);

fn main() {
    let long: usize = std::env::args()
        .find_map(|word| word.parse().ok())
        .unwrap_or(100_000);
    let desk = tempfile::tempdir().expect("a temporary folder");
    let mut command = Command::new(env!("CARGO_BIN_EXE_judge"));
    command.args("serve --listen 127.0.0.1:0 --sandbox full -j 2".split(' '));
    command
        .current_dir(&desk)
        .env_clear()
        .env("PATH", PATH)
        .env("HOME", desk.path());
    let mut judge = command
        .stdout(Stdio::piped())
        .spawn()
        .expect("judge starts");
    let mut greeting = String::new();
    BufReader::new(judge.stdout.take().unwrap())
        .read_line(&mut greeting)
        .unwrap();
    let address = greeting.split([' ', ';']).nth(2).unwrap();
    let submit = |number| submit(address, number);

    println!("work                          a second  median     p99");
    let by_hand = measure("python3 by hand, 2 threads", 2, 600, &spawn);
    let served = measure("2 clients", 2, 600, &submit);
    println!("judge takes {:.2} of the time", served / by_hand);
    measure("200 clients", 200, 2000, &submit);
    for count in [long / 10, long - long / 10] {
        measure(&format!("8 clients, {count} more"), 8, count, &submit);
        println!(
            "judge's peak is {:.1} MiB",
            memory::own_peak_mib(judge.id()).unwrap()
        );
    }
    judge.kill().unwrap();
    judge.wait().unwrap();
}

/// Prints the rate and the latency of some work, and returns its seconds.
fn measure(name: &str, clients: usize, count: usize, work: &(dyn Fn(usize) + Sync)) -> f64 {
    let timed = |_| {
        let started = Instant::now();
        work(NUMBER.fetch_add(1, Ordering::Relaxed));
        started.elapsed().as_secs_f64() * 1000.0
    };
    let started = Instant::now();
    let mut times: Vec<f64> = std::thread::scope(|scope| {
        let threads = Vec::from_iter(
            (0..clients).map(|_| scope.spawn(|| Vec::from_iter((0..count / clients).map(timed)))),
        );
        threads
            .into_iter()
            .flat_map(|it| it.join().unwrap())
            .collect()
    });
    let seconds = started.elapsed().as_secs_f64();
    times.sort_by(f64::total_cmp);
    let [median, p99] = [50, 99].map(|percent| times[times.len() * percent / 100]);
    println!(
        "{name:<30} {:>7.0} {median:>5.1} ms {p99:>5.1} ms",
        times.len() as f64 / seconds
    );
    seconds
}

fn program(number: usize) -> String {
    format!("print({number} + 1)")
}

fn spawn(number: usize) {
    let output = Command::new("python3")
        .args(["-c", &program(number)])
        .env("PATH", PATH)
        .output();
    assert_eq!(
        output.unwrap().stdout,
        format!("{}\n", number + 1).as_bytes()
    );
}

fn submit(address: &str, number: usize) {
    let body = json!({"language_id": 71, "source_code": program(number)}).to_string();
    let head = "POST /submissions?wait=true HTTP/1.1\r\nHost: localhost\r\nConnection: close";
    let request = format!("{head}\r\nContent-Length: {}\r\n\r\n{body}", body.len());
    let (mut socket, mut reply) = (TcpStream::connect(address).unwrap(), String::new());
    socket.write_all(request.as_bytes()).unwrap();
    socket.read_to_string(&mut reply).unwrap();
    assert!(
        reply.contains(&format!(r#""stdout":"{}\n""#, number + 1)),
        "{reply}"
    );
}
