//! Runs of chat at several times the recent rate.
//!
//! A burst depends only on the counts within a fixed reach of it, so searching around each change
//! gives the same bursts as searching everything once. While chat arrives in order, a burst's
//! start is final as soon as the burst is found.

use super::{Event, EventKind, Facts};
use crate::time::{Span, Time};

const WINDOW_S: i64 = 10;
const MIN_MESSAGES: u64 = 20;
const RATE_FACTOR: f64 = 3.0;
/// The recent rate is taken over this long, or since chat began if that is later.
const RECENT_S: i64 = 180;
const MIN_RECENT_S: i64 = 30;
/// With no chat before it, a rush may be only the recorder starting. What follows tells.
const AFTERMATH_S: std::ops::Range<i64> = 30..90;
/// Busy windows that start this close together are one run.
const MAX_LULL_S: i64 = 20;
/// A longer run is still one burst, but only this much of it is counted.
const MAX_COUNTED_S: i64 = 60;

const REACH_BACK_S: f64 = (WINDOW_S + MAX_LULL_S + RECENT_S + 1) as f64;
const REACH_AHEAD_S: f64 = (MAX_COUNTED_S + AFTERMATH_S.end + 1) as f64;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Burst {
    /// By chat's clock.
    pub start: Time,
    seconds: i64,
    messages: u64,
    usual_per_s: f64,
}

impl Burst {
    /// Where the bursts start that a change within `changed` can make, alter or undo.
    pub fn affected_by(changed: Span) -> Span {
        Span::new(
            changed.start.plus_seconds(-REACH_AHEAD_S),
            changed.end.plus_seconds(REACH_BACK_S),
        )
    }

    /// The chat that decides which bursts start within `starts`.
    pub fn evidence_for(starts: Span) -> Span {
        Span::new(starts.start.plus_seconds(-REACH_BACK_S), starts.end.plus_seconds(REACH_AHEAD_S))
    }

    /// The bursts that start within `starts`, from the messages in each second that has any.
    /// Silence after `known_until` may only mean that its time has not come.
    pub fn find(per_second: &[(Time, u32)], starts: Span, known_until: Time) -> Vec<Self> {
        let counts = Counts::new(per_second, second_of(known_until));
        let busy: Vec<Window> =
            counts.seconds.iter().filter_map(|&s| counts.busy_window(s)).collect();
        (busy.chunk_by(|earlier, later| later.start - earlier.start <= MAX_LULL_S))
            .filter_map(|run| counts.measure(run))
            .filter(|burst| starts.contains(burst.start))
            .collect()
    }

    /// `at` is when the race showed what the viewers were reacting to.
    pub fn event(&self, at: Time) -> Event {
        let facts = Facts {
            messages: Some(self.messages),
            burst_s: Some(self.seconds as f64),
            usual_messages_per_minute: Some((self.usual_per_s * 60.0).round()),
            ..Facts::default()
        };
        Event::new(EventKind::ChatBurst, at.into(), None, Vec::new(), facts)
    }
}

fn second_of(time: Time) -> i64 {
    time.millis() / 1000
}

/// [`WINDOW_S`] of chat at a burst's rate.
struct Window {
    start: i64,
    usual_per_s: f64,
}

struct Counts {
    seconds: Vec<i64>,
    /// `before[n]` is the number of messages before `seconds[n]`. The last is the total.
    before: Vec<u64>,
    known_until: i64,
}

impl Counts {
    fn new(per_second: &[(Time, u32)], known_until: i64) -> Self {
        let running = per_second.iter().scan(0, |total, &(_, count)| {
            *total += u64::from(count);
            Some(*total)
        });
        Self {
            seconds: per_second.iter().map(|&(time, _)| second_of(time)).collect(),
            before: std::iter::once(0).chain(running).collect(),
            known_until,
        }
    }

    fn index_of(&self, second: i64) -> usize {
        self.seconds.partition_point(|&earlier| earlier < second)
    }

    /// The messages from `start` up to but not including `end`.
    fn between(&self, start: i64, end: i64) -> u64 {
        self.before[self.index_of(end)] - self.before[self.index_of(start)]
    }

    fn rate(&self, start: i64, end: i64) -> f64 {
        self.between(start, end) as f64 / (end - start) as f64
    }

    fn busy_window(&self, start: i64) -> Option<Window> {
        let end = start + WINDOW_S;
        if self.between(start, end) < MIN_MESSAGES {
            return None;
        }
        let first_recent = *self.seconds.get(self.index_of(start - RECENT_S))?;
        let usual_per_s = if start - first_recent >= MIN_RECENT_S {
            self.rate(first_recent, start)
        } else if start + AFTERMATH_S.end <= self.known_until {
            self.rate(start + AFTERMATH_S.start, start + AFTERMATH_S.end)
        } else {
            return None;
        };
        (self.rate(start, end) >= RATE_FACTOR * usual_per_s)
            .then_some(Window { start, usual_per_s })
    }

    /// Trims the ordinary chat from both ends of a run of windows.
    fn measure(&self, run: &[Window]) -> Option<Burst> {
        let Window { start: from, usual_per_s } = *run.first()?;
        let busy_per_s = (RATE_FACTOR * usual_per_s).max(MIN_MESSAGES as f64 / WINDOW_S as f64);
        let excess =
            |start, end| self.between(start, end) as f64 - busy_per_s * (end - start) as f64;

        let first_end = from + WINDOW_S;
        let start = (from..first_end)
            .rev()
            .max_by(|&a, &b| excess(a, first_end).total_cmp(&excess(b, first_end)))?;
        let last = run.iter().rfind(|window| window.start + WINDOW_S <= from + MAX_COUNTED_S)?;
        let end = (first_end..=last.start + WINDOW_S)
            .max_by(|&a, &b| excess(start, a).total_cmp(&excess(start, b)))?;
        Some(Burst {
            start: Time::from_millis(start * 1000),
            seconds: end - start,
            messages: self.between(start, end),
            usual_per_s,
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const ORIGIN_S: i64 = 1_000_000;

    fn at(second: i64) -> Time {
        Time::from_millis((ORIGIN_S + second) * 1000)
    }

    /// Stretches of so many seconds at so many messages a second.
    fn chat(stretches: &[(usize, u32)]) -> Vec<(Time, u32)> {
        let counts = stretches.iter().flat_map(|&(length, rate)| std::iter::repeat_n(rate, length));
        (0..).map(at).zip(counts).filter(|&(_, count)| count > 0).collect()
    }

    fn everywhere(per_second: &[(Time, u32)], known_until: Time) -> Vec<Burst> {
        Burst::find(per_second, Span::ALL, known_until)
    }

    /// Each burst's start, length and messages.
    fn bursts(stretches: &[(usize, u32)]) -> Vec<(i64, i64, u64)> {
        let end = at(stretches.iter().map(|&(length, _)| length as i64).sum());
        let brief = |b: &Burst| (second_of(b.start) - ORIGIN_S, b.seconds, b.messages);
        everywhere(&chat(stretches), end).iter().map(brief).collect()
    }

    #[test]
    fn a_run_is_one_burst_that_starts_with_the_rise() {
        assert_eq!(bursts(&[(100, 1), (12, 6), (100, 1)]), [(100, 12, 72)]);
        assert_eq!(bursts(&[(100, 1), (10, 9), (5, 1), (10, 9), (50, 1)]), [(100, 25, 185)]);
        assert_eq!(bursts(&[(100, 1), (10, 9), (60, 1), (10, 9)]), [(100, 10, 90), (170, 10, 90)]);
        assert_eq!(bursts(&[(200, 1), (900, 9)]).len(), 1);
    }

    #[test]
    fn a_burst_needs_both_the_rise_and_the_numbers() {
        assert_eq!(bursts(&[(100, 20), (12, 40), (100, 20)]), []);
        assert_eq!(bursts(&[(1, 1), (100, 0), (1, 19), (100, 0)]), []);
        assert_eq!(bursts(&[(1, 1), (100, 0), (1, 20), (100, 0)]).len(), 1);
    }

    #[test]
    fn the_start_of_a_recording_is_no_burst_but_a_rush_out_of_silence_is() {
        assert_eq!(bursts(&[(15, 30)]), []);
        assert_eq!(bursts(&[(600, 30)]), []);
        assert_eq!(bursts(&[(600, 0), (10, 5), (100, 0)]), [(600, 10, 50)]);
    }

    #[test]
    fn the_sentence_gives_the_figures() {
        let found = everywhere(&chat(&[(100, 1), (12, 6)]), at(112));
        let text = "Chat surged to 72 messages in 12 s, against a usual 60 a minute.";
        assert_eq!(found[0].event(at(95)).text, text);
    }

    proptest! {
        #![proptest_config(crate::seeded(200))]

        #[test]
        fn a_change_reaches_no_further_than_is_searched_again(
            stretches in prop::collection::vec(
                (prop::sample::select(vec![1, 4, 11, 25, 70, 200]),
                 prop::sample::select(vec![0, 1, 4, 15, 60])),
                5..25,
            ),
            place: prop::sample::Index,
            count in 1..500_u32,
        ) {
            let mut counts = chat(&[&stretches[..], &[(1, 1)]].concat());
            let mut kept = everywhere(&counts, Time::MAX);
            let changed = place.get_mut(&mut counts);
            changed.1 = count;

            let starts = Burst::affected_by(Span::instant(changed.0));
            let evidence = Burst::evidence_for(starts);
            let near: Vec<_> = counts.iter().copied().filter(|c| evidence.contains(c.0)).collect();
            kept.retain(|burst| !starts.contains(burst.start));
            kept.extend(Burst::find(&near, starts, Time::MAX));
            kept.sort_by_key(|burst| burst.start);
            prop_assert_eq!(kept, everywhere(&counts, Time::MAX));
        }
    }
}
