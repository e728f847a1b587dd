//! Quarkus's fast-jar, whose launcher reads the main class and the class path from an index.

use std::path::Path;

use super::Entry;
use super::container::Unpacker;
use super::topology::Definer;
use crate::check::frameworks::reading::data::DataInput;
use crate::check::frameworks::{Certainty, Usage, Use};
use crate::error::Error;
use crate::names::Name;
use crate::source::{Element, Section, SourceError};
use crate::static_host::Delegation;

pub const LAUNCHER: &str = "io.quarkus.bootstrap.runner.QuarkusEntryPoint";
/// The classes of libraries that the build has rewritten, which are meant to hide the originals.
pub const REWRITTEN: &str = "transformed-bytecode.jar";

const INDEX: &str = "quarkus/quarkus-application.dat";
const MAGIC: u32 = 0xF031_5432;
const OWN_FOLDER: &str = "app/";
const FOLDERS: [&str; 3] = ["quarkus/", OWN_FOLDER, "lib/"];

impl Unpacker<'_> {
    /// The loader of the fast-jar in the folder `root`.
    pub fn fast_jar(&mut self, root: &Path, manifest: &Section) -> Result<(), Error> {
        let index = root.join(INDEX);
        let bytes = std::fs::read(&index).map_err(|cause| SourceError::new(&index, cause))?;
        let named_by = index.display().to_string();
        let Some((main, paths)) = read_index(&bytes) else {
            return Err(Error::Malformed {
                place: named_by,
                problem: "it is not the index of a fast-jar".to_owned(),
            });
        };
        let (present, lost): (Vec<&String>, Vec<&String>) =
            paths.iter().partition(|it| root.join(it).exists());
        let open = |path: &&String| Element::open(&root.join(path), Some(self.dialect), true);
        let elements = present.iter().map(open).collect::<Result<_, _>>()?;
        // Its parent comes first for the packages of `lib/boot`, and has no others.
        let loader = self.add_loader("quarkus", 0, Delegation::ParentFirst, elements);
        let topology = &mut *self.topology;
        topology.loaders[loader].definer = Definer::Quarkus;

        let class = Name::from_dotted(&main);
        let boot = manifest
            .get("Class-Path")
            .unwrap_or_default()
            .split_whitespace();
        let lost_at_boot = boot.filter(|it| !it.contains('%') && !root.join(it).exists());
        // Where other loaders find nothing in a jar that is gone, this one throws, so no probe can allow for that.
        for path in lost.into_iter().map(String::as_str).chain(lost_at_boot) {
            let usage = Usage::Lack {
                cause: format!("{path} is missing, though Quarkus built the application with it"),
                hint: "ship the whole quarkus-app folder; to change a dependency, build the application again",
            };
            let lack = Use::new(loader, &class, usage, Certainty::Sure, &named_by);
            topology.demands.push(lack);
        }
        topology.entries.push(Entry::Main {
            loader,
            class,
            named_by,
        });
        for (element, path) in present.into_iter().enumerate() {
            if path.starts_with(OWN_FOLDER) {
                topology.entries.push(Entry::Element { loader, element });
            }
        }
        Ok(())
    }
}

/// The main class and the paths of the jars. What lies between those differs from release to release, even under one
/// version number, so each path is known by its form.
fn read_index(bytes: &[u8]) -> Option<(String, Vec<String>)> {
    let mut input = DataInput(bytes);
    let (magic, _version, main) = (input.int()?, input.int()?, input.text()?);
    let mut paths = Vec::new();
    while let Some(text) = input.0.get(2..) {
        let is_in_folder = FOLDERS.iter().any(|it| text.starts_with(it.as_bytes()));
        let path = is_in_folder.then(|| DataInput(input.0).text()).flatten();
        let is_jar = |it: &String| it.ends_with(".jar") && !it.contains(char::is_control);
        paths.extend(path.filter(is_jar));
        input.0 = &input.0[1..];
    }
    (magic == MAGIC && !paths.is_empty()).then_some((main, paths))
}
