//! Setting a JVM up with the loaders of a deployment.

use std::io::{self, Write};
use std::slice;
use std::sync::Arc;

use bytes::Bytes;
use tempfile::NamedTempFile;

use crate::check::{Parent, Topology};
use crate::diff::setup::for_a_jvm;
use crate::diff::{Contest, SetupError};
use crate::jdk::Jdk;
use crate::names::Name;
use crate::oracle::{self, LoaderSpec, Oracle, OracleError, Resolution, Script, Setup, Transcript};
use crate::source::class_file_path;
use crate::static_host::{APPLICATION_PACKAGES, CONTAINER_PACKAGES, Delegation};

/// A JVM whose own application loader is the deployment's first loader.
pub struct Stage {
    setup: Setup,
    /// Holds the application's single class files, which a class path cannot name.
    _jar: Option<NamedTempFile>,
}

impl Stage {
    pub fn new(contest: &Contest, jdk: &Jdk, topology: &Topology) -> Result<Self, SetupError> {
        let (classes, mut paths) = for_a_jvm(&topology.loaders[0].class_path);
        let jar = (!classes.is_empty()).then(|| jar_of(&classes)).transpose();
        let jar = jar.map_err(|source| OracleError::Io {
            action: "write a temporary jar",
            source,
        })?;
        paths.splice(0..0, jar.iter().map(|jar| jar.path().to_owned()));
        let mut setup = contest.setup(jdk, &topology.launch)?;
        setup.set_class_path(&paths);
        setup.prelude = Arc::new(scene(topology));
        Ok(Self { setup, _jar: jar })
    }

    pub fn witness(&self) -> Witness {
        let mut lax = self.setup.clone();
        lax.options.push("-Xverify:none".into());
        Witness {
            strict: Oracle::new(self.setup.clone()),
            lax: Oracle::new(lax),
        }
    }
}

/// A JVM on a stage.
pub struct Witness {
    strict: Oracle,
    /// Asking for a member links its class, which an instruction does only later. So a JVM that verifies nothing
    /// answers for the members of classes that fail verification.
    lax: Oracle,
}

impl Witness {
    pub fn follow(&mut self, scripts: &[Script]) -> Result<Vec<Transcript>, OracleError> {
        let mut transcripts = self.strict.follow(scripts)?;
        for (script, transcript) in scripts.iter().zip(&mut transcripts) {
            let is_unknown = |answer: &Resolution| matches!(answer, Resolution::Unknown(_));
            let Some(step) = transcript
                .steps
                .first_mut()
                .filter(|step| step.resolutions.iter().any(is_unknown))
            else {
                continue;
            };
            let second = self
                .lax
                .follow(slice::from_ref(script))?
                .remove(0)
                .steps
                .pop()
                .unwrap_or_default();
            for (answer, second) in step.resolutions.iter_mut().zip(second.resolutions) {
                if is_unknown(answer) {
                    *answer = second;
                }
            }
        }
        Ok(transcripts)
    }
}

fn scene(topology: &Topology) -> Script {
    let mut script = Script::new_scene();
    script.add_application_loader();
    for plan in &topology.loaders[1..] {
        let (classes, paths) = for_a_jvm(&plan.class_path);
        let is_web = plan.delegation == Delegation::Web;
        script.add_loader(&LoaderSpec {
            name: &plan.name,
            parent: match plan.parent {
                Parent::Boot => oracle::Parent::Boot,
                Parent::Platform => oracle::Parent::Platform,
                Parent::Loader(position) => oracle::Parent::Loader(position),
            },
            child_first: plan.delegation != Delegation::ParentFirst,
            container_packages: if is_web {
                [CONTAINER_PACKAGES, APPLICATION_PACKAGES]
            } else {
                [&[], &[]]
            },
            paths: &paths,
            reads_library: false,
            imports: plan
                .imports
                .iter()
                .map(|(package, from)| (&**package, *from))
                .collect(),
            classes: classes
                .iter()
                .map(|(name, bytes)| (&**name, &**bytes))
                .collect(),
        });
    }
    script
}

fn jar_of(classes: &[(Name, Bytes)]) -> io::Result<NamedTempFile> {
    let mut archive = rawzip::ZipArchiveWriter::new(NamedTempFile::new()?);
    for (name, bytes) in classes {
        let (mut entry, config) = archive
            .new_file(class_file_path(name))
            .start()
            .map_err(io::Error::other)?;
        let mut content = config.wrap(&mut entry);
        content.write_all(bytes)?;
        let (_, descriptor) = content.finish().map_err(io::Error::other)?;
        entry.finish(descriptor).map_err(io::Error::other)?;
    }
    archive.finish().map_err(io::Error::other)
}
