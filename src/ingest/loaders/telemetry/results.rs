//! Official results to the sessions that they are of.

use xxhash_rust::xxh3::xxh3_64;

use super::Reading;
use crate::formats::telemetry::{Classification, Mark};
use crate::race::Source;
use crate::store;
use crate::store::race::{SessionKey, Take};
use crate::time::Span;

impl Reading<'_> {
    pub(super) fn take_results(
        &mut self,
        mark: Mark,
        results: &Classification,
    ) -> store::Result<()> {
        let span = Span::new(mark.at, results.ended.unwrap_or(mark.at).max(mark.at));
        let Some(session) = self.results_session(mark, span, results)? else { return Ok(()) };
        let mut take = Take {
            span,
            dated: mark.dated,
            ordinal: results.ordinal,
            track: results.track.clone(),
            layout: results.layout.clone(),
            session_type: Some(results.session_type.clone()),
            cars: results.placings.len() as u32,
            saved_at: Some(self.modified),
            ..Take::new(session, Source::Results, Some(self.file.id), mark.at)
        };
        if let Some(known) = self.tx.results_take(session)? {
            // JSON knows when the event ended, and so beats CSV. After that, a later download may
            // have the stewards' amendments.
            let merit = |take: &Take| (take.dated, take.span.end > take.span.start, take.saved_at);
            if merit(&known) > merit(&take) {
                return Ok(());
            }
            self.tx.remove_take(&known)?;
        }
        self.tx.save_take(&mut take)?;
        self.tx.put_results(&take, &results.placings)?;
        self.settle(&mut take, span, true)
    }

    /// A renamed CSV file has lost its subsession, and is known by its start and its entrants.
    fn results_session(
        &self,
        mark: Mark,
        span: Span,
        results: &Classification,
    ) -> store::Result<Option<SessionKey>> {
        let part = &results.part;
        let entrant = results
            .placings
            .iter()
            .map(|placing| placing.entry.name.as_str())
            .min()
            .unwrap_or_default();
        let twins = self.tx.same_results(mark.at, part, entrant)?;
        if let Some(subsession) = results.subsession {
            for (anonymous, _) in twins.into_iter().filter(|&(_, anonymous)| anonymous) {
                self.tx.remove_session(anonymous)?;
            }
            return self.session(
                &format!("{subsession}-{part}"),
                &subsession.to_string(),
                part,
                span.end,
            );
        }
        if let Some(&(twin, _)) = twins.first() {
            return Ok(Some(twin));
        }
        let content = if mark.dated {
            xxh3_64(format!("{} {entrant}", mark.at).as_bytes())
        } else {
            mark.hash
        };
        self.session(&format!("results-{content:016x}-{part}"), "results", part, span.end)
    }
}
