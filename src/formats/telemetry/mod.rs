//! Telemetry files, told apart by their content.

mod loose;
pub mod publisher;
pub mod sim;
