//! The questions that the demo puts to the daemon, as any client could, and their answers.

use std::io::Write;

use anyhow::Context;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::server::Client;
use crate::time::Time;

const WHOLE_RACE_S: u32 = 3600;
/// Longer than any event takes to be recognised.
const LATEST_S: u32 = 120;
const MAX_LAG_S: f64 = 5.0;
const ALONGSIDE_M: f64 = 5.0;
const LINE_CHARS: usize = 96;

#[derive(Deserialize)]
pub struct Event {
    pub id: String,
    pub text: String,
    kind: String,
}

#[derive(Deserialize)]
struct Recap {
    summary: String,
    events: Vec<Event>,
}

#[derive(Deserialize)]
struct Place {
    pos: u32,
    car: String,
    name: String,
    gap: Option<f64>,
}

#[derive(Deserialize)]
struct Pair {
    focus_car: String,
    driver: String,
    relation: String,
    other_car: String,
    other_driver: String,
    distance_m: f64,
}

#[derive(Deserialize)]
struct Remark {
    username: String,
    message: String,
}

#[derive(Deserialize)]
struct Proposal {
    action: String,
    reason: String,
}

#[derive(Deserialize)]
struct Clause {
    clause: String,
    title: String,
}

/// Whether the daemon has read the race up to now, and its chat and rulebook.
pub fn is_ready(client: &mut Client) -> anyhow::Result<bool> {
    let snapshot = client.call("get_live_snapshot", json!({}))?;
    let found = client.call("search_corpus", json!({"query": "penalty"}))?;
    let has = |scope: &str| found["hit_counts"][scope].as_u64() > Some(0);
    let as_of: Option<Time> = part(&snapshot, "as_of")?;
    let is_live = as_of.is_some_and(|as_of| Time::now().seconds_since(as_of) < MAX_LAG_S);
    Ok(is_live && has("chat") && has("rules"))
}

pub fn latest_events(client: &mut Client) -> anyhow::Result<Vec<Event>> {
    let arguments = json!({"window_s": LATEST_S, "limit": 500});
    part(&client.call("summarize_recent_events", arguments)?, "events")
}

pub fn ask_around(client: &mut Client, out: &mut impl Write) -> anyhow::Result<()> {
    let mut tour = Tour { client, out };
    tour.standings()?;
    tour.battle()?;
    let recap = tour.recap()?;
    tour.chat()?;
    let contact = recap.events.iter().rfind(|event| event.kind == "contact");
    tour.penalty(contact.context("the simulated race had a contact, but the daemon saw none")?)
}

struct Tour<'a, W> {
    client: &'a mut Client,
    out: &'a mut W,
}

impl<W: Write> Tour<'_, W> {
    fn standings(&mut self) -> anyhow::Result<()> {
        let answer = self.ask("Who is leading?", "get_live_snapshot", json!({}))?;
        for Place { pos, car, name, gap } in part::<Vec<_>>(&answer, "leaderboard")?.iter().take(3)
        {
            let gap = gap.filter(|_| *pos > 1).map(|gap| format!(", +{gap:.1} s"));
            self.say(&format!("P{pos} #{car} {name}{}", gap.unwrap_or_default()))?;
        }
        Ok(())
    }

    fn battle(&mut self) -> anyhow::Result<()> {
        let arguments = json!({"for_position_only": true, "max_distance_m": 200});
        let answer = self.ask("Where is the closest fight?", "get_current_battle", arguments)?;
        for pair in part::<Vec<Pair>>(&answer, "pairs")? {
            let Pair { focus_car, driver, other_car, other_driver, .. } = &pair;
            let place = match pair.distance_m < ALONGSIDE_M {
                true => "alongside".into(),
                false => format!("{:.0} m {}", pair.distance_m, pair.relation),
            };
            self.say(&format!("#{focus_car} {driver} has #{other_car} {other_driver} {place}."))?;
        }
        Ok(())
    }

    fn recap(&mut self) -> anyhow::Result<Recap> {
        let arguments = json!({"window_s": WHOLE_RACE_S, "limit": 500});
        let answer = self.ask("What did I miss?", "summarize_recent_events", arguments)?;
        let recap: Recap = serde_json::from_value(answer)?;
        self.say(&recap.summary)?;
        Ok(recap)
    }

    fn chat(&mut self) -> anyhow::Result<()> {
        let arguments = json!({"query": "penalties", "limit": 30});
        let answer = self.ask("Is chat talking about penalties?", "search_chat", arguments)?;
        let mut remarks: Vec<Remark> = part(&answer, "results")?;
        remarks.dedup_by(|a, b| a.message == b.message);
        for Remark { username, message } in remarks {
            self.say(&format!("{username}: {message}"))?;
        }
        Ok(())
    }

    fn penalty(&mut self, contact: &Event) -> anyhow::Result<()> {
        let arguments = json!({"event_id": contact.id});
        let answer = self.ask("Is that contact a penalty?", "propose_penalty", arguments)?;
        let Proposal { action, reason } = part(&answer, "proposal")?;
        self.say(&format!("{action}: {reason}"))?;
        for (list, label) in [("clauses", "Conduct"), ("sanctions", "Sanction")] {
            if let Some(Clause { clause, title }) = part::<Vec<_>>(&answer, list)?.first() {
                self.say(&format!("{label}: {clause} {title}"))?;
            }
        }
        Ok(())
    }

    fn ask(&mut self, question: &str, tool: &str, arguments: Value) -> anyhow::Result<Value> {
        writeln!(self.out, "\n{question}  ({tool})")?;
        Ok(self.client.call(tool, arguments)?)
    }

    /// Indented, and wrapped between words.
    fn say(&mut self, text: &str) -> anyhow::Result<()> {
        let mut line = String::new();
        for word in text.split(' ') {
            if line.chars().count() + word.chars().count() > LINE_CHARS {
                writeln!(self.out, " {}", std::mem::take(&mut line))?;
            }
            line.extend([" ", word]);
        }
        Ok(writeln!(self.out, " {line}")?)
    }
}

fn part<T: DeserializeOwned>(answer: &Value, key: &str) -> anyhow::Result<T> {
    T::deserialize(&answer[key]).with_context(|| format!("the daemon's `{key}` is unexpected"))
}
