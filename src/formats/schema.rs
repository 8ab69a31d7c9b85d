//! `NAME.schema.json`: a JSON Schema, its name and its version.

use std::io;

use serde_json::Value;

use super::Input;

pub const PARSER_VERSION: u32 = 1;
pub const SUFFIX: &str = ".schema.json";
const MAX_BYTES: u64 = 8 << 20;
/// Enough of a file to reach the `$schema` near its top.
const HEAD_BYTES: u64 = 512;

#[derive(Clone, Debug, PartialEq)]
pub struct SchemaFile {
    pub name: String,
    pub version: String,
    /// Its `$id`.
    pub id: Option<String>,
    pub json: String,
}

impl SchemaFile {
    pub fn new(name: &str, schema: &Value, json: String) -> Self {
        let id = schema["$id"].as_str().map(|id| id.trim_end_matches('#'));
        let version = declared_version(schema).or_else(|| Some(version_in(id?)?.into()));
        Self {
            name: name.into(),
            version: version.unwrap_or_default(),
            id: id.map(Into::into),
            json,
        }
    }
}

/// `None` for a file that is no schema, such as a README, or that has been reported.
pub fn read(input: &mut Input) -> io::Result<Option<SchemaFile>> {
    let file_name = input.file.name.rsplit('/').next().unwrap_or_default().to_owned();
    let lowercase = file_name.to_ascii_lowercase();
    let Some(name) = lowercase.strip_suffix(SUFFIX).and_then(|name| file_name.get(..name.len()))
    else {
        if lowercase.ends_with(".json") && input.head(HEAD_BYTES)?.contains("json-schema.org") {
            input.refuse(format!("to put this schema in the registry, name it NAME{SUFFIX}"));
        }
        return Ok(None);
    };
    if input.len > MAX_BYTES {
        input.refuse(format!("too_large: a schema may have at most {} MiB", MAX_BYTES >> 20));
        return Ok(None);
    }
    let Some(json) = input.whole_text()? else { return Ok(None) };
    match serde_json::from_str(&json) {
        Ok(schema) => return Ok(Some(SchemaFile::new(name, &schema, json))),
        Err(error) => input.problem(error.line().max(1) as u64, format!("invalid_json: {error}")),
    }
    Ok(None)
}

/// The top-level `version`.
pub fn declared_version(schema: &Value) -> Option<String> {
    match &schema["version"] {
        Value::String(text) => Some(text.clone()),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    }
}

/// The last folder of a URI's path that looks like `0.7.3`, `v2` or `1.0.0-rc.1`.
pub fn version_in(uri: &str) -> Option<&str> {
    let path =
        uri.split_once("://").map_or(Some(uri), |(_, rest)| Some(rest.split_once('/')?.1))?;
    path.rsplit('/').skip(1).find(|folder| parse_version(folder).is_some())
}

/// Reads a version as people write it, so that `v1.2` equals `1.2.0`.
pub fn parse_version(text: &str) -> Option<semver::Version> {
    let text = text.strip_prefix(['v', 'V']).unwrap_or(text);
    let (numbers, suffix) = text.split_at(text.find(['-', '+']).unwrap_or(text.len()));
    let mut numbers: Vec<u64> =
        numbers.split('.').map(|n| n.parse().ok()).collect::<Option<_>>()?;
    numbers.resize(numbers.len().max(3), 0);
    let [major, minor, patch] = numbers[..] else { return None };
    format!("{major}.{minor}.{patch}{suffix}").parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_version_is_a_folder_and_never_the_host_or_the_file() {
        assert_eq!(version_in("https://example.test/a/0.7.3/lap.schema.json"), Some("0.7.3"));
        assert_eq!(version_in("https://example.test/v2/laps/lap.json"), Some("v2"));
        assert_eq!(version_in("https://10.0.1/lap.schema.json"), None);
        assert_eq!(version_in("https://example.test/laps/1.0"), None);
    }

    #[test]
    fn versions_compare_by_number() {
        assert!(parse_version("0.10.0") > parse_version("0.9"));
        assert!(parse_version("1.0.0-rc.1") < parse_version("v1"));
        assert_eq!(parse_version("v1.2"), parse_version("1.2.0"));
        assert_eq!(parse_version("latest"), None);
    }
}
