//! The walk solver.

use crate::{answer, assert_refuses, seeded};
use proptest::collection::vec;
use proptest::prelude::*;

const SOLVER: &str = env!("CARGO_BIN_EXE_walk");

/// Bellman-Ford on the complete graph in which going from i to j costs 1 + |a[i] - j|.
fn brute_force(pointers: &[usize]) -> usize {
    let mut cost = vec![usize::MAX / 2; pointers.len()];
    cost[0] = 0;
    for _ in pointers {
        for (from, pointer) in pointers.iter().enumerate() {
            for to in 0..pointers.len() {
                cost[to] = cost[to].min(cost[from] + 1 + pointer.abs_diff(to + 1));
            }
        }
    }
    cost[pointers.len() - 1]
}

/// Many pointers aim at point 1, since uniform ones seldom make a route pass through it.
fn walks() -> impl Strategy<Value = Vec<usize>> {
    (1..=40usize).prop_flat_map(|count| vec(prop_oneof![1 => Just(1), 2 => 1..=count], count))
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn agrees_with_brute_force(pointers in walks()) {
        let words: Vec<_> = pointers.iter().map(usize::to_string).collect();
        let input = format!("{}\n{}\n", pointers.len(), words.join(" "));
        prop_assert_eq!(answer(SOLVER, &input), format!("{}\n", brute_force(&pointers)));
    }
}

#[test]
fn adjusts_a_pointer_that_aims_at_the_start() {
    assert_eq!(answer(SOLVER, "10\n5 9 5 7 1 5 2 8 2 9\n"), "5\n");
}

#[test]
fn one_point_needs_no_operation() {
    assert_eq!(answer(SOLVER, "1\n1\n"), "0\n");
}

#[test]
fn refuses_malformed_input() {
    assert_refuses(
        SOLVER,
        &[
            (b"", "ends before n"),
            (
                b"99999999999999999999999\n",
                "n must be a number from 1 to 100000",
            ),
            (b"2\n1\n", "ends before a[2]"),
            (b"2\n0 1\n", "a[1] must be a number from 1 to 2"),
            (b"2\n1 3\n", "a[2] must be a number from 1 to 2"),
            (b"2\n1 -1\n", "not \"-1\""),
            (b"1\n1 1\n", "expected the end"),
        ],
    );
}
