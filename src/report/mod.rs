//! What people and scripts read: text, JSON and SARIF.

pub mod comparison;
pub mod findings;
pub mod run;
pub mod trace;
