//! Handles text as people save and read it: it cleans test files, and shows any bytes safely.

mod clean;
#[cfg(any(test, feature = "testing"))]
mod damage;
mod excerpt;
mod read;
mod scan;
#[cfg(any(test, feature = "testing"))]
pub mod testing;
mod visible;
mod words;

pub use clean::{byte_order_mark, cleaned, cleaned_start};
pub use excerpt::{Excerpt, SMALL_BYTES, is_small};
pub use read::{FromStart, head, read_start, starts_with};
pub use scan::{LARGE, are_clean_twins, is_clean};
pub use visible::{plain, plain_lines, visible, visible_end, visible_start};
pub use words::{count, list, path, people, points, slashed};
