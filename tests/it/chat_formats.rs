//! Recorders' files, from the folder to the analysts' table.

use crate::harness::Home;

const MESSAGES: &str = "SELECT channel, username, message, removed FROM chat_messages \
                        ORDER BY channel, ts_iso, message";

fn sample(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/src/formats/chat/samples/{name}", env!("CARGO_MANIFEST_DIR")))
        .unwrap()
}

#[test]
fn moderation_in_each_recorders_words_reaches_the_rows() {
    let home = Home::new();
    for name in ["twitch.irc", "pages.jsonl", "race-2026-03-15.log", "yt-dlp.live_chat.json"] {
        home.put(&format!("chat/{name}"), sample(name));
    }
    home.index();
    let visible = "SELECT message FROM chat_messages WHERE NOT removed ORDER BY ts_iso, message";
    assert_eq!(
        home.sql(visible),
        ["waves", "ten months", "こんにちは", "before midnight", "after midnight"]
    );
    assert_eq!(home.count("chat_messages WHERE removed"), 7);
}

#[test]
fn a_new_discord_export_brings_its_edits() {
    let home = Home::new();
    let edited = String::from_utf8(sample("discord.json")).unwrap();
    let first =
        edited.replace("fixed it", "fxed it").replace("\"2026-03-14T21:05:00+01:00\"", "null");
    for (export, text) in [(first, "fxed it"), (edited, "fixed it")] {
        home.put("chat/league.json", export);
        home.index();
        assert_eq!(home.sql(MESSAGES), [format!("race-day|ann|{text}|0")]);
    }
}

#[test]
fn a_table_that_is_rewritten_with_another_column_adds_only_its_new_rows() {
    let home = Home::new();
    home.put("chat/a.csv", "author,message,timestamp\nann,gg,1773518400\nann,gg,1773518400\n");
    home.index();
    home.put(
        "chat/a.csv",
        "amount,author,message,timestamp\n,ann,gg,1773518400\n,ann,gg,1773518400\n$5,bob,hi,1773518401\n",
    );
    home.index();
    assert_eq!(home.sql(MESSAGES), ["a|ann|gg|0", "a|ann|gg|0", "a|bob|hi|0"]);
}

#[test]
fn a_half_written_last_row_is_replaced_when_it_grows() {
    let home = Home::new();
    home.put("chat/a.csv", "time,user,text\n2026-03-14 20:00,ann,hel");
    home.index();
    assert_eq!(home.sql(MESSAGES), ["a|ann|hel|0"]);
    home.append("chat/a.csv", "lo\n");
    home.index();
    assert_eq!(home.sql(MESSAGES), ["a|ann|hello|0"]);
}

#[test]
fn the_zone_and_encoding_settings_apply() {
    let home = Home::new();
    home.put("chat/a.csv", b"time;user;text\n14.03.2026 21:00;Zo\xeb;hi\n");
    home.ok(&["index", "--timezone", "Europe/Berlin", "--encoding", "windows-1252"]);
    assert_eq!(
        home.sql("SELECT ts_iso, username FROM chat_messages"),
        ["2026-03-14T20:00:00.000Z|Zoë"]
    );
}
