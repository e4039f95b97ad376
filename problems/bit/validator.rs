//! Checks that standard input is a valid bitmap.

#[path = "../common/strict.rs"]
mod strict;

fn main() {
    let max_side = match strict::group().as_deref() {
        Some("small") => 20,
        _ => 182,
    };
    let mut input = strict::Reader::stdin();
    let height = input.number("n", max_side);
    input.space();
    let width = input.number("m", max_side);
    let mut has_white = false;
    for _ in 0..height {
        input.newline();
        for _ in 0..width {
            has_white |= input.one_of("01") == b'1';
        }
    }
    if !has_white {
        input.reject("the bitmap has no white pixel");
    }
    input.newline();
    input.end();
}
