//! Everything that a client can ask for, each declared once with its types.

mod arguments;
mod envelope;
pub mod schema;
mod tool;
pub mod tools;

pub use arguments::{Arguments, NoArguments};
pub use tool::{Context, Tool, ToolEntry, ToolError};
