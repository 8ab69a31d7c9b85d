//! `search_corpus`.

use serde_json::{Value, json};

use super::with_code;
use crate::harness::{Home, said};

fn first_clause(home: &Home, query: &str) -> Value {
    let answer = home.call("search_corpus", json!({"query": query, "scopes": ["rules"]}));
    answer["results"][0]["clause"].clone()
}

#[test]
fn rules_are_found_by_slang_numbers_phrases_and_prefixes() {
    let home = with_code();
    for (query, clause) in [
        ("car 20 punted #3 at turn 5", "1.2"),
        ("he cut the chicane", "1.3"),
        ("what a dive bomb", "1.4"),
        ("rule 3.1", "3.1"),
        ("\"speed limit\"", "1.1"),
        ("overtaki*", "1.4"),
    ] {
        assert_eq!(first_clause(&home, query), clause, "{query}");
    }
    for query in ["?!", "NEAR( \" AND ^zzz:", "what is it"] {
        assert_eq!(first_clause(&home, query), Value::Null, "{query}");
    }
}

#[test]
fn a_league_adds_its_own_words_and_can_take_them_away() {
    let home = with_code();
    let path = home.put("rules/words.toml", "[[topic]]\nname = \"contact\"\nheard = [\"yeet\"]\n");
    home.index();
    assert_eq!(first_clause(&home, "he yeeted me"), "1.2");
    std::fs::remove_file(path).unwrap();
    home.index();
    assert_eq!(first_clause(&home, "he yeeted me"), Value::Null);
}

#[test]
fn scopes_take_turns_up_to_the_limit() {
    let home = with_code();
    home.put("chat/a.jsonl", (0..9).map(|n| said(n, "ana", "contact!")).collect::<String>());
    home.index();
    let answer = home.call("search_corpus", json!({"query": "contact", "top_k": 3}));
    let sources: Vec<_> =
        answer["results"].as_array().unwrap().iter().map(|r| &r["source"]).collect();
    assert_eq!(sources, ["rules", "chat", "chat"]);
    assert_eq!(answer["hit_counts"], json!({"rules": 1, "chat": 2, "events": 0}));
    assert_eq!((&answer["errors"], &answer["results"][1]["username"]), (&json!({}), &json!("ana")));
}
