//! Solves `bit` by breadth-first search from all white pixels at once.

use solvers::Input;
use std::collections::VecDeque;
use std::process::ExitCode;

const UNSEEN: u32 = u32::MAX;

fn main() -> ExitCode {
    solvers::run(solve)
}

fn solve(input: &mut Input) -> Result<String, String> {
    let (width, pixels) = input.grid(182, "01")?;
    if !pixels.contains(&b'1') {
        return Err("the bitmap has no white pixel".into());
    }
    let lines: Vec<_> = distances(width, &pixels)
        .chunks(width)
        .map(|row| row.iter().map(u32::to_string).collect::<Vec<_>>().join(" "))
        .collect();
    Ok(lines.join("\n"))
}

fn distances(width: usize, pixels: &[u8]) -> Vec<u32> {
    let mut distance = vec![UNSEEN; pixels.len()];
    let mut queue: VecDeque<_> = (0..pixels.len()).filter(|&at| pixels[at] == b'1').collect();
    for &white in &queue {
        distance[white] = 0;
    }
    while let Some(at) = queue.pop_front() {
        let neighbours = [
            at.checked_sub(width),
            (at + width < pixels.len()).then_some(at + width),
            (at % width > 0).then(|| at - 1),
            (at % width + 1 < width).then_some(at + 1),
        ];
        for next in neighbours.into_iter().flatten() {
            if distance[next] == UNSEEN {
                distance[next] = distance[at] + 1;
                queue.push_back(next);
            }
        }
    }
    distance
}
