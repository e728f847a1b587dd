//! Java that the binary carries, compiled on first use and kept in the user's cache folder.

use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::{env, fs, io};

use tempfile::TempDir;
use walkdir::WalkDir;

use super::{OracleError, isolated_command};
use crate::jdk::Jdk;

/// A file's name and text.
type JavaSource = (&'static str, &'static str);

macro_rules! java_source {
    ($folder:literal, $name:literal) => {
        (
            $name,
            include_str!(concat!("../../javasrc/oracle/", $folder, $name)),
        )
    };
}

const COMMON: [JavaSource; 9] = [
    java_source!("", "Archives.java"),
    java_source!("", "CaseLoader.java"),
    java_source!("", "Library.java"),
    java_source!("", "Linker.java"),
    java_source!("", "Probe.java"),
    java_source!("", "Resolver.java"),
    java_source!("", "Scene.java"),
    java_source!("", "Wire.java"),
    java_source!("", "Worker.java"),
];
/// What the programs of the family `lifecycle` call.
const KITS: [JavaSource; 8] = [
    java_source!("kits/", "BootstrapKit.java"),
    java_source!("kits/", "DefinitionKit.java"),
    java_source!("kits/", "Errand.java"),
    java_source!("kits/", "HandleKit.java"),
    java_source!("kits/", "LoaderKit.java"),
    java_source!("kits/", "ModuleKit.java"),
    java_source!("kits/", "ReflectionKit.java"),
    java_source!("kits/", "ThreadKit.java"),
];
const NAMED_LOADER: JavaSource = java_source!("named/", "NamedLoader.java");
const UNNAMED_LOADER: JavaSource = java_source!("unnamed/", "NamedLoader.java");

/// The file that vouches for the classes beside it.
const SEAL: &str = "checksum";

/// A folder of compiled classes, and the JDK that they are for.
pub struct Program {
    pub jdk: Jdk,
    folder: PathBuf,
    /// Holds the folder where the cache cannot.
    _temporary: Option<TempDir>,
}

impl Program {
    pub(super) fn oracle(jdk: &Jdk) -> Result<Self, OracleError> {
        let loader = if jdk.image().is_some() {
            NAMED_LOADER
        } else {
            UNNAMED_LOADER
        };
        let kits: &[_] = if jdk.dialect().can_be_run() {
            &KITS
        } else {
            &[]
        };
        Self::compiled(jdk, "oracle", &[&COMMON[..], &[loader], kits].concat())
    }

    /// The classes of `sources`. Each process compiles in a folder of its own and renames that into the cache, so
    /// none ever sees another's work half done.
    pub fn compiled(jdk: &Jdk, name: &str, sources: &[JavaSource]) -> Result<Self, OracleError> {
        let mut digest = crc32fast::Hasher::new();
        sources
            .iter()
            .for_each(|(_, text)| digest.update(text.as_bytes()));
        let key = format!(
            "{name}-{}-{:08x}-jdk{}",
            env!("CARGO_PKG_VERSION"),
            digest.finalize(),
            jdk.release()
        );
        let cache = cache_folder();
        let cached = cache.as_ref().map(|cache| cache.join(key));
        let in_cache = |folder: &Path| Self {
            jdk: jdk.clone(),
            folder: folder.to_owned(),
            _temporary: None,
        };
        if let Some(folder) = cached.as_deref().filter(|folder| is_whole(folder)) {
            return Ok(in_cache(folder));
        }

        let writable = cache.and_then(|cache| {
            fs::create_dir_all(&cache)
                .and_then(|()| TempDir::new_in(cache))
                .ok()
        });
        let work = writable
            .map_or_else(TempDir::new, Ok)
            .map_err(OracleError::trying_to("make a temporary folder"))?;
        compile(jdk, sources, work.path())?;
        if let Some(folder) = cached.as_deref() {
            if folder.exists() && !is_whole(folder) {
                let _ = fs::remove_dir_all(folder);
            }
            if fs::rename(work.path(), folder).is_ok() || is_whole(folder) {
                return Ok(in_cache(folder));
            }
        }
        Ok(Self {
            jdk: jdk.clone(),
            folder: work.path().to_owned(),
            _temporary: Some(work),
        })
    }

    /// The class path.
    pub fn folder(&self) -> &Path {
        &self.folder
    }
}

fn cache_folder() -> Option<PathBuf> {
    let configured = env::var_os("XDG_CACHE_HOME")
        .map(PathBuf::from)
        .filter(|folder| folder.is_absolute());
    Some(
        configured
            .or_else(|| Some(env::home_dir()?.join(".cache")))?
            .join("classproof"),
    )
}

fn compile(jdk: &Jdk, sources: &[JavaSource], folder: &Path) -> Result<(), OracleError> {
    let mut javac = isolated_command(&jdk.javac()?);
    javac.args([
        "-J-XX:TieredStopAtLevel=1",
        "-J-XX:+UseSerialGC",
        "-J-XX:-UsePerfData",
        "-proc:none",
        "-d",
        ".",
    ]);
    for (name, text) in sources {
        fs::write(folder.join(name), text)
            .map_err(OracleError::trying_to("write the oracle's source"))?;
        javac.arg(name);
    }
    let output = javac
        .current_dir(folder)
        .stdin(Stdio::null())
        .output()
        .map_err(OracleError::trying_to("run javac"))?;
    if !output.status.success() {
        return Err(OracleError::Compile(
            String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into(),
        ));
    }
    checksum(folder)
        .and_then(|sum| fs::write(folder.join(SEAL), sum))
        .map_err(OracleError::trying_to("cache the oracle"))
}

fn is_whole(folder: &Path) -> bool {
    matches!((fs::read_to_string(folder.join(SEAL)), checksum(folder)), (Ok(sealed), Ok(actual)) if sealed == actual)
}

fn checksum(folder: &Path) -> io::Result<String> {
    let mut digest = crc32fast::Hasher::new();
    for entry in WalkDir::new(folder).sort_by_file_name() {
        let entry = entry?;
        if entry
            .path()
            .extension()
            .is_some_and(|extension| extension == "class")
        {
            digest.update(&fs::read(entry.path())?);
        }
    }
    Ok(format!("{:08x}", digest.finalize()))
}
