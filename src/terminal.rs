//! Keeping other people's text from acting on a terminal.

use std::sync::LazyLock;

use regex::Regex;

/// CSI sequences, and the string sequences (OSC and its kin) up to their terminator.
static ESCAPES: LazyLock<Regex> = LazyLock::new(|| {
    let pattern =
        r"(\x1b\[|\x9b)[0-?]*[ -/]*[@-~]|(\x1b[\]PX^_]|\x9d)[^\x07\x1b\x9c]*(\x07|\x1b\\|\x9c)";
    Regex::new(pattern).expect("the pattern is valid")
});

/// The text on one line, without escape sequences, control characters or direction overrides.
pub fn printable(text: &str) -> String {
    let reorders = |c| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let spaced = |c: char| if c.is_whitespace() { ' ' } else { c };
    ESCAPES
        .replace_all(text, "")
        .chars()
        .map(spaced)
        .filter(|&c| !c.is_control() && !reorders(c))
        .collect()
}
