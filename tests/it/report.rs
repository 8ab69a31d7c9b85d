//! `racelog report`. `tests/browser` checks how the page looks and behaves.

use crate::harness::Home;

#[test]
fn the_page_has_every_section_and_names_stay_text() {
    let home = Home::new();
    home.simulate("--cars 6 --minutes 6 --hz 1");
    for entry in std::fs::read_dir(home.path("telemetry")).unwrap() {
        let path = entry.unwrap().path();
        let text = std::fs::read_to_string(&path).unwrap();
        let marked = text
            .replace("Heron Lake", "</title><i>Lake")
            .replace("UserName\":\"", "UserName\":\"<i>");
        std::fs::write(path, marked).unwrap();
    }
    home.index();
    let page = home.ok(&["report", "-o", "-"]);
    for section in ["results", "laps", "gaps", "pace", "timeline"] {
        assert!(page.contains(&format!("<section id=\"{section}\">")), "{section}");
    }
    assert_eq!(page.matches("<tr class=").count(), 6);
    assert!(page.contains("&lt;i&gt;Lake") && !page.contains("<i>"));
    assert!(!page.contains("NaN") && !page.contains("http:") && !page.contains("https:"));
}

#[test]
fn a_missing_session_is_an_error_that_says_where_to_look() {
    let home = Home::new();
    home.index();
    assert!(home.fails(&["report", "-o", "-"]).contains("no session yet"));
    assert!(home.fails(&["report", "--session", "x", "-o", "-"]).contains("list_sessions"));
}
