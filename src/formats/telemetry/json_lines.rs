//! A file of JSON records, one a line, and the times of those that have none.

use std::io;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::publisher::Subject;
use super::{Mark, Record, Sink, json_record};
use crate::formats::Input;
use crate::time::Time;

const SUBJECTS: usize = Subject::Stint as usize + 1;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Resume {
    /// A line has been read, so the look ahead for a first time has been made.
    begun: bool,
    /// The time of the record before, or at the start that of the first to have one.
    nearest: Option<Time>,
    /// A hash of every record so far.
    chain: u64,
    /// For each subject, the time of its last record and how many came before it at that time.
    ties: [(Time, u32); SUBJECTS],
}

pub fn read(input: &mut Input, resume: &mut Resume, out: Sink) -> io::Result<()> {
    let file = input.file.clone();
    if !resume.begun && file.arrived.is_none() {
        resume.nearest = first_time(input)?;
    }
    input.for_each_line(|line| {
        resume.begun = true;
        let (own_time, mut record) = json_record::parse(line, &file.zone)?;
        resume.nearest = own_time.or(file.arrived).or(resume.nearest);
        resume.chain = xxh3_64_with_seed(line.as_bytes(), resume.chain);
        let at = resume.nearest.unwrap_or(file.modified);
        let mut mark = Mark { at, dated: resume.nearest.is_some(), hash: resume.chain };
        if let Record::Published(published, ordinal) = &mut record {
            let tie = &mut resume.ties[published.subject() as usize];
            *ordinal = if tie.0 == at { tie.1.saturating_add(1) } else { 0 };
            *tie = (at, *ordinal);
            if own_time.is_some() {
                // It is then the same record in any capture that holds it, not only in a copy.
                mark.hash = xxh3_64_with_seed(line.as_bytes(), (*ordinal).into());
            }
        }
        out(mark, record);
        Ok(())
    })
}

/// Looks ahead for the first record with a time.
fn first_time(input: &mut Input) -> io::Result<Option<Time>> {
    let zone = input.file.zone.clone();
    let mut lines = input.lines()?;
    while let Some(line) = lines.next()? {
        if line.text.contains("\"timestamp\"")
            && let Ok((Some(time), _)) = json_record::parse(line.text, &zone)
        {
            return Ok(Some(time));
        }
    }
    Ok(None)
}
