//! Finding the JDK that we imitate and compare with.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::{env, fs, io};

use bytes::Bytes;

use crate::dialect::{Dialect, UnsupportedRelease};
use crate::source::{Archive, Image, Resource, Source, damaged};

const OBJECT: &[u8] = b"java/lang/Object";
const HOW_TO_GET_ONE: &str = "Install a JDK, such as your system's `default-jdk` package or one from \
                              https://adoptium.net, and name its folder with --jdk or JAVA_HOME";

/// An installed JDK or Java runtime. It is cheap to clone.
#[derive(Clone, Debug)]
pub struct Jdk {
    home: PathBuf,
    dialect: Dialect,
    image: Option<Arc<Image>>,
}

/// Why there is no JDK to use.
#[derive(Debug, thiserror::Error)]
pub enum JdkError {
    #[error("no JDK found: JAVA_HOME is not set, and there is no `java` on PATH. {HOW_TO_GET_ONE}")]
    NotFound,
    #[error("{} ({named_by}) is not a JDK: it has neither lib/modules nor jre/lib/rt.jar. {HOW_TO_GET_ONE}", path.display())]
    NotAJdk {
        path: PathBuf,
        named_by: &'static str,
    },
    #[error("cannot read {}", path.display())]
    Unreadable { path: PathBuf, source: io::Error },
    #[error("the Java runtime in {} has no `{tool}`. {HOW_TO_GET_ONE}", home.display())]
    MissingTool { home: PathBuf, tool: &'static str },
    #[error(transparent)]
    Unsupported(#[from] UnsupportedRelease),
}

impl Jdk {
    /// The JDK in `home` if that is given, else the one in `JAVA_HOME`, else the one of the `java` on `PATH`.
    pub fn find(home: Option<&Path>) -> Result<Self, JdkError> {
        if let Some(home) = home {
            return Self::at(home);
        }
        if let Some(home) = env::var_os("JAVA_HOME").filter(|home| !home.is_empty()) {
            return Self::open(Path::new(&home), "from JAVA_HOME");
        }
        let path = env::var_os("PATH").unwrap_or_default();
        let java = env::split_paths(&path)
            .map(|folder| executable(&folder, "java"))
            .find(|java| java.is_file());
        let java = java.ok_or(JdkError::NotFound)?;
        Self::open(
            &home_of(&java)
                .or_else(|| reported_home(&java))
                .unwrap_or(java),
            "the `java` on PATH",
        )
    }

    /// The JDK in `home`. The path of its `java` will do too.
    pub fn at(home: &Path) -> Result<Self, JdkError> {
        Self::open(home, "given as a JDK")
    }

    fn open(path: &Path, named_by: &'static str) -> Result<Self, JdkError> {
        let home = home_of(path).ok_or_else(|| JdkError::NotAJdk {
            path: path.to_owned(),
            named_by,
        })?;
        let modules = home.join("lib/modules");
        let (version, image) = if modules.is_file() {
            let unreadable = |source| JdkError::Unreadable {
                path: modules.clone(),
                source,
            };
            let image = Image::open(&modules).map_err(unreadable)?;
            let object = image
                .class("java.base", OBJECT)
                .map(Resource::bytes)
                .transpose();
            (
                object.and_then(version_of).map_err(unreadable)?,
                Some(Arc::new(image)),
            )
        } else {
            let jar = runtime_home(&home).join("lib/rt.jar");
            let object = Archive::open(&jar)
                .map_err(|error| error.cause)
                .and_then(|jar| jar.class(OBJECT));
            (
                object
                    .and_then(version_of)
                    .map_err(|source| JdkError::Unreadable { path: jar, source })?,
                None,
            )
        };
        Ok(Self {
            home,
            dialect: Dialect::of(version.saturating_sub(44))?,
            image,
        })
    }

    /// The folder that holds `bin`, with symbolic links resolved.
    pub fn home(&self) -> &Path {
        &self.home
    }

    /// The value of `java.home`: on JDK 8 the `jre` folder, and otherwise [`Jdk::home`].
    pub fn runtime_home(&self) -> PathBuf {
        runtime_home(&self.home)
    }

    /// The feature release, such as 17.
    pub fn release(&self) -> u16 {
        self.dialect.release()
    }

    pub fn dialect(&self) -> Dialect {
        self.dialect
    }

    /// `lib/modules`, which JDK 8 does not have.
    pub fn image(&self) -> Option<&Arc<Image>> {
        self.image.as_ref()
    }

    /// The path of `java`.
    pub fn java(&self) -> Result<PathBuf, JdkError> {
        self.tool("java")
    }

    /// The path of `javac`, which a mere runtime lacks.
    pub fn javac(&self) -> Result<PathBuf, JdkError> {
        self.tool("javac")
    }

    /// The path of a program in `bin`, such as `jar`.
    pub fn tool(&self, tool: &'static str) -> Result<PathBuf, JdkError> {
        let path = executable(&self.home.join("bin"), tool);
        if path.is_file() {
            Ok(path)
        } else {
            Err(JdkError::MissingTool {
                home: self.home.clone(),
                tool,
            })
        }
    }

    /// What to tell the user, once, if this JDK's own behaviour was never observed.
    pub fn notice(&self) -> Option<String> {
        let (release, like) = (self.release(), self.dialect.behaves_like());
        if self.is_openj9() {
            Some(format!(
                "this JDK's JVM is OpenJ9, which differs from HotSpot; it is judged by the rules of HotSpot {like}"
            ))
        } else if release != like {
            Some(format!(
                "JDK {release} is judged by the rules of JDK {like}, with its own class library and version limit"
            ))
        } else {
            None
        }
    }

    /// It is the one other JVM that JDKs come with. Its `libjvm` is in a folder named after it.
    fn is_openj9(&self) -> bool {
        let home = self.runtime_home();
        ["lib/j9vm", "bin/j9vm", "lib/J9TraceFormat.dat"]
            .iter()
            .any(|path| home.join(path).exists())
    }
}

fn executable(folder: &Path, name: &str) -> PathBuf {
    folder.join(name).with_extension(env::consts::EXE_EXTENSION)
}

fn runtime_home(home: &Path) -> PathBuf {
    if home.join("jre/lib/rt.jar").is_file() {
        home.join("jre")
    } else {
        home.to_owned()
    }
}

/// The home that `path` stands for: itself, a macOS bundle's, or that of a `java` which it is or has a link to.
fn home_of(path: &Path) -> Option<PathBuf> {
    let above_launcher =
        |java: &Path| Some(fs::canonicalize(java).ok()?.parent()?.parent()?.to_owned());
    let launcher = if path.is_file() {
        path.to_owned()
    } else {
        executable(&path.join("bin"), "java")
    };
    let candidates = [path.to_owned(), path.join("Contents/Home")]
        .into_iter()
        .chain(above_launcher(&launcher));
    let has_library = |home: &PathBuf| {
        home.join("lib/modules").is_file() || runtime_home(home).join("lib/rt.jar").is_file()
    };
    let home = fs::canonicalize(candidates.into_iter().find(has_library)?).ok()?;
    // On JDK 8 the `java` on PATH is often that of the `jre` inside the JDK.
    let outer = home
        .parent()
        .filter(|outer| home.ends_with("jre") && outer.join("bin").is_dir());
    Some(outer.unwrap_or(&home).to_owned())
}

/// The class-file version of `Object`, which tells the release even where there is no `release` file.
fn version_of(object: Option<Bytes>) -> io::Result<u16> {
    match object.as_deref() {
        Some(&[_, _, _, _, _, _, high, low, ..]) => Ok(u16::from_be_bytes([high, low])),
        _ => Err(damaged("it has no java.lang.Object")),
    }
}

/// The home that a `java` says it has, for one that is only a stub, as those of macOS and of version managers are.
fn reported_home(java: &Path) -> Option<PathBuf> {
    let output = Command::new(java)
        .args(["-XshowSettings:properties", "-version"])
        .output()
        .ok()?;
    let settings = String::from_utf8_lossy(&output.stderr);
    settings
        .lines()
        .find_map(|line| line.trim().strip_prefix("java.home = "))
        .map(PathBuf::from)
}
