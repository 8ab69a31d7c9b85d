//! What a resource is.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::arguments::Parameters;
use super::schema::{self, Object};
use super::{Arguments, Context, Declared, ToolError};
use crate::config::Config;
use crate::ingest::Revisions;

pub const JSON_MIME_TYPE: &str = "application/json";
/// What RFC 6570 leaves as it is.
const UNRESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// Picks the counter that rises when something may have changed.
pub type Follows = fn(&Revisions) -> u64;

/// A JSON document at a URI, or a family of them at a URI template.
pub trait Resource {
    const NAME: &'static str;
    /// Each `{name}` is one whole segment, and a field of `Arguments`.
    const URI: &'static str;
    const DESCRIPTION: &'static str;
    const FOLLOWS: Follows;

    type Arguments: DeserializeOwned + JsonSchema;
    /// `Value` where the content is a tool's answer, which has a schema already.
    type Content: Serialize + JsonSchema;
    /// Becomes the `_meta` of the content.
    type Metadata: Serialize + JsonSchema;

    fn read(
        context: &Context,
        arguments: Self::Arguments,
    ) -> Result<(Self::Content, Self::Metadata), ToolError>;

    /// The values that `argument` could have, given those already chosen.
    fn complete(_: &Context, _argument: &str, _chosen: &Value) -> Result<Vec<String>, ToolError> {
        Ok(Vec::new())
    }

    fn is_offered(_: &Config) -> bool {
        true
    }
}

/// A resource as it was read.
pub struct Document {
    pub uri: String,
    pub content: Value,
    pub metadata: Value,
}

type Read = fn(&Context, Arguments) -> Result<[Value; 2], ToolError>;
type Complete = fn(&Context, &str, &Value) -> Result<Vec<String>, ToolError>;

/// A [`Resource`] with its types erased.
pub struct ResourceEntry {
    pub name: &'static str,
    pub uri: &'static str,
    pub description: &'static str,
    pub follows: Follows,
    pub complete: Complete,
    pub(super) is_offered: fn(&Config) -> bool,
    pub arguments: Parameters,
    content: fn() -> Object,
    metadata: fn() -> Object,
    read: Read,
}

impl ResourceEntry {
    pub(super) fn of<R: Resource>() -> Self {
        Self {
            name: R::NAME,
            uri: R::URI,
            description: R::DESCRIPTION,
            follows: R::FOLLOWS,
            complete: R::complete,
            is_offered: R::is_offered,
            arguments: Parameters::of::<R::Arguments>(),
            content: schema::of_output::<R::Content>,
            metadata: schema::of_output::<R::Metadata>,
            read: |context, arguments| {
                let (content, metadata) = R::read(context, arguments.parse()?)?;
                Ok([serde_json::to_value(content)?, serde_json::to_value(metadata)?])
            },
        }
    }

    pub fn is_template(&self) -> bool {
        self.uri.contains('{')
    }

    /// The values in `uri`, if it fits the template.
    pub(super) fn bind(&self, uri: &str) -> Option<Object> {
        let (mut values, mut segments) = (Object::new(), uri.split('/'));
        for pattern in self.uri.split('/') {
            let segment = segments.next()?;
            match variable(pattern) {
                Some(name) if !segment.is_empty() => {
                    let value = percent_decode_str(segment).decode_utf8().ok()?;
                    values.insert(name.into(), value.into());
                }
                None if segment == pattern => {}
                _ => return None,
            }
        }
        segments.next().is_none().then_some(values)
    }

    pub(super) fn read(
        &self,
        context: &Context,
        uri: &str,
        values: Object,
    ) -> Result<Document, ToolError> {
        let [content, metadata] = (self.read)(context, self.arguments.check(values.into())?)?;
        Ok(Document { uri: uri.into(), content, metadata })
    }

    pub(super) fn schemas(&self) -> impl Iterator<Item = Declared> {
        let arguments = self.is_template().then(|| self.arguments.schema().clone());
        let parts = [
            ("arguments", arguments.unwrap_or_default()),
            ("content", (self.content)()),
            ("metadata", (self.metadata)()),
        ];
        (parts.into_iter().filter(|(_, schema)| !schema.is_empty()))
            .map(|(part, schema)| Declared::new(format!("resource.{}.{part}", self.name), &schema))
    }
}

/// Fills a template's variables with `values`, in order.
pub(super) fn expand(template: &str, values: &[&str]) -> String {
    let mut values = values.iter().map(|value| utf8_percent_encode(value, UNRESERVED).to_string());
    let fill =
        |pattern| variable(pattern).and_then(|_| values.next()).unwrap_or_else(|| pattern.into());
    template.split('/').map(fill).collect::<Vec<_>>().join("/")
}

fn variable(pattern: &str) -> Option<&str> {
    pattern.strip_prefix('{')?.strip_suffix('}')
}
