//! The simulated viewers: steady chatter, and a rush of it when something happens.

use rand::RngExt;
use rand::seq::IndexedRandom;

use super::car::Car;
use super::race::{Incident, Mishap};
use super::{Dice, Plan};

/// In these lines `{car}` and `{other}` are car numbers, and `{name}` drives the first.
const CHATTER: &[&str] = &[
    "evening all 👋",
    "go #{car} go!",
    "{name} is flying today",
    "how far back is the {car}?",
    "has #{car} stopped yet?",
    "{name} is saving fuel, I'm sure of it",
    "the prototypes are carving through traffic",
    "can we get an onboard with {name}?",
    "tyres must be gone on the {car}",
    "who has the fastest lap?",
    "vamos {name}!",
    "{name} がんばれ！",
    "that {car} livery 😍",
    "what's the rule on blue flags here?",
    "undercut is going to be strong",
    "first time watching, this is great",
];
const AFTER_CONTACT: &[&str] = &[
    "#{other} just punted #{car}!",
    "that has to be a penalty for the {other}",
    "dive bomb 💀",
    "racing incident, {name} closed the door",
    "stewards will look at that one",
    "poor {name}",
    "no penalty, there was a gap",
    "replay please!!",
];
const AFTER_CRASH: &[&str] = &[
    "{name} is in the wall!",
    "nooo not the {car}",
    "that's a tow",
    "full course yellow incoming",
    "huge crash 😱",
    "race over for #{car}?",
];
const HANDLE_WORDS: &[&str] =
    &["apex", "kerb", "slipstream", "latebraker", "pitwall", "gravel", "paddock", "hairpin"];
const HANDLES_PER_WORD: u32 = 500;
/// When the rush begins and ends, counted from the incident.
const REACTION_S: std::ops::Range<f64> = 3.0..16.0;
const REACTION_FACTOR: f64 = 6.0;
const MIN_REACTIONS_PER_S: f64 = 5.0;

pub struct Remark {
    pub serial: u64,
    pub at_s: f64,
    pub username: String,
    pub text: String,
}

pub struct Crowd {
    chatter_per_s: f64,
    next_chatter_s: f64,
    reaction: Option<Reaction>,
    messages: u64,
    dice: Dice,
}

struct Reaction {
    incident: Incident,
    lines: &'static [&'static str],
    next_s: f64,
    until_s: f64,
}

impl Crowd {
    pub fn new(plan: &Plan, mut dice: Dice) -> Self {
        let chatter_per_s = f64::from(plan.chat_per_minute) / 60.0;
        let next_chatter_s = pause_s(chatter_per_s, &mut dice);
        Self { chatter_per_s, next_chatter_s, reaction: None, messages: 0, dice }
    }

    pub fn messages(&self) -> u64 {
        self.messages
    }

    pub fn witness(&mut self, incident: Incident, now_s: f64) {
        let lines = match incident.mishap {
            Mishap::Contact => AFTER_CONTACT,
            Mishap::Crash => AFTER_CRASH,
            Mishap::Spin => return,
        };
        let (next_s, until_s) = (now_s + REACTION_S.start, now_s + REACTION_S.end);
        self.reaction = Some(Reaction { incident, lines, next_s, until_s });
    }

    /// The earliest message not yet written, if it was typed by `now_s`.
    pub fn next_remark(&mut self, now_s: f64, cars: &[Car]) -> Option<Remark> {
        self.reaction.take_if(|reaction| reaction.next_s > reaction.until_s);
        let (at_s, lines, car, other) = match &mut self.reaction {
            Some(reaction) if reaction.next_s <= now_s.min(self.next_chatter_s) => {
                let (at_s, Incident { victim, other, .. }) = (reaction.next_s, reaction.incident);
                let per_s = (self.chatter_per_s * REACTION_FACTOR).max(MIN_REACTIONS_PER_S);
                reaction.next_s += pause_s(per_s, &mut self.dice);
                (at_s, reaction.lines, cars.iter().find(|car| car.entry.number == victim)?, other)
            }
            _ if self.next_chatter_s <= now_s => {
                let at_s = self.next_chatter_s;
                self.next_chatter_s += pause_s(self.chatter_per_s, &mut self.dice);
                let car = cars.choose(&mut self.dice)?;
                (at_s, CHATTER, car, car.entry.number)
            }
            _ => return None,
        };
        let text = (lines.choose(&mut self.dice)?)
            .replace("{car}", &car.entry.number.to_string())
            .replace("{other}", &other.to_string())
            .replace("{name}", &car.entry.drivers[0]);
        let word = HANDLE_WORDS.choose(&mut self.dice)?;
        let username = format!("{word}{}", self.dice.random_range(0..HANDLES_PER_WORD));
        self.messages += 1;
        Some(Remark { serial: self.messages, at_s, username, text })
    }
}

/// The wait between independent messages is exponential. At a rate of zero it is endless.
fn pause_s(per_s: f64, dice: &mut Dice) -> f64 {
    -dice.random_range(f64::EPSILON..1.0).ln() / per_s
}
