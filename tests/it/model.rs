//! Nothing lost, nothing doubled: random file operations and kills, played against a model.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use rand::rngs::StdRng;
use rand::seq::{IndexedRandom, IteratorRandom};
use rand::{RngExt, SeedableRng};

use crate::harness::{Daemon, Home, eventually, said, seeds};

const STEPS: usize = 120;
const NAMES: [&str; 6] = ["a", "a.1", "b.part", "b", "day2/a", "day2/late/c"];

/// What a file holds. Its last record may be only partly on disk.
#[derive(Clone, Default)]
struct File {
    /// CSV has a header and no ids.
    csv: bool,
    bytes: Vec<u8>,
    /// The text of each record, and where it ends.
    records: Vec<(String, usize)>,
    written: usize,
}

impl File {
    fn new(csv: bool) -> Self {
        Self {
            csv,
            bytes: if csv { b"time,author,text\n".into() } else { Vec::new() },
            ..Self::default()
        }
    }

    fn readable(&self) -> impl Iterator<Item = String> {
        self.records.iter().filter(|(_, end)| *end <= self.written).map(|(text, _)| text.clone())
    }
}

struct World {
    home: Home,
    rng: StdRng,
    daemon: Option<Daemon>,
    files: BTreeMap<&'static str, File>,
    /// Every record that has been readable.
    expected: BTreeSet<String>,
    records: usize,
}

impl World {
    fn step(&mut self) {
        let name = *NAMES.choose(&mut self.rng).unwrap();
        let other = self.files.keys().copied().filter(|other| *other != name).choose(&mut self.rng);
        match (self.rng.random_range(0..14), other) {
            (0, Some(from)) => {
                self.destroy(name);
                fs::rename(self.path(from), self.path(name)).unwrap();
                let moved = self.files.remove(from).unwrap();
                self.files.insert(name, moved);
            }
            (1, Some(from)) => {
                self.destroy(name);
                fs::copy(self.path(from), self.path(name)).unwrap();
                self.files.insert(name, self.files[from].clone());
            }
            (2, Some(gone)) => {
                self.destroy(gone);
                fs::remove_file(self.path(gone)).unwrap();
            }
            (3, Some(truncated)) => {
                self.destroy(truncated);
                fs::write(self.path(truncated), "").unwrap();
                self.grow(truncated);
            }
            (4, Some(replaced)) => {
                // As Syncthing does: a longer copy takes the file's place.
                let copy = self.home.path("chat/.copy");
                fs::copy(self.path(replaced), &copy).unwrap();
                fs::rename(copy, self.path(replaced)).unwrap();
                self.grow(replaced);
            }
            (5, _) => self.daemon = None,
            (6 | 7, _) => _ = self.daemon.get_or_insert_with(|| self.home.serve()),
            _ => self.grow(name),
        }
    }

    fn path(&self, name: &str) -> std::path::PathBuf {
        let path = self.home.path("chat").join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }

    /// Appends some records, and often stops in the middle of one.
    fn grow(&mut self, name: &'static str) {
        let file = self.files.entry(name).or_insert_with(|| File::new(self.rng.random()));
        for _ in 0..*[1, 2, 5, 400].choose(&mut self.rng).unwrap() {
            self.records += 1;
            let (n, text) = (self.records, format!("récord {}", self.records));
            let line = if file.csv {
                format!("{},ann,\"{text}\"\n", 1_773_518_400 + n)
            } else {
                said(n, "ann", &text)
            };
            file.bytes.extend(line.bytes());
            file.records.push((text, file.bytes.len()));
        }
        let held_back = if self.rng.random() { self.rng.random_range(2..20) } else { 0 };
        let end = file.bytes.len() - held_back;
        self.home.append(&format!("chat/{name}"), &file.bytes[file.written..end]);
        file.written = end;
        self.expected.extend(file.readable());
    }

    /// What is destroyed before racelog can look is lost to any reader, so it gets its look.
    fn destroy(&mut self, name: &str) {
        if self.files.remove(name).is_some() {
            self.settle();
        }
    }

    fn settle(&self) {
        if self.daemon.is_none() {
            self.home.index();
        }
        eventually(|| self.home.count("chat_messages"), self.expected.len());
    }
}

fn play(seed: u64) {
    let mut world = World {
        home: Home::new(),
        rng: StdRng::seed_from_u64(seed),
        daemon: None,
        files: BTreeMap::new(),
        expected: BTreeSet::new(),
        records: 0,
    };
    (0..STEPS).for_each(|_| world.step());
    world.daemon = None;
    world.settle();
    let stored = world.home.sql("SELECT message FROM chat_messages ORDER BY message");
    assert_eq!(stored, Vec::from_iter(world.expected), "seed {seed}");
    assert_eq!(world.home.sql("SELECT * FROM problems"), [""; 0], "seed {seed}");
    world.home.assert_sound();
}

#[test]
fn every_readable_record_is_stored_once() {
    seeds().for_each(play);
}
