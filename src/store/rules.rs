//! The rulebooks' clauses, and the leagues' vocabularies.

use rusqlite::{Row, params};
use xxhash_rust::xxh3::xxh3_64;

use super::{Changes, FileId, Result, Snapshot, Tx};
use crate::formats::rules::Clause;
use crate::search::fold;

/// A clause, and where it stands.
#[derive(Clone, Debug, PartialEq)]
pub struct Rule {
    pub id: String,
    pub rulebook: String,
    /// Its place in the book, from 0.
    pub position: u32,
    pub file: FileId,
    pub clause: Clause,
}

impl Snapshot<'_> {
    pub fn rulebooks(&self) -> Result<Vec<String>> {
        self.rows(sql!("rules/rulebooks"), [], |row| row.get(0))
    }

    /// In the book's order.
    pub fn clause_numbers(&self, rulebook: &str) -> Result<Vec<String>> {
        self.rows(sql!("rules/numbers"), [rulebook], |row| row.get(0))
    }

    pub fn rule(&self, rulebook: &str, number: &str) -> Result<Option<Rule>> {
        self.row(sql!("rules/clause"), params![rulebook, number, None::<FileId>], rule)
    }

    /// The clause of that number in the same file as `other`.
    pub fn rule_beside(&self, other: &Rule, number: &str) -> Result<Option<Rule>> {
        self.row(sql!("rules/clause"), params![other.rulebook, number, other.file], rule)
    }

    pub fn count_clauses(&self, rulebooks: &[String]) -> Result<u32> {
        self.value(sql!("rules/count"), [json_array(rulebooks)])
    }

    /// `query` is in FTS5's syntax.
    pub fn rules_matching(
        &self,
        query: &str,
        rulebooks: &[String],
        limit: u32,
    ) -> Result<Vec<Rule>> {
        self.rows(sql!("rules/matching"), params![query, json_array(rulebooks), limit], rule)
    }

    /// The text of each vocabulary file in the rules folder.
    pub fn vocabularies(&self) -> Result<Vec<String>> {
        self.rows(sql!("rules/vocabularies"), [], |row| row.get(0))
    }
}

impl Tx<'_> {
    /// Adds a run of a book's clauses, the first of which has the position `first`.
    pub fn add_clauses(
        &self,
        file: FileId,
        rulebook: &str,
        first: u32,
        clauses: &[Clause],
    ) -> Result<()> {
        for (position, Clause { number, title, headings, text, page }) in (first..).zip(clauses) {
            let id =
                format!("{:016x}", xxh3_64(format!("{rulebook}\n{number}\n{text}").as_bytes()));
            let headings = headings.join("\n");
            let [a, b, c] = [title, &headings, text].map(|text| fold(text));
            let row =
                params![id, rulebook, number, title, headings, text, page, position, file, a, b, c];
            self.execute(sql!("rules/insert"), row)?;
        }
        self.execute(sql!("rules/index"), params![file, first])?;
        self.note(Changes { rules: true, ..Changes::default() });
        Ok(())
    }

    pub fn add_vocabulary(&self, file: FileId, toml: &str) -> Result<()> {
        self.execute(sql!("rules/insert_vocabulary"), params![file, toml]).map(drop)
    }

    /// Drops all that a file of the rules folder gave.
    pub fn remove_rules(&self, file: FileId) -> Result<()> {
        self.execute(sql!("rules/delete_vocabulary"), [file])?;
        self.execute(sql!("rules/unindex"), [file])?;
        let rules = self.execute(sql!("rules/delete"), [file])? > 0;
        self.note(Changes { rules, ..Changes::default() });
        Ok(())
    }
}

fn rule(row: &Row) -> rusqlite::Result<Rule> {
    Ok(Rule {
        id: row.get("id")?,
        rulebook: row.get("rulebook")?,
        position: row.get("position")?,
        file: row.get("file_id")?,
        clause: Clause {
            number: row.get("clause")?,
            title: row.get("title")?,
            headings: row.get::<_, String>("headings")?.lines().map(String::from).collect(),
            text: row.get("text")?,
            page: row.get("page")?,
        },
    })
}

fn json_array(names: &[String]) -> String {
    serde_json::Value::from(names).to_string()
}
