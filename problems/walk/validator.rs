//! Checks that standard input is a valid walk.

#[path = "../common/strict.rs"]
mod strict;

fn main() {
    let max_count = match strict::group().as_deref() {
        Some("small") => 100,
        _ => 100_000,
    };
    let mut input = strict::Reader::stdin();
    let count = input.number("n", max_count);
    input.newline();
    for point in 1..=count {
        if point > 1 {
            input.space();
        }
        input.number(&format!("a[{point}]"), count);
    }
    input.newline();
    input.end();
}
