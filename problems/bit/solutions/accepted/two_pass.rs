//! The two-pass distance transform: one sweep from the top left, one from the bottom right.

fn main() {
    let text = std::io::read_to_string(std::io::stdin()).unwrap();
    let rows: Vec<_> = text.split_whitespace().skip(2).collect();
    let width = rows[0].len();
    let far = rows.len() + width;
    let mut distance: Vec<_> = rows
        .concat()
        .bytes()
        .map(|pixel| if pixel == b'1' { 0 } else { far })
        .collect();
    for _ in 0..2 {
        for at in 0..distance.len() {
            if at >= width {
                distance[at] = distance[at].min(distance[at - width] + 1);
            }
            if at % width > 0 {
                distance[at] = distance[at].min(distance[at - 1] + 1);
            }
        }
        // Turning the bitmap upside down lets the same loop sweep the other way.
        distance.reverse();
    }
    for row in distance.chunks(width) {
        let words: Vec<_> = row.iter().map(usize::to_string).collect();
        println!("{}", words.join(" "));
    }
}
