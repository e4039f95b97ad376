//! Checks that standard input is a valid maze.

#[path = "../common/strict.rs"]
mod strict;

fn main() {
    let max_side = match strict::group().as_deref() {
        Some("small") => 20,
        _ => 200,
    };
    let mut input = strict::Reader::stdin();
    let height = input.number("n", max_side);
    input.space();
    let width = input.number("m", max_side);
    let mut has_goal = false;
    for row in 0..height {
        input.newline();
        for column in 0..width {
            match input.one_of(".#*@") {
                b'#' if (row, column) == (0, 0) => input.reject("the start cell is a trap"),
                b'@' if has_goal => input.reject("the maze has a second goal"),
                b'@' => has_goal = true,
                _ => {}
            }
        }
    }
    if !has_goal {
        input.reject("the maze has no goal");
    }
    input.newline();
    input.end();
}
