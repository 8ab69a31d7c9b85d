//! The prompts.

mod broadcast;
mod stewarding;

use std::sync::LazyLock;

use super::prompt::PromptEntry;

pub static ALL: LazyLock<Vec<PromptEntry>> = LazyLock::new(|| {
    vec![
        PromptEntry::of::<broadcast::RaceUpdate>(),
        PromptEntry::of::<broadcast::AnswerViewer>(),
        PromptEntry::of::<stewarding::StewardReview>(),
    ]
});

pub fn find(name: &str) -> Option<&'static PromptEntry> {
    ALL.iter().find(|prompt| prompt.name == name)
}
