//! What every chat reader produces.

use std::sync::Arc;

use crate::time::{Span, Time};

#[derive(Clone, Debug, PartialEq)]
pub enum ChatRecord {
    Message(Message),
    /// Hides the message with this id, whether it is read before or after.
    Deletion {
        id: String,
    },
    Ban(Ban),
    QuotedDeletion(QuotedDeletion),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Message {
    /// The platform's id, never a row number. Without one, an id is derived from the time,
    /// author and text, and from how often the file has had the same before.
    pub id: Option<String>,
    /// The name to show.
    pub username: String,
    /// The account's name, where it differs from `username` by more than letter case.
    pub login: Option<String>,
    /// The platform's id for the author, by which a ban may name them.
    pub author_id: Option<String>,
    pub text: String,
    pub at: Time,
    pub channel: Arc<str>,
    /// Of two texts for one id, the one edited last stands, else the one read last.
    pub edited_at: Option<Time>,
    /// From a last row with no line break, which the cursor has not passed. It may be half
    /// written, so it is taken back and read again when the file grows.
    pub provisional: bool,
}

/// Hides what one author said in one channel up to and including `at`.
#[derive(Clone, Debug, PartialEq)]
pub struct Ban {
    /// Matches a message's `author_id`.
    pub author_id: Option<String>,
    /// Matches a message's `username` or `login`, in any letter case.
    pub name: Option<String>,
    pub channel: Arc<str>,
    /// A ban that has no time of its own takes that of the message before it.
    pub at: Time,
}

/// A deletion that has no id to go by, and quotes its message instead. It comes after that
/// message in the same file.
#[derive(Clone, Debug, PartialEq)]
pub struct QuotedDeletion {
    /// Matches a message's `username` or `login`, in any letter case.
    pub name: String,
    pub channel: Arc<str>,
    pub at: Time,
    pub quote: String,
}

impl QuotedDeletion {
    /// When the message may have been sent. Chat scrolls out of a moderator's sight far sooner.
    pub fn span(&self) -> Span {
        Span::new(self.at.plus_seconds(-3600.0), self.at)
    }

    /// A long message is quoted by its start and an ellipsis.
    pub fn quotes(&self, text: &str) -> bool {
        // The cut may have split an emoji.
        let start = self.quote.strip_suffix('…').map(|cut| cut.trim_end_matches(['?', '\u{fffd}']));
        text == self.quote
            || start.is_some_and(|start| !start.is_empty() && text.starts_with(start))
    }
}
