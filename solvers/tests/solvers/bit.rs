//! The bitmap solver.

use crate::{answer, assert_refuses, grid_input, seeded};
use proptest::collection::vec;
use proptest::prelude::*;

const SOLVER: &str = env!("CARGO_BIN_EXE_bit");

/// Measures from every pixel to every white pixel.
fn brute_force(grid: &[Vec<char>]) -> String {
    let (height, width) = (grid.len(), grid[0].len());
    let nearest = |row: usize, column: usize| {
        (0..height)
            .flat_map(|y| (0..width).map(move |x| (y, x)))
            .filter(|&(y, x)| grid[y][x] == '1')
            .map(|(y, x)| y.abs_diff(row) + x.abs_diff(column))
            .min()
            .unwrap()
    };
    (0..height)
        .map(|row| {
            let line: Vec<_> = (0..width)
                .map(|column| nearest(row, column).to_string())
                .collect();
            line.join(" ") + "\n"
        })
        .collect()
}

fn bitmaps() -> impl Strategy<Value = Vec<Vec<char>>> {
    (1..=12usize, 1..=12usize).prop_flat_map(|(height, width)| {
        vec((0..height, 0..width), 1..=12).prop_map(move |whites| {
            let mut grid = vec![vec!['0'; width]; height];
            for (row, column) in whites {
                grid[row][column] = '1';
            }
            grid
        })
    })
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn agrees_with_brute_force(grid in bitmaps()) {
        prop_assert_eq!(answer(SOLVER, &grid_input(&grid)), brute_force(&grid));
    }
}

#[test]
fn answers_the_sample() {
    assert_eq!(
        answer(SOLVER, "3 4\n0001\n0011\n0110\n"),
        "3 2 1 0\n2 1 0 0\n1 0 0 1\n"
    );
}

#[test]
fn refuses_malformed_input() {
    assert_refuses(
        SOLVER,
        &[
            (b"1", "ends before m"),
            (b"183 1\n", "n must be a number from 1 to 182"),
            (b"1 2\n12\n", "row 1 has '2'"),
            (b"1 2\n0 1\n", "row 1 has length 1, not 2"),
            (b"1 2\n00\n", "no white pixel"),
            (b"1 1\n1\n1\n", "expected the end"),
        ],
    );
}
