//! Lets a special cell reach its neighbours instead of, not as well as, the jumps.

use std::collections::VecDeque;

fn main() {
    let text = std::io::read_to_string(std::io::stdin()).unwrap();
    let maze: Vec<_> = text.split_whitespace().skip(2).map(str::as_bytes).collect();
    let (height, width) = (maze.len(), maze[0].len());
    let mut seen = vec![vec![false; width]; height];
    seen[0][0] = true;
    let mut queue = VecDeque::from([(0_usize, 0_usize, 0)]);
    while let Some((row, column, steps)) = queue.pop_front() {
        let squared_lengths = match maze[row][column] {
            b'@' => return println!("{steps}"),
            b'*' => [1, 2],
            _ => [5, 8],
        };
        for y in row.saturating_sub(2)..height.min(row + 3) {
            for x in column.saturating_sub(2)..width.min(column + 3) {
                let length = y.abs_diff(row).pow(2) + x.abs_diff(column).pow(2);
                if squared_lengths.contains(&length) && maze[y][x] != b'#' && !seen[y][x] {
                    seen[y][x] = true;
                    queue.push_back((y, x, steps + 1));
                }
            }
        }
    }
    println!("-1");
}
