//! Counts of tool calls, published with differential privacy.
//!
//! One call changes one count by one, so discrete Laplace noise of scale 1/epsilon on every count
//! hides whether that call was made.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use rand::{Rng, RngExt};
use tokio::sync::Notify;

use super::Shared;
use crate::catalog::tools;
use crate::ingest;
use crate::time::Time;

/// Calls are gathered for this long, so that counting costs the writer little.
const GATHER: Duration = Duration::from_secs(5);
/// How soon after midnight an idle daemon publishes.
const IDLE_CHECK: Duration = Duration::from_secs(600);

pub struct Usage {
    epsilon: f64,
    /// By day and tool.
    unsaved: Mutex<HashMap<(String, &'static str), i64>>,
    counted: Notify,
}

impl Usage {
    pub fn new(epsilon: f64) -> Self {
        Self { epsilon, unsaved: Mutex::default(), counted: Notify::new() }
    }

    pub fn count(&self, tool: &'static str) {
        let mut unsaved = self.unsaved.lock().unwrap_or_else(PoisonError::into_inner);
        *unsaved.entry((Time::now().day(), tool)).or_default() += 1;
        self.counted.notify_one();
    }

    /// Stores the counts so far, and publishes the days that have finished.
    pub fn save(&self, ingest: &ingest::Handle) {
        // Under the lock, so that no call is counted for a day that this publishes.
        let mut unsaved = self.unsaved.lock().unwrap_or_else(PoisonError::into_inner);
        let (mut counts, today) = (std::mem::take(&mut *unsaved), Time::now().day());
        drop(unsaved);
        // A tool with no row would show that nobody had called it.
        for tool in tools::ALL.iter() {
            counts.entry((today.clone(), tool.name)).or_default();
        }
        let epsilon = self.epsilon;
        ingest.write(move |tx| {
            counts.iter().try_for_each(|((day, tool), calls)| tx.count_calls(day, tool, *calls))?;
            let blur = |calls: i64| (calls + discrete_laplace(&mut rand::rng(), epsilon)).max(0);
            tx.publish_usage(&today, epsilon, blur)
        });
    }
}

pub async fn save_regularly(shared: Arc<Shared>) {
    let Some(usage) = &shared.usage else { return };
    loop {
        usage.save(&shared.ingest);
        let _ = tokio::time::timeout(IDLE_CHECK, usage.counted.notified()).await;
        tokio::time::sleep(GATHER).await;
    }
}

/// An integer k with probability proportional to exp(-epsilon * |k|): the difference of two
/// geometric counts. Counting coin tosses avoids the gaps that inverting a float would leave.
fn discrete_laplace(rng: &mut impl Rng, epsilon: f64) -> i64 {
    let goes_on = (-epsilon).exp();
    let mut geometric = || (0..).take_while(|_: &i64| rng.random_bool(goes_on)).count() as i64;
    geometric() - geometric()
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;
    use rand::rngs::StdRng;

    use super::*;

    #[test]
    fn noise_has_the_discrete_laplace_distribution() {
        const DRAWS: usize = 50_000;
        /// Chi-squared with 10 degrees of freedom exceeds this once in a thousand times.
        const CRITICAL: f64 = 29.59;
        let mut rng = StdRng::seed_from_u64(1);
        for epsilon in [0.2, 1.0_f64] {
            let draws: Vec<_> =
                (0..DRAWS).map(|_| discrete_laplace(&mut rng, epsilon).clamp(-5, 5)).collect();
            let ratio = (-epsilon).exp();
            let chi_squared = (-5..=5_i64).map(|k| {
                // The outermost bins hold the whole tails.
                let share = if k.abs() == 5 { 1.0 } else { 1.0 - ratio } / (1.0 + ratio);
                let expected = DRAWS as f64 * share * ratio.powi(k.abs() as i32);
                (draws.iter().filter(|&&draw| draw == k).count() as f64 - expected).powi(2)
                    / expected
            });
            let chi_squared: f64 = chi_squared.sum();
            assert!(chi_squared < CRITICAL, "epsilon {epsilon}: {chi_squared}");
        }
    }
}
