//! A failure's sheet opens and closes by keyboard, and the reader keeps their place.

use super::write_report;
use crate::browser::Browser;
use crate::support::Desk;

const CELL: &str = ".grid a[href='#s29-3']";

#[test]
#[ignore = "needs chromium"]
fn a_closed_sheet_gives_the_focus_back_to_the_link_that_opened_it() {
    let desk = Desk::new();
    write_report(&desk, 30, 5, "text");
    let mut browser = Browser::on_file(&desk, "page.html", 1200, true);
    browser.value_of("document.querySelector('#s29 details').open = true");
    let ways_back: [fn(&mut Browser); 3] = [
        |browser| browser.activate("aside:target .back"),
        |browser| browser.press("Escape", 27, ""),
        |browser| drop(browser.value_of("history.back()")),
    ];
    for link in [CELL, ".cases a[href='#s29-3']"] {
        for go_back in ways_back {
            browser.activate(link);
            browser.wait_for_focus("aside#s29-3");
            let position = browser.value_of("scrollY");
            go_back(&mut browser);
            browser.wait_for_focus(link);
            assert_eq!(browser.value_of("scrollY"), position);
            assert_eq!(browser.texts("aside"), [""; 0]);
        }
    }

    // A second sheet replaces the first, which does not come back.
    browser.activate(".grid a[href='#s28-0']");
    browser.wait_for_focus("aside#s28-0");
    browser.activate(CELL);
    browser.wait_for_focus("aside#s29-3");
    browser.press("Escape", 27, "");
    browser.wait_for_focus(CELL);
    assert_eq!(browser.texts("aside"), [""; 0]);
}

#[test]
#[ignore = "needs chromium"]
fn without_the_script_a_closed_sheet_leads_to_its_cell() {
    let desk = Desk::new();
    write_report(&desk, 30, 5, "text");
    let mut browser = Browser::on_file(&desk, "page.html", 390, false);
    browser.activate(CELL);
    browser.wait_for_focus("aside#s29-3");
    browser.press("Tab", 9, "");
    browser.press("Enter", 13, "\r");
    browser.wait_for_focus(CELL);
    assert_eq!(browser.texts("aside"), [""; 0]);
}
