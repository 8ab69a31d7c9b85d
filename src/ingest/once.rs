//! Catching up once, without watching.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::ensure;

use super::pipeline::{Mode, Pipeline};
use super::queue::Lane;
use crate::config::{Config, Folder};
use crate::formats::Problem;

pub enum Progress<'a> {
    /// This many more bytes are to be read.
    Found(u64),
    Read(u64),
    Problem(&'a Path, &'a Problem),
    FolderProblem(String),
}

pub struct Pass<F> {
    pipeline: Pipeline,
    report: F,
    /// The files and folders that had problems.
    pub troubled: HashSet<PathBuf>,
}

impl<F: FnMut(Progress)> Pass<F> {
    pub fn new(config: &Config, report: F) -> anyhow::Result<Self> {
        Ok(Self { pipeline: Pipeline::open(config, Mode::Once)?, report, troubled: HashSet::new() })
    }

    pub fn catch_up(&mut self) -> anyhow::Result<()> {
        for folder in Folder::ALL {
            match self.pipeline.scan(folder, Lane::Backlog) {
                Ok(backlog) => (self.report)(Progress::Found(backlog.bytes)),
                Err(error) => {
                    (self.report)(Progress::FolderProblem(error.to_string()));
                    self.troubled.insert(error.0);
                }
            }
        }
        while let Some(due) = self.pipeline.queue.next_due() {
            std::thread::sleep(due.saturating_duration_since(Instant::now()));
            let Some(step) = self.pipeline.step()? else { continue };
            (self.report)(Progress::Read(step.bytes_read));
            for problem in &step.new_problems {
                (self.report)(Progress::Problem(&step.place.path, problem));
            }
            if step.troubled {
                self.troubled.insert(step.place.path);
            }
            for place in step.rewound {
                self.troubled.remove(&place.path);
            }
        }
        while self.pipeline.merging.is_due() {
            self.pipeline.merging.step(&mut self.pipeline.scribe.writer)?;
        }
        Ok(())
    }

    /// Reads the files under `path`, or all, again. Rows of files that are gone stay.
    pub fn rebuild(&mut self, path: Option<&Path>) -> anyhow::Result<()> {
        self.catch_up()?;
        let files = self.pipeline.rebuild(path)?;
        if let Some(path) = path {
            ensure!(files > 0, "{} is no readable file in a watched folder", path.display());
        }
        self.catch_up()
    }
}
