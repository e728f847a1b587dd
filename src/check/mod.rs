//! The host that runs nothing: loader topologies and parallel analysis of whole class paths.
