//! The `classproof` command.

// A sanitizer watches only the system's allocator.
#[cfg(not(feature = "sanitizer"))]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    // By default freed pages go back to the system after a second, and a large `verify` pays to have them zeroed again.
    #[cfg(not(feature = "sanitizer"))]
    mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, 10_000);
    classproof::run_command()
}
