//! What happens when a worker, a client, the server or the network fails.

use super::*;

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
