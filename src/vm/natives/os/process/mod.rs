//! This process and others.

pub mod environment;
