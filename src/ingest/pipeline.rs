//! The writer, the loaders and the queue: gives files their turns, one transaction each.

use std::collections::{HashMap, HashSet};
use std::io::{self, ErrorKind};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::Context;

use super::loaders::{self, LoadError, Loader, Next, Release};
use super::queue::{Lane, Queue};
use super::scan::{self, Place};
use super::turn::{Opened, Outcome, Terms, Turn};
use super::{Backlog, derive};
use crate::config::{Config, Folder};
use crate::formats::Problem;
use crate::store::{self, Changes, FileRow, Lock, Stat, Tx, Writer};

/// Large turns load fastest; small ones keep a live file from waiting.
const LARGE_TURN_BYTES: u64 = 16 << 20;
const SMALL_TURN_BYTES: u64 = 256 << 10;
/// Turns stay small for this long after a live file had one.
const LIVE_SPELL: Duration = Duration::from_secs(10);
/// A file that is quiet for this long counts as settled.
const SETTLING_TIME: Duration = Duration::from_secs(2);
const REWRITE_PAUSE: Duration = Duration::from_millis(50);

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Once,
    Watching,
}

/// What a scan compares a file with.
#[derive(Default)]
struct Seen {
    /// As it was when last caught up; `None` if it needs a turn whatever it looks like.
    stat: Option<Stat>,
    read_bytes: u64,
    /// When this process last saw it with another size or date, and with which.
    changed: Option<(Instant, Stat)>,
    /// It has been caught up since this process started.
    followed: bool,
    /// Why it could not be read, so that trying again writes nothing while that holds.
    failure: Option<String>,
}

/// What one turn did.
pub struct Step {
    pub place: Place,
    pub bytes_read: u64,
    pub troubled: bool,
    /// Files that are to be read again from their starts, so that their problems no longer stand.
    pub rewound: Vec<Place>,
    pub new_problems: Vec<Problem>,
    /// `None` if nothing was written.
    pub changes: Option<Changes>,
}

pub struct Pipeline {
    pub config: Config,
    pub writer: Writer,
    pub queue: Queue,
    mode: Mode,
    loaders: HashMap<Folder, Box<dyn Loader>>,
    seen: HashMap<Place, Seen>,
    last_live: Option<Instant>,
    outside_revision: i64,
    /// Declared last, so that it outlives the connection.
    _lock: Lock,
}

impl Pipeline {
    pub fn open(config: &Config, mode: Mode) -> anyhow::Result<Self> {
        let folders = Folder::ALL.map(|folder| config.folder(folder));
        for folder in config.db.parent().into_iter().chain(folders) {
            // A link to a share that is away exists, and a scan will say what is wrong with it.
            if folder.symlink_metadata().is_err() {
                std::fs::create_dir_all(folder)
                    .with_context(|| format!("cannot create {}", folder.display()))?;
            }
        }
        let lock = Lock::take(&config.db)?;
        let writer = Writer::open(&config.db)?;
        let files = store::Reader::open(&config.db)?.read(|db| db.present_files())?;
        Ok(Self {
            config: config.clone(),
            writer,
            queue: Queue::default(),
            mode,
            loaders: loaders::all(config).into_iter().collect(),
            seen: files.iter().map(|row| (place_of(row), Seen::from(row))).collect(),
            last_live: None,
            outside_revision: 0,
            _lock: lock,
        })
    }

    /// Queues what is new, changed or gone in a folder. If the folder itself cannot be listed,
    /// nothing is taken to be gone.
    pub fn scan(&mut self, folder: Folder, lane: Lane) -> Result<Backlog, scan::Unlisted> {
        let listed = scan::list(folder, &self.config)?;
        let there: HashSet<_> = listed.iter().map(|(place, _)| place).collect();
        // The gone come first, so that a renamed file finds its cursor free.
        for place in
            self.seen.keys().filter(|place| place.folder == folder && !there.contains(place))
        {
            self.queue.push(place.clone(), lane);
        }
        let mut backlog = Backlog::default();
        for (place, stat) in listed {
            let seen = self.seen.entry(place.clone()).or_default();
            if stat.is_none() || stat != seen.stat {
                if seen.failure.is_none() {
                    backlog.add(stat.map_or(0, |stat| stat.size.saturating_sub(seen.read_bytes)));
                }
                let moved = seen.changed.map(|(_, last)| last) != stat || seen.failure.is_some();
                match lane {
                    Lane::Backlog => self.queue.push(place, lane),
                    _ if moved || stat.is_none() => self.hint(place),
                    _ => {}
                }
            } else {
                seen.followed = true;
            }
        }
        Ok(backlog)
    }

    pub fn knows(&self, place: &Place) -> bool {
        self.seen.contains_key(place)
    }

    /// The file may have changed.
    pub fn hint(&mut self, place: Place) {
        let followed = self.seen.get(&place).is_some_and(|seen| seen.followed);
        self.queue.push(place, if followed { Lane::Live } else { Lane::Fresh });
    }

    /// Hints the file if its size or date has changed.
    pub fn poll(&mut self, place: &Place) {
        let last = self.seen.get(place).and_then(|seen| seen.changed).map(|(_, stat)| stat);
        if scan::stat(&place.path) != last {
            self.hint(place.clone());
        }
    }

    /// Has the files under `path` read again. Call it when caught up: only a file that is known
    /// to hold what its cursor says can give its rows back.
    pub fn rebuild(&mut self, path: Option<&Path>) -> store::Result<usize> {
        let readable =
            |row: &FileRow| self.seen.get(&place_of(row)).is_some_and(|seen| seen.followed);
        let mut files = self.writer.write(|tx| tx.present_files())?;
        files.retain(|row| {
            readable(row) && path.is_none_or(|path| Path::new(&row.path).starts_with(path))
        });
        self.transact(|tx, loaders, _| {
            for row in &files {
                if let Some(loader) = loaders.get_mut(&row.folder) {
                    loader.release(tx, row.id, Release::Rebuild)?;
                    tx.rewind_file(row.id, loader.version(), None)?;
                }
            }
            Ok::<_, store::Error>(())
        })?;
        self.seen.extend(files.iter().map(|row| (place_of(row), Seen::default())));
        Ok(files.len())
    }

    /// Gives the next file its turn. After an error, which is the database's, it is queued again.
    pub fn step(&mut self) -> store::Result<Option<Step>> {
        let Some((place, lane)) = self.queue.pop() else { return Ok(None) };
        let mut step = Step {
            place,
            bytes_read: 0,
            troubled: false,
            rewound: Vec::new(),
            new_problems: Vec::new(),
            changes: None,
        };
        let result = self.attempt(&mut step, lane).or_else(|error| self.recover(&mut step, error));
        match result {
            Ok(()) => Ok(Some(step)),
            Err(error) => {
                self.queue.push(step.place, lane);
                Err(error)
            }
        }
    }

    fn attempt(&mut self, step: &mut Step, lane: Lane) -> Result<(), LoadError> {
        let place = step.place.clone();
        if !self.loaders.contains_key(&place.folder) {
            return Ok(());
        }
        if Place::of(&place.path, &self.config).as_ref() != Some(&place) {
            return Ok(self.vacate(step)?);
        }
        let opened = Opened::at(&place)?;
        let changed = self.seen.get(&place).and_then(|seen| seen.changed);
        let changed = changed
            .filter(|(_, stat)| *stat == opened.stat)
            .unwrap_or((Instant::now(), opened.stat));
        if opened.is_media(&place)? {
            self.vacate(step)?;
            self.seen.insert(place, Seen { stat: Some(opened.stat), ..Seen::default() });
            return Ok(());
        }
        let settled = self.mode == Mode::Once || changed.0.elapsed() >= SETTLING_TIME;
        let followed = self.seen.get(&place).is_some_and(|seen| seen.followed);
        let budget_bytes = self.budget(lane);
        let terms =
            Terms { budget_bytes, followed: followed && self.mode == Mode::Watching, settled };
        let outcome = self.in_turn(step, |turn| {
            catch_unwind(AssertUnwindSafe(|| turn.take(&opened, terms))).unwrap_or_else(|_| {
                Err(io::Error::other("racelog's reader failed on it; please report this").into())
            })
        })?;
        self.seen.insert(place, Seen { changed: Some(changed), ..Seen::after(&outcome.row) });
        self.schedule(step, outcome, lane, settled);
        Ok(())
    }

    fn budget(&mut self, lane: Lane) -> u64 {
        if lane == Lane::Live {
            self.last_live = Some(Instant::now());
        }
        let live = self.last_live.is_some_and(|at| at.elapsed() < LIVE_SPELL);
        let hurried = self.mode == Mode::Watching && (live || lane == Lane::Fresh);
        if hurried { SMALL_TURN_BYTES } else { LARGE_TURN_BYTES }
    }

    fn schedule(&mut self, step: &mut Step, outcome: Outcome, lane: Lane, settled: bool) {
        let (place, row) = (step.place.clone(), outcome.row);
        (step.bytes_read, step.troubled) = (outcome.bytes_read, outcome.troubled);
        step.new_problems = outcome.new_problems;
        match outcome.next {
            Next::Retry(delay) => self.queue.push_later(place, delay),
            _ if !row.caught_up && lane == Lane::Fresh => self.queue.push(place, Lane::Backlog),
            _ if !row.caught_up => self.queue.push_first(place),
            _ if !settled && row.cursor.offset < row.stat.size => {
                self.queue.push_later(place, SETTLING_TIME)
            }
            _ => {}
        }
        for earlier in outcome.first.iter().rev() {
            step.rewound.extend((earlier.cursor.offset == 0).then(|| place_of(earlier)));
            self.seen.insert(place_of(earlier), Seen::from(earlier));
            self.queue.push_first(place_of(earlier));
        }
    }

    /// Turns a failed turn into a problem row, unless the database is at fault.
    fn recover(&mut self, step: &mut Step, error: LoadError) -> store::Result<()> {
        let path = &step.place.path;
        let message = match error {
            LoadError::Store(error) if error.is_outage() => return Err(error),
            LoadError::Store(error) => format!("its records cannot be stored: {error}"),
            LoadError::Read(error) => match error.kind() {
                // It was rewritten during its turn.
                ErrorKind::UnexpectedEof if self.changed_since_tried(&step.place) => {
                    self.queue.push_later(step.place.clone(), REWRITE_PAUSE);
                    return Ok(());
                }
                ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::IsADirectory
                    if !path.is_symlink() =>
                {
                    return self.vacate_unless_folder_is_away(step);
                }
                ErrorKind::NotFound => "the link leads nowhere; mend or remove it".into(),
                ErrorKind::IsADirectory => "the link makes a loop; remove it".into(),
                ErrorKind::PermissionDenied => {
                    "permission denied; let the user that racelog runs as read it".into()
                }
                _ => format!("cannot be read: {error}"),
            },
        };
        step.troubled = true;
        if self.seen.get(&step.place).and_then(|seen| seen.failure.as_ref()) != Some(&message) {
            step.new_problems = self.in_turn(step, |turn| turn.fail(message.clone()))?;
            self.seen
                .insert(step.place.clone(), Seen { failure: Some(message), ..Seen::default() });
        }
        Ok(())
    }

    fn changed_since_tried(&mut self, place: &Place) -> bool {
        let seen = self.seen.entry(place.clone()).or_default();
        let stat = scan::stat(&place.path).unwrap_or_default();
        seen.changed.replace((Instant::now(), stat)).is_none_or(|(_, last)| last != stat)
    }

    fn vacate_unless_folder_is_away(&mut self, step: &mut Step) -> store::Result<()> {
        if self.config.folder(step.place.folder).is_dir() { self.vacate(step) } else { Ok(()) }
    }

    fn vacate(&mut self, step: &mut Step) -> store::Result<()> {
        if self.seen.contains_key(&step.place) {
            self.in_turn(step, |turn| turn.vacate())?;
            self.seen.remove(&step.place);
        }
        Ok(())
    }

    fn in_turn<T, E: From<store::Error>>(
        &mut self,
        step: &mut Step,
        work: impl FnOnce(&mut Turn) -> Result<T, E>,
    ) -> Result<T, E> {
        let place = &step.place;
        let (value, changes) = self.transact(|tx, loaders, config| {
            let loader =
                loaders.get_mut(&place.folder).expect("every folder has a loader").as_mut();
            work(&mut Turn { tx, loader, config, place })
        })?;
        step.changes = Some(changes);
        Ok(value)
    }

    fn transact<T, E: From<store::Error>>(
        &mut self,
        work: impl FnOnce(&Tx, &mut HashMap<Folder, Box<dyn Loader>>, &Config) -> Result<T, E>,
    ) -> Result<(T, Changes), E> {
        let Self { writer, loaders, config, outside_revision, .. } = self;
        let result = writer.write(|tx| {
            let revision = tx.outside_revision()?;
            if std::mem::replace(outside_revision, revision) != revision {
                loaders.values_mut().for_each(|loader| loader.forget());
            }
            let value = work(tx, loaders, config)?;
            derive::update(tx, config)?;
            Ok((value, tx.changes()))
        });
        if result.is_err() {
            loaders.values_mut().for_each(|loader| loader.forget());
        }
        result
    }
}

impl Seen {
    fn after(row: &FileRow) -> Self {
        let (stat, followed) = (row.caught_up.then_some(row.stat), row.caught_up);
        Self { stat, followed, read_bytes: row.cursor.offset, ..Self::default() }
    }
}

/// A file with unread bytes gets a turn at start: a setting or the parser may have changed.
impl From<&FileRow> for Seen {
    fn from(row: &FileRow) -> Self {
        let finished = row.caught_up && row.cursor.offset >= row.stat.size;
        Self {
            stat: finished.then_some(row.stat),
            read_bytes: row.cursor.offset,
            ..Self::default()
        }
    }
}

fn place_of(row: &FileRow) -> Place {
    Place { folder: row.folder, path: row.path.clone().into() }
}
