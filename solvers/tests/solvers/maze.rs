//! The maze solver, and the strength of the maze test data.

use crate::{answer, assert_refuses, grid_input, seeded};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use std::fs;
use std::path::Path;

const SOLVER: &str = env!("CARGO_BIN_EXE_maze");

type Move = (i32, i32);

/// Horse and elephant moves have squared lengths 5 and 8; neighbours have 1 and 2.
fn all_moves() -> Vec<Move> {
    (-2..=2)
        .flat_map(|down| (-2..=2).map(move |right| (down, right)))
        .filter(|(down, right)| [1, 2, 5, 8].contains(&(down * down + right * right)))
        .collect()
}

/// Relaxes every move from every cell until nothing changes.
fn brute_force(grid: &[Vec<char>], moves: &[Move]) -> String {
    let mut steps = vec![vec![None::<i32>; grid[0].len()]; grid.len()];
    steps[0][0] = Some(0);
    loop {
        let before = steps.clone();
        for (row, cells) in grid.iter().enumerate() {
            for (column, &cell) in cells.iter().enumerate() {
                let Some(so_far) = steps[row][column] else {
                    continue;
                };
                for &(down, right) in moves {
                    let (y, x) = (
                        (row as i32 + down) as usize,
                        (column as i32 + right) as usize,
                    );
                    let allowed = cell == '*' || down * down + right * right > 2;
                    let target = grid.get(y).and_then(|cells| cells.get(x));
                    if allowed && target.is_some_and(|&target| target != '#') {
                        steps[y][x] = Some(steps[y][x].unwrap_or(i32::MAX).min(so_far + 1));
                    }
                }
            }
        }
        if steps == before {
            let goal = grid.concat().iter().position(|&cell| cell == '@').unwrap();
            return format!("{}\n", steps.concat()[goal].unwrap_or(-1));
        }
    }
}

fn mazes() -> impl Strategy<Value = Vec<Vec<char>>> {
    (
        1..=9usize,
        1..=9usize,
        select(vec!["..#*", ".##*", "....#", "#*"]),
    )
        .prop_flat_map(|(height, width, mix)| {
            let cell = select(mix.chars().collect::<Vec<_>>());
            (vec(vec(cell, width), height), 0..height, 0..width)
        })
        .prop_map(|(mut grid, row, column)| {
            if grid[0][0] == '#' {
                grid[0][0] = '.';
            }
            grid[row][column] = '@';
            grid
        })
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn agrees_with_brute_force(grid in mazes()) {
        prop_assert_eq!(answer(SOLVER, &grid_input(&grid)), brute_force(&grid, &all_moves()));
    }
}

#[test]
fn a_special_cell_reaches_its_neighbour() {
    assert_eq!(answer(SOLVER, "1 2\n*@\n"), "1\n");
    assert_eq!(answer(SOLVER, "1 2\n.@\n"), "-1\n");
}

#[test]
fn reads_a_file_saved_on_windows() {
    assert_eq!(answer(SOLVER, "\u{feff}2 3\r\n...\r\n..@"), "1\n");
}

#[test]
fn refuses_malformed_input() {
    assert_refuses(
        SOLVER,
        &[
            (b"", "ends before n"),
            (b"0 1\n", "n must be a number from 1 to 200"),
            (b"1 201\n", "m must be a number from 1 to 200"),
            (b"2 2\n.@\n", "ends before row 2"),
            (b"1 3\n.@\n", "row 1 has length 2, not 3"),
            ("1 4\n…@\n".as_bytes(), "row 1 has '…'"),
            (b"1 2\n..\n", "one '@', not 0"),
            (b"1 2\n@@\n", "one '@', not 2"),
            (b"1 2\n#@\n", "start cell is a trap"),
            (b"1 2\n.@\n..\n", "expected the end"),
            (b"1 1\n\xff\n", "UTF-8"),
        ],
    );
}

/// The small group alone must do it, so that no points go to a solution that lacks a move.
#[test]
fn the_test_data_needs_every_move() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../testdata/maze/small");
    let cases: Vec<(Vec<Vec<char>>, String)> = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension().is_some_and(|extension| extension == "in"))
        .map(|path| {
            let input = fs::read_to_string(&path).unwrap();
            let grid = input
                .lines()
                .skip(1)
                .map(|row| row.chars().collect())
                .collect();
            (
                grid,
                fs::read_to_string(path.with_extension("out")).unwrap(),
            )
        })
        .collect();
    let passes = |moves: &[Move]| {
        cases
            .iter()
            .all(|(grid, answer)| brute_force(grid, moves) == *answer)
    };

    assert_eq!(all_moves().len(), 20);
    assert!(passes(&all_moves()));
    for dropped in all_moves() {
        let mut moves = all_moves();
        moves.retain(|&kept| kept != dropped);
        assert!(!passes(&moves), "no case needs the move {dropped:?}");
    }
}
