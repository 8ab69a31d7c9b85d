//! Holding what the binary says to the files in `schemas/`.

use std::path::{Path, PathBuf};

use serde_json::Value;

pub const REGENERATE: &str = "run `UPDATE_GENERATED=1 cargo test --test it generated`";

/// A path in the repository.
pub fn checked_in(path: impl AsRef<Path>) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn schema(file: &str) -> Value {
    let text = std::fs::read(checked_in("schemas").join(file));
    serde_json::from_slice(&text.unwrap_or_else(|_| panic!("no {file}: {REGENERATE}"))).unwrap()
}

#[track_caller]
pub fn conforms(value: &Value, file: &str) {
    let validator = jsonschema::validator_for(&schema(file)).unwrap();
    if let Err(error) = validator.validate(value) {
        panic!("{file} at {}: {error}\nIf its type changed, {REGENERATE}", error.instance_path());
    }
}

/// A tool's answer, once it has been validated.
#[track_caller]
pub fn checked_answer(tool: &str, answer: Value) -> Value {
    conforms(&answer, &format!("{tool}.output.schema.json"));
    answer
}
