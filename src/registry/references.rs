//! Following `$ref` inside the registry, and refusing references that could never be evaluated.

use std::collections::{HashMap, HashSet};

use jsonschema::{Draft, Retrieve, Uri, Validator};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use referencing::Resolver;
use serde_json::{Map, Value};

use super::{Entry, Registry};

const PATH_CHARACTERS: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');
/// The keywords whose schemas apply to the same value as their parent does.
const IN_PLACE: [&str; 7] = ["allOf", "anyOf", "oneOf", "not", "if", "then", "else"];
/// Validation recurses this deep, and cannot be interrupted.
const MAX_DEPTH: usize = 200;
const MAX_SCHEMAS_PER_VALUE: u64 = 100_000;
/// Listing errors keeps one for each time that a schema fails on a value, at about 500 bytes.
const MAX_APPLICATIONS: usize = 500_000;
const REFERENCES: [&str; 3] = ["$ref", "$dynamicRef", "$recursiveRef"];
/// The keywords whose schemas may apply to any member of an object, and to any item of an array.
const ON_MEMBERS: [&str; 2] = ["additionalProperties", "unevaluatedProperties"];
const ON_ITEMS: [&str; 5] =
    ["items", "prefixItems", "additionalItems", "unevaluatedItems", "contains"];

/// A schema, with everything that it refers to.
pub struct Linked {
    pub schema: Value,
    base: Uri<String>,
    documents: referencing::Registry<'static>,
}

/// A schema somewhere in a [`Linked`], and what its references are relative to.
#[derive(Clone)]
pub struct Node<'a> {
    pub schema: &'a Value,
    resolver: Resolver<'a>,
    draft: Draft,
}

impl Entry {
    fn file_uri(&self) -> String {
        format!("file://{}", utf8_percent_encode(&self.path.to_string_lossy(), PATH_CHARACTERS))
    }
}

impl Retrieve for Registry {
    fn retrieve(
        &self,
        uri: &Uri<String>,
    ) -> Result<Value, Box<dyn std::error::Error + Send + Sync>> {
        let is_there = |entry: &Entry| {
            entry.file.id.as_deref() == Some(uri.as_str()) || entry.file_uri() == uri.as_str()
        };
        Ok(self.choose(None, is_there).ok_or("not in the registry")?.schema())
    }
}

impl Registry {
    pub(super) fn link(&self, entry: &Entry) -> Result<Linked, String> {
        let schema = entry.schema();
        if !(schema.is_object() || schema.is_boolean()) {
            return Err("invalid_schema: a schema is a JSON object".into());
        }
        let base = referencing::uri::from_str(&entry.file_uri()).map_err(unresolved)?;
        let documents = (referencing::Registry::new().retriever(self.clone()))
            .add(base.as_str(), schema.clone())
            .and_then(|documents| documents.prepare())
            .map_err(unresolved)?;
        let linked = Linked { schema, base, documents };
        linked.check()?;
        Ok(linked)
    }
}

fn unresolved(error: referencing::Error) -> String {
    match error {
        referencing::Error::Unretrievable { uri, .. } => {
            format!("unresolved_ref: {uri} is not in the registry, and nothing is ever fetched")
        }
        referencing::Error::UnknownSpecification { .. } => format!("invalid_schema: {error}"),
        _ => format!("unresolved_ref: {error}"),
    }
}

impl Linked {
    pub fn compile(&self) -> Result<Validator, String> {
        let options = jsonschema::options().offline().with_registry(&self.documents);
        (options.with_base_uri(self.base.as_str()).build(&self.schema))
            .map_err(|error| format!("invalid_schema: at #{}: {error}", error.instance_path()))
    }

    pub fn root(&self) -> Result<Node<'_>, String> {
        let root = self.documents.resolver(self.base.clone()).lookup("").map_err(unresolved)?;
        let (schema, resolver, draft) = root.into_inner();
        let node = Node { schema, resolver, draft };
        // A lookup by file does not take up the document's own `$id`.
        if node.resolver.base_uri().as_str() == self.base.as_str() {
            node.child(schema)
        } else {
            Ok(node)
        }
    }

    /// Whether all that is wrong with `asset` can be listed in bounded memory. Where several
    /// branches of a recursive schema descend, the work multiplies with each level of the asset.
    pub fn can_explain(&self, asset: &Value) -> Result<bool, String> {
        let (mut unvisited, mut applications) = (vec![(self.root()?, asset)], 0);
        while let Some((node, value)) = unvisited.pop() {
            let before = unvisited.len();
            for (schema, part) in node.applications(value).take(MAX_APPLICATIONS + 1) {
                unvisited.push((node.child(schema)?, part));
            }
            for keyword in REFERENCES {
                unvisited.extend(node.follow(keyword)?.map(|target| (target, value)));
            }
            applications += unvisited.len() - before;
            if applications > MAX_APPLICATIONS {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Visits every schema that can be reached, once.
    fn check(&self) -> Result<(), String> {
        let (mut seen, mut weights) = (HashSet::new(), HashMap::new());
        let mut unvisited = vec![(self.root()?, 0)];
        while let Some((node, depth)) = unvisited.pop() {
            if !seen.insert(std::ptr::from_ref(node.schema)) {
                continue;
            }
            node.weigh(&mut weights, depth)?;
            for child in node.draft.subresources_of(node.schema) {
                unvisited.push((node.child(child)?, depth + 1));
            }
            unvisited.extend(node.target()?.map(|target| (target, depth + 1)));
        }
        Ok(())
    }
}

impl<'a> Node<'a> {
    pub fn child(&self, schema: &'a Value) -> Result<Self, String> {
        let resolver = self.resolver.in_subresource(self.draft.create_resource_ref(schema));
        Ok(Self { schema, resolver: resolver.map_err(unresolved)?, draft: self.draft })
    }

    /// What this schema's `$ref` points to.
    pub fn target(&self) -> Result<Option<Self>, String> {
        self.follow("$ref")
    }

    fn follow(&self, keyword: &str) -> Result<Option<Self>, String> {
        let Some(reference) = self.schema[keyword].as_str() else { return Ok(None) };
        let (schema, resolver, draft) =
            self.resolver.lookup(reference).map_err(unresolved)?.into_inner();
        Ok(Some(Self { schema, resolver, draft }))
    }

    /// The schemas under these keywords, each of which holds one or a list.
    fn listed(&self, keywords: &'static [&str]) -> impl Iterator<Item = &'a Value> {
        let held = keywords.iter().filter_map(|keyword| self.schema.get(keyword));
        held.flat_map(|v| v.as_array().map_or(std::slice::from_ref(v), Vec::as_slice))
    }

    /// Each schema directly inside this one, with each part of `value` that it may apply to.
    fn applications<'v>(&self, value: &'v Value) -> impl Iterator<Item = (&'a Value, &'v Value)> {
        let mapped = |keyword| self.schema[keyword].as_object().into_iter().flat_map(Map::values);
        let in_place =
            self.listed(&IN_PLACE).chain(mapped("dependentSchemas")).chain(mapped("dependencies"));
        let members = value.as_object().into_iter().flatten().flat_map(move |(name, member)| {
            let own = self.schema["properties"].get(name);
            let others = self.listed(&ON_MEMBERS).filter(move |_| own.is_none());
            own.into_iter()
                .chain(others)
                .chain(mapped("patternProperties"))
                .map(move |schema| (schema, member))
        });
        let items = value.as_array().into_iter().flatten();
        let items = items.flat_map(|item| self.listed(&ON_ITEMS).map(move |schema| (schema, item)));
        in_place.map(move |schema| (schema, value)).chain(members).chain(items)
    }

    /// How many schemas this one applies to a single value. `None` in `weights` marks those being
    /// weighed: to meet one is to go round without consuming any of the value.
    fn weigh(
        &self,
        weights: &mut HashMap<*const Value, Option<u64>>,
        depth: usize,
    ) -> Result<u64, String> {
        match weights.get(&std::ptr::from_ref(self.schema)) {
            Some(Some(weight)) => return Ok(*weight),
            Some(None) => return Err("circular_ref: a $ref leads back to itself".into()),
            None => weights.insert(self.schema, None),
        };
        if depth > MAX_DEPTH {
            return Err(format!("too_complex: schemas and references nest over {MAX_DEPTH} deep"));
        }
        let children = self.listed(&IN_PLACE);
        let mut weight = 1;
        for next in children.map(|child| self.child(child)).chain(self.target().transpose()) {
            weight += next?.weigh(weights, depth + 1)?;
        }
        if weight > MAX_SCHEMAS_PER_VALUE {
            return Err(format!(
                "too_complex: over {MAX_SCHEMAS_PER_VALUE} schemas apply to one value"
            ));
        }
        weights.insert(self.schema, Some(weight));
        Ok(weight)
    }
}
