//! Giving every run of a program the same files, and keeping the user's as they are.

mod copy;

use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::RunError;
use crate::oracle::system::Layers;
use copy::FolderCopy;

/// How a program is kept from the user's files.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum Isolation {
    /// An overlay if the system allows one, or else a copy.
    #[default]
    Auto,
    /// The program sees every file at its real path, and what it writes anywhere is thrown away.
    Overlay,
    /// The program runs in a copy of its folder, and of what the links there and its arguments lead to.
    Copy,
    /// The program runs in the real folder, and changes it in every run.
    None,
}

pub(super) enum Enclosure {
    Overlay(Layers),
    Copy(FolderCopy),
    None(PathBuf),
}

impl Enclosure {
    /// For a program that is run in `folder` with `arguments`. It keeps its files in `stage`, which is canonical.
    pub(super) fn new(
        isolation: Isolation,
        folder: &Path,
        arguments: &[String],
        stage: &Path,
    ) -> Result<Self, RunError> {
        let folder = folder.canonicalize()?;
        let overlay = || Layers::new(&folder, stage).map(Self::Overlay);
        let copy = || FolderCopy::new(&folder, arguments, stage).map(Self::Copy);
        match isolation {
            Isolation::Auto => overlay().or_else(|_| copy()),
            Isolation::Overlay => overlay().map_err(RunError::NoOverlay),
            Isolation::Copy => copy(),
            Isolation::None => Ok(Self::None(folder)),
        }
    }

    /// Undoes the last run, and gives `command` its folder and the program's `arguments`.
    pub(super) fn prepare(&self, command: &mut Command, arguments: &[String]) -> io::Result<()> {
        match self {
            Self::Overlay(layers) => layers.enclose(command.args(arguments)),
            Self::Copy(copy) => copy.prepare(command, arguments),
            Self::None(folder) => {
                command.args(arguments).current_dir(folder);
                Ok(())
            }
        }
    }

    /// The folders that the program will not find.
    pub(super) fn left_out(&self) -> &[PathBuf] {
        match self {
            Self::Copy(copy) => copy.left_out(),
            Self::Overlay(_) | Self::None(_) => &[],
        }
    }
}
