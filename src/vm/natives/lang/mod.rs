//! Natives that are the VM's own: objects, classes, loaders, modules, reflection, handles and threads.

use super::Class;

pub const TABLES: &[&[Class]] = &[];
