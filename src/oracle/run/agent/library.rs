//! The root of the agent's shared library, which `build.rs` compiles apart from the crate.

#[path = "mod.rs"]
mod agent;

#[path = "../../../journal/mod.rs"]
mod journal;

#[path = "../../../names"]
mod names {
    pub mod mutf8;
    mod printable;

    pub use printable::printable;
}
