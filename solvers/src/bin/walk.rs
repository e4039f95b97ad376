//! Solves `walk` by breadth-first search over where the current pointer aims.

use solvers::Input;
use std::collections::VecDeque;
use std::process::ExitCode;

fn main() -> ExitCode {
    solvers::run(solve)
}

fn solve(input: &mut Input) -> Result<String, String> {
    let count = input.number("n", 100_000)?;
    let pointers = (1..=count)
        .map(|point| Ok(input.number(&format!("a[{point}]"), count)? - 1))
        .collect::<Result<Vec<_>, String>>()?;
    Ok(fewest_operations(&pointers).to_string())
}

/// Points count from 0. Adjusting a pointer before a move costs as much as sliding along the
/// line after it, so every edge has length 1.
fn fewest_operations(pointers: &[usize]) -> u32 {
    let last = pointers.len() - 1;
    if last == 0 {
        return 0;
    }
    // The start stays unseen: a later pointer may aim at it and be adjusted from there.
    let mut seen = vec![false; pointers.len()];
    seen[pointers[0]] = true;
    let mut queue = VecDeque::from([(pointers[0], 1)]);
    loop {
        let (at, cost) = queue
            .pop_front()
            .expect("sliding right reaches the last point");
        if at == last {
            return cost;
        }
        for next in [pointers[at], at.saturating_sub(1), at + 1] {
            if !seen[next] {
                seen[next] = true;
                queue.push_back((next, cost + 1));
            }
        }
    }
}
