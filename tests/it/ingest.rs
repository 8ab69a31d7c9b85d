//! Which files are read, and when they are read again.

use std::fs;

use crate::harness::{Home, said};

const CSV: &str = "time,author,text\n2026-03-14 20:00:00,ann,hello\n";

#[test]
fn a_bad_line_is_reported_until_it_is_fixed() {
    let home = Home::new();
    let path =
        home.put("chat/a.jsonl", said(1, "ann", "one") + "{oops\n" + &said(3, "ann", "three"));
    let printed = home.fails(&["index"]);
    assert!(printed.contains(&format!("{}:2: ", path.display())), "{printed}");
    assert_eq!(home.count("chat_messages"), 2);

    let renamed = home.path("chat/b.jsonl");
    fs::rename(path, &renamed).unwrap();
    home.index();
    assert_eq!(home.sql("SELECT path, line FROM problems"), [format!("{}|2", renamed.display())]);

    home.put("chat/b.jsonl", [1, 2, 3].map(|n| said(n, "ann", "fixed")).concat());
    home.index();
    assert_eq!((home.count("chat_messages"), home.count("problems")), (3, 0));
}

#[test]
fn an_edit_that_moves_no_byte_is_noticed() {
    let home = Home::new();
    let file = |middle| {
        (0..1000).map(|n| said(n, "ann", if n == 500 { middle } else { "x" })).collect::<String>()
    };
    for middle in ["5s", "9s"] {
        home.put("chat/a.jsonl", file(middle));
        home.index();
        assert_eq!(home.sql("SELECT message FROM chat_messages WHERE id = 'm500'"), [middle]);
    }
}

#[test]
fn hidden_temporary_and_media_files_are_passed_over() {
    let home = Home::new();
    for name in [
        ".hidden",
        ".sync/a.jsonl",
        "a.jsonl~",
        "a.swp",
        "~$a.csv",
        "a.json.part-Frag7",
        "a.en.srt",
    ] {
        home.put(&format!("chat/{name}"), "not chat\n");
    }
    home.put("chat/thumbnail", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR");
    home.put("telemetry/onboard.mp4.part", [0; 600]);
    home.put("chat/empty.jsonl", "");
    home.put("chat/BMW.bmp.csv", format!("BMW cup chat\n{CSV}"));
    home.put("chat/misnamed.mp4", said(1, "bo", "known by content"));
    home.index();
    assert_eq!(home.count("chat_messages"), 2);
}

#[test]
fn malformed_text_names_the_setting_that_reads_it() {
    let home = Home::new();
    home.put("chat/a.csv", b"time,author,text\n2026-03-14 20:00:00,Zo\xeb,ol\xe9\n");
    assert!(home.fails(&["index"]).contains("`encoding` setting"));
    home.ok(&["index", "--rebuild", "--encoding", "windows-1252"]);
    assert_eq!(home.sql("SELECT username, message FROM chat_messages"), ["Zoë|olé"]);
    assert_eq!(home.count("problems"), 0);
}

#[test]
fn a_rebuild_reaches_the_files_named_and_keeps_the_rows_of_those_gone() {
    let home = Home::new();
    for name in ["gone", "truncated", "kept", "fixed/a"] {
        home.put(&format!("chat/{name}.csv"), CSV.replace("hello", name));
    }
    home.index();
    fs::remove_file(home.path("chat/gone.csv")).unwrap();
    home.put("chat/truncated.csv", "");
    let hours =
        || home.sql("SELECT message, substr(ts_iso, 12, 2) FROM chat_messages ORDER BY message");

    home.ok(&["index", "--rebuild", "chat/fixed", "--timezone", "Asia/Tokyo"]);
    assert_eq!(hours(), ["fixed/a|11", "gone|20", "kept|20", "truncated|20"]);
    home.ok(&["index", "--rebuild", "--timezone", "Europe/Berlin"]);
    assert_eq!(hours(), ["fixed/a|19", "gone|20", "kept|19", "truncated|20"]);
    assert!(home.fails(&["index", "--rebuild", "chat/typo"]).contains("typo"));
    home.assert_sound();
}
