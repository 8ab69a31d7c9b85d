//! The entry list: fictional drivers, teams and car numbers.

use rand::seq::SliceRandom;

use super::Dice;

const GIVEN_NAMES: [&str; 13] = [
    "Amara",
    "Bruno",
    "Céline",
    "Daan",
    "Emeka",
    "Freya",
    "Goran",
    "Hana",
    "Iker",
    "Jun",
    "Kaisa",
    "Luca",
    "Małgosia",
];
const FAMILY_NAMES: [&str; 21] = [
    "Ashgrove",
    "Brandvold",
    "Castellane",
    "Dunmarrow",
    "Eskildby",
    "Fontarel",
    "Greywick",
    "Halloway",
    "Ishimori",
    "Jarnberg",
    "Kovalenz",
    "Lindqvarn",
    "Montesol",
    "Nørhavn",
    "Okonde",
    "Pellerano",
    "Quillfeld",
    "Ravelli",
    "Sandoz-Lee",
    "Tavernay",
    "Urquiola",
];
const TEAM_WORDS: [&str; 9] =
    ["Apex", "Basalt", "Cobalt", "Driftwood", "Ember", "Foxglove", "Granite", "Heron", "Indigo"];
const TEAM_KINDS: [&str; 7] =
    ["Racing", "Motorsport", "Esports", "Autosport", "Works", "Garage", "Simsport"];
const HIGHEST_NUMBER: u8 = 99;
/// One car in this many is a prototype.
const CARS_PER_PROTOTYPE: u8 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Prototype,
    Gt,
}

impl Class {
    pub fn name(self) -> &'static str {
        match self {
            Self::Prototype => "LMP2",
            Self::Gt => "GT3",
        }
    }

    pub fn typical_lap_s(self) -> f64 {
        match self {
            Self::Prototype => 68.0,
            Self::Gt => 76.0,
        }
    }
}

pub struct Entry {
    /// The car's place in the sim's arrays, and on the grid. The pace car has 0.
    pub slot: u8,
    pub number: u8,
    pub class: Class,
    pub team: String,
    /// The one at the wheel comes first.
    pub drivers: [String; 2],
}

/// Draws `cars` entries in grid order, with no number, team or driver repeated.
pub fn draw(cars: u8, dice: &mut Dice) -> Vec<Entry> {
    let mut numbers: Vec<u8> = (1..=HIGHEST_NUMBER).collect();
    numbers.shuffle(dice);
    let teams = shuffled_pairs(&TEAM_WORDS, &TEAM_KINDS, dice);
    let drivers = shuffled_pairs(&GIVEN_NAMES, &FAMILY_NAMES, dice);
    let (crews, _) = drivers.as_chunks::<2>();
    (1..=cars)
        .zip(numbers)
        .zip(teams.into_iter().zip(crews))
        .map(|((slot, number), (team, crew))| Entry {
            slot,
            number,
            class: if slot <= cars / CARS_PER_PROTOTYPE { Class::Prototype } else { Class::Gt },
            team,
            drivers: crew.clone(),
        })
        .collect()
}

fn shuffled_pairs(firsts: &[&str], seconds: &[&str], dice: &mut Dice) -> Vec<String> {
    let mut pairs: Vec<String> = firsts
        .iter()
        .flat_map(|first| seconds.iter().map(move |second| format!("{first} {second}")))
        .collect();
    pairs.shuffle(dice);
    pairs
}
