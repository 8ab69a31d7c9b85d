//! From telemetry files to race answers.

mod binary;
mod engine;
mod files;
mod ibt;
mod model;
mod publisher;
mod results;
mod script;
mod tools;
