//! Everything that a client can ask for, each declared once with its types.

mod tool;
mod tools;
