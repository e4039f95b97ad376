//! Prints one walk, as a pure function of the arguments.

#[path = "../common/arguments.rs"]
mod arguments;
#[path = "../common/rng.rs"]
mod rng;

use arguments::{number, unbounded};
use rng::Rng;

const MAX_COUNT: usize = 100_000;
const USAGE: &str = "usage: generator MODE
  numbers A...           these pointers
  constant N TARGET      every pointer aims at TARGET
  random N SEED          pointers aim anywhere
  local N REACH SEED     pointers aim at most REACH from their own point
  backward N SEED        no pointer aims forward
  detour N REACH SEED    like local, but the best route adjusts a pointer that aims at point 1
  retreat N REACH SEED   like local, but the best route goes a long way to the left
  stress SIZE SEED       any mix, with at most SIZE points";

fn main() {
    let pointers = arguments::dispatch(USAGE, generate);
    let words: Vec<_> = pointers.iter().map(usize::to_string).collect();
    println!("{}\n{}", pointers.len(), words.join(" "));
}

fn generate(words: &[&str]) -> Option<Vec<usize>> {
    let count = |word| number(word, 1..=MAX_COUNT);
    let seeded = |word| Rng::new(unbounded(word));
    Some(match *words {
        ["numbers", _, ..] => words[1..]
            .iter()
            .map(|word| number(word, 1..=words.len() - 1))
            .collect(),
        ["constant", n, target] => vec![number(target, 1..=count(n)); count(n)],
        ["random", n, seed] => local(count(n), MAX_COUNT, &mut seeded(seed)),
        ["backward", n, seed] => {
            let mut rng = seeded(seed);
            (1..=count(n)).map(|point| rng.range(1..=point)).collect()
        }
        ["local", n, reach, seed] => {
            local(count(n), number(reach, 0..=MAX_COUNT), &mut seeded(seed))
        }
        [mode @ ("detour" | "retreat"), n, reach, seed] => {
            // With fewer points the planted route is no shorter than sliding to the end.
            let count = number(n, 20..=MAX_COUNT);
            let mut pointers = local(count, number(reach, 0..=MAX_COUNT), &mut seeded(seed));
            let landing = count * 2 / 5;
            pointers[0] = landing;
            pointers[1] = count;
            if mode == "detour" {
                pointers[landing - 1] = 1;
            }
            pointers
        }
        ["stress", size, seed] => stress(unbounded(size), &mut seeded(seed)),
        _ => return None,
    })
}

fn stress(size: u64, rng: &mut Rng) -> Vec<usize> {
    let count = rng.length(size, MAX_COUNT);
    let reach = rng.pick(&[2, count / 4, count, count]);
    let mut pointers = local(count, reach, rng);
    // Uniform pointers seldom aim at the ends of the line, where solutions tend to go wrong.
    let (to_first, to_last) = (rng.pick(&[0, 10, 40]), rng.pick(&[0, 0, 5]));
    for pointer in &mut pointers {
        if rng.chance(to_first) {
            *pointer = 1;
        } else if rng.chance(to_last) {
            *pointer = count;
        }
    }
    pointers
}

fn local(count: usize, reach: usize, rng: &mut Rng) -> Vec<usize> {
    (1..=count)
        .map(|point| rng.range(point.saturating_sub(reach).max(1)..=count.min(point + reach)))
        .collect()
}
