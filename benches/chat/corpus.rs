//! The default chat file, and queries drawn from whichever file is used.

use std::collections::HashMap;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rusqlite::Connection;
use serde_json::json;

const MESSAGES: u32 = 1_000_000;
const SAMPLED_MESSAGES: u32 = 100_000;
const CASES: usize = 20;
const HOUR_MS: i64 = 3_600_000;

/// Words and authors are Zipf-distributed, and most messages are short.
pub fn make(folder: &Path) -> Result<PathBuf> {
    let path = folder.join("made.jsonl");
    let mut out = BufWriter::new(std::fs::File::create(&path)?);
    let mut rng = StdRng::seed_from_u64(1);
    for n in 0..MESSAGES {
        let words: Vec<_> =
            (0..zipf(&mut rng, 25)).map(|_| word(zipf(&mut rng, 100_000))).collect();
        let data = json!({
            "id": format!("{:032x}", rng.random::<u128>()),
            "username": format!("viewer{}", zipf(&mut rng, 50_000)),
            "message": words.join(" "),
            "timestamp": 1_767_225_600 + n / 5,
        });
        writeln!(out, "{}", json!({"type": "youtube_chat_message", "data": data}))?;
    }
    out.flush()?;
    Ok(path)
}

fn zipf(rng: &mut StdRng, most: u32) -> u32 {
    f64::from(most).powf(rng.random()) as u32
}

fn word(rank: u32) -> String {
    let digits = rank.to_string();
    digits
        .bytes()
        .flat_map(|digit| [b"bdfgkmnprt"[usize::from(digit - b'0')] as char, 'o'])
        .collect()
}

#[derive(Default)]
pub struct Case {
    /// As a person would type it.
    pub words: String,
    /// The same in FTS5's syntax, where that differs.
    pub fts5: Option<String>,
    pub username: Option<String>,
    pub millis: Option<(i64, i64)>,
}

pub struct Group {
    pub name: &'static str,
    pub cases: Vec<Case>,
}

/// The first three groups are those compared with tantivy.
pub fn queries(db: &Connection) -> Result<Vec<Group>> {
    let mut statement =
        db.prepare("SELECT lower(message), username, stamp >> 12 FROM chat_messages LIMIT ?1")?;
    let sample: Vec<(String, String, i64)> =
        statement.query_map([SAMPLED_MESSAGES], |row| row.try_into())?.collect::<Result<_, _>>()?;
    let plain = |word: &&str| word.len() > 1 && word.bytes().all(|byte| byte.is_ascii_lowercase());
    let texts: Vec<Vec<&str>> =
        sample.iter().map(|row| row.0.split(' ').take_while(plain).collect()).collect();
    let mut counts: HashMap<&str, u32> = HashMap::new();
    texts.iter().flatten().for_each(|word| *counts.entry(word).or_default() += 1);
    let mut words: Vec<_> = counts.keys().copied().collect();
    words.sort_by_key(|word| (std::cmp::Reverse(counts[word]), *word));
    ensure!(words.len() >= 1000, "the file has too few different words to draw queries from");
    let (common, rare) = (&words[..CASES], &words[500..words.len().min(5000)]);
    let longer: Vec<_> = texts.iter().filter(|text| text.len() >= 3).collect();

    let mut rng = StdRng::seed_from_u64(1);
    let mut group = |name, case: &dyn Fn(&mut StdRng, usize) -> Option<Case>| Group {
        name,
        cases: (0..CASES).filter_map(|n| case(&mut rng, n)).collect(),
    };
    let typed = |words: String| Case { words, ..Case::default() };
    Ok(vec![
        group("common word", &|_, n| Some(typed(common[n].into()))),
        group("rare word", &|rng, _| Some(typed((*rare.choose(rng)?).into()))),
        group("2 or 3 words", &|rng, n| Some(typed(longer.choose(rng)?[..2 + n % 2].join(" ")))),
        group("phrase", &|rng, _| {
            Some(typed(format!("\"{}\"", longer.choose(rng)?[..2].join(" "))))
        }),
        group("any word", &|rng, n| {
            let words = [common[n], rare.choose(rng)?, "zzzqqq"];
            Some(Case { fts5: Some(words.join(" OR ")), ..typed(words.join(" ")) })
        }),
        group("one author", &|rng, n| {
            Some(Case { username: Some(sample.choose(rng)?.1.clone()), ..typed(common[n].into()) })
        }),
        group("one hour", &|rng, n| {
            let start = sample.choose(rng)?.2;
            Some(Case { millis: Some((start, start + HOUR_MS)), ..typed(common[n].into()) })
        }),
    ])
}
