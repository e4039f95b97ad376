//! No run can change a warm interpreter, or learn anything from one.

use super::{IS_WARM, system_path};
use crate::isolation::place::{Place, places, places_at};

/// Finds the warm interpreters, which are the launcher's other children.
const INTERPRETERS: &str = "
import os, signal
P = '/pr' + 'oc'
launcher = os.getppid()
others = [int(pid) for pid in open(f'{P}/{launcher}/task/{launcher}/children').read().split()]
others.remove(os.getpid())
def works(attempt):
    try:
        attempt()
    except OSError:
        return False
    return True
";

/// Runs the programs in turn, in one sandbox. Each must print `True` in each of five cases.
fn all_print_true(place: &mut Place, sources: &[&str]) {
    place.environment.push(system_path());
    (1..=5).for_each(|n| place.case(&format!("t/{n}"), "secret input\n", "True\n"));
    let mut names = Vec::new();
    for (index, source) in sources.iter().enumerate() {
        names.push(format!("p{index}.py"));
        place.write(&names[index], format!("{source}\nassert {IS_WARM}"));
    }
    place.run(&format!("t -j 1 {}", names.join(" "))).exits(0);
}

#[test]
#[ignore = "needs Python"]
fn a_change_to_the_interpreters_state_lasts_only_for_its_run() {
    let spoiler = "
import math, builtins, os, sys
print(math.pi > 3 and not hasattr(builtins, 'note') and 'NOTE' not in os.environ and len(sys.path) > 1)
math.pi = 0; builtins.note = 1; os.environ['NOTE'] = '1'; sys.path.clear(); os.chdir('/'); os.umask(0o777)";
    let successor = "
import math, os
print(os.listdir('../program') == ['p1.py'] and os.listdir(os.environ['TMPDIR']) == [] and os.umask(0) == 0o22)";
    for mut place in places() {
        all_print_true(&mut place, &[spoiler, successor]);
    }
}

#[test]
#[ignore = "needs Python"]
fn an_interpreter_cannot_be_written_to_and_its_descriptors_lead_nowhere() {
    let source = format!(
        "{INTERPRETERS}
import resource
attempts = [lambda: open(f'{{P}}/{{pid}}/mem', 'r+b'), lambda: open(f'{{P}}/{{pid}}/oom_score_adj', 'w'),
    lambda: resource.prlimit(pid, resource.RLIMIT_NOFILE, (1, 1)), lambda: os.setpriority(os.PRIO_PROCESS, pid, 19),
    lambda: open('../program/new.py', 'w'), lambda: open(__file__, 'a'), lambda: os.unlink(__file__)]
attempts += [lambda number=number: os.open(f'{{P}}/{{pid}}/fd/{{number}}', os.O_RDWR) for number in range(12)]
succeeded = []
for pid in others:
    succeeded += [index for index, attempt in enumerate(attempts) if works(attempt)]
print(len(others) > 0 and (succeeded or True))"
    );
    for mut place in places() {
        all_print_true(&mut place, &[&source]);
    }
}

#[test]
#[ignore = "needs Python"]
fn an_interpreter_holds_nothing_of_any_run() {
    // The words are put together here, so that the reader's own source cannot be what it finds.
    let reader = format!(
        "{INTERPRETERS}
words = [b'secret' + b' input', b'secret' + b' source', b'p0' + b'.py']
read = 0
for pid in others:
    memory = open(f'{{P}}/{{pid}}/mem', 'rb', 0)
    for line in open(f'{{P}}/{{pid}}/maps'):
        if line.split()[1].startswith('rw'):
            start, end = (int(bound, 16) for bound in line.split()[0].split('-'))
            content = os.pread(memory.fileno(), end - start, start)
            read += len(content)
            assert not any(word in content for word in words), line
print(read > 1e6)"
    );
    for mut place in places_at("full") {
        all_print_true(
            &mut place,
            &["text = 'secret source'; input(); print(True)", &reader],
        );
    }
}

#[test]
#[ignore = "needs Python"]
fn a_signal_to_an_interpreter_changes_no_later_run() {
    let sender = |name: &str| {
        format!(
            "{INTERPRETERS}\nfor pid in others: works(lambda: os.kill(pid, signal.{name}))\nprint(len(others) > 0)"
        )
    };
    let sources = ["SIGKILL", "SIGSTOP", "SIGCONT", "SIGINT"].map(sender);
    let sources = sources.each_ref().map(String::as_str);
    for mut place in places() {
        all_print_true(&mut place, &sources);
    }
    // Here the signal is refused, and the filter still lets a run signal itself.
    let refused = format!(
        "{INTERPRETERS}\nprint(works(lambda: os.kill(os.getpid(), 0)) and not works(lambda: os.kill(others[0], 0)))"
    );
    for mut place in places_at("partial") {
        all_print_true(&mut place, &[&refused]);
        place.age_landlock(5);
        all_print_true(&mut place, &[&refused]);
    }
}

#[test]
#[ignore = "needs Python and numpy"]
fn each_run_draws_other_random_numbers() {
    for draw in [
        "import random\nprint(random.random())",
        "import numpy.random\nprint(numpy.random.rand())",
    ] {
        let desk = crate::support::Desk::new();
        (1..=8).for_each(|n| desk.case(&format!("t/{n}"), "\n", "x\n"));
        let cases = super::cases(&desk, draw, "-j 1");
        let messages =
            std::collections::BTreeSet::from_iter(crate::support::column(&cases, "message"));
        assert_eq!(messages.len(), 8, "{messages:?}");
    }
}
