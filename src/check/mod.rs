//! Predicting a deployment's linkage errors: its loaders, its entry points and what they reach.

mod analysis;
mod baseline;
mod contents;
mod deployment;
mod frameworks;
mod gate;
mod mentions;
mod settings;
#[cfg(feature = "cli")]
pub(crate) mod why;

pub use analysis::{Fate, Summary};
pub use baseline::Baseline;
pub use deployment::{Checker, Deployment, Parent, Topology, Unit};
pub use gate::Ignore;
