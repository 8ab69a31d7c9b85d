//! Two pieces of work at once.

/// Runs `there` on a new thread while `here` runs on this one.
pub fn in_parallel<A: Send, B>(
    there: impl FnOnce() -> A + Send,
    here: impl FnOnce() -> B,
) -> (A, B) {
    std::thread::scope(|scope| {
        let thread = scope.spawn(there);
        let local = here();
        (thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), local)
    })
}
