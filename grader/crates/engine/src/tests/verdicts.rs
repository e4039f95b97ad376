//! Which verdict wins when a run fails in several ways.

use judge_base::units::MIB;
use judge_sandbox::CrashKind;

use super::*;

#[test]
fn memory_outranks_time_which_outranks_a_crash_which_outranks_a_wrong_answer() {
    let backend = FakeBackend::default().program("faulty", |process| {
        let faults: u32 = echo(process).parse().unwrap();
        if faults >= 2 {
            process.print("extra");
        }
        if faults >= 3 {
            process.crash(CrashKind::Arithmetic);
        }
        if faults >= 4 {
            process.use_cpu_ms(2001);
        }
        if faults >= 5 {
            process.use_memory(257 * MIB);
        }
    });
    let fixture = Fixture::new(1, backend);
    let result = fixture.judge(fixture.job("faulty", 5), JudgeOptions::default());
    assert_eq!(verdicts(&result), "AC WA RE TLE MLE");
    assert!(result.cases[2].message.contains("a division by zero"));
}

#[test]
fn a_run_exactly_at_its_limits_passes() {
    let backend = FakeBackend::default().program("exact", |process| {
        echo(process);
        process.use_cpu_ms(2000);
        process.use_memory(256 * MIB);
    });
    let fixture = Fixture::new(1, backend);
    let result = fixture.judge(fixture.job("exact", 1), JudgeOptions::default());
    assert!(result.passes() && result.cases[0].borderline);
}
