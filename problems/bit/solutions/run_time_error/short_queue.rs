//! Sizes its queue for a 100 by 100 bitmap, and panics on a larger one.

fn main() {
    let text = std::io::read_to_string(std::io::stdin()).unwrap();
    let rows: Vec<_> = text.split_whitespace().skip(2).map(str::as_bytes).collect();
    let (height, width) = (rows.len(), rows[0].len());
    let mut distance = vec![vec![None; width]; height];
    let mut queue = vec![(0, 0, 0); 100 * 100];
    let (mut head, mut tail) = (0, 0);
    for (y, row) in rows.iter().enumerate() {
        for x in (0..width).filter(|&x| row[x] == b'1') {
            distance[y][x] = Some(0);
            queue[tail] = (y, x, 0);
            tail += 1;
        }
    }
    while head < tail {
        let (y, x, steps) = queue[head];
        head += 1;
        for (y, x) in [
            (y.wrapping_sub(1), x),
            (y + 1, x),
            (y, x.wrapping_sub(1)),
            (y, x + 1),
        ] {
            if y < height && x < width && distance[y][x].is_none() {
                distance[y][x] = Some(steps + 1);
                queue[tail] = (y, x, steps + 1);
                tail += 1;
            }
        }
    }
    for row in distance {
        let words: Vec<_> = row.iter().flatten().map(u32::to_string).collect();
        println!("{}", words.join(" "));
    }
}
