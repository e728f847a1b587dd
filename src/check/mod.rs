//! The host that runs nothing: loader topologies, parallel whole-path analysis and reachability.

pub mod host;
