//! The formats in which frameworks are told what to load.

pub mod annotations;
pub mod constants;
pub mod data;
pub mod files;
pub mod properties;
pub mod xml;
