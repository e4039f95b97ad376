//! Prints one bitmap, as a pure function of the arguments.

#[path = "../common/arguments.rs"]
mod arguments;
#[path = "../common/grid.rs"]
mod grid;
#[path = "../common/rng.rs"]
mod rng;

use arguments::{number, unbounded};
use grid::Grid;
use rng::Rng;

const MAX_SIDE: usize = 182;
const USAGE: &str = "usage: generator MODE
  rows ROW...              these rows
  random N M WHITES SEED   this many white pixels, anywhere
  single N M ROW COLUMN    one white pixel, counted from 1
  diagonal N M             a white diagonal from the top left
  chessboard N M           every other pixel white
  stress SIZE SEED         any shape and density, at most SIZE on a side";

fn main() {
    grid::print(&arguments::dispatch(USAGE, generate));
}

fn generate(words: &[&str]) -> Option<Grid> {
    let side = |word| number(word, 1..=MAX_SIDE);
    Some(match *words {
        ["rows", _, ..] => grid::from_rows(&words[1..]),
        ["random", n, m, whites, seed] => {
            let whites = number(whites, 1..=side(n) * side(m));
            random(side(n), side(m), whites, &mut Rng::new(unbounded(seed)))
        }
        ["single", n, m, row, column] => {
            let white = (number(row, 1..=side(n)), number(column, 1..=side(m)));
            paint(side(n), side(m), |row, column| {
                (row + 1, column + 1) == white
            })
        }
        ["diagonal", n, m] => paint(side(n), side(m), |row, column| row == column),
        ["chessboard", n, m] => paint(side(n), side(m), |row, column| row % 2 == column % 2),
        ["stress", size, seed] => stress(unbounded(size), &mut Rng::new(unbounded(seed))),
        _ => return None,
    })
}

fn stress(size: u64, rng: &mut Rng) -> Grid {
    let (height, width) = (rng.length(size, MAX_SIDE), rng.length(size, MAX_SIDE));
    let most_whites = rng.pick(&[1, height.min(width), height.max(width), height * width]);
    random(height, width, rng.range(1..=most_whites), rng)
}

/// Selection sampling: each pixel's chance is the whites left over the pixels left.
fn random(height: usize, width: usize, mut whites: usize, rng: &mut Rng) -> Grid {
    paint(height, width, |row, column| {
        let is_white = rng.range(1..=(height - row) * width - column) <= whites;
        whites -= usize::from(is_white);
        is_white
    })
}

fn paint(height: usize, width: usize, mut is_white: impl FnMut(usize, usize) -> bool) -> Grid {
    grid::from_fn(
        height,
        width,
        |row, column| if is_white(row, column) { '1' } else { '0' },
    )
}
