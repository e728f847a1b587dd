//! Programs that initialise classes, resolve references and select methods across random hierarchies and loaders.
//!
//! A program notes all that happens to it in a log, which each of its steps returns. It has no loops, and its calls
//! go only from a driver to a script to a leaf, so it executes each instruction a few times at most.

mod action;
mod bootstraps;
mod emit;
mod kits;
mod log;
mod world;

use arbitrary::{Result, Unstructured};
use kits::Theme;
use strum::VariantArray;
use world::World;

use super::Case;
use crate::dialect::Dialect;

/// Many of a program's references are meant to fail, but its steps are not.
pub fn generate(u: &mut Unstructured<'_>, _: Dialect) -> Result<Case> {
    World::new(u, None)?.into_case(u)
}

/// A program that also calls the oracle's kits, and so runs only on an engine that has them.
pub fn generate_with_kits(u: &mut Unstructured<'_>, _: Dialect) -> Result<Case> {
    let theme = *u.choose(Theme::VARIANTS)?;
    World::new(u, Some(theme))?.into_case(u)
}
