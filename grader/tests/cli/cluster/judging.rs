//! Workers judge as this machine would, and trust nothing that they are sent.

use super::*;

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
        let mut local = unmeasured(desk.json(command).exits(0).report());
        // A second grading also says that no mark has changed.
        let changes = local.as_object_mut().unwrap().remove("changes");
        assert_eq!(changes, (command != "check").then(|| json!([])));
        assert_eq!(unmeasured(remote.report()), local);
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
    for (desk, problem, ending) in [
        (function::desk(), "add", ".c"),
        (output_only::desk(), "sum", ""),
        (communication::desk("processes = 2", ""), "chain", ".c"),
    ] {
        let handed_in = desk.path(&format!("class/ann/{problem}{ending}"));
        fs::create_dir_all(desk.path("class/ann")).unwrap();
        fs::rename(desk.path(&format!("right{ending}")), handed_in).unwrap();
        let run = desk
            .json(&format!("grade class {problem} --nats {}", nats.url()))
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
