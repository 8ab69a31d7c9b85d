//! The comments of a Twitch video, as TwitchDownloader saves them.

use serde::Deserialize;
use serde_json::value::RawValue;

use super::Outcome;
use super::json::{self, Text};
use super::sink::{Said, Sink};
use crate::time::Time;

/// Offsets are whole seconds, and chat reaches the video a little unevenly.
const OFFSET_SLACK_S: f64 = 5.0;

#[derive(Deserialize)]
pub struct Comment<'a> {
    #[serde(rename = "_id")]
    id: Option<String>,
    created_at: String,
    content_offset_seconds: f64,
    /// Null once the account is deleted.
    #[serde(borrow)]
    commenter: Option<Commenter<'a>>,
    message: Body<'a>,
    /// `chat`, or `comment` for one that was added to the video afterwards.
    source: Option<String>,
    state: Option<String>,
}

#[derive(Default, Deserialize)]
struct Commenter<'a> {
    #[serde(rename = "_id", borrow)]
    id: Option<&'a RawValue>,
    name: Option<Text<'a>>,
    display_name: Option<Text<'a>>,
}

#[derive(Deserialize)]
struct Body<'a> {
    #[serde(borrow)]
    body: Text<'a>,
}

impl Comment<'_> {
    pub fn read(mut self, sink: &mut Sink) -> Outcome {
        let at = self.time(sink)?;
        let commenter = self.commenter.take().unwrap_or_default();
        sink.message(Said {
            id: self.id.as_deref(),
            display_name: commenter.display_name.as_deref(),
            login: commenter.name.as_deref(),
            author_id: commenter.id.and_then(json::scalar).as_deref(),
            text: &self.message.body,
            at,
            ..Said::default()
        });
        if let (Some(id), Some("deleted")) = (&self.id, self.state.as_deref()) {
            sink.deletion(id);
        }
        Ok(())
    }

    /// In a highlight, `created_at` is when the comments were copied, all within seconds. A video
    /// cannot run ahead of the clock, so where it seems to, its offset gives the time.
    fn time(&self, sink: &mut Sink) -> Outcome<Time> {
        let (stated, offset_s) = (sink.time(&self.created_at)?, self.content_offset_seconds);
        if self.source.as_deref() == Some("comment") {
            return Ok(stated);
        }
        let start = sink.context.video_start.get_or_insert(stated.plus_seconds(-offset_s));
        let by_offset = start.plus_seconds(offset_s);
        Ok(if by_offset.seconds_since(stated) > OFFSET_SLACK_S { by_offset } else { stated })
    }
}
