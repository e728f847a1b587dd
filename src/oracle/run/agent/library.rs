//! The root of the agent's shared library, which `build.rs` compiles apart from the crate.

#[path = "mod.rs"]
mod agent;

#[path = "../../../outcome"]
mod outcome {
    pub mod journal;
    pub mod mutf8;
}
