//! CPU time, which other work on the machine does not add to.

use std::path::Path;

use anyhow::Result;

/// The CPU time of the thread with this folder in /proc.
pub fn thread_cpu_ms(thread: &Path) -> Result<f64> {
    let stat = std::fs::read_to_string(thread.join("schedstat"))?;
    Ok(stat.split(' ').next().unwrap_or_default().parse::<f64>()? / 1e6)
}
