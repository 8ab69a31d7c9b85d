//! What is wrong with the registry's schemas, each alone and all together.

use super::{Entry, Finding, Registry, same_version};
use crate::formats::schema::{declared_version, version_in};

impl Registry {
    pub fn audit(&self) -> Vec<Finding> {
        let findings = self.entries().iter().flat_map(|entry| {
            let unusable = self.link(entry).and_then(|linked| linked.compile()).err();
            let faults = [unusable, self.identity_fault(entry), version_fault(entry)];
            faults.into_iter().flatten().map(|fault| Finding::new(entry.path.display(), fault))
        });
        findings.collect()
    }

    fn identity_fault(&self, entry: &Entry) -> Option<String> {
        let Some(id) = &entry.file.id else { return Some("missing_id: it has no $id".into()) };
        let mut others = self.entries().iter().filter(|other| other.path != entry.path);
        if let Some(twin) = others.clone().find(|other| other.file.id == entry.file.id) {
            return Some(format!("duplicate_id: {} also has the $id {id}", twin.path.display()));
        }
        let twin = others.find(|Entry { file, .. }| {
            (&file.name, &file.version) == (&entry.file.name, &entry.file.version)
        })?;
        Some(format!("duplicate_name: {} has the same name and version", twin.path.display()))
    }
}

fn version_fault(entry: &Entry) -> Option<String> {
    let in_id = version_in(entry.file.id.as_deref()?)?;
    let declared = declared_version(&entry.schema())?;
    (!same_version(&declared, in_id))
        .then(|| format!("version_mismatch: its version is {declared}, and its $id says {in_id}"))
}
