//! The `racelog` command.

fn main() -> std::process::ExitCode {
    racelog::run()
}
