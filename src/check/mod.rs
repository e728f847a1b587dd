//! Predicting a deployment's linkage errors: its loaders, its entry points and what they reach.

mod analysis;
mod baseline;
mod deployment;
mod frameworks;
mod settings;

pub use analysis::{Fate, Summary};
pub use baseline::Baseline;
pub use deployment::{Checker, Deployment, Parent, Topology, Unit};
