//! A workspace whose problem ships solutions, for the tests of the gate.

use serde_json::Value;

use crate::support::{Desk, SUM, column};

/// Adds two numbers, except on the case with this number.
pub fn wrong_on(case: u32) -> String {
    format!(
        r#"long a, b; if (scanf("%ld %ld", &a, &b) != 2) return 9; printf("%ld\n", a == {case} ? -1 : a + b);"#
    )
}

/// Adds two numbers once it has used this much CPU time, however busy the machine is.
pub fn taking_ms(milliseconds: u32) -> String {
    format!("while (clock() < {milliseconds} * (CLOCKS_PER_SEC / 1000)) {{}} {SUM}")
}

pub fn holding_mib(mebibytes: u32) -> String {
    format!(
        "volatile char *p = malloc({mebibytes} << 20); for (int i = 0; i < {mebibytes} << 20; i += 4096) p[i] = 1; {SUM}"
    )
}

impl Desk {
    /// A workspace with the problem `sum`, whose cases are named from 1.
    pub fn workspace(cases: u32) -> Self {
        let desk = Self::new();
        desk.write("judge.toml", "");
        desk.write("problems/sum/problem.toml", "");
        (1..=cases).for_each(|n| desk.add_sum(&n.to_string(), n));
        desk
    }

    /// A workspace with the problem `add`, as `judge new` makes it.
    pub fn scaffolded() -> Self {
        let desk = Self::new();
        desk.judge("new add").exits(0);
        desk
    }

    pub fn add_sum(&self, name: &str, n: u32) {
        self.case(
            &format!("testdata/sum/{name}"),
            format!("{n} {n}\n"),
            format!("{}\n", 2 * n),
        );
    }

    pub fn ship(&self, name: &str, body: &str) {
        self.c(&format!("problems/sum/solutions/{name}"), body);
    }

    pub fn remove(&self, name: &str) {
        std::fs::remove_file(self.path(name)).unwrap();
    }
}

pub fn regressions(report: &Value) -> Vec<String> {
    report["regressions"]
        .as_array()
        .map_or_else(Vec::new, |regressions| column(regressions, "message"))
}

/// A report without what differs from one run or machine to another.
pub fn unmeasured(mut report: Value) -> Value {
    for case in report["results"]
        .as_array_mut()
        .unwrap()
        .iter_mut()
        .flat_map(|result| result["cases"].as_array_mut().unwrap())
    {
        ["cpu_ms", "wall_ms", "memory_bytes", "worker", "cached"]
            .iter()
            .for_each(|field| _ = case.as_object_mut().unwrap().remove(*field));
    }
    report
}
