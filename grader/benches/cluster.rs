//! How a second worker speeds up CPU-bound work, and how many orders a second the queue carries.
//!
//! `cargo bench --features cluster --bench cluster`. Needs `nats-server`; everything runs on the loopback interface.

use std::fs;
use std::net::TcpListener;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

const ROUNDS: usize = 3;

struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

fn judge(folder: &Path, cache: &str, line: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_judge"));
    command
        .args(line.split(' '))
        .current_dir(folder)
        .env("XDG_CACHE_HOME", folder.join(cache))
        .env("XDG_CONFIG_HOME", folder.join("config"))
        .stdout(Stdio::null());
    command
}

fn write_class(folder: &Path, name: &str, people: usize, cases: usize, steps: u64) {
    let write = |path: String, content: &str| {
        fs::create_dir_all(folder.join(&path).parent().unwrap()).unwrap();
        fs::write(folder.join(path), content).unwrap();
    };
    for case in 0..cases {
        write(format!("{name}/{case}.in"), &format!("{case}\n"));
        write(format!("{name}/{case}.out"), "");
    }
    let source = format!(
        "int main(void) {{ volatile long x = 1; for (long i = 0; i < {steps}; i++) x = x * 3 + 1; }}"
    );
    (0..people).for_each(|person| write(format!("{name}-class/{person}/{name}.c"), &source));
}

/// The seconds that grading takes with this many one-job workers, each with a cache of its own.
fn grade(folder: &Path, url: &str, name: &str, workers: usize) -> f64 {
    let start = |number| {
        Process(
            judge(
                folder,
                &format!("cache-{number}"),
                &format!("worker -j 1 --nats {url}"),
            )
            .spawn()
            .unwrap(),
        )
    };
    let _workers: Vec<Process> = (0..workers).map(start).collect();
    std::thread::sleep(Duration::from_secs(1));
    let started = Instant::now();
    assert!(
        judge(
            folder,
            "cache",
            &format!("grade {name}-class {name} --no-cache --nats {url}")
        )
        .status()
        .unwrap()
        .success()
    );
    started.elapsed().as_secs_f64()
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn main() {
    let home = tempfile::tempdir().unwrap();
    let folder = home.path();
    let port = TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap()
        .port()
        .to_string();
    let mut server = Command::new("nats-server");
    server
        .args(["-js", "-a", "127.0.0.1", "-p", &port, "-sd"])
        .arg(folder.join("store"))
        .stderr(Stdio::null());
    let (_server, url) = (
        Process(server.spawn().expect("nats-server is installed")),
        format!("nats://127.0.0.1:{port}"),
    );
    std::thread::sleep(Duration::from_secs(1));

    write_class(folder, "busy", 8, 20, 100_000_000);
    let rounds: Vec<[f64; 2]> = (0..ROUNDS)
        .map(|_| [1, 2].map(|workers| grade(folder, &url, "busy", workers)))
        .collect();
    let [one, two] =
        [0, 1].map(|column| median(rounds.iter().map(|round| round[column]).collect()));
    let ratio = median(rounds.iter().map(|[one, two]| one / two).collect());
    println!(
        "160 CPU-bound cases: one worker {one:.2} s, two workers {two:.2} s, {ratio:.2}× as fast"
    );

    const ORDERS: usize = 2000;
    write_class(folder, "idle", ORDERS, 1, 0);
    let seconds = median(
        (0..ROUNDS)
            .map(|_| grade(folder, &url, "idle", 2))
            .collect(),
    );
    println!(
        "{ORDERS} orders of one empty case, two workers: {seconds:.2} s, {:.0} orders a second",
        ORDERS as f64 / seconds
    );
}
