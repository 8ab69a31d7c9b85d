//! Scales, ticks and lines.
//!
//! Every coordinate is a percentage of the plot. The page stretches the lines to fit any screen,
//! and sets the labels as HTML so that they keep their size.

use serde::Serialize;

use super::race::Tag;

#[derive(Clone, Copy)]
pub struct Scale {
    pub from: f64,
    pub to: f64,
}

#[derive(Serialize)]
pub struct Tick {
    pub at: f64,
    pub text: String,
}

#[derive(Serialize)]
pub struct Chart {
    pub class: Option<String>,
    pub height_px: usize,
    pub x_ticks: Vec<Tick>,
    pub y_ticks: Vec<Tick>,
    pub lines: Vec<Line>,
}

/// One car's line, as SVG path data.
#[derive(Serialize)]
pub struct Line {
    pub car: Tag,
    pub path: String,
    /// From the end of the line to its label.
    pub lead_out: String,
    pub stops: String,
    /// Where its label stands. `None` if there is no room for one.
    pub label_at: Option<f64>,
}

impl Scale {
    pub fn at(self, value: f64) -> f64 {
        let share = (value - self.from) / (self.to - self.from);
        if share.is_finite() { (share * 10_000.0).round() / 100.0 } else { 0.0 }
    }

    /// At most `most` ticks, at multiples of 1, 2 or 5 times a power of ten, and of `least` at least.
    pub fn ticks(self, most: u32, least: f64, text: impl Fn(f64) -> String) -> Vec<Tick> {
        let wanted = ((self.to - self.from).abs() / f64::from(most)).max(least);
        let power = 10_f64.powf(wanted.log10().floor());
        let step =
            [1.0, 2.0, 5.0].map(|factor| factor * power).into_iter().find(|&step| step >= wanted);
        self.ticks_every(step.unwrap_or(10.0 * power), text)
    }

    pub fn ticks_every(self, step: f64, text: impl Fn(f64) -> String) -> Vec<Tick> {
        const MAX_TICKS: u32 = 100;
        let first = (self.from.min(self.to) / step).ceil();
        let values = (0..MAX_TICKS).map(|n| (first + f64::from(n)) * step);
        let values = values.take_while(|&value| value <= self.from.max(self.to));
        values.map(|value| Tick { at: self.at(value), text: text(value) }).collect()
    }
}

pub type Point = (f64, f64);

pub fn line(points: &[Point]) -> String {
    points
        .iter()
        .enumerate()
        .map(|(n, (x, y))| format!("{}{x} {y}", if n == 0 { 'M' } else { 'L' }))
        .collect()
}

/// Strokes of no length, which round caps make into dots however the plot is stretched.
pub fn dots(points: impl Iterator<Item = Point>) -> String {
    points.map(|(x, y)| format!("M{x} {y}h0")).collect()
}

/// Of values in ascending order.
pub fn quantile(sorted: &[f64], share: f64) -> Option<f64> {
    let place = sorted.len().checked_sub(1)? as f64 * share;
    let (below, above) = (sorted.get(place.floor() as usize)?, sorted.get(place.ceil() as usize)?);
    Some(below + (above - below) * place.fract())
}

/// `4:05`, or `1:04:05`.
pub fn clock(seconds: f64) -> String {
    let seconds = seconds.round() as u64;
    match (seconds / 3600, seconds / 60 % 60, seconds % 60) {
        (0, minutes, seconds) => format!("{minutes}:{seconds:02}"),
        (hours, minutes, seconds) => format!("{hours}:{minutes:02}:{seconds:02}"),
    }
}
