//! `racelog report`.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;

use crate::config::Config;
use crate::report::{self, Race};
use crate::store::Reader;
use crate::terminal::printable;

/// Write a session's report as one self-contained HTML page
#[derive(clap::Args)]
pub struct Report {
    /// An id from `racelog call list_sessions` [default: the newest session]
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// The file to write, or - for standard output
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
}

impl Report {
    pub fn run(self, config: Config) -> anyhow::Result<ExitCode> {
        let race = Reader::open(&config.db)?.read(|db| {
            let session = match &self.session {
                Some(id) => db.session(id)?.with_context(|| {
                    format!("no session has the id {id:?}; `racelog call list_sessions` lists them")
                }),
                None => db.default_session(None)?.context(
                    "there is no session yet; put telemetry in its folder, for `racelog serve` or \
                     `racelog index` to read",
                ),
            }?;
            if self.session.is_none() {
                let (id, start) = (printable(&session.id), session.span.start);
                eprintln!("Reporting on session {id}, from {start}. --session picks another.");
            }
            Race::read(db, session, &config)?.context("nothing is known of that session's cars")
        })?;
        let page = report::render(&race)?;
        if self.output.as_os_str() == "-" {
            io::stdout().write_all(page.as_bytes())?;
        } else {
            std::fs::write(&self.output, page)
                .with_context(|| format!("cannot write {}", self.output.display()))?;
        }
        Ok(ExitCode::SUCCESS)
    }
}
