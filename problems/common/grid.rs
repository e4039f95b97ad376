//! The grids of characters that the maze and bitmap generators make.

pub type Grid = Vec<Vec<char>>;

pub fn from_rows(rows: &[&str]) -> Grid {
    rows.iter().map(|row| row.chars().collect()).collect()
}

pub fn from_fn(height: usize, width: usize, mut cell: impl FnMut(usize, usize) -> char) -> Grid {
    (0..height)
        .map(|row| (0..width).map(|column| cell(row, column)).collect())
        .collect()
}

pub fn print(grid: &Grid) {
    let rows: Vec<_> = grid.iter().map(String::from_iter).collect();
    println!("{} {}\n{}", grid.len(), grid[0].len(), rows.join("\n"));
}
