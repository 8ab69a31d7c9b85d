//! Chat search stops early, and must still give exactly what FTS5's own `bm25()` does.

use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

use crate::harness::Home;

const START_S: u32 = 1_773_518_400;
const SECONDS: u32 = 3000;
const WORDS: [&str; 16] = [
    "the", "car", "cars", "pit", "pitting", "🏁", "lap", "flag", "blue", "wing", "tyre", "kerb",
    "apex", "fuel", "carbon", "zebra",
];

/// Early words are far more common than late ones.
fn word(rng: &mut StdRng) -> &'static str {
    WORDS[(rng.random::<f64>().powi(3) * WORDS.len() as f64) as usize]
}

fn user(rng: &mut StdRng) -> String {
    format!("u{}", (rng.random::<f64>().powi(4) * 200.0) as u32)
}

/// Messages out of time order, with edits, deletions and bans among them.
fn irc(rng: &mut StdRng, ids: std::ops::Range<u32>, longest: f64) -> String {
    let line = |id| {
        let at = format!("tmi-sent-ts={}000", START_S + rng.random_range(0..SECONDS));
        let (who, channel) = (user(rng), if rng.random_bool(0.97) { "race" } else { "quiet" });
        let earlier = rng.random_range(0..ids.end);
        let words: Vec<_> = (0..longest.powf(rng.random()) as u32).map(|_| word(rng)).collect();
        let text = words.join(" ");
        match rng.random_range(0..400) {
            0 => format!(
                "@{at} :tmi.twitch.tv CLEARCHAT #{channel} :u{}\n",
                rng.random_range(1..200)
            ),
            1..12 => {
                format!("@target-msg-id=i{earlier};{at} :tmi.twitch.tv CLEARMSG #{channel} :x\n")
            }
            12..24 => format!("@id=i{earlier};{at} :{who}!x@x PRIVMSG #{channel} :{text}\n"),
            _ => format!("@id=i{id};{at} :{who}!x@x PRIVMSG #{channel} :{text}\n"),
        }
    };
    ids.clone().map(line).collect()
}

/// The tool's arguments, the query's terms in FTS5's syntax, and the filter in SQL.
fn question(rng: &mut StdRng) -> (Value, Vec<String>, String) {
    let term = |_| match rng.random_range(0..10) {
        0 => format!("\"{} {}\"", word(rng), word(rng)),
        1 => "car*".into(),
        2 => "absent".into(),
        _ => (*WORDS.choose(rng).unwrap()).into(),
    };
    let terms: Vec<String> = (0..5).map(term).collect();
    let terms = terms[..*[1, 1, 2, 2, 3, 5].choose(rng).unwrap()].to_vec();
    let mut arguments =
        json!({"query": terms.join(" "), "limit": *[1, 10, 100].choose(rng).unwrap()});
    let mut filter = String::from("1");
    if rng.random_bool(0.25) {
        let who = user(rng);
        filter += &format!(" AND username = '{who}'");
        arguments["username"] = who.into();
    }
    if rng.random_bool(0.2) {
        filter += " AND channel = 'quiet'";
        arguments["channel"] = "quiet".into();
    }
    if rng.random_bool(0.3) {
        let since = START_S + rng.random_range(0..SECONDS);
        let until = since + rng.random_range(0..SECONDS / 4);
        filter += &format!(" AND epoch BETWEEN {since} AND {until}");
        let iso = |second: u32| json!(jiff::Timestamp::from_second(second.into()).unwrap());
        (arguments["since"], arguments["until"]) = (iso(since), iso(until));
    }
    (arguments, terms, filter)
}

#[test]
fn results_equal_plain_fts5() {
    let home = Home::new();
    let mut rng = StdRng::seed_from_u64(1);
    let mut full_pages = 0;
    // The average length drifts from round to round.
    for (round, longest) in (0..).zip([6.0, 70.0, 3.0]) {
        home.append("chat/a.irc", irc(&mut rng, round * 2500..(round + 1) * 2500, longest));
        home.index();
        let _daemon = home.serve();
        let (mut client, db) = (home.mcp(), home.db());
        for _ in 0..100 {
            let (arguments, terms, filter) = question(&mut rng);
            let plain = |joiner: &str| -> Vec<(String, f64)> {
                let sql = format!(
                    "SELECT id, rank FROM chat_messages_fts(?1) CROSS JOIN chat_messages USING (id)
                     WHERE {filter} ORDER BY round(rank, 13), stamp DESC LIMIT {}",
                    arguments["limit"]
                );
                let mut statement = db.prepare(&sql).unwrap();
                let rows = statement.query_map([terms.join(joiner)], |row| row.try_into());
                rows.unwrap().map(Result::unwrap).collect()
            };
            let want =
                Some(plain(" AND ")).filter(|all| !all.is_empty()).unwrap_or_else(|| plain(" OR "));
            let answer = client.tool("search_chat", arguments.clone());
            let got = answer["results"].as_array().unwrap();
            assert_eq!(got.len(), want.len(), "{arguments}");
            for (got, (id, rank)) in got.iter().zip(&want) {
                let same =
                    got["id"] == *id && (got["score"].as_f64().unwrap() - rank).abs() < 1e-12;
                assert!(same, "{arguments}: got {got}, want {id} at {rank}");
            }
            full_pages += usize::from(arguments["limit"] == got.len());
        }
    }
    assert!(full_pages > 150, "only {full_pages} searches could have stopped early");
    home.assert_sound();
}
