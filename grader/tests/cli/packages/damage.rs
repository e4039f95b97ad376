//! However an archive is damaged, judge loads it or says why not. The tests of judge-formats damage
//! the settings of each format.

use judge_base::text::testing::for_each_damaged;

use super::*;

#[test]
fn a_damaged_archive() {
    let desk = kattis(NEW, "sample/1 secret/g/2");
    actor(&desk, "p/submissions/accepted/a.c", "");
    let sound = bytes_of(zip_of(&desk, "p", ""));
    desk.write("pack.zip", &sound);
    desk.judge("list pack.zip").exits(0);
    let mut refusals = 0;
    for_each_damaged(sound, 80, |bytes| {
        desk.write("pack.zip", bytes);
        let outcome = desk.judge("list pack.zip");
        let is_clear = outcome.code == Some(2)
            && outcome
                .stderr
                .lines()
                .any(|line| line.starts_with("error: ") && line.contains("pack.zip"));
        assert!(outcome.code == Some(0) || is_clear, "{outcome:?}");
        refusals += u32::from(is_clear);
    });
    assert!(refusals >= 10, "the damage was too mild to test anything");
}
