//! Top ten with stored fields, in process and through the socket.

use std::path::Path;

use anyhow::{Result, ensure};
use racelog::bench::ChatSearch;
use rusqlite::Connection;
use serde_json::json;

use crate::baselines::Tantivy;
use crate::corpus::{Case, Group};
use crate::daemon::{Client, Daemon, percentile, timed};

const ROUNDS: usize = 11;
const HEADLINE_GROUPS: usize = 3;

pub fn compare(home: &Path, db: &Connection, tantivy: &Tantivy, groups: &[Group]) -> Result<()> {
    let mut ours = ChatSearch::open(&home.join("racelog.db"))?;
    let _daemon = Daemon::start(home)?;
    let mut client = Client::connect(home)?;
    let mut headline = Vec::new();
    println!(
        "\n| Query | racelog, ms | tantivy, ms | Plain FTS5, ms | Least lead over FTS5 |\n|---|---|---|---|---|"
    );
    for (n, Group { name, cases }) in groups.iter().enumerate() {
        let mut ask = |case: &Case| ours.top(&case.words, case.username.as_deref(), case.millis);
        let scores = cases.iter().map(&mut ask).collect::<Result<Vec<_>>>()?;
        let filtered = cases.iter().any(|case| case.username.is_some() || case.millis.is_some());
        let (mut ours_times, mut tantivy_times) = (Times::of(cases), Times::of(cases));
        // By turns, so that a slow spell of the machine falls on both.
        for _ in 0..ROUNDS {
            ours_times.round(&mut ask)?;
            if !filtered {
                tantivy_times
                    .round(|case| tantivy.top(case.fts5.as_ref().unwrap_or(&case.words)))?;
            }
        }
        let ours_ms = ours_times.medians();
        let (ranks, plain_ms) = rounds(cases, 1, |case| plain(db, case))?;
        let equal = |(a, b): (&f64, &f64)| (a - b).abs() < 1e-9;
        for ((case, scores), ranks) in cases.iter().zip(&scores).zip(&ranks) {
            let same = scores.len() == ranks.len() && scores.iter().zip(ranks).all(equal);
            ensure!(same, "{}: {scores:?}, but FTS5 gives {ranks:?}", case.words);
        }
        let mut theirs = "".into();
        if !filtered {
            let tantivy_ms = tantivy_times.medians();
            theirs = format!("{:.3}", mean(&tantivy_ms));
            if n < HEADLINE_GROUPS {
                headline.push(mean(&tantivy_ms) / mean(&ours_ms));
            }
        }
        let least = plain_ms
            .iter()
            .zip(&ours_ms)
            .map(|(plain, ours)| plain / ours)
            .fold(f64::MAX, f64::min);
        println!(
            "| {name} | {:.3} | {theirs} | {:.2} | {least:.1}x |",
            mean(&ours_ms),
            mean(&plain_ms)
        );
    }
    println!("\nin process: {:.2}x tantivy over the first {HEADLINE_GROUPS} rows", mean(&headline));

    let common = &groups[0].cases;
    let (_, socket_ms) =
        rounds(common, ROUNDS, |case| client.tool("search_chat", &json!({"query": case.words})))?;
    let (_, plain_ms) = rounds(common, 1, |case| plain(db, case))?;
    println!(
        "socket: common words in {:.3} ms, {:.0}x plain FTS5",
        mean(&socket_ms),
        mean(&plain_ms) / mean(&socket_ms)
    );
    Ok(())
}

/// Each case's answer and its median time, after one round to warm up.
fn rounds<T>(
    cases: &[Case],
    count: usize,
    mut ask: impl FnMut(&Case) -> Result<T>,
) -> Result<(Vec<T>, Vec<f64>)> {
    let answers = cases.iter().map(&mut ask).collect::<Result<_>>()?;
    let mut times = Times::of(cases);
    for _ in 0..count {
        times.round(&mut ask)?;
    }
    Ok((answers, times.medians()))
}

/// Each case with the milliseconds that it has taken.
struct Times<'a>(Vec<(&'a Case, Vec<f64>)>);

impl<'a> Times<'a> {
    fn of(cases: &'a [Case]) -> Self {
        Self(cases.iter().map(|case| (case, Vec::new())).collect())
    }

    fn round<T>(&mut self, mut ask: impl FnMut(&Case) -> Result<T>) -> Result<()> {
        for (case, times) in &mut self.0 {
            times.push(timed(|| ask(case))?.1);
        }
        Ok(())
    }

    fn medians(self) -> Vec<f64> {
        self.0.into_iter().map(|(_, mut times)| percentile(&mut times, 0.5)).collect()
    }
}

/// `ORDER BY rank` on racelog's own index, with a filter joined in the cheapest way.
fn plain(db: &Connection, case: &Case) -> Result<Vec<f64>> {
    const STAMP: &str = "(0x3fffffffffffff - (hit.rowid & 0x3fffffffffffff))";
    let filter = match (&case.username, case.millis) {
        (Some(_), _) => format!(
            "CROSS JOIN chat ON stamp = {STAMP}
             WHERE speaker_id IN (SELECT id FROM chat_speakers WHERE name_key = lower(ltrim(?2, '@')))"
        ),
        (_, Some((since, until))) => format!("WHERE {STAMP} >> 12 BETWEEN {since} AND {until}"),
        _ => String::new(),
    };
    let sql = format!(
        "SELECT rank, hit.message FROM chat_messages_fts(?1) AS hit {filter} ORDER BY rank LIMIT 10"
    );
    let params = [Some(case.fts5.as_ref().unwrap_or(&case.words)), case.username.as_ref()];
    let mut statement = db.prepare_cached(&sql)?;
    let rows = statement
        .query_map(rusqlite::params_from_iter(params.into_iter().flatten()), |row| row.get(0))?;
    Ok(rows.collect::<Result<_, _>>()?)
}

/// Geometric.
fn mean(values: &[f64]) -> f64 {
    (values.iter().map(|value| value.ln()).sum::<f64>() / values.len() as f64).exp()
}
