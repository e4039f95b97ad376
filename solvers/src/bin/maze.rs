//! Solves `maze` by breadth-first search from the top left cell.

use solvers::Input;
use std::collections::VecDeque;
use std::process::ExitCode;

#[rustfmt::skip]
const JUMPS: [(isize, isize); 12] = [
    (1, 2), (1, -2), (-1, 2), (-1, -2), (2, 1), (2, -1), (-2, 1), (-2, -1),
    (2, 2), (2, -2), (-2, 2), (-2, -2),
];
#[rustfmt::skip]
const NEIGHBOURS: [(isize, isize); 8] = [
    (-1, -1), (-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0), (1, 1),
];

fn main() -> ExitCode {
    solvers::run(solve)
}

fn solve(input: &mut Input) -> Result<String, String> {
    let (width, cells) = input.grid(200, ".#*@")?;
    let goals = cells.iter().filter(|&&cell| cell == b'@').count();
    if goals != 1 {
        return Err(format!("the maze must have one '@', not {goals}"));
    }
    if cells[0] == b'#' {
        return Err("the start cell is a trap".into());
    }
    Ok(fewest_steps(width, &cells).map_or("-1".into(), |steps| steps.to_string()))
}

fn fewest_steps(width: usize, cells: &[u8]) -> Option<u32> {
    let height = cells.len() / width;
    let mut seen = vec![false; cells.len()];
    seen[0] = true;
    let mut queue = VecDeque::from([(0, 0)]);
    while let Some((at, steps)) = queue.pop_front() {
        let extra_moves: &[_] = match cells[at] {
            b'@' => return Some(steps),
            b'*' => &NEIGHBOURS,
            _ => &[],
        };
        for &(down, right) in JUMPS.iter().chain(extra_moves) {
            // A step off the top or the left wraps to a huge index, which fails the same test.
            let row = (at / width).wrapping_add_signed(down);
            let column = (at % width).wrapping_add_signed(right);
            if row >= height || column >= width {
                continue;
            }
            let next = row * width + column;
            if cells[next] != b'#' && !seen[next] {
                seen[next] = true;
                queue.push_back((next, steps + 1));
            }
        }
    }
    None
}
