//! Recognising the penalties that a sentence names, and whether it imposes them.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

/// An FTS5 query for the clauses that may name a penalty.
pub const SANCTION_QUERY: &str =
    r#"penalty OR sanction OR warning OR reprimand OR disqualif* OR "drive through""#;
/// A clause that names this many kinds of penalty sets out the choice of them.
const MIN_SCALE_KINDS: usize = 3;

const COUNT: &str = r"(?:\+?[0-9]+(?:\.[0-9]+)?|one|two|three|four|five|six|seven|eight|nine|ten|twelve|fifteen|twenty|thirty|forty|sixty)(?: \([0-9]+\))?";
const SECONDS: &str = r"[ -]?(?:seconds?|secs?|s)\b";
const MONEY: &str =
    r"(?:[€$£] ?[0-9][0-9,.]*[0-9]|[€$£] ?[0-9]|[0-9][0-9,]* ?(?:euros?|dollars?|pounds?|€))";

/// A pattern for each kind of specific penalty. `#` is a count, `%` seconds and `@` a sum of money.
const SPECIFIC: [&str; 11] = [
    r"(?:#% )?stop[ /-]?(?:and|&|n)?[ -]?(?:go|hold)\b(?: time)?(?: penalty)?(?: of #%)?",
    r"(?:drive|pass)[ -]?(?:through|thru) penalty|drive-?(?:through|thru)|\ba drive through\b",
    r"#%(?: time| post-race| race time)* penalty|(?:time )?penalty(?: of| is|:) #%|penali[sz]ed (?:by |with )?#%|#% (?:(?:will be |is |are )?added|time addition)|\+[0-9]+%",
    r"#[ -](?:grid[ -])?(?:place|position|spot)s?(?: grid)? (?:penalty|drop)|(?:grid (?:penalty|drop)|drop(?:s|ped)?) (?:of |by )?# (?:grid )?(?:place|position)s?",
    r"(?:starts? (?:the (?:next )?race )?(?:from|at)|sent to|moved to) the (?:back|rear|pit ?lane)(?: of the (?:grid|field))?|back[ -]of[ -](?:the[ -])?grid (?:penalty|start)|pit ?lane start|end[ -]of[ -](?:the[ -])?(?:longest[ -])?line(?: penalty)?",
    r"# (?:penalty|licen[cs]e) points?|#[ -](?:championship )?points? (?:penalty|deduct(?:ion|ed))|(?:loses?|loss of|deduction of|docked|deducted) # (?:championship )?points?|# strikes?",
    r"#[ -]laps? (?:penalty|deduction)|(?:loses?|docked|penali[sz]ed) # laps?|lap(?: time)?s? (?:will be |is |are )?(?:deleted|invalidated)",
    r"disqualif(?:ied|ications?)|\bdsq\b|\bdq\b|exclusion from the \w+|excluded from the \w+",
    r"(?:#[ -](?:race|round|event|week)|qualifying|race|season|permanent|lifetime)[ -](?:ban|suspension)|(?:banned|suspended) (?:for|from) (?:the )?(?:next |# )?\w+|(?:removed|removal|expelled) from the (?:league|series|championship)",
    r"(?:fined|fine of) @(?: (?:for each|for every|per) [^,.]+)?",
    r"(?:\ba |\ban official |formal |written |: |\| )warning\b|\bbe warned\b|reprimand(?:ed)?\b|black[ -]flagged",
];
/// Kinds that a scale names without an amount.
const UNSPECIFIC: [&str; 5] = [
    "time penalt",
    "warning",
    "points? deduct",
    "suspension|\\bbans?\\b",
    "grid (?:place |position )?(?:penalt|drop)",
];

fn compile(pattern: &str) -> Regex {
    let pattern =
        pattern.replace('#', &format!(r"\b{COUNT}")).replace('%', SECONDS).replace('@', MONEY);
    // ASCII rules for letter case and word edges are many times faster.
    let pattern = pattern.replace(r"\b", r"(?-u:\b)").replace(r"\w", "[a-z]");
    Regex::new(&format!("(?i){pattern}")).expect("a valid pattern")
}

/// One group for each kind.
fn any_of(kinds: impl Iterator<Item = &'static str>) -> Regex {
    compile(&kinds.map(|kind| format!("({kind})")).collect::<Vec<_>>().join("|"))
}

/// The last is an amount that fills a table cell or follows a colon.
static NAMED: LazyLock<Regex> =
    LazyLock::new(|| any_of(SPECIFIC.into_iter().chain([r"[|:] #%(?: \||\.?$)"])));
static KINDS: LazyLock<Regex> = LazyLock::new(|| any_of(SPECIFIC.into_iter().chain(UNSPECIFIC)));
static PENAL: LazyLock<Regex> =
    LazyLock::new(|| compile(r"penal(?:t|i[sz])|sanction|punish|disciplin"));
static IMPOSES: LazyLock<Regex> = LazyLock::new(|| {
    compile(
        r"\b(?:receiv|result|incur|given|issued|impos|appl[iy]|assess|award|carr[yi]|earn|penali[sz]|punish|lead|lose|mean|cost|get|face|serve|will|shall|is\b|are\b)|[:|=→–—]| - ",
    )
});
static DISCRETION: LazyLock<Regex> = LazyLock::new(|| {
    compile(
        r"\b(?:may|might|can|could)\b|discretion|\bup to\b|at least|minimum of|\b(?:typically|normally|usually|generally|guideline|recommended|liable|risks?|eligible|depending)\b|such as|ranging|#(?: or |(?:%)?(?: to |-|–))#|between #(?:%)? and #",
    )
});
/// The words before a penalty that make its amount a bound, or the tail of a longer one.
static NOT_THE_AMOUNT: LazyLock<Regex> = LazyLock::new(|| {
    compile(
        r"(?:\b(?:(?:min|max)imum(?: of)?|not? (?:more|less) than) (?:an? )?|[0-9][,:]|\b(?:twen|thir|for|fif|six|seven|eigh|nine)ty[ -]|\b(?:hundred|#[ -]min(?:ute)?s?),? (?:and )?)$",
    )
});
/// "May not" forbids; it leaves nothing to anyone.
static PROHIBITION: LazyLock<Regex> =
    LazyLock::new(|| compile(r"\b(?:may|can) (?:not|only|never)\b|up to a maximum of @"));
/// The words before a penalty that is being spoken of, or ruled out, rather than imposed.
static NOT_IMPOSED: LazyLock<Regex> = LazyLock::new(|| {
    compile(
        r"\b(?:(?:no|not|never|without|unlike|instead of|rather than) (?:(?:be|result in|receive|incur|lead to|given) )?|(?:serving|to serve|receiving|receives a penalty of|combine|during|after|ignor(?:es?|ing)|who (?:is|are|has been|receives?)) )(?:an? |the |their |any )?$",
    )
});
/// The same, for the words after it.
static SPOKEN_OF: LazyLock<Regex> = LazyLock::new(|| {
    compile(
        r"^(?: ?penalt(?:y|ies)|s)? (?:(?:will|shall|is|are|does|do) not|cannot|(?:must|shall|has to|have to) be (?:served|taken))",
    )
});
static JOINT: LazyLock<Regex> =
    LazyLock::new(|| compile(r"^[ ,|]*(?:and|plus|\+|&|with|as well as)? ?(?:an? )?$"));

/// What a sentence does about penalties.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sanction<'a> {
    /// These words, and no other penalty.
    Imposes(&'a str),
    /// It names one or more, and leaves a choice.
    Offers,
    /// It speaks of a penalty without saying which.
    Unspecific,
}

pub fn sanction(sentence: &str) -> Option<Sanction<'_>> {
    let named = named(sentence);
    let (Some(first), Some(last)) = (named.first(), named.last()) else {
        return PENAL.is_match(sentence).then_some(Sanction::Unspecific);
    };
    let between =
        |(a, b): (&Range<usize>, &Range<usize>)| sentence.get(a.end..b.start).unwrap_or("");
    let together =
        named.iter().zip(named.iter().skip(1)).map(between).all(|words| JOINT.is_match(words));
    let (before, after) = (sentence.get(..first.start)?, sentence.get(last.end..)?);
    let before =
        ["an ", "a "].iter().find_map(|article| before.strip_suffix(article)).unwrap_or(before);
    let alternative =
        after.trim_start_matches([',', ' ']).starts_with("or ") || before.ends_with(" or ");
    // "A warning, and a drive-through if it is repeated" is a ladder, not two penalties at once.
    let ladder = named.len() > 1
        && [" if ", " for ", " on ", "thereafter"].iter().any(|word| after.contains(word));
    if !together || ladder || alternative || is_inexact(sentence) {
        return Some(Sanction::Offers);
    }
    let words = sentence.get(first.start..last.end)?;
    let imposed = IMPOSES.is_match(sentence) && !SPOKEN_OF.is_match(after);
    Some(if imposed { Sanction::Imposes(words) } else { Sanction::Unspecific })
}

/// The one specific penalty that a text names, whatever it says of it.
pub fn only_penalty(text: &str) -> Option<&str> {
    match named(text).as_slice() {
        [only] => text.get(only.clone()),
        _ => None,
    }
}

fn named(sentence: &str) -> Vec<Range<usize>> {
    let imposed = NAMED.find_iter(sentence).filter(|found| {
        sentence.get(..found.start()).is_some_and(|before| !NOT_IMPOSED.is_match(before))
    });
    let bare = imposed.map(|found| {
        let start = found.as_str().trim_start_matches(['|', ':', ' ']);
        let at = found.end() - start.len();
        at..at + start.trim_end_matches(['|', '.', ' ']).len()
    });
    bare.collect()
}

/// It leaves a choice, or the penalty that can be quoted from it is not the one that it sets.
pub fn is_inexact(sentence: &str) -> bool {
    let mut before = NAMED.find_iter(sentence).filter_map(|found| sentence.get(..found.start()));
    DISCRETION.is_match(&PROHIBITION.replace_all(sentence, " "))
        || before.any(|before| NOT_THE_AMOUNT.is_match(before))
}

pub fn speaks_of_penalties(text: &str) -> bool {
    PENAL.is_match(text)
}

/// How many kinds of penalty a text names.
pub fn count_kinds(text: &str) -> usize {
    let kinds = KINDS
        .captures_iter(text)
        .filter_map(|found| found.iter().skip(1).position(|g| g.is_some()));
    kinds.collect::<BTreeSet<_>>().len()
}

/// The text sets out the penalties that the stewards choose from.
pub fn is_scale(text: &str) -> bool {
    count_kinds(text) >= MIN_SCALE_KINDS
}

/// The text names a penalty, or speaks of them.
pub fn is_penal(text: &str) -> bool {
    speaks_of_penalties(text) || KINDS.is_match(text)
}

#[cfg(test)]
mod tests {
    use super::{Sanction, sanction};

    #[test]
    fn a_penalty_that_is_imposed_is_quoted_whole() {
        for (sentence, words) in [
            ("Offenders receive a five (5) second time penalty.", "five (5) second time penalty"),
            (
                "Leaving early will result in a 15 second stop & hold penalty.",
                "15 second stop & hold penalty",
            ),
            ("Drivers may not block, and doing so earns a drive-through.", "drive-through"),
            ("Exceeding the maximum speed earns a 5 second penalty.", "5 second penalty"),
            ("Contact between two cars earns a 5 second penalty.", "5 second penalty"),
            ("Blocking | 10s", "10s"),
            ("Blocking: +5s", "+5s"),
            (
                "It costs a 10 second penalty and 2 licence points.",
                "10 second penalty and 2 licence points",
            ),
            (
                "The team will be fined €100 for each km/h, up to a maximum of €1000.",
                "fined €100 for each km/h",
            ),
            ("A driver who causes contact and does not stop is disqualified.", "disqualified"),
        ] {
            assert_eq!(sanction(sentence), Some(Sanction::Imposes(words)), "{sentence}");
        }
    }

    #[test]
    fn a_choice_a_range_or_a_passing_mention_imposes_nothing() {
        for sentence in [
            "The stewards may give a 5 second penalty.",
            "The driver may be disqualified.",
            "A driver may receive a drive-through penalty.",
            "It earns a 5 second penalty or a drive-through.",
            "It earns a 5-10 second penalty.",
            "It earns up to a 30 second penalty.",
            "It earns a maximum penalty of 30 seconds.",
            "It earns no more than a 30 second penalty.",
            "It earns a penalty of 5 seconds to 20 seconds.",
            "It earns between 5 and 10 penalty points.",
            "It earns a twenty five second penalty.",
            "It earns a fifty-five second penalty.",
            "It earns a 2,5 second penalty.",
            "It earns a 1 minute 30 second penalty.",
            "It earns a warning, and a 5 second time penalty if it is repeated.",
            "It will not result in a drive-through penalty.",
            "When serving a drive-through penalty, a car shall keep moving.",
            "A drive-through penalty must be served within three laps.",
            "The leader shall leave a gap of 10 seconds.",
        ] {
            assert!(!matches!(sanction(sentence), Some(Sanction::Imposes(_))), "{sentence}");
        }
    }
}
