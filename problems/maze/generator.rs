//! Prints one maze, as a pure function of the arguments.

#[path = "../common/arguments.rs"]
mod arguments;
#[path = "../common/grid.rs"]
mod grid;
#[path = "../common/rng.rs"]
mod rng;

use arguments::{number, unbounded};
use grid::Grid;
use rng::Rng;

const MAX_SIDE: usize = 200;
const USAGE: &str = "usage: generator MODE, where TRAPS and SPECIALS are percentages
  rows ROW...                        these rows
  random N M TRAPS SPECIALS SEED     random cells, with the goal anywhere
  corner N M TRAPS SPECIALS SEED     random cells, with the goal at the bottom right
  sealed N M TRAPS SPECIALS SEED     like corner, with traps all around the goal
  winding N M SPECIALS SEED          one long route among dead ends
  stress SIZE SEED                   any shape and mix, at most SIZE on a side";

type Cell = (usize, usize);

fn main() {
    grid::print(&arguments::dispatch(USAGE, generate));
}

fn generate(words: &[&str]) -> Option<Grid> {
    let side = |word| number(word, 1..=MAX_SIDE);
    let percent = |word| number(word, 0..=100);
    Some(match *words {
        ["rows", _, ..] => grid::from_rows(&words[1..]),
        [
            mode @ ("random" | "corner" | "sealed"),
            n,
            m,
            traps,
            specials,
            seed,
        ] => {
            let (height, width) = (side(n), side(m));
            let rng = &mut Rng::new(unbounded(seed));
            let mut maze = scatter(height, width, percent(traps), percent(specials), rng);
            let goal = match mode {
                "random" => any_cell(&maze, rng),
                _ => (height - 1, width - 1),
            };
            if mode == "sealed" {
                for (row, column) in within_a_step(&maze, goal) {
                    maze[row][column] = '#';
                }
            }
            finish(maze, goal)
        }
        ["winding", n, m, specials, seed] => winding(
            side(n),
            side(m),
            percent(specials),
            &mut Rng::new(unbounded(seed)),
        ),
        ["stress", size, seed] => stress(unbounded(size), &mut Rng::new(unbounded(seed))),
        _ => return None,
    })
}

fn stress(size: u64, rng: &mut Rng) -> Grid {
    let (height, width) = (rng.length(size, MAX_SIDE), rng.length(size, MAX_SIDE));
    let specials = rng.pick(&[0, 10, 30, 60, 100]);
    if rng.chance(20) {
        return winding(height, width, specials, rng);
    }
    let maze = scatter(height, width, rng.range(0..=75), specials, rng);
    let goal = any_cell(&maze, rng);
    finish(maze, goal)
}

fn scatter(height: usize, width: usize, traps: usize, specials: usize, rng: &mut Rng) -> Grid {
    grid::from_fn(height, width, |_, _| {
        if rng.chance(traps) {
            '#'
        } else {
            open_cell(specials, rng)
        }
    })
}

/// Digs a tree depth first, never within a step of another branch, and puts the goal on its
/// deepest leaf. There is no other route, so the answer needs every move that this one makes.
fn winding(height: usize, width: usize, specials: usize, rng: &mut Rng) -> Grid {
    let mut maze = vec![vec!['#'; width]; height];
    maze[0][0] = open_cell(specials, rng);
    let mut route = vec![(0, 0)];
    let mut deepest = (1, (0, 0));
    while let Some(&from) = route.last() {
        let is_trap = |(row, column): Cell| maze[row][column] == '#';
        let choices: Vec<_> = within_a_step(&maze, from)
            .filter(|&to| is_trap(to))
            .filter(|&to| maze[from.0][from.1] == '*' || squared_distance(from, to) > 2)
            .filter(|&to| within_a_step(&maze, to).all(|near| near == from || is_trap(near)))
            .collect();
        if choices.is_empty() {
            route.pop();
            continue;
        }
        let to = rng.pick(&choices);
        maze[to.0][to.1] = open_cell(specials, rng);
        route.push(to);
        deepest = deepest.max((route.len(), to));
    }
    finish(maze, deepest.1)
}

/// The cells that one of the 20 moves reaches: squared lengths 1 and 2 are the neighbours, 5 the
/// horse moves and 8 the elephant moves.
fn within_a_step(maze: &Grid, from: Cell) -> impl Iterator<Item = Cell> + use<> {
    let around = |at: usize, length: usize| at.saturating_sub(2)..length.min(at + 3);
    let width = maze[0].len();
    around(from.0, maze.len())
        .flat_map(move |row| around(from.1, width).map(move |column| (row, column)))
        .filter(move |&to| matches!(squared_distance(from, to), 1 | 2 | 5 | 8))
}

fn squared_distance(from: Cell, to: Cell) -> usize {
    from.0.abs_diff(to.0).pow(2) + from.1.abs_diff(to.1).pow(2)
}

fn open_cell(specials: usize, rng: &mut Rng) -> char {
    if rng.chance(specials) { '*' } else { '.' }
}

fn any_cell(maze: &Grid, rng: &mut Rng) -> Cell {
    (
        rng.range(0..=maze.len() - 1),
        rng.range(0..=maze[0].len() - 1),
    )
}

/// Clears a trap from the start and places the goal.
fn finish(mut maze: Grid, (row, column): Cell) -> Grid {
    if maze[0][0] == '#' {
        maze[0][0] = '.';
    }
    maze[row][column] = '@';
    maze
}
