//! Page headers, footers and numbers, which would otherwise land in the middle of a sentence.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use regex::Regex;

use super::label;
use super::layout::Run;

/// How many lines at the top and at the bottom of a page may be furniture.
const EDGE_LINES: usize = 3;
/// Less than half, because odd and even pages may differ.
const MIN_SHARE_OF_PAGES: f64 = 0.4;

static PAGE_NUMBER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)^page [0-9]+(?: ?(?:of|/) ?[0-9]+)?$").expect("a valid pattern")
});

pub fn without(runs: Vec<Run>) -> Vec<Run> {
    let mut pages_with: HashMap<String, usize> = HashMap::new();
    let mut patterns = Vec::with_capacity(runs.len());
    let mut pages = 0.0;
    for page in runs.chunk_by(|a, b| a.page == b.page) {
        let on_page = edge_patterns(page);
        for pattern in on_page.iter().flatten().collect::<HashSet<_>>() {
            *pages_with.entry(pattern.clone()).or_default() += 1;
        }
        patterns.extend(on_page);
        pages += 1.0;
    }
    let repeats = |pattern: &String| {
        pages_with.get(pattern).is_some_and(|&n| n > 1 && n as f64 >= MIN_SHARE_OF_PAGES * pages)
    };
    let kept = runs.into_iter().zip(patterns).filter(|(run, pattern)| {
        !pattern.as_ref().is_some_and(repeats) && !PAGE_NUMBER.is_match(&run.text)
    });
    kept.map(|(run, _)| run).collect()
}

/// For each run near the top or bottom, its text with the numbers masked.
fn edge_patterns(page: &[Run]) -> Vec<Option<String>> {
    let mut lines: Vec<_> = page.iter().map(|run| run.y).collect();
    lines.sort_by(f64::total_cmp);
    lines.dedup();
    let top = lines.get(EDGE_LINES - 1).copied().unwrap_or(f64::MAX);
    let bottom = lines.iter().nth_back(EDGE_LINES - 1).copied().unwrap_or(f64::MIN);
    // On a page of a few lines, the footer is also among the first.
    let middle = lines.first().zip(lines.last()).map_or(0.0, |(first, last)| first.midpoint(*last));
    let is_top = |y: f64| y <= top && (y < bottom || y <= middle);
    let pattern = |run: &Run| {
        let is_rule =
            label::after_label(&run.text).is_some_and(|r| r.starts_with(char::is_alphabetic));
        let words = run.text.split(|c: char| c.is_ascii_digit()).filter(|part| !part.is_empty());
        let edge = if is_top(run.y) {
            "top"
        } else if run.y >= bottom {
            "bottom"
        } else {
            return None;
        };
        (!is_rule).then(|| format!("{edge} {}", words.collect::<Vec<_>>().join("#")))
    };
    page.iter().map(pattern).collect()
}
