//! What `check` makes of what its user knows, and how it and `why` answer.

#[path = "../common/mod.rs"]
mod common;
#[path = "../sources/project.rs"]
mod project;
#[path = "../sources/zip.rs"]
mod zip;

mod against;
mod examples;
mod formats;
mod ignore;
mod seen;
mod shop;
mod why;

const NONE: [&str; 0] = [];
