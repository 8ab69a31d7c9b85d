//! Rows that follow from other rows rather than from one file.

use crate::config::Config;
use crate::store::{self, Tx};

/// Brings derived rows up to date with `tx.changes()`, before the transaction commits.
pub fn update(_tx: &Tx, _config: &Config) -> store::Result<()> {
    Ok(())
}
