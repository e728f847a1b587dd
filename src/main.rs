//! The `classproof` command.

// A sanitizer watches only the system's allocator.
#[cfg(not(feature = "sanitizer"))]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    classproof::run_command()
}
