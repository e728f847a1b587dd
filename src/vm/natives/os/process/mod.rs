//! This process and others.

pub mod environment;
pub mod handle;
pub mod spawn;
pub mod status;
