//! The keys of chat rows and of their index. They are part of the storage format.
//!
//! A message's bm25 score hangs on its length and on how often a term occurs in it. Its *shape*
//! bounds both, and is the top of its FTS5 rowid, so matches come roughly best first.

use std::sync::LazyLock;

use crate::time::{Span, Time};

const PLACE_BITS: u32 = 12;
const STAMP_BITS: u32 = 54;
const LAST_STAMP: i64 = (1 << STAMP_BITS) - 1;

/// The rowid of `chat`: a time, and a place among the messages of that millisecond.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Stamp(pub(super) i64);

impl Stamp {
    pub fn first_at(time: Time) -> Self {
        Self(time.millis() << PLACE_BITS)
    }

    pub fn last_at(time: Time) -> Self {
        Self(Self::first_at(time).0 | ((1 << PLACE_BITS) - 1))
    }

    pub fn bounds(span: Span) -> (Self, Self) {
        (Self::first_at(span.start), Self::last_at(span.end))
    }

    pub fn time(self) -> Time {
        Time::from_millis(self.0 >> PLACE_BITS)
    }

    pub(super) fn next(self) -> Self {
        Self(self.0 + 1)
    }
}

/// The rowid of `chat_messages_fts`: by shape, then newest first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key(pub(super) i64);

impl Key {
    pub fn new(shape: Shape, stamp: Stamp) -> Self {
        Self(i64::from(shape.0) << STAMP_BITS | (LAST_STAMP - stamp.0))
    }

    pub fn shape(self) -> Shape {
        Shape((self.0 >> STAMP_BITS) as u16)
    }

    pub fn stamp(self) -> Stamp {
        Stamp(LAST_STAMP - (self.0 & LAST_STAMP))
    }
}

/// A class of messages by length and by the most that any one term occurs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Shape(pub(super) u16);

/// What holds for every message of a shape.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limits {
    pub most_repeats: u32,
    pub fewest_tokens: u32,
    pub most_tokens: u32,
}

const REPEAT_STEPS: [u32; 15] = [1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 16, 24, 32, 64, u32::MAX];
/// Every length up to this has classes of its own.
const EXACT_TOKENS: u32 = 36;
const LONGER_STEPS: [u32; 7] = [40, 48, 64, 96, 128, 256, u32::MAX];

struct Classes {
    /// By shape.
    limits: Vec<Limits>,
    /// Sorted by `(most_tokens, most_repeats)`.
    ladder: Vec<(u32, u32, Shape)>,
}

static CLASSES: LazyLock<Classes> = LazyLock::new(|| {
    let mut limits = Vec::new();
    let mut fewest_tokens = 1;
    for most_tokens in (1..=EXACT_TOKENS).chain(LONGER_STEPS) {
        let repeats =
            REPEAT_STEPS.into_iter().filter(|&step| step < most_tokens).chain([most_tokens]);
        limits.extend(repeats.map(|most_repeats| Limits {
            most_repeats,
            fewest_tokens,
            most_tokens,
        }));
        fewest_tokens = most_tokens.saturating_add(1);
    }
    // The order of bm25 at an average length of six. Any order would be exact; this one is fast.
    let cross = |a: &Limits, b: &Limits| u64::from(a.most_repeats) * u64::from(b.fewest_tokens + 2);
    limits.sort_by(|a, b| cross(b, a).cmp(&cross(a, b)));
    let rung =
        |(limits, shape): (&Limits, u16)| (limits.most_tokens, limits.most_repeats, Shape(shape));
    let mut ladder: Vec<_> = limits.iter().zip(0..).map(rung).collect();
    ladder.sort_unstable();
    Classes { limits, ladder }
});

impl Shape {
    pub fn of(tokens: u32, most_repeats: u32) -> Self {
        let ladder = &CLASSES.ladder;
        let by_length = &ladder[ladder.partition_point(|rung| rung.0 < tokens)..];
        let fitting = by_length.iter().find(|rung| rung.1 >= most_repeats.min(tokens));
        fitting.map_or(Self(0), |rung| rung.2)
    }

    /// This shape and all after it.
    pub fn onwards(self) -> impl Iterator<Item = Self> {
        (self.0..CLASSES.limits.len() as u16).map(Self)
    }

    pub fn limits(self) -> Limits {
        let unknown = Limits { most_repeats: u32::MAX, fewest_tokens: 1, most_tokens: u32::MAX };
        CLASSES.limits.get(usize::from(self.0)).copied().unwrap_or(unknown)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_message_is_within_the_limits_of_its_shape() {
        for tokens in (1..300).chain([5_000_000]) {
            for repeats in (1..=tokens.min(300)).chain([tokens]) {
                let limits = Shape::of(tokens, repeats).limits();
                assert!((limits.fewest_tokens..=limits.most_tokens).contains(&tokens));
                assert!(repeats <= limits.most_repeats);
            }
        }
    }

    #[test]
    fn shapes_fit_their_bits_and_never_change() {
        assert!(CLASSES.limits.len() <= 1 << (63 - STAMP_BITS), "{}", CLASSES.limits.len());
        let listed = format!("{:?}", CLASSES.ladder);
        assert_eq!(xxhash_rust::xxh3::xxh3_64(listed.as_bytes()), 18_064_157_159_853_546_095);
    }
}
