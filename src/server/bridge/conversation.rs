//! What the bridge must remember in order to carry a client over to a new daemon.

use std::borrow::Cow;

use super::frames::Frames;
use super::mcp::Mcp;
use crate::server::lines::{self, Line};

/// Lines come with their line breaks. What a method returns is to be passed on.
pub trait Dialect: Send {
    fn for_daemon<'a>(&mut self, line: &'a [u8]) -> Option<Cow<'a, [u8]>>;

    fn for_client<'a>(&mut self, line: &'a [u8]) -> Option<Cow<'a, [u8]>>;

    /// An error line for each request that will now never be answered.
    fn fail_pending(&mut self, why: &str) -> Vec<u8>;

    /// The lines that bring a new daemon to where the last one was.
    fn replay(&mut self) -> Vec<u8>;

    /// The client will say no more, so nothing is to be kept open for it.
    fn end(&mut self) {}
}

/// As for the daemon, the client's first line decides the dialect.
#[derive(Default)]
pub struct Conversation {
    dialect: Option<Box<dyn Dialect>>,
    /// Why the daemon turned the latest connection away, if it did.
    pub refusal: Option<String>,
}

impl Conversation {
    pub fn for_daemon<'a>(&mut self, line: &'a [u8]) -> Option<Cow<'a, [u8]>> {
        let line = lines::content(line)?;
        let choose = || -> Box<dyn Dialect> {
            match crate::server::frames::is_opened_by(&Line::Whole(line.into())) {
                true => Box::<Frames>::default(),
                false => Box::<Mcp>::default(),
            }
        };
        self.dialect.get_or_insert_with(choose).for_daemon(line)
    }

    pub fn for_client<'a>(&mut self, line: &'a [u8]) -> Option<Cow<'a, [u8]>> {
        // It would come again at each attempt, and answers no request in particular.
        self.refusal = (line == *lines::FULL_LINE).then(lines::full_message);
        self.dialect.as_mut().filter(|_| self.refusal.is_none())?.for_client(line)
    }

    pub fn fail_pending(&mut self) -> Vec<u8> {
        let gone = "the racelog daemon is not running; try again once it is back";
        let why = self.refusal.as_deref().unwrap_or(gone);
        self.dialect.as_mut().map(|dialect| dialect.fail_pending(why)).unwrap_or_default()
    }

    pub fn replay(&mut self) -> Vec<u8> {
        self.dialect.as_mut().map(|dialect| dialect.replay()).unwrap_or_default()
    }

    pub fn end(&mut self) {
        self.dialect.iter_mut().for_each(|dialect| dialect.end());
    }
}
