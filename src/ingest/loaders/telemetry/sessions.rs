//! Which of the sim's sessions a record belongs to.

use super::{Reading, remake};
use crate::formats::telemetry::{Mark, SessionInfo};
use crate::store;
use crate::store::race::{SessionKey, Take};
use crate::time::Time;

impl Reading<'_> {
    pub(super) fn frame_session(
        &self,
        info: &SessionInfo,
        session_num: u32,
        mark: Mark,
        session_s: f64,
    ) -> store::Result<Option<SessionKey>> {
        let part = info.part(session_num);
        if info.offline
            && mark.dated
            && let Some(session) =
                self.tx.offline_session(&info.scope, &part, mark.at, session_s)?
        {
            return Ok(Some(session));
        }
        self.sim_session(info, &part, mark)
    }

    /// The session of a subsession, or an offline one that begins with the record at `mark`.
    pub(super) fn sim_session(
        &self,
        info: &SessionInfo,
        part: &str,
        mark: Mark,
    ) -> store::Result<Option<SessionKey>> {
        let scope = &info.scope;
        let id = match (info.offline, mark.dated) {
            (false, _) => format!("{scope}-{part}"),
            (true, true) => format!("{scope}-{part}-{}", mark.at.millis()),
            (true, false) => format!("{scope}-{part}-{:016x}", mark.hash),
        };
        self.session(&id, scope, part, mark.at)
    }

    /// Finds or adds a session. `None` if it was pruned: one that is still there is kept whole.
    pub(super) fn session(
        &self,
        id: &str,
        scope: &str,
        part: &str,
        at: Time,
    ) -> store::Result<Option<SessionKey>> {
        match self.tx.session_key(id)? {
            None if !self.is_pruned(at) => self.tx.add_session(id, scope, part).map(Some),
            found => Ok(found),
        }
    }

    /// What follows a pause looks like a session of its own if it is read first.
    pub(super) fn reclaim_offline_takes(&mut self, take: &Take) -> store::Result<()> {
        for later in self.tx.later_offline_takes(take)?.into_iter().filter(|_| take.dated) {
            if let Some(holder) = remake::take(self.tx, &later, self.file.id)? {
                self.tx.settle_session(later.session, later.span, None)?;
                self.reread.push(holder);
            }
        }
        Ok(())
    }
}
