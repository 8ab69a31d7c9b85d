//! Time zones by the names that logs give them.

use jiff::civil::DateTime;
use jiff::tz::{Offset, TimeZone};

/// Each line is a Windows name without its "Standard Time", a tab, and the zone.
const WINDOWS_ZONES: &str = include_str!("windows_zones.tsv");
const WINDOWS_ENDINGS: [&str; 3] = [" Standard Time", " Daylight Time", " Summer Time"];

/// Hours east of UTC. CST and IST are left out, because each means several zones.
const ABBREVIATIONS: [(&[&str], i8); 12] = [
    (&["Z", "UTC", "GMT", "WET", "Coordinated Universal Time"], 0),
    (&["BST", "CET", "MEZ", "WEST", "Mitteleuropäische Zeit"], 1),
    (&["CEST", "EET", "MESZ", "SAST", "Mitteleuropäische Sommerzeit"], 2),
    (&["EEST", "MSK"], 3),
    (&["JST", "KST"], 9),
    (&["AEST"], 10),
    (&["AEDT"], 11),
    (&["EDT"], -4),
    (&["EST", "CDT"], -5),
    (&["MDT"], -6),
    (&["MST", "PDT"], -7),
    (&["PST"], -8),
];

/// The zone meant by an abbreviation, an offset, a Windows name or an IANA name. The `local`
/// zone has the first claim on an abbreviation that it uses at that `moment`.
pub fn named(name: &str, local: &TimeZone, moment: DateTime) -> Option<TimeZone> {
    let is_local = |at| local.to_offset_info(at).abbreviation() == name;
    if local.to_timestamp(moment).is_ok_and(is_local) {
        return Some(local.clone());
    }
    let iana = windows(name).or(name.contains('/').then_some(name));
    match iana {
        Some(iana) => TimeZone::get(iana).ok(),
        None => abbreviation(name).or_else(|| offset(name)).map(TimeZone::fixed),
    }
}

fn windows(name: &str) -> Option<&'static str> {
    let region = WINDOWS_ENDINGS.iter().find_map(|ending| name.strip_suffix(ending))?;
    WINDOWS_ZONES.lines().find_map(|line| line.strip_prefix(region)?.strip_prefix('\t'))
}

fn abbreviation(name: &str) -> Option<Offset> {
    let (_, hours) = ABBREVIATIONS.iter().find(|(names, _)| names.contains(&name))?;
    Offset::from_hours(*hours).ok()
}

/// Such as `+02`, `-0330` or `UTC+5:30`.
fn offset(name: &str) -> Option<Offset> {
    let signed = name.trim_start_matches("UTC").trim_start_matches("GMT").trim_start();
    let digits = signed.strip_prefix(['+', '-'])?.replace(':', "");
    let number = i32::from(digits.parse::<u16>().ok()?);
    let minutes = if digits.len() <= 2 { number * 60 } else { number / 100 * 60 + number % 100 };
    Offset::from_seconds(if signed.starts_with('-') { -60 } else { 60 } * minutes).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_windows_name_leads_to_a_real_zone() {
        for line in WINDOWS_ZONES.lines() {
            let (region, zone) = line.split_once('\t').unwrap();
            let name = format!("{region} Daylight Time");
            let found = named(&name, &TimeZone::UTC, DateTime::default());
            assert_eq!(found.as_ref().and_then(TimeZone::iana_name), Some(zone));
        }
    }
}
