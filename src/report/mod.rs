//! One session as a self-contained HTML page.
//!
//! Each section turns the [`Race`] into plain values, and the templates lay those out and escape
//! them. Nothing here writes markup.

mod chart;
mod laps;
mod pace;
mod race;
mod results;
mod summary;
mod timeline;

use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior, context};

pub use race::Race;

const TEMPLATES: [(&str, &str); 4] = [
    ("page.html", include_str!("templates/page.html")),
    ("parts.html", include_str!("templates/parts.html")),
    ("style.css", include_str!("templates/style.css")),
    ("follow.js", include_str!("templates/follow.js")),
];

pub fn render(race: &Race) -> Result<String, minijinja::Error> {
    let mut templates = Environment::new();
    templates.set_undefined_behavior(UndefinedBehavior::Strict);
    for (name, source) in TEMPLATES {
        templates.add_template(name, source)?;
    }
    let page = templates.get_template("page.html")?.render(context! {
        summary => Serde(summary::of(race)),
        results => Serde(results::of(race)),
        positions => Serde(laps::positions(race)),
        gaps => Serde(laps::gaps(race)),
        pace => Serde(pace::of(race)),
        timeline => Serde(timeline::of(race)),
    })?;
    Ok(page
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty())
        .flat_map(|line| [line, "\n"])
        .collect())
}
